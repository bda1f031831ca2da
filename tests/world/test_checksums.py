"""`snapshot.checksum` and `difference` agree with each other, and with what a save holds."""

import math
import os
import subprocess
import sys
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mien import Machine, MienError, Owner, State, World, asset, difference, dumps, loads
from mien.scene import Flash
from parts import Health, Route, Walk, start
from saves import game


def assert_equal(a, b):
    a, b = a.snapshot(), b.snapshot()
    assert type(a.checksum) is int and a.checksum == b.checksum and difference(a, b) is None


def holding(value, count=1):
    world = World(types=[Route, game.Bag, sys.modules[__name__]])
    for _ in range(count):
        world.spawn(Route(value() if callable(value) else value))
    return world


@pytest.mark.parametrize("build", [game.in_play, game.composed])
def test_loads_and_restores_change_no_checksum(build):
    world, other = build(), build()
    for _ in range(12):
        world.step(7), other.step(7)
        loads(other, dumps(other))
        assert_equal(world, other)
        other.restore(other.snapshot())
        assert_equal(world, other)


def test_checksum_is_the_same_in_every_process():
    code = "from saves import game; print(game.in_play().snapshot().checksum)"
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])}
    printed = {
        int(subprocess.check_output([sys.executable, "-c", code], env=env | {"PYTHONHASHSEED": n}))
        for n in "12"
    }
    assert printed == {game.in_play().snapshot().checksum}


@pytest.mark.parametrize("count", [2, 30])
@pytest.mark.parametrize(
    "make",
    [lambda: [1, [2]], lambda: tuple(range(500)), lambda: {"a": Walk()}, lambda: [2**70, "\ud800"]],
)
def test_it_is_no_matter_which_equal_values_are_one_object(make, count):
    assert_equal(holding(make, count), holding(make(), count))
    one = World()
    for component in [Route(make())] * count:
        one.spawn(component)
    assert_equal(one, holding(make, count))


def test_sign_of_a_nan_and_the_past_of_a_set_do_not_count():
    assert_equal(holding([math.nan], 20), holding([-math.nan], 20))
    assert_equal(holding({8, 0}), holding({0, 8}))


def test_value_that_is_shared_without_end_or_holds_itself_has_a_checksum():
    doubled, ring = [1], [1]
    for _ in range(90):
        doubled = [doubled, doubled]
    ring.append(ring)
    assert holding(doubled).snapshot().checksum != holding(ring).snapshot().checksum


