"""The parts of one world, and the order in which its commands are carried out.

Most other files of this package are functions that take the Engine, each for one job. The methods
that other packages call are described in `inner.py`.
"""

import random
import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from mien.chart.chart import Chart
from mien.chart.events import Change
from mien.chart.graph import Node
from mien.chart.signature import Signature
from mien.chart.state import State
from mien.codec import Copier, Sets, reorder_sets
from mien.entity import Entity
from mien.errors import MienError, first_of
from mien.machines import Charts, MachineState, StateTable
from mien.store import Patch, Store, registered_processors
from mien.world import commands
from mien.world.attaching import attach, detach
from mien.world.calls import arguments
from mien.world.changes import Listener
from mien.world.commands import Command, CommandQueue
from mien.world.conditions import Conditions
from mien.world.contents import Contents
from mien.world.despawning import delete, despawn, forget_all, reconcile
from mien.world.edits import add, remove
from mien.world.keeping import check_owner_state, park
from mien.world.match import Match
from mien.world.options import SaveSchema
from mien.world.owners import Owner, Owners
from mien.world.rooms import Rooms
from mien.world.sharing import Sharing
from mien.world.spawning import spawn
from mien.world.systems import Requirements, System
from mien.world.triggers import deliver, finish, force, pass_through

T = TypeVar("T")

#: What `World.resources` gives in a world with no resources, so that reading it spawns nothing.
#: It is past any real id. `Engine.resolve` turns it into the real entity once there is one.
RESOURCES = Entity(2**53 + 1)


def check_entity(entity: object) -> None:
    if type(entity) is not int:
        raise MienError(f"Expected an Entity, as spawn() returns, not {entity!r:.80}.")


