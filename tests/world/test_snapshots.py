import gc
import threading
import weakref
from dataclasses import dataclass
from typing import NamedTuple

import esper
import pytest

from mien import Machine, MienError, State, World, dumps, loads
from mien.files import replace_machine
from parts import Clip, Go, Health, Route, Walk, start
from saves import game


def test_snapshot_can_be_restored_many_times_with_the_same_future():
    world = game.in_play()
    snapshot, before = world.snapshot(), dumps(world)
    world.step(90)
    after = dumps(world)
    for _ in range(3):
        world.restore(snapshot)
        assert dumps(world) == before and world.tick == snapshot.tick
        world.step(90)
        assert dumps(world) == after


class Cell(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class Box:
    item: object


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: {(x, 0) for x in range(50)}, set.pop),
        (lambda: {Cell(x, 0) for x in range(50)}, set.pop),
        (lambda: dict.fromkeys(range(50), "wall"), dict.popitem),
        (lambda: list(range(50)), list.pop),
        (lambda: [[n] for n in range(50)], lambda rows: rows[3].pop()),
        (lambda: {n: [n] for n in range(50)}, lambda rows: rows[3].pop()),
        (lambda: [(n, ([n],)) for n in range(50)], lambda rows: rows[3][1][0].pop()),
        (lambda: [Box([n]) for n in range(50)], lambda rows: rows[3].item.pop()),
        (lambda: Box(Box(Box(Box(Box([1]))))), lambda b: b.item.item.item.item.item.pop()),
    ],
)
def test_snapshot_does_not_change_with_the_world_that_it_was_taken_from_or_restored_to(
    make, change
):
    world = World()
    e = world.spawn(Route(make()))
    snapshot = world.snapshot()
    for _ in range(2):
        change(world.get(e, Route).stops)
        assert world.get(e, Route).stops != make()
        world.restore(snapshot)
        assert world.get(e, Route).stops == make()


@pytest.mark.parametrize("count", [2, 30])
def test_what_was_one_object_comes_back_as_one(count):
    world, cells, walk = World(), set(range(50)), Walk()
    sharing = [world.spawn(Route(cells), walk) for _ in range(count)]
    healthy = [world.spawn(Health(n)) for n in range(count)]
    holder = world.spawn(Box(world.get(healthy[0], Health)))
    world.restore(world.snapshot())
    assert len({id(world.get(e, Route).stops) for e in sharing} | {id(cells)}) == 2
    assert len({id(world.get(e, Walk)) for e in sharing} | {id(walk)}) == 2
    assert world.get(holder, Box).item is world.get(healthy[0], Health)


def test_members_of_a_large_set_are_not_encoded_one_by_one():
    cells = {(x, y) for x in range(100) for y in range(100)}
    world = World(resources=[Route(cells)])
    world.restore(world.snapshot())
    assert set(map(id, world.resource(Route).stops)) == set(map(id, cells))


def test_snapshot_needs_no_list_of_types_and_keeps_espers_aliases():
    class Secret(Walk):
        pass

    world = World()
    e = world.spawn(Clip("a"))
    esper.add_component(e, Secret(7), Walk)
    snapshot = world.snapshot()
    world.despawn(e)
    world.restore(snapshot)
    assert world.query(Walk, Clip) == [(e, Secret(7), Clip("a"))] and world.spawn() == 2


def test_snapshot_from_before_a_reload_follows_the_new_machine():
    world, e = start([State("a", Walk(1), Route()), State("b")])
    world.get(e, Route).index = 4
    snapshot = world.snapshot()
    replace_machine(world, Machine("m", states=[State("b"), State("a", Route(), Walk(2))]))
    world.change_state(e, "b")
    world.restore(snapshot)
    assert world.query(Walk, Route) == [(e, Walk(2), Route([], 4))]


def test_snapshot_fits_another_world_of_the_same_game():
    world, other = game.in_play(), game.empty()
    other.restore(world.snapshot())
    world.step(60), other.step(60)
    assert dumps(other) == dumps(world)


def test_snapshot_does_not_keep_its_world_alive():
    world = game.in_play()
    snapshot, reference = world.snapshot(), weakref.ref(world)
    del world
    assert reference() is None and snapshot.tick == 36


def test_world_that_its_own_hooks_and_watchers_hold_is_freed():
    def make():
        world, _ = start([State("a", Walk(), on_exit=lambda: world.tick)])
        world.watch(Walk, added=lambda entity, walk: world.tick)
        return weakref.ref(world)

    reference = make()
    gc.collect()
    assert reference() is None


def test_mistakes_are_explained_and_change_nothing():
    a, b = State("a"), State("b", on_enter=lambda: world.snapshot())
    world, e = start([a, b], [a.to(b).on(Go)])
    snapshot = world.snapshot()
    with pytest.raises(MienError, match=r"take a snapshot in the middle.*after_tick"):
        world.send(e, Go())
    for wrong, match in [(World(rate=30), "60 ticks a second"), (World(), "the machine 'm'")]:
        before = dumps(wrong)
        with pytest.raises(MienError, match=match):
            wrong.restore(snapshot)
        assert dumps(wrong) == before
    with pytest.raises(MienError, match=r"world\.snapshot\(\) returned.*mien\.loads"):
        world.restore(dumps(world))
    with pytest.raises(MienError, match=r"For a snapshot, world\.restore"):
        loads(world, snapshot)
    world.spawn(Route([0])), world.spawn(Route([0, threading.Lock()]))
    with pytest.raises(MienError, match=r"Route\.stops\[1\] \(a _thread\.lock\) of entity 3"):
        world.snapshot()


@dataclass
class Trip:
    stops: object
    seeks: type = Health


@dataclass
class Plan:
    stops: object


@pytest.mark.parametrize(
    "shared_with", [None, "its own class", "another crowd", "a lone component"]
)
def test_crowds_lists_come_back_as_lists_of_their_own_or_still_shared(shared_with):
    world = World()
    crowd = [world.spawn(Trip([(n, 0)] if n % 2 else ((n, 1),)), Plan([n])) for n in range(20)]
    other = {"its own class": (3, Trip), "another crowd": (3, Plan), "a lone component": (3, Route)}
    if shared_with:
        at, kind = other[shared_with]
        world.add(crowd[at], kind(world.get(crowd[1], Trip).stops))
    before, snapshot = repr(world.query(Trip, Plan)), world.snapshot()
    for _ in range(2):
        world.get(crowd[1], Trip).stops.append("later")
        world.restore(snapshot)
        assert repr(world.query(Trip, Plan)) == before
        assert (
            not shared_with or world.get(crowd[at], kind).stops is world.get(crowd[1], Trip).stops
        )
