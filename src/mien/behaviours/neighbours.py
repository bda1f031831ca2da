"""Finding the nearest few in a crowd, with a bounded amount of work however dense it is."""

import math
from collections import defaultdict

from mien import maths
from mien.behaviours.common import Point

#: The most neighbours that one is given, and the most that it looks at in one square.
MOST_NEAR = 8
_AROUND = [(across, up) for across in (-1, 0, 1) for up in (-1, 0, 1)]


class Neighbours:
    """Places, which are known by their positions in the list."""

    def __init__(self, places: list[Point]) -> None:
        self._places = places
        #: By the side of a square: those in each, and how many come before each one in its own.
        self._grids: dict[float, tuple[dict[tuple[int, int], list[int]], list[int]]] = {}

    def of(self, one: int, distance: float) -> list[tuple[float, int]]:
        """How far off the nearest are, and which. In a heap, each looks at a different few."""
        side = math.ldexp(1, math.frexp(max(distance, 1e-3))[1])  # similar distances share
        squares, ranks = self._grids.get(side) or self._sort(side)
        places, found = self._places, []
        here = places[one]
        column, row = int(here[0] // side), int(here[1] // side)
        for across, up in _AROUND:
            others = squares.get((column + across, row + up), ())
            if (count := len(others)) > MOST_NEAR:
                first = ranks[one] - MOST_NEAR // 2
                others = [others[n % count] for n in range(first, first + MOST_NEAR + 1)]
            for other in others:
                if (gap := maths.distance(here, places[other])) < distance and other != one:
                    found.append((gap, other))
        return sorted(found)[:MOST_NEAR]

    def _sort(self, side: float) -> tuple[dict[tuple[int, int], list[int]], list[int]]:
        squares, ranks = defaultdict[tuple[int, int], list[int]](list), []
        for one, (x, y) in enumerate(self._places):
            square = squares[int(x // side), int(y // side)]
            ranks.append(len(square))
            square.append(one)
        self._grids[side] = squares, ranks
        return squares, ranks
