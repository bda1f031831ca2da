import array
import datetime as dt
import enum
import math
import random
import sys
from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, defaultdict, deque
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pytest

from codec.trips import TRIPS, Box, boxed, portrait, round_trip
from mien import MienError, World, dumps, loads, register_codec

HERE = [sys.modules[__name__]]
every_trip = pytest.mark.parametrize("trip", TRIPS)


class Mood(enum.Enum):
    CALM = (1, [])
    ANGRY = "angry"
    CROSS = "angry"


class Level(enum.IntEnum):
    LOW = 0
    HIGH = 1


class Team(enum.StrEnum):
    RED = "red"


class Side(enum.Flag):
    LEFT = 1
    RIGHT = 2
    BOTH = 3
    FAR = 2**70


class Mask(enum.IntFlag):
    WALL = 1
    PAIR = 12


class Stack(list):
    def __init__(self, limit):
        self.limit = limit

    def append(self, item):
        raise AssertionError("the subclass's own code ran")


class Table(dict):
    def __setitem__(self, key, value):
        raise AssertionError("the subclass's own code ran")


class Pair(tuple):
    def __new__(cls, a, b):
        return super().__new__(cls, (a, b))


class Tags(set): ...


class Seal(frozenset): ...


class Trail(deque): ...


class Name(str): ...


class Gold(int): ...


class Metres(float): ...


class Blob(bytes): ...


class Dice(random.Random): ...


class Foreign: ...


def with_note(value):
    value.note = ["extra"]
    return value


def used(source):
    source.gauss(0, 1)
    return source


def moved_to_end():
    ordered = OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    return ordered


VALUES = {
    "none": None,
    "bools and their numbers": [True, 1, 1.0, False, 0, 0.0],
    "inf": math.inf,
    "nan": math.nan,
    "floats": [-math.inf, -0.0, 5e-324, 1.7976931348623157e308, 1e16, 0.1 + 0.2],
    "largest unsigned": 2**64 - 1,
    "huge int": 2**64,
    "ints": [2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 2**53 + 1, 10**5000],
    "surrogate": "\ud800",
    "text": ["", "\0", "é😀\u2028", "\ud83d\ude00", "$ref", "\r\n"],
    "bytes": b"\xff\0",
    "bytearray": bytearray(b"ab"),
    "empties": [(), [], {}, set(), frozenset(), b""],
    "nesting": (1, [2, (3, {4: {5}})]),
    "dict order": {"z": 1, "a": 2},
    "odd keys": {1: "a", "1": "b", (1, 2): "c", None: "d", 2.5: "e", Level.LOW: "f", "\ud800": 0},
    "keys like marks": [{"$type": "int", "$value": "0x1"}, {"$ref": 0}, {"$class": "list"}],
    "sets": [{1, "a", (2, 3), None, frozenset({1.5})}, frozenset({Mood.CALM, Team.RED})],
    "OrderedDict": moved_to_end(),
    "defaultdict": [defaultdict(list, a=[1]), defaultdict(None), defaultdict(Tags)],
    "Counter": Counter("abb"),
    "deque": [deque([1, 2], maxlen=2), deque()],
    "wrappers": [ChainMap({"a": 1}, {}), UserDict(a=1), UserList([1]), SimpleNamespace(a=(1,))],
    "enums": [Mood.CALM, Mood.CROSS, Level.HIGH, Team.RED],
    "flags": [Side(0), Side.BOTH, ~Side.LEFT, Mask(64) | Mask.WALL, Mask.PAIR, ~Mask.WALL],
    "Random": [random.Random(1), used(random.Random(2)), with_note(used(Dice(3)))],
    "paths": [Path("a/b.png"), Path("\udcff"), PurePosixPath("/x"), PureWindowsPath("C:/x")],
    "numbers": [complex(math.inf, -0.0), Decimal("1.10"), Decimal("NaN"), Fraction(1, 3)],
    "ranges": [range(10**20), slice(None, 2), UUID(int=5), array.array("f", [0.1, math.inf])],
    "times": [
        dt.date(2020, 1, 2),
        dt.time(1, 2, 3, 4, fold=1),
        dt.datetime(2020, 1, 2, tzinfo=dt.UTC),
        dt.timezone(dt.timedelta(hours=2), "east"),
        dt.timedelta(-1, 2, 3),
    ],
    "classes": [int, bool, Box, Mood],
    "container subclasses": [Stack(3), Table(a=1), Pair(1, 2), Tags("ab"), Seal("ab"), Trail([1])],
    "scalar subclasses": [Name("bob"), Gold(2**70), Metres("inf"), Blob(b"x")],
    "subclasses with attributes": [with_note(v) for v in (Table(), Pair(1, 2), Name("x"), Tags())],
}


@every_trip
@pytest.mark.parametrize("name", VALUES)
def test_value_comes_back_with_the_same_types_all_the_way_down(trip, name):
    assert portrait(round_trip(trip, VALUES[name], HERE)) == portrait(VALUES[name])


@pytest.mark.parametrize("name", VALUES)
def test_value_is_as_exact_among_many_components_of_its_class(name):
    world = World(types=[Box, *HERE])
    for item in [*[1, 2.5] * 5, VALUES[name]]:
        world.spawn(Box(item))
    before = portrait(world.query(Box))
    loads(world, dumps(world))
    assert portrait(world.query(Box)) == before


@every_trip
def test_random_generator_goes_on_with_the_same_numbers(trip):
    source = used(random.Random(7))
    copy = round_trip(trip, source)
    assert [copy.gauss(0, 1), copy.random()] == [source.gauss(0, 1), source.random()]


@every_trip
def test_vectors_and_colours_keep_their_classes_without_being_listed(trip):
    arcade = pytest.importorskip("arcade", exc_type=ImportError)
    from pyglet.math import Mat4, Vec2

    items = [Vec2(1, 2.5), Mat4(), arcade.color.RED, arcade.color.RED, arcade.LBWH(0, 0, 2, 3)]
    assert portrait(round_trip(trip, items)) == portrait(items)


@every_trip
def test_registered_codec_carries_a_foreign_class(trip):
    register_codec(np.random.PCG64, lambda bits: bits.state, with_state)
    bits = np.random.PCG64(5)
    first, second = round_trip(trip, [bits, bits])
    assert first is second and first is not bits
    assert first.random_raw() == bits.random_raw()


def with_state(state):
    bits = np.random.PCG64()
    bits.state = state
    return bits


@every_trip
def test_codec_that_cannot_decode_is_refused_on_the_way_out(trip):
    register_codec(Foreign, lambda value: 1, lambda number: number)
    world, e = boxed(item := Foreign())
    with pytest.raises(MienError, match="codec for Foreign returned a int"):
        trip(world, e)
    assert world.get(e, Box).item is item


@pytest.mark.parametrize("arguments", [(int, str, int), (Box(), str, str), (Box, None, None)])
def test_register_codec_needs_a_foreign_class_and_two_functions(arguments):
    with pytest.raises(MienError, match="register_codec needs"):
        register_codec(*arguments)