UNLIKE = [
    *(0, 0.0, -0.0, False, None, "", b"", "0", 2**70, math.inf, math.nan, game.Kind.BOW, game.Kind),
    *([], (), {}, set(), frozenset(), [0], [[0]], [0, 0], {0}, {(0, 1)}, {(1, 0)}, deque([0])),
    *({"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2, "b": 1}, defaultdict(list), defaultdict(int)),
    *(deque([0], 5), Walk(3), Health(3), game.Seal(1), game.Seal(2), game.SEAL, game.Spot(0, 1)),
    *(np.zeros(2), np.ones(2), np.zeros(2, "f4"), list(range(99)), [*range(98), 0]),
]


@pytest.mark.parametrize("count", [1, 12])
def test_every_two_unlike_values_differ_in_checksum_and_are_named(count):
    snapshots = [holding(lambda v=value: v, count).snapshot() for value in UNLIKE]
    assert len({each.checksum for each in snapshots}) == len(UNLIKE)
    for at, one in enumerate(snapshots):
        for other in snapshots[at + 1 :]:
            assert difference(one, other).startswith("entity 1: Route.stops")


def in_a_room(world):
    return world.spawn(Health(), Flash(), Owner(world.resources, "cellar", keep=True))


def test_parked_rooms_count_whatever_batches_they_are_in():
    def build():
        world = World(resources=[game.rooms], types=[Health])
        for _ in range(5):
            in_a_room(world), world.step(3)
        world.despawn(3)
        return world

    world, other = build(), build()
    loads(other, dumps(other))
    world.step(9), other.step(9)
    assert_equal(world, other)
    other.despawn(4)
    assert difference(world.snapshot(), other.snapshot()) == (
        "entity 4: it is present in the first, and absent in the second."
    )


def park_with(world, speed):
    world.get(1, Walk).speed = speed
    world.change_state(1, "b")


CHANGES = {
    "entity 1: Walk.speed is 60 in the first, and 5 in the second.": (
        lambda world: None,
        lambda world: world.add(1, Walk(5)),
    ),
    "entity 1: parked m.a.Walk.speed is 1 in the first, and 2 in the second.": (
        lambda world: park_with(world, 1),
        lambda world: park_with(world, 2),
    ),
    "entity 1: the tick of entering m.b is 0 in the first, and 1 in the second.": (
        lambda world: (world.change_state(1, "b"), world.step()),
        lambda world: (world.step(), world.change_state(1, "b")),
    ),
    "the tick is 0 in the first, and 1 in the second.": (lambda world: None, World.step),
    "the next entity id is 2 in the first, and 3 in the second.": (
        lambda world: None,
        lambda world: world.despawn(world.spawn()),
    ),
    "world.random": (lambda world: None, lambda world: world.random.random()),
}


@pytest.mark.parametrize("sentence", CHANGES)
def test_difference_names_the_entity_and_the_field(sentence):
    snapshots = []
    for change in CHANGES[sentence]:
        world, _ = start([State("a", Walk()), State("b")])
        change(world)
        snapshots.append(world.snapshot())
    assert snapshots[0].checksum != snapshots[1].checksum
    assert difference(*snapshots).startswith(sentence)


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_checksums_are_equal_just_when_saves_are(random):
    def play(world):
        for _ in range(2):
            world.send(random.choice([3, 7]), game.Hit(random.choice([1, 2])))
            world.step(random.choice([0, 9]))
        return dumps(world), world.snapshot()

    (data, snapshot), (other_data, other) = play(game.in_play()), play(game.in_play())
    is_same = data == other_data
    assert (snapshot.checksum == other.checksum) is is_same
    assert (difference(snapshot, other) is None) is is_same


def test_difference_takes_only_snapshots():
    world = World(machines=[Machine("m", states=[State("a")])])
    with pytest.raises(MienError, match=r"world\.snapshot\(\) returned"):
        difference(world, world.snapshot())


def assert_unequal(a, b, start):
    a, b = a.snapshot(), b.snapshot()
    assert a.checksum != b.checksum and difference(a, b).startswith(start)


@pytest.mark.parametrize("count", [1, 20])
def test_bytes_that_only_look_like_a_negative_nan_count(count):
    for one, other in [([203, -1, -8], [203, 127, -8]), (b"\xcb\xff\xf8", b"\xcb\x7f\xf8")]:
        assert_unequal(holding(one, count), holding(other, count), "entity 1: Route.stops")
    assert_equal(holding(math.nan, count), holding(-math.nan, count))


class Node:
    def __init__(self, item=None):
        self.item = item


def assert_stable(make):
    world = holding(make)
    for _ in range(5):
        world.restore(world.snapshot())
        assert_equal(world, holding(make))
        loads(world, dumps(world))
        assert_equal(world, holding(make))


def test_set_of_objects_that_differ_only_far_down_has_one_checksum():
    def make():
        return {Node(Node(Node(n))) for n in range(5)}

    assert_stable(make)
    assert_unequal(holding([make(), 1]), holding([make(), 2]), "entity 1: Route.stops[1] is 1")


def test_tuple_in_a_cycle_has_one_checksum():
    def make():
        door = Node([]), Node([])
        for room in door:
            room.item.append(door)
        return [door]

    assert_stable(make)


def ring(marks):
    nodes = [Node() for _ in marks]
    for at, node in enumerate(nodes):
        node.item = marks[at], {nodes[at - 1], nodes[at - 2]}
    return set(nodes)


def test_sets_in_cycles_have_one_checksum_that_covers_every_link():
    assert_stable(lambda: ring("aaaaabab"))
    assert_unequal(holding(ring("aaaaabab")), holding(ring("aaaabaab")), "entity 1: Route.stops")


class Masked(Node):
    def __repr__(self):
        return "Masked"


@pytest.mark.parametrize("n", range(4))
def test_keys_and_members_with_one_repr_are_told_apart(n):
    one, other = ({Masked(at): at == which for at in range(4)} for which in (n, None))
    assert_unequal(holding(one), holding(other), f"entity 1: Route.stops[#{n}] is True")
    one, other = ({Masked(at == which or at) for at in range(4)} for which in (n, None))
    assert_unequal(holding(one), holding(other), "entity 1: Route.stops{#")


def test_order_of_extra_attributes_counts_as_it_does_in_a_save():
    def make(names):
        walk = Walk()
        for name in names:
            setattr(walk, name, 0)
        return Node(walk)

    assert_unequal(holding(make("xy")), holding(make("yx")), "entity 1: Route's checksum is")


def test_asset_in_a_set_differs_from_an_equal_tuple():
    corner = asset("test corner", tuple(range(2)))
    assert_unequal(holding({(corner,)}), holding({((0, 1),)}), "entity 1: Route.stops")


@dataclass(frozen=True)
class Shape:
    size: int

    @cached_property
    def cells(self):
        return [self.size]


@pytest.mark.parametrize("count", [1, 20])
def test_cached_property_of_a_frozen_class_does_not_reach_a_snapshot(count):
    world, e = start([State("a", Route()), State("b")])
    shapes = [world.spawn(Shape(1)) for _ in range(count)]
    world.get(e, Route).stops = [parked := Shape(1)]
    world.change_state(e, "b")
    before, checksum = world.snapshot(), world.snapshot().checksum
    for shape in (parked, world.get(shapes[0], Shape)):
        shape.cells.append(5)
    assert before.checksum == checksum
    world.restore(before)
    assert world.get(shapes[0], Shape).cells == world.parked(e, "a", Route).stops[0].cells == [1]


@pytest.mark.parametrize("count", [1, 20])
def test_deleted_field_is_not_mistaken_for_its_default(count):
    @dataclass
    class Stats:
        hp: int = 10

    world = World()
    for _ in range(count):
        world.spawn(Stats())
    del world.get(1, Stats).hp
    world.get(1, Stats).z = 1
    world.restore(world.snapshot())
    assert vars(world.get(1, Stats)) == {"z": 1}
