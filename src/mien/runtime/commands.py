"""Calls that have to wait, the chain of transitions that caused them, and errors met so far."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from mien.chart.machine import Machine
from mien.chart.plan import Plan, leaf_paths
from mien.errors import MienError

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
Command = tuple[Work, int, Any, Cause | None]


def nothing(core: Any, entity: int, detail: None) -> None:
    """The work of a command that is only there to be worked off."""


class CommandQueue:
    """What waits while a system or a transition is running, most urgent first."""

    def __init__(self, is_dry_run: bool = False) -> None:
        #: Whether it is going to be thrown away, as when `explain` tries a condition.
        self.is_dry_run = is_dry_run
        #: Whether calls must wait, and whether a tick is under way.
        self.busy, self.ticking = is_dry_run, False
        #: Calls to the functions given to `World.watch`.
        self.notifications: deque[Callable[[], None]] = deque()
        #: Whether those are for components that come back as they were stored.
        self.restoring = False
        #: Entities whose owner has left their state, or gone.
        self.pending_despawns: deque[int] = deque()
        #: spawn, despawn, add, remove, attach and detach.
        self.writes: deque[Command] = deque()
        #: The entities whose despawn is among those.
        self.despawning: set[int] = set()
        #: By entity, the machines whose `attach` is among those.
        self.attaching: dict[int, list[Machine]] = {}
        #: The entity whose exit hook is running.
        self.leaving: int | None = None
        #: What follows an entity's transition at once: the paths of the pass-through states that
        #: it has entered, or the path of one state that has finished.
        self.passing: deque[tuple[int, frozenset[str] | str, Cause | None]] = deque()
        #: send and change_state: from hooks and actions, and from systems.
        self.internal_events: deque[Command] = deque()
        self.external_events: deque[Command] = deque()
        #: Whichever of those two a send goes to now.
        self.events = self.internal_events
        #: Entities that are kept for a state that is not active.
        self.pending_parks: deque[int] = deque()
        self.after_tick: deque[Callable[[], object]] = deque()
        #: The transition whose user code is running.
        self.cause: Cause | None = None
        #: Kept until the world is in order again, so that no other change is lost.
        self.errors: list[BaseException] = []
        self._far: Counter[int | None] = Counter()

    def clear(self) -> None:
        """Forget what an interrupted tick left. Watchers must still hear of what did happen."""
        self.drop_commands()
        self.after_tick.clear()
        self.errors.clear()
        self.end_chain()

    def drop_commands(self) -> None:
        events = self.internal_events, self.external_events
        for waiting in (
            self.pending_despawns,
            self.pending_parks,
            self.writes,
            self.passing,
            *events,
        ):
            waiting.clear()
        self.despawning.clear()
        self.attaching.clear()

    def forget_attaching(self, entity: int, machine: Machine) -> None:
        self.attaching[entity].remove(machine)
        if not self.attaching[entity]:
            del self.attaching[entity]

    def notify(self) -> None:
        while self.notifications:
            try:
                self.notifications.popleft()()
            except Exception as error:
                self.errors.append(error)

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
