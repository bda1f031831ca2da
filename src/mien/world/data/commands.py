"""What a World can be asked to do, and the queue in which that waits while the game's code runs.

`Engine.run` says which function carries out each command.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from mien.chart.chart import Chart
from mien.chart.graph import Goal
from mien.chart.machine import Machine, Start
from mien.chart.plan import Plan, leaf_paths
from mien.entity import Entity
from mien.errors import MienError

MAX_CHAIN = 100
#: A loop of hooks that each send two events would run 2**100 transitions before any chain reached
#: `MAX_CHAIN`. So an entity is also limited to `MAX_DEEP` transitions at a depth of `DEEP` or more.
DEEP, MAX_DEEP = 10, 10_000


class Command(Struct, gc=False):
    entity: Entity


class Send(Command):
    event: object


class SendAll(Command):
    """Its `entity` is unused."""

    events: list[tuple[Entity, object]]


class ChangeState(Command):
    goal: Goal


class Spawn(Command):
    components: dict[type, object]
    starts: list[Start]
    #: None if it has no machine.
    chart: Chart | None


class Despawn(Command):
    pass


class Add(Command):
    component: object


class ReplaceEach(Command):
    """Many an `Add` of a type that is live, from one of mien's systems. Its `entity` is unused."""

    components: dict[tuple[Entity, type], object]


class Remove(Command):
    kind: type
    #: Whether it was there at the call. Two removals in one system are no mistake.
    had: bool


class Attach(Command):
    start: Start


class Detach(Command):
    machine: str


class PassThrough(Command):
    """Leave these pass-through states, which a transition has just entered."""

    paths: frozenset[str]


class Finish(Command):
    """Offer `Done` to this state, which a transition has just finished."""

    path: str


class Forget(Command):
    """Clear up after an entity that was deleted straight from esper."""


class Cause(NamedTuple):
    """A transition whose hooks are running, and the chain of transitions that led to it."""

    length: int
    plan: Plan
    before: Cause | None


Waiting = deque[tuple[Command, Cause | None]]


class CommandQueue:
    """The work that is waiting. `Engine.settle` empties the first six queues, in this order."""

    def __init__(self) -> None:
        #: Whether commands must wait, and whether a tick is under way.
        self.busy = self.ticking = False
        #: Calls to the functions given to `World.watch`.
        self.notifications: deque[Callable[[], None]] = deque()
        #: Entities whose owner has left their state, or gone.
        self.pending_despawns: deque[int] = deque()
        #: Spawn, Despawn, Add, ReplaceEach, Remove, Attach, Detach and Forget.
        self.writes: Waiting = deque()
        #: PassThrough and Finish.
        self.follow_ups: Waiting = deque()
        #: Send and ChangeState, from hooks and actions.
        self.internal_events: Waiting = deque()
        #: Entities that are kept for a state that is not active.
        self.pending_parks: deque[int] = deque()
        #: Send and ChangeState from systems. They wait until all the systems have run.
        self.external_events: Waiting = deque()
        self.after_tick: deque[Callable[[], object]] = deque()
        #: Raised once the world is in order again, so that no other change is lost.
        self.errors: list[BaseException] = []

        #: Whether systems are running, which makes an event an external one.
        self.in_systems = False
        #: The entities that have a Despawn waiting, and by entity, the machines of each Attach.
        self.despawning: set[int] = set()
        self.attaching: dict[int, list[Machine]] = {}
        #: The entity whose exit hook is running.
        self.leaving: int | None = None
        #: What `World.restoring` returns.
        self.restoring = False
        #: What `World.adding` returns.
        self.adding = False
        #: The `id()` of each component that a `resume()` is bringing back.
        self.resumed_ids: set[int] = set()
        #: The `id()` of the component that a watcher is being told about.
        self.watched_id = 0
        #: During a SendAll, the events and despawns that wait for its end.
        self.held: list[tuple[Command, Cause | None]] | None = None
        self.cause: Cause | None = None
        self._deep: Counter[int | None] = Counter()

    def put(self, command: Command) -> None:
        if self.held is not None and isinstance(command, (Send, ChangeState, Despawn)):
            self.held.append((command, self.cause))
        elif not isinstance(command, (Send, ChangeState)):
            self.writes.append((command, self.cause))
        elif self.in_systems:
            self.external_events.append((command, None))
        else:
            self.internal_events.append((command, self.cause))

    def clear(self) -> None:
        """Drop what an interrupted tick left, except `notifications`: those writes did happen."""
        self.drop_commands()
        self.after_tick.clear()
        self.errors.clear()
        self.end_chain()

    def drop_commands(self) -> None:
        for waiting in (self.writes, self.follow_ups, self.internal_events, self.external_events):
            waiting.clear()
        for entities in (self.pending_despawns, self.pending_parks):
            entities.clear()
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
        """Refuse a loop of transitions. Spawns share one count, as each is of a new entity."""
        key = None if spawning else entity
        if cause.length >= DEEP:
            self._deep[key] += 1
        if cause.length >= MAX_CHAIN or self._deep[key] > MAX_DEEP:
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
        if self._deep:
            self._deep.clear()
