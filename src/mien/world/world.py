"""The World, as users call it."""

import random
import weakref
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from types import ModuleType
from typing import Any, TypeVar, overload

from mien.chart.events import Change, Done
from mien.chart.graph import Node
from mien.chart.machine import Machine, Start
from mien.chart.state import Return, State
from mien.codec import no_collection
from mien.entity import Entity
from mien.errors import MienError, brief, name_of, suggest
from mien.machines import NEVER, Charts, MachineState
from mien.runtime import triggers
from mien.runtime.commands import Work
from mien.runtime.core import Core, check_entity
from mien.runtime.effects import begun
from mien.runtime.owners import Owner
from mien.store import QuerySignature, Store
from mien.world import attaching, despawning, edits, forcing, spawning, watching
from mien.world.engine import Engine
from mien.world.migration import Migration, SaveSchema
from mien.world.options import Options
from mien.world.snapshot import Snapshot
from mien.world.spawning import RESOURCES, resolve
from mien.world.systems import System

T = TypeVar("T")
A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
Kinds = Iterable[type]


class World:
    """Entities, their machines, the systems that run on them, and one clock.

    `resources` are world-wide components and machines; a class there names a resource that is
    absent for now. `types` adds classes, modules or `{"name": cls}` to what a save may hold.
    `adopt` takes over the current esper world, with what is in it.
    """

    def __init__(
        self,
        *,
        machines: Iterable[Machine] = (),
        systems: Iterable[object] = (),
        resources: Iterable[object] = (),
        types: Iterable[type | ModuleType | Mapping[str, type]] = (),
        rate: float = 60,
        seed: int | str | bytes = 0,
        adopt: bool = False,
        migration: Migration | Iterable[Migration] | None = None,
    ) -> None:
        given = Options.checked(machines, systems, resources, types, rate, migration)
        store = Store(adopt)
        # Not `store.close`: a store leads to the game's functions, and those may hold this World.
        weakref.finalize(self, store.handle.close).atexit = False
        core = self._core = Core(weakref.ref(self), store, Charts(given.machines, rate), seed)
        core.resource_types = given.resource_types
        schema = SaveSchema.of(given.migrations, given.types, given.resources, given.resource_types)
        self._engine = Engine(core, schema)
        try:
            self._engine.systems = [System(each, given.classes, core) for each in given.systems]
            if given.resources:
                self._spawn(given.resources, as_resources=True)
        except BaseException:
            self.close()
            raise

    @property
    def tick(self) -> int:
        """How many ticks are done."""
        return self._core.tick

    @property
    def dt(self) -> float:
        """Seconds a tick."""
        return 1 / self._core.rate

    @property
    def random(self) -> random.Random:
        """The seeded source of chance, which is saved with the world."""
        return self._core.random

    @property
    def resources(self) -> Entity:
        """The entity whose components are the resources: use `get`, `add` or `send` on it."""
        return resolve(self._core, RESOURCES)

    @property
    def restoring(self) -> bool:
        """True inside a `watch` function called by a load, restore, rewind or room's return."""
        return self._core.queue.restoring

    def step(self, ticks: int = 1) -> None:
        """Run the systems, advance the clock and change states, this many times."""
        if type(ticks) is not int or ticks < 0:
            raise MienError(f"step() takes a whole number of ticks, not {brief(ticks)}.")
        self._engine.require_idle("step a world")
        self._core.store.visit(self._engine.step, ticks)

    def spawn(self, *parts: object) -> Entity:
        """Make an entity from components and machines. Several machines act as regions."""
        return self._spawn(parts, as_resources=False)

    def _spawn(self, parts: Any, as_resources: bool) -> Entity:
        core = self._core
        prepared = spawning.prepare(core, parts)
        if core.queue.is_dry_run:
            return Entity(0)
        for listener in self._engine.outside_listeners():
            listener.before_spawn(prepared.components.values(), prepared.starts)
        entity = core.store.create()
        core.reserved[entity] = prepared.chart
        if as_resources:
            core.resources = entity
        self._engine.submit(core.queue.writes, spawning.spawn, entity, prepared)
        return entity

    def despawn(self, entity: Entity) -> None:
        """Run an entity's exit hooks, and remove it with all that it owns."""
        check_entity(entity)
        core, entity = self._core, resolve(self._core, entity)
        for listener in self._engine.outside_listeners():
            listener.before_despawn(entity)
        core.queue.despawning.add(entity)
        self._engine.submit(core.queue.writes, despawning.despawn_as_asked, entity)

    def exists(self, entity: Entity) -> bool:
        """Whether the entity has been spawned, and `despawn` has not been called for it."""
        core = self._core
        is_going = core.queue.despawning and core.is_despawning(entity)
        return (core.alive(entity) and not is_going) or entity == RESOURCES

    def add(self, entity: Entity, component: object) -> None:
        """Give an entity a component, or replace the live one of that type."""
        core = self._core
        spawning.check_plain(component, "add()")
        entity = resolve(core, entity, create=True)
        core.require(entity, waiting_ok=True)
        if type(component) is Owner:
            component = spawning.check_owner(core, component)
        component = begun(component, core.tick)
        declarer = edits.check_add(core, entity, type(component))
        for listener in self._engine.outside_listeners():
            listener.before_add(entity, component)
        if declarer is not None and declarer == core.queue.leaving:
            core.store.visit(edits.add_before_swap, core, entity, component)
        else:
            self._engine.submit(core.queue.writes, edits.add, entity, component)

    def remove(self, entity: Entity, kind: type) -> None:
        """Take away a component that no state declares."""
        core, entity = self._core, resolve(self._core, entity, create=True)
        core.require(entity, waiting_ok=True)
        had = self.has(entity, kind)
        edits.check_remove(core, entity, kind)
        for listener in self._engine.outside_listeners() if had else ():
            listener.before_remove(entity, kind)
        self._engine.submit(core.queue.writes, edits.remove, entity, (kind, had))

    def get(self, entity: Entity, kind: type[T]) -> T:
        """An entity's live component."""
        core, entity = self._core, resolve(self._core, entity)
        if self.has(entity, kind):
            component: T = core.store.components(entity)[kind]
            return component
        if entity == RESOURCES:
            return self.resource(kind)
        if kind in core.store.components(entity):  # `esper.delete_entity` has only marked it
            component = core.store.components(entity)[kind]
            return component
        core.require(entity)
        if found := core.states.declarer(entity, kind):
            raise MienError(
                f"Entity {entity}'s {kind.__name__} is parked: it belongs to "
                f"{found[1][0].nodes[0]}. Use world.has(), or world.parked() for a copy."
            )
        name = kind.__name__
        if kind in core.resource_types and entity != core.resources:
            raise MienError(
                f"Entity {entity} has no {name}. For the resource, world.resource({name})."
            )
        raise MienError(f"Entity {entity} has no {name}. Check with world.has() first.")

    def resource(self, kind: type[T]) -> T:
        """A resource: short for `get(world.resources, kind)`."""
        if self._core.resources is None or not self.has(self._core.resources, kind):
            raise MienError(
                f"There is no {name_of(kind)} resource. List one in World(resources=...)."
            )
        return self.get(self._core.resources, kind)

    def has(self, entity: Entity, kind: type) -> bool:
        """Whether the entity exists and has a live component of this type."""
        if not isinstance(kind, type):
            raise MienError(f"Expected a component's class, such as Health, not {kind!r:.80}.")
        core = self._core
        if entity == RESOURCES:
            return core.resource(kind) is not None
        return core.alive(entity) and kind in core.store.components(entity)

    @overload
    def query(self, a: type[A], /, *, without: Kinds = ()) -> list[tuple[Entity, A]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], /, *, without: Kinds = ()
    ) -> list[tuple[Entity, A, B]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Kinds = ()
    ) -> list[tuple[Entity, A, B, C]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: Kinds = ()
    ) -> list[tuple[Entity, A, B, C, D]]: ...
    @overload
    def query(self, *kinds: Any, without: Kinds = ()) -> list[tuple[Any, ...]]: ...
    def query(self, *kinds: Any, without: Kinds = ()) -> list[Any]:
        """A list of `(entity, *components)` in ascending id. `T | None` makes one optional."""
        signature = QuerySignature.of(kinds, without)
        self._engine.sync()
        return list(chain.from_iterable(self._core.store.table(signature).row_lists))

    def send(self, entity: Entity, event: object) -> None:
        """Offer an event to an entity's machines. It is dropped if no transition wants it."""
        core = self._core
        if event is None or isinstance(event, (type, Done)) or type(entity) is not int:
            check_entity(entity)
            if event is Done or isinstance(event, Done):
                raise MienError("Done cannot be sent. It comes when a state enters a final child.")
            hint = f"Write {event.__name__}(...)." if isinstance(event, type) else "Pass an object."
            raise MienError(f"send() needs an instance of an event, not {event!r}. {hint}")
        if self._engine.listeners and not core.queue.busy:
            for listener in tuple(self._engine.listeners):
                listener.before_send(entity, event)
        self._engine.submit(core.queue.events, triggers.deliver, entity, event)

    def change_state(self, entity: Entity, state: State | str | Return) -> None:
        """Go to a state, or its `history()` or `resume()`, with no need of a transition.

        Does nothing if it is active.
        """
        check_entity(entity)
        core, entity = self._core, resolve(self._core, entity)
        if core.alive(entity) or entity in core.reserved:
            forcing.change_state(self._engine, entity, forcing.goal_of(core, entity, state))

    def attach(self, entity: Entity, machine: Machine | Start) -> None:
        """Give an entity a machine, or `machine.using(...)`. If it has it, that starts again.

        The machine's components cover those of the same type, which come back afterwards.
        """
        start = Start(machine, {}, {}, None) if isinstance(machine, Machine) else machine
        if not isinstance(start, Start):
            raise MienError(
                f"attach() takes a Machine, or machine.using(...), not {machine!r:.60}."
            )
        core = self._core
        spawning.check_known(core, start.machine)
        entity = resolve(core, entity, create=True)
        core.require(entity, waiting_ok=True)
        core.queue.attaching.setdefault(entity, []).append(start.machine)
        self._submit_unrecorded(attaching.attach, entity, start)

    def detach(self, entity: Entity, machine: Machine | str) -> None:
        """Take a machine away, with its data and what it owns. Does nothing if it is not there."""
        core = self._core
        check_entity(entity)
        if isinstance(machine, Machine):
            spawning.check_known(core, machine)
        elif not isinstance(machine, str) or machine not in core.charts.machines:
            hint = suggest(str(machine), core.charts.machines)
            raise MienError(
                f"detach() takes one of the world's machines, not {machine!r:.60}.{hint}"
            )
        name = machine if isinstance(machine, str) else machine.name
        self._submit_unrecorded(attaching.detach, resolve(core, entity), name)

    def _submit_unrecorded(self, work: Work, entity: Entity, detail: object) -> None:
        if self._engine.listeners and not self._core.queue.busy:
            self._engine.note_outside_write()
        self._engine.submit(self._core.queue.writes, work, entity, detail)

    def machines(self, entity: Entity) -> list[str]:
        """The names of an entity's machines, in the order of their regions."""
        current = self._machine_state(entity)
        return list(current.chart.names) if current else []

    def states(self, entity: Entity) -> list[str]:
        """The names of the active leaf states, in declaration order."""
        current = self._machine_state(entity)
        return [node.name for node in current.configuration.leaves] if current else []

    def is_in(self, entity: Entity, state: State | str) -> bool:
        """Whether a state is active, itself or through a child."""
        return self._active(entity, state) is not None

    def time_left(self, entity: Entity, state: State | str) -> float | None:
        """Seconds until an active state's first timer. None if it has none, or is not active."""
        if (node := self._active(entity, state)) is None:
            return None
        current = self._core.states[resolve(self._core, entity)]
        ticks = (current.due(e) for e in current.configuration.timers if e.source is node)
        due = min((tick for tick in ticks if tick is not None), default=NEVER)
        return None if due == NEVER else max(due - self.tick, 0) / self._core.rate

    def _machine_state(self, entity: Entity) -> MachineState | None:
        core, entity = self._core, resolve(self._core, entity)
        if entity != RESOURCES:
            core.require(entity)
        return core.states.get(entity)

    def _active(self, entity: Entity, state: State | str) -> Node | None:
        """A state of a machine that is not attached is no mistake. It is just not active."""
        current, is_name = self._machine_state(entity), isinstance(state, State | str)
        is_its_own = is_name and current and current.chart.has(state)
        if is_name and not is_its_own and self._core.charts.has_state(state):
            return None
        current = current or self._core.state_of(entity)
        node = current.chart.find(state)
        return node if node in current.configuration.members else None

    def time_in(self, entity: Entity, state: State | str) -> float:
        """Seconds since an active state was entered, not counting time away before a `resume()`."""
        current = self._core.state_of(entity)
        node = current.chart.find(state)
        if node not in current.configuration.members:
            raise MienError(f"Entity {entity} is not in {node}. Check with world.is_in() first.")
        return (self.tick - current.since(node)) / self._core.rate

    def parked(self, entity: Entity, state: State | str, kind: type[T]) -> T:
        """A copy of the data that a state keeps for later: its starting value, until it has any."""
        current = self._core.state_of(entity)
        node = current.chart.find(state)
        slots = sorted((s for s in node.slots if s.type is kind), key=lambda s: s.child or "")
        if not slots:
            declared = ", ".join(slot.type.__name__ for slot in node.slots) or "nothing"
            raise MienError(f"{node} does not declare {kind!r}. It declares {declared}.")
        if current.is_live(slots[0]):
            raise MienError(
                f"Entity {entity}'s {kind.__name__} of {node} is live, not parked. Use world.get()."
            )
        copy: T = slots[0].packer.unpack(current.stored(slots[0], node))
        return copy

    def child(self, entity: Entity, name: str) -> Entity:
        """The entity that holds the components declared with `child(name, ...)`."""
        children = self._core.state_of(entity).children
        if name not in children:
            raise MienError(f"Entity {entity} has no child {name!r}.{suggest(name, children)}")
        return children[name]

    def observe(self, observer: Callable[[Change], object]) -> Callable[[], None]:
        """Call `observer` at every transition. Returns a function that stops it."""
        observers = self._core.observers
        observers.append(observer)
        return lambda: observers.remove(observer) if observer in observers else None

    def watch(
        self,
        kind: type[T],
        added: Callable[[Entity, T], object] | None = None,
        removed: Callable[[Entity, T], object] | None = None,
    ) -> Callable[[], None]:
        """Call `added(entity, component)` as each `kind` becomes live, and `removed` as it goes.

        `added` is called at once for those that are live now. A replacement is a removal and then
        an addition, and so is a load. Returns a function that stops the calls.
        """
        return watching.watch(self._engine, kind, added, removed)

    def snapshot(self) -> Snapshot:
        """The whole world, in memory, for `restore`. It is much quicker than a save."""
        self._engine.require_whole("take a snapshot")
        return Snapshot(self._engine)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot. As after a load, hold on to entities rather than components."""
        if not isinstance(snapshot, Snapshot):
            raise MienError(
                f"restore() takes what world.snapshot() returned, not {snapshot!r:.60}. "
                "For a save, use mien.load() or mien.loads()."
            )
        self._engine.require_idle("restore a snapshot")
        with no_collection():
            self._engine.load(snapshot.contents(self._core.charts, self.random))

    def after_tick(self, function: Callable[[], object]) -> None:
        """Call a function once the world is at rest: how a system or hook saves or loads."""
        if self._core.queue.busy:
            self._core.queue.after_tick.append(function)
        else:
            function()

    def close(self) -> None:
        """Free the esper world now. Only needed if a component refers back to this World."""
        self._engine.require_idle("close a world")
        self._core.store.close()


def engine_of(world: World) -> Engine:
    """How the rest of mien reaches a World's parts. They are no part of its public API."""
    return world._engine  # noqa: SLF001


def core_of(world: World) -> Core:
    return engine_of(world).core


def despawn(world: World, entity: Entity) -> None:
    """A hook that ends an entity when it reaches a state: `State("gone", on_enter=despawn)`."""
    world.despawn(entity)
