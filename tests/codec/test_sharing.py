import os
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

from codec.trips import TRIPS, Box, boxed, holding, park, round_trip
from mien import MienError, World, dumps, loads

HERE = [sys.modules[__name__]]
every_trip = pytest.mark.parametrize("trip", TRIPS)


class Room:
    def __init__(self):
        self.doors = set()


@dataclass(unsafe_hash=True)
class Town:
    name: str = ""
    roads: object = field(default=None, compare=False, repr=False)


@every_trip
@pytest.mark.parametrize("make", [list, dict, set, bytearray, Box, Room, lambda: {1: 2}])
def test_object_reached_twice_comes_back_as_one_and_equal_ones_as_two(trip, make):
    one = make()
    first, (second,), other = round_trip(trip, [one, (one,), make()], HERE)
    assert first is second and first is not other and first is not one


@every_trip
def test_containers_can_contain_themselves(trip):
    items, table, pair = [], {}, ([],)
    items.append(items), table.update({1: table}), pair[0].append(pair)
    items, table, pair = round_trip(trip, (items, table, pair))
    assert items[0] is items and table[1] is table and pair[0][0][0] is pair[0]


@every_trip
def test_component_can_refer_to_itself(trip):
    world, e = boxed(None)
    world.get(e, Box).item = [world.get(e, Box)]
    trip(world, e)
    assert world.get(e, Box).item[0] is world.get(e, Box)


@every_trip
def test_objects_can_be_in_each_others_sets(trip):
    hall, cellar = Room(), Room()
    hall.doors.add(cellar), cellar.doors.add(hall)
    hall = round_trip(trip, hall, HERE)
    (cellar,) = hall.doors
    assert cellar.doors == {hall}


@every_trip
@pytest.mark.parametrize("make", [set, dict.fromkeys])
def test_member_of_a_cycle_is_hashed_only_once_it_has_its_fields(trip, make):
    york, leeds = Town("York"), Town("Leeds")
    york.roads, leeds.roads = make([leeds]), make([york])
    york = round_trip(trip, york, HERE)
    (leeds,) = york.roads
    assert leeds in york.roads and york in leeds.roads


@every_trip
def test_frozenset_inside_its_own_member_is_refused(trip):
    york = Town("York")
    york.roads = frozenset([york])
    with pytest.raises(MienError, match="frozenset"):
        round_trip(trip, york, HERE)


@pytest.mark.parametrize("count", [2, 20])
def test_object_shared_between_entities_is_one_object_after_a_load(count):
    world = World(types=[Box, Town])
    loot, town = [], Town("York")
    for _ in range(count):
        world.spawn(Box([loot, town]), town)
    loads(world, dumps(world))
    rows = world.query(Box, Town)
    assert len({id(box.item[0]) for _, box, _ in rows}) == 1
    assert all(box.item[1] is town is rows[0][2] for _, box, town in rows)


def test_large_tuple_that_many_entities_hold_is_written_once():
    world = World(types=[Box])
    tiles, sound = tuple(range(50_000)), bytes(50_000)
    for _ in range(1000):
        world.spawn(Box([tiles, sound]))
    data = dumps(world)
    loads(world, data)
    assert len(data) < 1_000_000 and world.get(1000, Box).item == [tiles, sound]


def test_parked_data_is_a_copy():
    world, e = boxed(items := [1])
    world.change_state(e, "away")
    items.append(2)
    world.change_state(e, "here")
    assert world.get(e, Box).item == [1]


def test_field_that_holds_another_live_component_is_not_parked():
    world, e = holding(Box())
    world.get(e, Box).item = [world.get(world.spawn(Town()), Town)]
    with pytest.raises(MienError, match=r"Box\.item\[0\] \(a live Town component\)(?s:.*)Entity"):
        park(world, e)


SETS = """
import enum, sys
from dataclasses import dataclass
from mien import World, dumps

@dataclass(frozen=True)
class Cell:
    name: object

class Thing:
    def __init__(self, name):
        self.name = name

Suit = enum.Enum("Suit", "A B C D E")
words = ["ant", "bee", "cat", "dog", "eel", "fox"]
sets = [
    set(words),
    {*words, 1, 2.5, None, b"x"},
    {(word, 1) for word in words},
    {("x" * 5000, word) for word in words},
    {frozenset([word, "z"]) for word in words},
    {Cell(Cell(word)) for word in words},
    {Thing(word) for word in words},
    frozenset(Suit),
]
world = World(types=[sys.modules[__name__]])
world.spawn(Thing(sets))
sys.stdout.buffer.write(dumps(world))
"""


def test_sets_are_written_in_one_order_whatever_the_hash_seed():
    saves = {
        subprocess.check_output(
            [sys.executable, "-c", SETS], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(saves) == 1


def test_one_of_many_flat_components_that_another_holds_is_one_object_after_a_load():
    world = World(types=[Box, Town])
    towns = [world.spawn(Town(str(n))) for n in range(20)]
    box = world.spawn(Box(world.get(towns[7], Town)))
    loads(world, dumps(world))
    assert world.get(box, Box).item is world.get(towns[7], Town)
