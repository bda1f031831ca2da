"""All the parts of one world, and questions about them."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any, Self

from mien.chart.chart import Chart
from mien.chart.events import Change
from mien.chart.graph import Node
from mien.chart.state import State
from mien.entity import Entity
from mien.errors import MienError
from mien.machines import Charts, MachineState, StateTable
from mien.store import Store, registered_processors
from mien.world.data.commands import CommandQueue
from mien.world.data.contents import Contents
from mien.world.data.listener import Listener
from mien.world.data.match import Match
from mien.world.data.options import SaveSchema
from mien.world.data.owners import Owner, Owners, has_left, is_kept
from mien.world.data.pause import GameOver, Pause
from mien.world.data.rooms import Rooms
from mien.world.data.sharing import Sharing

#: What `World.resources` gives in a world with no resources, so that reading it spawns nothing.
#: It is past any real id. `resolve` turns it into the real entity once there is one.
RESOURCES = Entity(2**53 + 1)
_NOTHING: Mapping[type, Any] = {}


def check_entity(entity: object) -> None:
    if type(entity) is not int:
        raise MienError(f"Expected an Entity, as spawn() returns, not {entity!r:.80}.")


class PerWorld:
    """The base of `Derived`, for the code that fills in parameters and cannot name a World."""

    @classmethod
    def of(cls, world: Any) -> Self:
        raise NotImplementedError


class WorldData:
    def __init__(
        self, world: Callable[[], Any], store: Store, charts: Charts, schema: SaveSchema, seed: Any
    ) -> None:
        #: A weak reference, so that a discarded World is freed at once.
        self.world = world
        self.charts, self.schema = charts, schema

        # What a save holds.
        self.store, self.rooms = store, Rooms()
        self.tick, self.random = 0, random.Random(seed)
        #: How many steps have been spent in pauses.
        self.paused_steps = 0
        self.states = StateTable((), self.tick)
        #: The entity that holds the resources, and every type that counts as one.
        self.resources: Entity | None = None
        self.resource_types = set(schema.resource_types)

        # Work that is under way.
        self.queue = CommandQueue()
        #: Whether the step that is under way is a paused one. That is settled as it begins.
        self.is_paused = False
        #: Entities that have their ids, and whose Spawn is waiting, with their charts.
        self.reserved: dict[int, Chart | None] = {}
        #: By entity, the paths of states that began during this tick, so that no system saw them.
        self.just_entered: dict[int, set[str]] = {}
        self.sharing = Sharing(self.random)
        #: Whether something like Ctrl-C has left that work half done.
        self.interrupted = False

        # What is worked out from the components.
        self.owners = Owners(self._check_owner)
        #: Each `Derived` by its class, and the counter behind `Derived.version`.
        self.derived: dict[type, Any] = {}
        self.version = 0
        #: Counts each run of a system, and each run of hooks, actions and conditions between two.
        self.phase = 0

        # For observers, history and the inspector.
        self.listeners: list[Listener] = []
        self.observers: list[Callable[[Change], object]] = []
        self.costs: dict[str, float] | None = None
        self.replaying = False
        self.match: Match | None = None
        #: Whether a view has a session step this world, so that its screens' `step` does nothing.
        self.ignores_steps = False
        #: For a view's screens in a match: called before they change state. It undoes the level's
        #: guesses, and says whether there were any.
        self.undo_guesses: Callable[[], bool] | None = None

        store.subscribe(self.owners)

    @property
    def rate(self) -> float:
        return self.charts.rate

    @property
    def steps(self) -> int:
        return self.tick + self.paused_steps

    @property
    def busy(self) -> bool:
        return self.queue.busy

    @property
    def is_in_systems(self) -> bool:
        return self.queue.in_systems

    def resolve(self, entity: Entity, create: bool = False) -> Entity:
        """The real id for `RESOURCES`, spawning it if `create`. Any other id is returned as is."""
        if entity != RESOURCES:
            return entity
        if self.resources and not self.store.exists(self.resources):  # deleted straight from esper
            self.resources = None
        if self.resources is None and create:
            self.resources = self.store.create()
        return self.resources or RESOURCES

    def alive(self, entity: int) -> bool:
        return self.store.exists(entity) and entity not in self.reserved

    def entities(self) -> set[int]:
        return self.store.entities()

    def owned_by(self, entity: int) -> Iterable[int]:
        return self.owners.owned.get(entity, ())

    def components(self, entity: int) -> Mapping[type, Any]:
        return self.store.by_entity.get(entity, _NOTHING)

    def with_owners(self, entity: Entity) -> Iterator[Entity]:
        seen = set()
        while entity not in seen:
            seen.add(entity)
            yield entity
            if owner := self.store.living(entity).get(Owner):
                entity = owner.entity

    def has_any(self, *kinds: type) -> bool:
        return not self.store.kinds().isdisjoint(kinds)

    def has_both(self, one: type, other: type) -> bool:
        return self.store.has_both(one, other)

    def column(self, cls: type) -> Mapping[int, Any]:
        return self.store.column(cls)

    def resource(self, cls: type) -> Any:
        return self.store.by_entity.get(self.resources or 0, _NOTHING).get(cls)

    def pauses(self) -> list[tuple[Entity, str | None]]:
        """For each live `Pause`, the entity and the machine whose state holds it, if any does."""
        found: list[tuple[Entity, str | None]] = []
        for entity in sorted(filter(self.alive, self.store.column(Pause))):
            state, slots = self.states.declarer(entity, Pause) or (None, [])
            if state and (slot := next(filter(state.is_live, slots), None)):
                # Machines may share one Pause. It is held by those that are in a state with it.
                machines = {
                    node.machine for node in state.configuration.active if slot in node.slots
                }
                found += [(state.entity, machine) for machine in sorted(machines)]
            else:
                found.append((Entity(entity), None))
        if GameOver in self.store.kinds():
            found += [(Entity(it), None) for it in filter(self.alive, self.store.column(GameOver))]
        return sorted(found, key=itemgetter(0))

    def processors(self) -> list[Any]:
        return self.store.visit(registered_processors)

    def is_despawning(self, entity: int) -> bool:
        """Whether its despawn is waiting, or that of an entity that owns it."""
        seen = set()
        while entity not in self.queue.despawning:
            seen.add(entity)
            owner = self.store.components(entity).get(Owner)
            if owner is None or owner.entity in seen:
                return False
            entity = owner.entity
        return True

    def require(self, entity: Any, waiting_ok: bool = False) -> None:
        check_entity(entity)
        if self.alive(entity) or (waiting_ok and entity in self.reserved):
            return
        if entity in self.reserved:
            raise MienError(
                f"Entity {entity} is not there yet: a spawn takes effect when the running "
                "system or transition ends."
            )
        if room := self.rooms.room_of(entity):
            raise MienError(
                f"Entity {entity} is parked until entity {room[0]} is in {room[1]}. "
                "Check with world.exists() first."
            )
        raise MienError(f"Entity {entity} does not exist. Check with world.exists() first.")

    def live_state(self, entity: int) -> MachineState | None:
        """None if it has no machine, or has gone while a command for it was waiting."""
        return self.states.get(entity) if self.alive(entity) else None

    def state_of(self, entity: int) -> MachineState:
        entity = self.resolve(Entity(entity))
        if entity != RESOURCES:
            self.require(entity)
        if entity not in self.states:
            raise MienError(f"Entity {entity} has no machine. Pass one to spawn() or attach().")
        return self.states[entity]

    def find_state(self, entity: int, state: State | str) -> Node:
        """A state of the entity's machines, counting any whose spawn or `attach` is waiting."""
        for machine in self.queue.attaching.get(entity, ()):
            if isinstance(state, State | str) and (
                node := self.charts.get([machine.name]).lookup(state)
            ):
                return node
        return (self.reserved.get(entity) or self.state_of(entity).chart).find(state)

    def require_idle(self, doing: str) -> None:
        if self.queue.busy:
            raise MienError(
                f"Cannot {doing} in the middle of a tick or a transition, when the world is half "
                "changed. Pass a function that does it to world.after_tick()."
            )

    def require_free(self, doing: str) -> None:
        if self.match and not self.match.is_stepping:
            raise MienError(
                f"Cannot {doing} during a match, since the other players would not have it. "
                "Have the player press an action, and let a system or a transition do the work."
            )

    def require_intact(self, doing: str) -> None:
        self.require_idle(doing)
        if self.interrupted:
            raise MienError(
                f"Cannot {doing}: a tick was interrupted, and left the world half changed. "
                "Load a save, or restore a snapshot."
            )

    def contents(self) -> Contents:
        return Contents(
            self.tick,
            self.store.next_id(),
            self.random.getstate(),
            self.store.entities(),
            self.store.columns(),
            dict(self.states),
            self.resources,
            set(self.resource_types),
            self.rooms.copy(self.random),
            self.paused_steps,
        )

    def _check_owner(self, entity: int, owner: Owner) -> None:
        """An entity has been given an Owner, who may have left its state while the write waited."""
        state = self.live_state(owner.entity)
        if has_left(owner, state) and is_kept(owner, state):
            self.queue.pending_parks.append(entity)
        elif has_left(owner, state) or not self.alive(owner.entity):
            self.queue.pending_despawns.append(entity)
