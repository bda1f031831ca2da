"""The parts of one world. Each part looks after its own data."""

import random
from collections.abc import Callable
from logging import DEBUG
from typing import Any

from mien.chart.chart import Chart
from mien.chart.events import Change
from mien.chart.graph import Node
from mien.chart.plan import leaf_paths
from mien.chart.state import State
from mien.entity import Entity
from mien.errors import MienError, add_note, name_of
from mien.machines import Charts, MachineState, StateTable
from mien.runtime.changes import log
from mien.runtime.commands import CommandQueue
from mien.runtime.owners import Owner, Owners, has_left, is_kept
from mien.runtime.rooms import Rooms
from mien.runtime.sharing import Sharing
from mien.store import Store


def check_entity(entity: object) -> None:
    if type(entity) is not int:
        raise MienError(f"Expected an Entity, as spawn() returns, not {entity!r:.80}.")


class Core:
    def __init__(self, world: Callable[[], Any], store: Store, charts: Charts, seed: Any) -> None:
        #: A weak reference, so that a discarded World is freed at once.
        self.world = world
        self.store, self.charts = store, charts
        self.random = random.Random(seed)
        self.tick = 0
        self.states = StateTable((), self.tick)
        self.queue = CommandQueue()
        #: The entity that holds the resources, and every type that counts as one.
        self.resources: Entity | None = None
        self.resource_types: set[type] = set()
        #: Entities whose spawn is waiting, with their charts.
        self.reserved: dict[int, Chart | None] = {}
        #: By path: states that began after this tick's systems did, unknown to the clock.
        self.just_entered: dict[int, set[str]] = {}
        self.observers: list[Callable[[Change], object]] = []
        #: Told of each event that no transition takes.
        self.on_ignored: list[Callable[[int, object], object]] = []
        #: Each `Derived` by its class, and the number that tells them to look again.
        self.derived: dict[type, Any] = {}
        self.version = 0
        self.sharing = Sharing(self.random)
        self.rooms = Rooms()
        self.owners = Owners(self._check_owner)
        store.subscribe(self.owners)

    @property
    def rate(self) -> float:
        return self.charts.rate

    def alive(self, entity: int) -> bool:
        return self.store.exists(entity) and entity not in self.reserved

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

    def state_of(self, entity: int) -> MachineState:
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

    def resource(self, cls: type) -> Any:
        return None if self.resources is None else self.store.components(self.resources).get(cls)

    def tell(self, change: Change) -> None:
        log.debug("%s", change)
        for observer in tuple(self.observers):
            try:
                observer(change)
            except Exception as error:
                add_note(error, f"In an observer, at {change}.")
                self.queue.errors.append(error)

    def note_ignored(self, entity: int, event: object) -> None:
        for listener in tuple(self.on_ignored):
            listener(entity, event)
        if log.isEnabledFor(DEBUG):
            state = self.states.get(entity) if self.alive(entity) else None
            reason = "it is parked" if self.rooms.room_of(entity) else "it is gone"
            reason = "it has no machine" if self.alive(entity) else reason
            where = (
                f"nothing in {leaf_paths(state.configuration.leaves)} takes it" if state else reason
            )
            log.debug(f"tick {self.tick}: entity {entity} ignores {name_of(event)}: {where}")

    def _check_owner(self, entity: int, owner: Owner) -> None:
        """Its owner may have moved on while the write was waiting."""
        state = self.states.get(owner.entity) if self.alive(owner.entity) else None
        if has_left(owner, state) and is_kept(owner, state):
            self.queue.pending_parks.append(entity)
        elif has_left(owner, state) or not self.alive(owner.entity):
            self.queue.pending_despawns.append(entity)