class Engine:
    def __init__(
        self, world: Callable[[], Any], store: Store, charts: Charts, schema: SaveSchema, seed: Any
    ) -> None:
        #: A weak reference, so that a discarded World is freed at once.
        self.world = world
        self.charts, self.schema = charts, schema
        self.systems: list[System] = []

        # What a save holds.
        self.store, self.rooms = store, Rooms()
        self.tick, self.random = 0, random.Random(seed)
        self.states = StateTable((), self.tick)
        #: The entity that holds the resources, and every type that counts as one.
        self.resources: Entity | None = None
        self.resource_types = set(schema.resource_types)

        # Work that is under way.
        self.queue = CommandQueue()
        #: Entities that have their ids, and whose Spawn is waiting, with their charts.
        self.reserved: dict[int, Chart | None] = {}
        #: By entity, the paths of states that began during this tick, so that no system saw them.
        self.just_entered: dict[int, set[str]] = {}
        self.sharing = Sharing(self.random)
        #: Whether something like Ctrl-C has left that work half done.
        self.interrupted = False

        # What is worked out from the components.
        self.owners = Owners(partial(check_owner_state, self))
        self.conditions = Conditions(self)
        self.requirements = Requirements()
        #: Each `Derived` by its class, and the counter behind `Derived.version`.
        self.derived: dict[type, Any] = {}
        self.version = 0

        # For observers, history and the inspector.
        self.listeners: list[Listener] = []
        self.observers: list[Callable[[Change], object]] = []
        self.costs: dict[str, float] | None = None
        self.replaying = False
        self.match: Match | None = None

        store.subscribe(self.owners)
        store.subscribe(self.conditions)
        store.on_cleared = partial(forget_all, self)
        # The handle is held in a global. A strong reference from it could reach the World, through
        # a waiting command, and the World would never be freed.
        queue = weakref.ref(self.queue)
        store.handle.is_busy = lambda: bool(getattr(queue(), "busy", False))

    # Commands.

    def submit(self, command: Command | None) -> None:
        """Carry out a command now, with all that it causes, or queue it if the queue is busy.

        With None, it carries out only what is waiting.
        """
        queue = self.queue
        if not self.store.is_current():
            return self.store.visit(self.submit, command)
        if queue.busy:
            return None if command is None else queue.put(command)
        if self.match and command is not None:
            self.require_free(f"change entity {command.entity}")
        if is_heard := self.listeners and command is not None:
            for listener in tuple(self.listeners):
                listener.before_command(command)
        try:
            queue.busy = True
            self.settle(command)
        except BaseException:
            self.interrupted = True
            raise
        finally:
            queue.busy = False
        if is_heard:
            for listener in tuple(self.listeners):
                listener.after_command()
        if queue.errors or queue.after_tick:
            self.come_to_rest()

    def run(self, command: Command) -> None:
        entity = command.entity
        if type(command) is commands.Send:  # by far the commonest, and `match` is slow
            return deliver(self, entity, command.event)
        match command:
            case commands.Spawn():
                spawn(self, command)
            case commands.Despawn():
                self.queue.despawning.discard(entity)
                despawn(self, entity)
            case commands.Add():
                add(self, entity, command.component)
            case commands.Remove():
                remove(self, entity, command.kind, command.had)
            case commands.ChangeState():
                force(self, entity, command.goal)
            case commands.PassThrough():
                pass_through(self, entity, command.paths)
            case commands.Finish():
                if finish(self, entity, command.path):
                    detach(self, entity, command.path, regardless=True)
            case commands.Attach():
                attach(self, entity, command.start)
            case commands.Detach():
                detach(self, entity, command.machine)
            case commands.Forget():
                delete(self, entity)

    def settle(self, first: Command | None = None) -> None:
        """Work through all that is waiting, most urgent first."""
        queue = self.queue
        while True:
            self.version += 1
            try:
                if first is not None:
                    command, first = first, None
                    self.run(command)
                elif queue.notifications:
                    queue.notify()
                elif queue.pending_despawns:
                    despawn(self, queue.pending_despawns.popleft(), regardless=True)
                elif waiting := queue.writes or queue.follow_ups or queue.internal_events:
                    command, queue.cause = waiting.popleft()
                    self.run(command)
                elif queue.pending_parks:
                    park(self, queue.pending_parks.popleft())
                else:
                    break
            except Exception as error:
                queue.errors.append(error)
        if queue.cause is not None:
            queue.end_chain()

    def come_to_rest(self, ticked: bool = False) -> None:
        """Run the `after_tick` functions, and raise the first error. One error stops nothing else.

        Both lists are taken out of the queue first, as a function may load or step this world.
        """
        queue = self.queue
        errors, queue.errors = queue.errors, []
        calls: list[Callable[[], object]] = [each.after_tick for each in self.listeners if ticked]
        while queue.after_tick:
            calls += self.note_outside_write, queue.after_tick.popleft(), self.note_outside_write
        calls += [each.at_rest for each in self.listeners if ticked]
        for call in calls:
            try:
                call()
            except Exception as error:
                errors.append(error)
        if errors:
            raise first_of(errors)

    def note_outside_write(self) -> None:
        for listener in tuple(self.listeners):
            listener.after_outside_write()

    def sync(self) -> None:
        """Catch up with direct esper writes, so that the store's indexes can be trusted."""
        while self.store.sync():
            reconcile(self)
            self.submit(None)

    # Questions.

    @property
    def rate(self) -> float:
        return self.charts.rate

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
        return self.store.components(entity)

    def column(self, cls: type) -> Mapping[int, Any]:
        return self.store.column(cls)

    def resource(self, cls: type) -> Any:
        return None if self.resources is None else self.store.components(self.resources).get(cls)

    def arguments(self, function: Signature, entity: int) -> list[Any]:
        return arguments(self, function, entity, None)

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

    # The whole world.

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
                "Make it an action, and let a system or a transition do the work."
            )

    def require_intact(self, doing: str) -> None:
        self.require_idle(doing)
        if self.interrupted:
            raise MienError(
                f"Cannot {doing}: a tick was interrupted, and left the world half changed. "
                "Load a save, or restore a snapshot."
            )

    def prepare_to_read(self, doing: str) -> None:
        self.require_intact(doing)
        self.sync()
        self.check_sharing()

    def check_sharing(self) -> None:
        if self.sharing.suspects:
            # The check counts references, so first drop those that rows and loose groups hold.
            self.conditions.refresh()
            self.rooms.pack_loose(self.random)
            self.sharing.check(self.store.pairs, self.states)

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
        )

    def dry_run(self, work: Callable[[], T]) -> T:
        before, queue = self.contents(), self.queue
        checksum = before.quick_checksum()
        copier = Copier({id(self.random): self.random}, is_lenient=True)
        before.columns = copier.columns(before.columns)
        self.queue = CommandQueue()  # whose commands are never carried out
        self.queue.busy = True
        self.version += 1
        try:
            return self.store.visit(work)
        finally:
            self.queue = queue
            if self.contents().quick_checksum() != checksum:
                self.require_idle("take back what a condition wrote")
                self.install(before, restoring=True)
                self.reorder_sets()

    def reorder_sets(self, sets: Sets | None = None, as_recorded: bool = False) -> None:
        if self.replaying and not as_recorded:
            return
        if sets is None or sets.needs_search:
            columns = self.store.columns()
            for cls, entity in reorder_sets(columns):
                self.store.change(entity, Patch((), (cls,)), [columns[cls][entity]])
            self.submit(None)
        else:
            sets.reorder()
        self.store.reorder()
        for listener in tuple(self.listeners):
            listener.after_reorder()

    def load(self, contents: Contents) -> None:
        self.require_free("load, restore or rewind")
        is_rollback = self.match and self.match.is_resimulating and not self.match.has_deferred
        try:
            self.install(contents, restoring=True)
        finally:  # a watcher may raise, but the world has changed all the same
            for listener in () if is_rollback else tuple(self.listeners):
                listener.after_load()

    def reload(self, charts: Charts, contents: Contents, restoring: bool = False) -> None:
        self.require_free("reload a machine")
        for listener in tuple(self.listeners):
            listener.before_reload()
        self.charts, self.schema.registry = charts, None
        try:
            self.install(contents, restoring)
        finally:
            for listener in tuple(self.listeners):
                listener.after_reload()

    def install(self, contents: Contents, restoring: bool) -> None:
        queue = self.queue
        self.interrupted = True  # should Ctrl-C come in the middle of this
        queue.clear()
        self.reserved.clear()
        self.sharing.suspects.clear()
        self.tick, self.resources = contents.tick, contents.resources
        self.resource_types = contents.resource_types | self.schema.resource_types
        self.random.setstate(contents.random)
        if restoring:  # watchers see every component removed, even one that comes straight back
            self.store.empty_trackers()
        self.states = StateTable(contents.states.values(), contents.tick)
        self.rooms = contents.rooms
        queue.follow_ups += ((commands.Finish(*ended), None) for ended in contents.finished)
        for edit in contents.edits:
            edit.apply()
        self.store.replace_all(sorted(contents.entities), contents.columns, contents.next_id)
        self.conditions.reset()
        self.interrupted = False
        try:
            queue.restoring = restoring
            self.submit(None)
        finally:
            queue.restoring = False
