"""The values of numpy, pymunk, pygame and pydantic need no codec."""

import json
import subprocess
import sys

import numpy as np
import pydantic
import pygame
import pytest

from codec.trips import TRIPS, Box, boxed, holding, round_trip, save_live
from mien import MienError, Migration, World, dumps, loads

every_trip = pytest.mark.parametrize("trip", TRIPS)
TILE = np.dtype([("walkable", "?"), ("look", [("ch", "i4"), ("fg", "3B")])])


def read_only(array):
    array.flags.writeable = False
    return array


ARRAYS = {
    "floats": np.array([[0.1, np.nan], [-0.0, np.inf]]),
    "structured": np.ones((2, 3), TILE),
    "aligned": np.ones(2, np.dtype([("a", "i1"), ("b", "f8")], align=True)),
    "by column": np.arange(6, dtype="u1").reshape(2, 3).copy("F"),
    "strided": np.arange(10)[::3],
    "big-endian": np.arange(3, dtype=">i4"),
    "empty": np.zeros((0, 3)),
    "no dimensions": np.array(5),
    "text": np.array(["a", "é"]),
    "dates": np.array(["2020-01-01"], "datetime64[D]"),
    "objects": np.array([[1], None, "a"], object),
    "read-only": read_only(np.arange(3)),
}


@every_trip
@pytest.mark.parametrize("name", ARRAYS)
def test_array_comes_back_exactly(trip, name):
    array, back = ARRAYS[name], round_trip(trip, ARRAYS[name])
    assert (type(back), back.dtype, back.shape) == (np.ndarray, array.dtype, array.shape)
    assert repr(back.tolist()) == repr(array.tolist()) and back is not array
    assert back.flags.writeable == array.flags.writeable
    assert back.flags.fnc == array.flags.fnc


SCALARS = [np.float64(0.1), np.float32(0.1), np.float16(-0.0), np.float64("nan"), np.int8(-3)]
SCALARS += [np.uint64(2**64 - 1), np.bool_(True), np.complex64(1j), np.str_("é"), np.longlong(1)]
SCALARS += [np.datetime64("2020-01-01"), np.ones(1, TILE)[0], np.longdouble(1) / 3]


@every_trip
@pytest.mark.parametrize("value", SCALARS, ids=lambda value: type(value).__name__)
def test_numpy_scalar_comes_back_exactly(trip, value):
    back = round_trip(trip, value)
    assert (type(back), repr(back)) == (type(value), repr(value))


@every_trip
def test_array_reached_twice_is_one_and_a_view_of_it_is_refused(trip):
    array = np.arange(4)
    one, other = round_trip(trip, [array, array])
    assert one is other
    assert [part.tolist() for part in round_trip(trip, [array[:2], array[2:]])] == [[0, 1], [2, 3]]
    with pytest.raises(MienError, match=r"Box\.item\[1\] \(an array that shares its memory"):
        round_trip(trip, [array, array[1:]])


@pytest.mark.parametrize("payload", [["O", [1], "AAAAAAAAAAA="], ["<f8", [10**12], []], [1, 2]])
def test_forged_array_is_refused(payload):
    world, _ = boxed(np.zeros(1))
    save = json.loads(dumps(world))
    save["components"]["Box"]["1"]["item"]["$value"] = payload
    with pytest.raises(MienError, match="Box cannot be rebuilt"):
        loads(world, json.dumps(save))


def test_array_that_a_games_own_codec_wrote_loads_without_that_codec():
    world, e = boxed(None)
    save = json.loads(dumps(world))
    parts = ["|u1", {"$type": "tuple", "$value": [2]}, {"$type": "bytes", "$value": "AQI="}]
    tree = {"$type": "ndarray", "$value": {"$type": "tuple", "$value": parts}}
    save["components"]["Box"]["1"]["item"] = tree
    loads(world, json.dumps(save))
    assert world.get(e, Box).item.tolist() == [1, 2]


class Hitbox(pygame.Rect):
    def __init__(self, damage):
        super().__init__(1, 2, 3, 4)
        self.damage = damage


