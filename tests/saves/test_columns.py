"""Many components are written a field at a time, and must come out as a few would."""

import json
from dataclasses import dataclass
from math import inf
from typing import Any

import pytest

from mien import MienError, World, asset, dumps, loads


@dataclass(slots=True)
class Box:
    item: Any


def boxes(items):
    world = World(types=[Box])
    for item in items:
        world.spawn(Box(item))
    return world


ITEMS = [
    *(1, 2.0, True, "a", 2**70, inf, "\ud800", Box, (), (1, "a"), (None, Box), (inf,), ([],)),
    *(((1.0, 2), (), ((3,),)), asset("a pair in a column", (1, 2.5))),
    *(tuple(range(size)) for size in (255, 256)),
    *(((1, 2),) * size for size in (51, 52)),
]


@pytest.mark.parametrize("item", ITEMS, ids=lambda item: ascii(item)[:30])
def test_many_are_written_as_a_few_are(item):
    few, many = (json.loads(dumps(boxes([None, item, item] + [None] * n))) for n in (0, 20))
    assert repr(few["shared"]) == repr(many["shared"])
    assert repr([*few["components"]["Box"].items()]) == repr(
        [*many["components"]["Box"].items()][:3]
    )
    loads(world := boxes([]), json.dumps(many))
    assert world.get(2, Box).item == item


def test_unknown_class_among_many_is_refused_with_its_entity():
    class Stranger:
        pass

    with pytest.raises(MienError, match=r"Box\.item .*Stranger\) of entity 21"):
        dumps(boxes([Box] * 20 + [Stranger]))
