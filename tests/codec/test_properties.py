import enum
import sys
from collections import OrderedDict, deque
from dataclasses import dataclass
from typing import NamedTuple

import attrs
import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from codec.trips import TRIPS, Box, portrait, round_trip
from mien import World, dumps, loads

HERE = [sys.modules[__name__]]
Side = enum.Flag("Side", "LEFT RIGHT UP")


@dataclass(frozen=True, slots=True)
class Cell:
    item: object


class Point(NamedTuple):
    x: object
    y: object


@attrs.define
class Pocket:
    item: object


class Record(msgspec.Struct):
    item: object


text = st.lists(st.sampled_from(["a", "$", "$ref", "é", "\0", "\ud800", "\udc00"])).map("".join)
numbers = st.booleans() | st.floats() | st.integers() | st.integers(2**63 - 2, 2**64 + 2)
scalars = st.none() | numbers | text | st.binary() | st.integers(0, 7).map(Side)
keys = st.recursive(
    scalars,
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3) | inner.map(Cell),
    max_leaves=4,
)
values = st.recursive(
    scalars | st.sets(keys, max_size=4),
    lambda inner: st.one_of(
        st.lists(inner, max_size=4),
        st.lists(inner, max_size=4).map(tuple),
        st.lists(inner, max_size=4).map(deque),
        st.dictionaries(text, inner, max_size=4),
        st.dictionaries(keys, inner, max_size=4).map(OrderedDict),
        st.builds(Point, inner, inner),
        inner.map(lambda item: [item, item]),
        *(inner.map(cls) for cls in (Box, Cell, Pocket, Record)),
    ),
    max_leaves=10,
)


@settings(max_examples=120)
@given(values, st.sampled_from(TRIPS))
def test_any_nesting_of_values_comes_back_exactly(value, trip):
    assert portrait(round_trip(trip, value, HERE)) == portrait(value)


@settings(max_examples=60)
@given(st.lists(numbers, min_size=9, max_size=12) | st.lists(text, min_size=9, max_size=12))
def test_any_column_of_scalars_comes_back_exactly(column):
    world = World(types=[Box])
    for item in column:
        world.spawn(Box(item))
    loads(world, dumps(world))
    assert portrait([box.item for _, box in world.query(Box)]) == portrait(column)


@settings(max_examples=60)
@given(st.lists(st.lists(st.integers(0, 11), max_size=3), min_size=12, max_size=12))
def test_any_graph_of_components_keeps_its_shape_in_a_save(links):
    boxes = [Box() for _ in links]
    world = World(types=[Box])
    for box, targets in zip(boxes, links):
        box.item = [boxes[target] for target in targets]
        world.spawn(box)
    data = dumps(world)
    loads(world, data)
    assert portrait([box for _, box in world.query(Box)]) == portrait(boxes)
    assert dumps(world) == data
