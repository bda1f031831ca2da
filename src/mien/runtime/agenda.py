"""Calls that have to wait, the chain of transitions that caused them, and errors met so far."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from mien.chart.graph import Node
from mien.chart.plan import Plan, leaf_paths
from mien.errors import MienError, add_note
from mien.runtime.agent import Agent

MAX_CHAIN = 100
#: Hooks that each send two events would take 2**100 steps to make a chain that long, so an
#: entity may also go through only so many transitions that are far down a chain.
FAR, MAX_FAR = 10, 10_000


class Cause(NamedTuple):
    length: int
    plan: Plan
    before: Cause | None


#: Takes the core, an entity, and one more thing.
Work = Callable[[Any, Any, Any], None]
Job = tuple[Work, int, Any, Cause | None]


class Agenda:
    """The queues, most urgent first."""

    def __init__(self, is_rehearsal: bool = False) -> None:
        #: Whether it is going to be thrown away, as when `explain` tries a condition.
        self.is_rehearsal = is_rehearsal
        #: Entities whose owner has left their state, or gone.
        self.doomed: deque[int] = deque()
        #: spawn, despawn, add and remove.
        self.writes: deque[Job] = deque()
        #: Entities that have just entered pass-through states, with those states.
        self.passing: deque[tuple[Agent, frozenset[Node], Cause | None]] = deque()
        #: send and change_state: from hooks and actions, and from systems.
        self.caused: deque[Job] = deque()
        self.inbox: deque[Job] = deque()
        self.outbox = self.caused
        self.after_tick: deque[Callable[[], object]] = deque()
        #: The transition whose user code is running.
        self.cause: Cause | None = None
        self.error: Exception | None = None
        self._errors = 0
        self._far: Counter[int | None] = Counter()

    def check_chain(self, entity: int, cause: Cause, spawning: bool = False) -> None:
        """Spawns are counted together, since each is of another entity."""
        key = None if spawning else entity
        if cause.length >= FAR:
            self._far[key] += 1
        if cause.length >= MAX_CHAIN or self._far[key] > MAX_FAR:
            names = []
            link: Cause | None = cause
            while link:
                names.append(leaf_paths(link.plan.enters or link.plan.after.leaves))
                link = link.before
            states = ", ".join(dict.fromkeys(reversed(names)))
            raise MienError(
                f"Entity {entity} is in a chain of over {MAX_CHAIN} transitions, each caused by "
                f"the one before, through {states}. Break the loop with .after() or a condition."
            )

    def end_chain(self) -> None:
        self.cause = None
        if self._far:
            self._far.clear()

    def fail(self, error: Exception) -> None:
        """Keep an error until the world is in order again, so that no other change is lost."""
        self._errors += 1
        if self.error is None:
            self.error = error
        elif self._errors <= 4 and error is not self.error:
            where = " ".join(getattr(error, "__notes__", ()))
            add_note(self.error, f"After this came {error!r}. {where}")

    def take_error(self) -> Exception | None:
        error, errors = self.error, self._errors
        self.error, self._errors = None, 0
        if error and errors > 4:
            add_note(error, f"There were {errors} errors in all.")
        return error
