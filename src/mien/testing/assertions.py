"""Assertions about one component, one entity, or one given run of a game."""

import dataclasses
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from mien.chart.events import Change
from mien.chart.state import State
from mien.codec import ABSENT, Refusal, copy_of, first_difference, parts_of
from mien.entity import Entity
from mien.errors import MienError
from mien.history import Replay
from mien.inspect import explain
from mien.inspect.values import show_value
from mien.saves import dumps, loads
from mien.saves.files import FilePath
from mien.world import Place, World, drift, internals, pairs_in, refuse_shared

Driver = Callable[[World], object]


def assert_round_trips(component: object, ignore: Collection[str] = ()) -> None:
    """Check that a component comes back the same after it is parked, with the same types.

    The attributes named in `ignore` are not compared.
    """
    __tracebackhide__ = True
    if problem := _round_trip(component, ignore):
        raise AssertionError(problem)


def _round_trip(component: object, ignore: Collection[str]) -> str | None:
    try:
        copy = copy_of(component)
    except Refusal as refusal:
        return str(refusal.explain("park"))
    split = partial(_compared_parts, ignore)
    if found := first_difference(component, copy, split):
        path = type(component).__name__ + found.path
        return f"{path} came back as {_show(found.other)}, but was {_show(found.one)}"
    return None


def _compared_parts(ignore: Collection[str], value: Any) -> dict[str, Any] | None:
    """Without the attributes named in `ignore`, or dataclass fields with `compare=False`."""
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    skipped = {*ignore, *(field.name for field in fields if not field.compare)}
    parts = parts_of(value)
    return parts and {step: part for step, part in parts.items() if step[1:] not in skipped}


def _show(value: object) -> str:
    if value is ABSENT:
        return "nothing"
    return repr(value) if isinstance(value, float) else show_value(value)


def assert_states_survive(
    world: World, entity: Entity, ticks: int = 10, ignore: Collection[str] = ()
) -> None:
    """Every state of the entity's machines parks and restores its data, as the systems leave it.

    Each state is forced and run for up to `ticks`. The world is put back after each.

    >>> from mien.testing import assert_states_survive
    >>> guard = Machine("guard", states=[State("stroll", Wander(60, radius=100)), State("rest")])
    >>> world = World(machines=[guard])
    >>> assert_states_survive(world, world.spawn(Position(), Body(16, 16), guard))
    """
    __tracebackhide__ = True
    inner = internals(world)
    start = dumps(world)
    for node in [node for node in inner.state_of(entity).chart.nodes if not node.children]:
        try:
            world.change_state(entity, node.path)
            for tick in range(ticks + 1):
                if problem := _parking_problem(world, entity, ignore):
                    raise AssertionError(f"Entity {entity} in {node}: {problem}")
                if tick == ticks or not (world.exists(entity) and world.is_in(entity, node.path)):
                    break
                world.step()
        finally:
            loads(world, start)


def _parking_problem(world: World, entity: Entity, ignore: Collection[str]) -> str | None:
    inner = internals(world)
    if not inner.alive(entity):
        return None
    state = inner.states[entity]
    parked = {}
    for (child, cls), slot in state.configuration.live.items():
        if (component := inner.components(state.host(child)).get(cls)) is not None:
            if problem := _round_trip(component, ignore):
                return problem
            parked[Place(entity, slot)] = [(state.host(child), component)]
    own = {(host, id(it)) for pairs in parked.values() for host, it in pairs}
    others = [
        (host, it) for host, it in pairs_in(inner.contents().columns) if (host, id(it)) not in own
    ]
    try:
        refuse_shared(parked, others.copy, world.random)
    except MienError as error:
        return str(error)
    return None


def assert_same_future(
    build: Callable[[], World],
    ticks: int,
    *,
    every: int = 1,
    horizon: int = 30,
    drive: Driver | None = None,
) -> None:
    """A new world that loads a save from any tick goes on just as the original did.

    `build` makes the game, and `drive` gives it input before each tick. Saves are tried `every`
    so many ticks, and each is followed for `horizon` ticks.
    """
    __tracebackhide__ = True
    if every < 1 or horizon < 1 or ticks < 0:
        raise MienError("assert_same_future needs `every` and `horizon` of at least one tick.")
    original = build()
    saves, snapshots = {0: dumps(original)}, [original.snapshot()]
    for tick in range(1, ticks + horizon + 1):
        _step(original, drive)
        if tick % every == 0 and tick <= ticks:
            saves[tick] = dumps(original)
        snapshots.append(original.snapshot())
    for saved, save in saves.items():
        world = build()
        loads(world, save)
        saved_at = world.tick
        for expected in snapshots[saved + 1 : saved + 1 + horizon]:
            _step(world, drive)
            if found := drift(world.snapshot(), expected):
                raise AssertionError(
                    f"A save from tick {saved_at} has another future. At tick {world.tick}, {found}"
                )


def _step(world: World, drive: Driver | None) -> None:
    if drive:
        drive(world)
    world.step()


def step_until(
    world: World, entity: Entity, state: State | str, limit: int = 600, drive: Driver | None = None
) -> int:
    """Step until the entity reaches the state, and return the ticks that took. Or say why not."""
    __tracebackhide__ = True
    node = internals(world).state_of(entity).chart.find(state)
    entered: list[State] = []  # it may be left again, or end the entity, within the tick

    def note(change: Change) -> None:
        if change.entity == entity:
            entered.extend(change.states)

    stop = world.observe(note)
    try:
        for ticks in range(limit + 1):
            if node.state in entered or (world.exists(entity) and world.is_in(entity, state)):
                return ticks
            if not world.exists(entity):
                raise AssertionError(f"Entity {entity} went at tick {world.tick}, short of {node}.")
            if ticks < limit:
                _step(world, drive)
    finally:
        stop()
    raise AssertionError(
        f"Entity {entity} did not reach {node} in {limit} ticks.\n{explain(world, entity)}"
    )


@contextmanager
def assert_path(world: World, entity: Entity, *states: State | str) -> Iterator[None]:
    """Within the `with` block, the entity enters exactly these leaf states, in this order."""
    __tracebackhide__ = True
    chart = internals(world).state_of(entity).chart
    expected = [chart.find(state).name for state in states]
    changes: list[Change] = []

    def note(change: Change) -> None:
        if change.entity == entity:
            changes.append(change)

    stop = world.observe(note)
    try:
        yield
    finally:
        stop()
    taken = [name for change in changes for name in change.entered]
    if taken != expected:
        log = "".join(f"\n  {change}" for change in changes)
        raise AssertionError(f"Entity {entity} entered {taken}, not {expected}.{log}")


def assert_replays(world: World, path: FilePath) -> None:
    """A recording plays to its end in this world, and matches at every checkpoint."""
    __tracebackhide__ = True
    try:
        Replay(world, path).play()
    except MienError as error:
        raise AssertionError(str(error)) from None
