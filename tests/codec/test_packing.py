"""Parking's quick forms bring back just what the tree does."""

import random
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import pytest

from mien import asset
from mien.codec import ANY_PACKER, Packer


class Point(NamedTuple):
    x: int
    y: int


class Mood(Enum):
    CALM = 1


@dataclass(slots=True)
class Slotted:
    a: Any
    b: Any


@dataclass
class Open:
    a: Any
    b: Any


ROUTE, STOPS = asset("packing route", (1, 2, 3.5)), asset("packing stops", [4, 5])
ATOMS = [0, -0.0, 1.5, True, None, "é", "\ud800", b"x", 2**70, float("inf"), float("nan")]
OTHERS = [Point, Mood, int, Point(1, 2), Mood.CALM, ROUTE, STOPS, tuple(range(300))]


def any_value(rng, depth):
    if depth and rng.random() < 0.6:
        items = [any_value(rng, depth - 1) for _ in range(rng.choice([0, 1, 2, 2, 13]))]
        return rng.choice([tuple, tuple, list])(items)
    return rng.choice(ATOMS if rng.random() < 0.85 else OTHERS)


@pytest.mark.parametrize("cls", [Slotted, Open])
def test_component_comes_back_as_it_would_from_a_tree(cls):
    rng, packer = random.Random(0), Packer(cls)
    for _ in range(600):
        first = any_value(rng, rng.randint(0, 3))
        value = cls(first, first if rng.random() < 0.3 else any_value(rng, 1))
        back = packer.unpack(packer.pack(value))
        assert repr(back) == repr(value)
        # A tree also says which parts are assets, and which are held twice.
        assert ANY_PACKER.pack(back) == ANY_PACKER.pack(ANY_PACKER.unpack(ANY_PACKER.pack(value)))
