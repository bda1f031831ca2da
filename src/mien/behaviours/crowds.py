"""Keeping apart, so that a crowd does not become one heap."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mien.behaviours.neighbours import neighbours
from mien.behaviours.path_lengths import PathLengths
from mien.checks import AMOUNT
from mien.terrain.arrays import floats
from mien.terrain.cells import Array

#: The part of the distance by which a crowd may keep its front member from the goal.
NEAR = 0.75
#: Places that are no further apart than this count as one.
SAME = 1

#: An entity, its KeepApart, Position, Body and Gravity, and then each kind of walker.
Row = tuple[Any, ...]


@dataclass(slots=True)
class KeepApart:
    """Edges away from the others that have one, to about `distance` between their centres.

    Those that walk to one goal queue for it, and have arrived when they reach the crowd round it.
    """

    __rules__: ClassVar = {"distance": AMOUNT, "speed": AMOUNT}

    distance: float
    speed: float = 100


class Crowd:
    """An array for each thing that is known of its members, or of the pairs of neighbours."""

    def __init__(self, rows: list[Row], paths: PathLengths) -> None:
        self.rows, self.paths = rows, paths
        paths.trim(len(rows))
        self.x, self.y = floats([row[2].x for row in rows]), floats([row[2].y for row in rows])
        self.distance = floats([row[1].distance for row in rows], least=0)
        self.one, self.other, self.gap = neighbours(self.x, self.y, self.distance)

    @cached_property
    def walkers(self) -> list[Any]:
        return walkers_of(self.rows)


def are_behind(one: Array, other: Array, left: Array) -> Array:
    """For each pair, whether `one` has more `left` to walk.

    Rows are in order of id, which settles a tie, so that no two wait for each other.
    """
    own, its = left[one], left[other]
    return np.where(one > other, own >= its, own > its)


def walkers_of(rows: list[Row]) -> list[Any]:
    """For each, the behaviour that it walks by, or None."""
    return [row[5] or row[6] or row[7] or row[8] or row[9] for row in rows]
