"""The World, as users call it."""

import random
import weakref
from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any, TypeVar, overload

from mien.chart.events import Change, Done
from mien.chart.graph import Node
from mien.chart.machine import Machine, Start
from mien.chart.state import Return, State
from mien.codec import Sets, no_collection
from mien.entity import Entity
from mien.errors import MienError, brief, name_of, suggest
from mien.machines import NEVER, Charts, MachineState
from mien.store import QuerySignature, Store
from mien.world import tick, watching
from mien.world.data import commands
from mien.world.data.effects import begun
from mien.world.data.options import Migration, Options
from mien.world.data.owners import Owner
from mien.world.data.snapshot import Snapshot
from mien.world.data.world_data import RESOURCES, check_entity
from mien.world.engine import Engine
from mien.world.operations import edits, spawning, triggers

T = TypeVar("T")
A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
Kinds = Iterable[type]
_NO_EVENTS = type(None), type, Done


class World:
    """Entities, their machines, the systems that run on them, and one clock.

    `systems` are the game's own. mien's run by themselves after those, unless they are listed too.
    `resources` are world-wide components and machines; a class there names a resource that is
    absent for now. `types` adds classes, modules or `{"name": cls}` to what a save may hold.
    `adopt` takes over the current esper world, with what is in it.

    >>> world = World(resources=[Camera(height=720)])
    >>> world.step(60)
    >>> world.tick, world.resource(Camera).height
    (60, 720)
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
        # Not `store.close`: the store holds the game's functions, which may hold this World, and
        # the finalizer would then keep it alive.
        weakref.finalize(self, store.handle.close).atexit = False
        charts = Charts(given.machines, rate)
        engine = self._engine = Engine(weakref.ref(self), store, charts, given.schema, seed)
        try:
            engine.schedule.start(given.systems, given.classes)
            if given.resources:
                command = spawning.prepare(engine, given.resources)
                engine.resources = command.entity
                engine.submit(command)
        except BaseException:
            self.close()
            raise

    @property
    def tick(self) -> int:
        """How many ticks are done. It stays as it is during a `Pause`."""
        return self._engine.tick

    @property
    def steps(self) -> int:
        """How often the world has been stepped, pauses included."""
        return self._engine.steps

    @property
    def dt(self) -> float:
        """Seconds a tick."""
        return 1 / self._engine.charts.rate

    @property
    def random(self) -> random.Random:
        """The seeded source of chance, which is saved with the world."""
        return self._engine.random

    @property
    def resources(self) -> Entity:
        """The entity whose components are the resources: use `get`, `add` or `send` on it."""
        return self._engine.resolve(RESOURCES)

    @property
    def restoring(self) -> bool:
        """True inside a `watch` function whose component is coming back, rather than beginning.

        That is at a load, a restore, a rewind, a room's return or a `resume()`.
        """
        queue = self._engine.queue
        return queue.restoring or queue.watched_id in queue.resumed_ids

    @property
    def adding(self) -> bool:
        """True inside a `watch` function that `add` has called, rather than a change of state."""
        return self._engine.queue.adding

    @property
    def resimulating(self) -> bool:
        """True while a netplay session is running a tick again."""
        return bool(self._engine.match and self._engine.match.is_resimulating)

    def step(self, ticks: int = 1) -> None:
        """Run the systems, advance the clock and change states, this many times.

        >>> world = World()
        >>> ball = world.spawn(Position(0, 0), Body(8, 8, vx=120))
        >>> world.step(30)  # half a second
        >>> world.get(ball, Position).x
        60.0
        """
        if type(ticks) is not int or ticks < 0:
            raise MienError(f"step() takes a whole number of ticks, not {brief(ticks)}.")
        self._engine.require_idle("step a world")
        match = self._engine.match
        if self._engine.ignores_steps and not (match and match.is_stepping):
            return
        if match and not match.is_stepping:
            raise MienError("During a match, call session.step() in place of world.step().")
        self._engine.store.visit(tick.step, self._engine, ticks)

    def spawn(self, *parts: object) -> Entity:
        """Make an entity from components and machines. Several machines act as regions.

        >>> world = World()
        >>> coin = world.spawn(Position(40, 80), Sprite("coin"))
        >>> world.has(coin, Sprite)
        True
        """
        self._engine.require_free("spawn")
        command = spawning.prepare(self._engine, parts)
        self._engine.submit(command)
        return command.entity

    def despawn(self, entity: Entity) -> None:
        """Run an entity's exit hooks, and remove it with all that it owns.

        >>> world = World()
        >>> ship = world.spawn(Position(0, 0))
        >>> flame = world.spawn(Owner(ship))
        >>> world.despawn(ship)
        >>> world.exists(ship), world.exists(flame)
        (False, False)
        """
        check_entity(entity)
        engine, entity = self._engine, self._engine.resolve(entity)
        engine.require_free("despawn")
        engine.queue.despawning.add(entity)
        engine.submit(commands.Despawn(entity))

    def exists(self, entity: Entity) -> bool:
        """Whether the entity has been spawned, and `despawn` has not been called for it."""
        engine = self._engine
        is_going = engine.queue.despawning and engine.is_despawning(entity)
        return (engine.alive(entity) and not is_going) or entity == RESOURCES

    def add(self, entity: Entity, component: object) -> None:
        """Give an entity a component, or replace the live one of that type.

        >>> world = World()
        >>> hero = world.spawn(Position(0, 0))
        >>> world.add(hero, Position(300, 50))
        >>> world.get(hero, Position).xy
        (300, 50)
        """
        engine = self._engine
        engine.require_free("add a component")
        spawning.check_plain(component, "add()")
        entity = engine.resolve(entity, create=True)
        engine.require(entity, waiting_ok=True)
        if type(component) is Owner:
            component = spawning.check_owner(engine, component)
        component = begun(component, engine.tick)
        declarer = edits.check_add(engine, entity, type(component))
        if declarer is not None and declarer == engine.queue.leaving:
            # An exit hook's write must be in place when its state's data is parked or dropped.
            engine.store.visit(edits.add, engine, entity, component)
        else:
            engine.submit(commands.Add(entity, component))

    def remove(self, entity: Entity, kind: type) -> None:
        """Take away a component that no state declares."""
        self._engine.require_free("remove a component")
        engine, entity = self._engine, self._engine.resolve(entity, create=True)
        engine.require(entity, waiting_ok=True)
        had = self.has(entity, kind)
        edits.check_remove(engine, entity, kind)
        engine.submit(commands.Remove(entity, kind, had))

    def get(self, entity: Entity, kind: type[T]) -> T:
        """An entity's live component.

        >>> world = World()
        >>> hero = world.spawn(Position(10, 20))
        >>> world.get(hero, Position).x += 5
        >>> world.get(hero, Position)
        Position(x=15, y=20)
        """
        engine = self._engine
        if isinstance(kind, type) and kind in (held := engine.store.living(entity)):
            component: T = held[kind]
            return component
        entity = engine.resolve(entity)
        # The second test is for an entity that `esper.delete_entity` has only marked.
        if self.has(entity, kind) or kind in engine.store.components(entity):
            component = engine.store.components(entity)[kind]
            return component
        if entity == RESOURCES:
            return self.resource(kind)
        engine.require(entity)
        if found := engine.states.declarer(entity, kind):
            raise MienError(
                f"Entity {entity}'s {kind.__name__} is parked: it belongs to "
                f"{found[1][0].nodes[0]}. Use world.has(), or world.parked() for a copy."
            )
        name = kind.__name__
        if kind in engine.resource_types and entity != engine.resources:
            raise MienError(
                f"Entity {entity} has no {name}. For the resource, world.resource({name})."
            )
        raise MienError(f"Entity {entity} has no {name}. Check with world.has() first.")

    def try_get(self, entity: Entity, kind: type[T]) -> T | None:
        """An entity's live component, or None if it has none of this class."""
        engine = self._engine
        if isinstance(kind, type) and entity != RESOURCES and entity not in engine.reserved:
            return engine.store.living(entity).get(kind)
        return self.get(entity, kind) if self.has(entity, kind) else None

    def resource(self, kind: type[T]) -> T:
        """A resource: short for `get(world.resources, kind)`."""
        entity = self._engine.resources
        if entity is None or (found := self.try_get(entity, kind)) is None:
            raise MienError(
                f"There is no {name_of(kind)} resource. List one in World(resources=...)."
            )
        return found

    def has(self, entity: Entity, kind: type) -> bool:
        """Whether the entity exists and has a live component of this type."""
        if not isinstance(kind, type):
            raise MienError(f"Expected a component's class, such as Health, not {kind!r:.80}.")
        engine = self._engine
        if entity == RESOURCES:
            return engine.resource(kind) is not None
        return kind in engine.store.living(entity) and entity not in engine.reserved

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
        """A list of `(entity, *components)` in ascending id. `T | None` makes one optional.

        >>> world = World()
        >>> coin, tree = world.spawn(Position(1, 2), Sprite("coin")), world.spawn(Position(3, 4))
        >>> [(at.xy, sprite.image) for _, at, sprite in world.query(Position, Sprite)]
        [((1, 2), 'coin')]
        """
        signature = QuerySignature.of(kinds, without)
        self._engine.sync()
        rows: list[Any] = []
        for chunk in self._engine.store.table(signature).row_lists:
            rows += chunk
        return rows

    def send(self, entity: Entity, event: object) -> None:
        """Offer an event to an entity's machines. It is dropped if no transition wants it.

        >>> class Hit: ...
        >>> whole, broken = State("whole"), State("broken")
        >>> vase = Machine("vase", states=[whole, broken], transitions=[whole.to(broken).on(Hit)])
        >>> world = World(machines=[vase])
        >>> entity = world.spawn(vase)
        >>> world.send(entity, Hit())
        >>> world.states(entity)
        ['broken']
        """
        if isinstance(event, _NO_EVENTS) or type(entity) is not int:
            _check_event(entity, event)
        self._engine.submit(commands.Send(entity, event))

    def send_all(self, events: Iterable[tuple[Entity, object]]) -> None:
        """For a system: send events that happen at the same moment, each as `(entity, event)`.

        If two fighters strike each other, both blows land, even if the first one kills. That is
        because any event, `change_state` or `despawn` that they cause waits until all have arrived.
        """
        queue, events = self._engine.queue, list(events)
        if not queue.in_systems:
            raise MienError("Only a system can call send_all(). Anywhere else, use send().")
        for entity, event in events:
            if isinstance(event, _NO_EVENTS) or type(entity) is not int:
                _check_event(entity, event)
        queue.external_events.append((commands.SendAll(RESOURCES, events), None))

    def change_state(self, entity: Entity, state: State | str | Return) -> None:
        """Go to a state, or its `history()` or `resume()`, with no need of a transition.

        Does nothing if it is active.
        """
        check_entity(entity)
        engine, entity = self._engine, self._engine.resolve(entity)
        if engine.alive(entity) or entity in engine.reserved:
            engine.submit(commands.ChangeState(entity, triggers.goal_of(engine, entity, state)))

    def attach(self, entity: Entity, machine: Machine | Start) -> None:
        """Give an entity a machine, or `machine.using(...)`. If it has it, that starts again.

        The machine's components cover those of the same type, which come back afterwards.
        """
        start = machine.using() if isinstance(machine, Machine) else machine
        if not isinstance(start, Start):
            raise MienError(
                f"attach() takes a Machine, or machine.using(...), not {machine!r:.60}."
            )
        engine = self._engine
        engine.require_free("attach a machine")
        spawning.check_known(engine, start.machine)
        entity = engine.resolve(entity, create=True)
        engine.require(entity, waiting_ok=True)
        engine.queue.attaching.setdefault(entity, []).append(start.machine)
        engine.submit(commands.Attach(entity, start))

    def detach(self, entity: Entity, machine: Machine | str) -> None:
        """Take a machine away, with its data and what it owns. Does nothing if it is not there."""
        engine = self._engine
        check_entity(entity)
        if isinstance(machine, Machine):
            spawning.check_known(engine, machine)
        elif not isinstance(machine, str) or machine not in engine.charts.machines:
            hint = suggest(str(machine), engine.charts.machines)
            raise MienError(
                f"detach() takes one of the world's machines, not {machine!r:.60}.{hint}"
            )
        name = machine if isinstance(machine, str) else machine.name
        engine.submit(commands.Detach(engine.resolve(entity), name))

    def machines(self, entity: Entity) -> list[str]:
        """The names of an entity's machines, in order."""
        current = self._machine_state(entity)
        return list(current.chart.names) if current else []

    def states(self, entity: Entity) -> list[str]:
        """The names of the innermost active states, in the order in which they were declared."""
        current = self._machine_state(entity)
        return [node.name for node in current.configuration.leaves] if current else []

    def is_in(self, entity: Entity, state: State | str) -> bool:
        """Whether a state is active, itself or through a child."""
        return self._active(entity, state) is not None

    def time_left(self, entity: Entity, state: State | str) -> float | None:
        """Seconds until an active state's first timer. None if it has none, or is not active."""
        if (node := self._active(entity, state)) is None:
            return None
        current = self._engine.states[self._engine.resolve(entity)]
        ticks = (current.due(e) for e in current.configuration.timers if e.source is node)
        due = min((tick for tick in ticks if tick is not None), default=NEVER)
        return None if due == NEVER else max(due - self.tick, 0) / self._engine.rate

    def _machine_state(self, entity: Entity) -> MachineState | None:
        engine, entity = self._engine, self._engine.resolve(entity)
        if entity != RESOURCES:
            engine.require(entity)
        return engine.states.get(entity)

    def _active(self, entity: Entity, state: State | str) -> Node | None:
        """A state of a machine that is not attached is no mistake. It is just not active."""
        current, is_name = self._machine_state(entity), isinstance(state, State | str)
        is_its_own = is_name and current and current.chart.has(state)
        if is_name and not is_its_own and self._engine.charts.has_state(state):
            return None
        current = current or self._engine.state_of(entity)
        node = current.chart.find(state)
        return node if node in current.configuration.members else None

    def time_in(self, entity: Entity, state: State | str) -> float:
        """Seconds since an active state was entered, less pauses and any time away from it."""
        current = self._engine.state_of(entity)
        node = current.chart.find(state)
        if node not in current.configuration.members:
            raise MienError(f"Entity {entity} is not in {node}. Check with world.is_in() first.")
        return (self.tick - current.since(node)) / self._engine.rate

    def parked(self, entity: Entity, state: State | str, kind: type[T]) -> T:
        """A copy of a component that is parked for a state.

        If the entity has never been in that state, it is the starting value.
        """
        current = self._engine.state_of(entity)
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
        children = self._engine.state_of(entity).children
        if name not in children:
            raise MienError(f"Entity {entity} has no child {name!r}.{suggest(name, children)}")
        return children[name]

    def observe(self, observer: Callable[[Change], object]) -> Callable[[], None]:
        """Call `observer` at every transition. Returns a function that stops it."""
        observers = self._engine.observers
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
        engine = self._engine
        engine.prepare_to_read("take a snapshot")
        snapshot = Snapshot(engine.contents(), engine.random, engine.rate, sets := Sets())
        engine.reorder_sets(sets)
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot. As after a load, hold on to entities rather than components."""
        if not isinstance(snapshot, Snapshot):
            raise MienError(
                f"restore() takes what world.snapshot() returned, not {snapshot!r:.60}. "
                "For a save, use mien.load() or mien.loads()."
            )
        self._engine.require_idle("restore a snapshot")
        with no_collection():
            self._engine.load(snapshot.contents_for(self._engine.charts, self.random))

    def after_tick(self, function: Callable[[], object]) -> None:
        """Call a function once the tick is over. Use it to save or load from a system or a hook."""
        if not self._engine.busy:
            function()
            return
        if match := self._engine.match:
            match.has_deferred = True
        # A replay skips the function, since the recording holds its result. A match skips it in
        # a tick that is only a guess, and calls it when that tick is run again with true inputs.
        if not (self._engine.replaying or (match and match.is_guess)):
            self._engine.queue.after_tick.append(function)

    def close(self) -> None:
        """Free the esper world now. Only needed if a component refers back to this World."""
        self._engine.require_idle("close a world")
        self._engine.store.close()


def _check_event(entity: Entity, event: object) -> None:
    check_entity(entity)
    if event is Done or isinstance(event, Done):
        raise MienError("Done cannot be sent. It comes when a state enters a final child.")
    if isinstance(event, _NO_EVENTS):
        hint = f"Write {event.__name__}(...)." if isinstance(event, type) else "Pass an object."
        raise MienError(f"send() needs an instance of an event, not {event!r}. {hint}")


def despawn(world: World, entity: Entity) -> None:
    """A hook that ends an entity when it reaches a state: `State("gone", on_enter=despawn)`."""
    world.despawn(entity)