@every_trip
def test_pygames_values_come_back_exactly(trip):
    vector = pygame.Vector2(0.1, -2)
    values = [vector, vector, pygame.Vector3(1, 2, 3), pygame.Rect(1, 2, 3, 4), Hitbox(7)]
    values += [pygame.Color(1, 2, 3, 4), pygame.FRect(0.1, 0, 1, 1)]
    back = round_trip(trip, values, [Hitbox])
    assert back == values and list(map(type, back)) == list(map(type, values))
    assert back[0] is back[1] is not vector and back[4].damage == 7


@every_trip
def test_pymunks_vector_comes_back_exactly(trip):
    vector = pytest.importorskip("pymunk").Vec2d(0.1, 2)
    assert repr(round_trip(trip, vector)) == repr(vector)


class Item(pydantic.BaseModel, frozen=True):
    name: str


class Hero(pydantic.BaseModel, extra="allow", validate_assignment=True):
    hp: int = 3
    items: list[Item] = []
    _luck: int = pydantic.PrivateAttr(1)

    @pydantic.field_validator("hp")
    @classmethod
    def double(cls, hp):
        return hp * 2


@every_trip
def test_pydantic_model_comes_back_exactly_with_no_validator_run(trip):
    hero = Hero(hp=2, note="x")
    hero.items.append(Item(name="key"))
    hero._luck = 9
    world, e = holding(hero)
    trip(world, e)
    back = world.get(e, Hero)
    assert back == hero and back is not hero and (back.hp, back.note, back._luck) == (4, "x", 9)
    assert back.model_dump(exclude_unset=True) == {"hp": 4, "note": "x"}


def test_pydantic_models_fields_migrate_and_are_checked():
    old = pydantic.create_model("Stats", hp=(int, 1))
    new = pydantic.create_model("Stats", health=(int, 1), mana=(list, [5]))
    world, e = holding(old(hp=7))
    save_live(world, e)
    later = World(types=[new], migration=Migration(renamed={"Stats.hp": "health"}))
    (world := World(types=[old])).spawn(old(hp=7))
    loads(later, dumps(world))
    assert later.get(1, new).model_dump() == {"health": 7, "mana": [5]}
    with pytest.raises(MienError, match=r"Stats\.hp holds text"):
        loads(world, dumps(world).replace(b'"hp": 7', b'"hp": "7"'))


def test_importing_mien_and_saving_imports_none_of_them():
    code = "import sys, mien; mien.dumps(mien.World()); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pymunk", "pygame", "pydantic"}.isdisjoint(imported)


class Deck(pydantic.RootModel):
    root: list[int]


@every_trip
def test_pydantic_root_model_comes_back(trip):
    assert round_trip(trip, Deck([1, 2]), [Deck]) == Deck([1, 2])


def test_private_attribute_that_a_pydantic_model_has_gained_takes_its_default():
    old = pydantic.create_model("Hero", hp=(int, 1), items=(list, []))
    (world := World(types=[old])).spawn(old())
    loads(later := World(types=[Hero]), dumps(world))
    assert later.get(1, Hero)._luck == 1


@every_trip
def test_rows_or_columns_of_one_array_do_not_overlap_but_a_row_and_a_column_do(trip):
    grid = np.arange(12).reshape(3, 4)
    for views in (list(grid[::-1]), list(grid.T)):
        assert np.array_equal(round_trip(trip, views), views)
    with pytest.raises(MienError, match="shares its memory"):
        round_trip(trip, [grid[0], grid[1], grid[::-1, 2]])


OTHER_NAMES = {"bool": np.True_, "bool_": np.True_, "intc": np.int32(-1), "long": np.int32(-1)}
OTHER_NAMES |= {"uintc": np.uint32(1), "ulong": np.uint32(1)}
OTHER_NAMES |= {"longlong": np.int64(-1), "ulonglong": np.uint64(1)}


@pytest.mark.parametrize("name", OTHER_NAMES)
def test_numpy_scalar_loads_by_the_name_that_another_version_or_system_gives_it(name):
    world, e = boxed(value := OTHER_NAMES[name])
    save = json.loads(dumps(world))
    save["components"]["Box"]["1"]["item"]["$type"] = f"numpy.{name}"
    loads(world, json.dumps(save))
    back = world.get(e, Box).item
    assert back == value and back.dtype == value.dtype
