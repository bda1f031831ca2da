"""Distance maps: how far each cell is from one goal, by Dijkstra's algorithm in tcod.

A box that is several cells long is searched for by its bottom left cell, which is called a node.
"""

from functools import cache
from typing import Any

import numpy as np
from tcod.path import CustomGraph, Pathfinder

from mien.physics.walls import Walls
from mien.terrain.geometry import WALL

Array = np.ndarray[Any, Any]
#: A column and a row, or a number of each.
Cell = tuple[int, int]
#: Whole numbers whose ratio is the square root of 2 to five figures.
STRAIGHT, DIAGONAL = 169, 239
UNREACHED = np.iinfo(np.int32).max
#: About how many cells one slice of a long search covers.
SLICE = 4000
_DIAGONALS = (1, 1), (1, -1), (-1, 1), (-1, -1)


def open_nodes(
    walls: Walls, corner: Cell, size: Cell, span: Cell, with_moving: bool = True
) -> Array:
    """By row and column from `corner`: whether a box of `span` cells fits there."""
    terrain, (left, bottom) = walls.terrain, corner
    columns, rows = size[0] + span[0] - 1, size[1] + span[1] - 1
    blocked = np.full((rows, columns), walls.grid is not None)
    first, last = max(left, 0), min(left + columns, terrain.columns)
    low, high = max(bottom, 0), min(bottom + rows, terrain.rows)
    if first < last and low < high:
        fill = np.frombuffer(terrain.fill, "u1").reshape(-1, terrain.stride)
        part = fill[low + 1 : high + 1, first + 1 : last + 1]
        blocked[low - bottom : high - bottom, first - left : last - left] = part
    box = *terrain.box(left, bottom)[:2], *terrain.box(left + columns, bottom + rows)[:2]
    for solid in walls.solids(*box) if walls.has_solids else ():
        across, up = terrain.cells_under(solid[:4])
        blocked[
            max(up.start - bottom, 0) : max(min(up.stop - bottom, rows), 0),
            max(across.start - left, 0) : max(min(across.stop - left, columns), 0),
        ] |= solid.kind == WALL and (with_moving or not (solid.dx or solid.dy))
    for _ in range(span[0] - 1):
        blocked = blocked[:, :-1] | blocked[:, 1:]
    for _ in range(span[1] - 1):
        blocked = blocked[:-1] | blocked[1:]
    return ~blocked


class _Graph:
    """Eight directions, with no corner cut. It has a closed border, and can be filled again."""

    def __init__(self, size: Cell) -> None:
        shape = size[1] + 2, size[0] + 2
        self._open = np.zeros(shape, "u1")
        self._corners = [np.zeros(shape, "u1") for _ in _DIAGONALS]
        self.graph = CustomGraph(shape)
        for direction in (0, 1), (0, -1), (1, 0), (-1, 0):
            self.graph.add_edge(direction, STRAIGHT, cost=self._open)
        for direction, is_clear in zip(_DIAGONALS, self._corners):
            self.graph.add_edge(direction, DIAGONAL, cost=self._open, condition=is_clear)

    def fill(self, is_open: Array) -> None:
        rows, columns = is_open.shape
        self._open[1:-1, 1:-1] = is_open
        for (up, across), is_clear in zip(_DIAGONALS, self._corners):
            above = self._open[1 + up : 1 + up + rows, 1:-1]
            beside = self._open[1:-1, 1 + across : 1 + across + columns]
            np.bitwise_and(above, beside, out=is_clear[1:-1, 1:-1])


#: Building one takes longer than a short search.
_shared_graph = cache(_Graph)


class DistanceMap:
    def __init__(self, is_open: Array, corner: Cell, goal: Cell, at_once: bool) -> None:
        """Unless it is made `at_once`, `slice` does the work."""
        graph = (_shared_graph if at_once else _Graph)((is_open.shape[1], is_open.shape[0]))
        graph.fill(is_open)
        self._corner, self.cells = corner, is_open.size
        self._finder = Pathfinder(graph.graph)
        self._finder.add_root(self._index(goal))
        self._distance = self._finder.distance
        #: After each slice: the distance below which all is known, and how many cells that took.
        self._slices: list[tuple[int, int]] = []
        self._known, self._growth = 0, 40 * STRAIGHT
        if at_once:
            self._finder.resolve()

    def distance(self, node: Cell) -> int:
        row, column = self._index(node)
        rows, columns = self._distance.shape
        is_inside = 0 <= row < rows and 0 <= column < columns
        return int(self._distance[row, column]) if is_inside else UNREACHED

    def reaches_edge(self) -> bool:
        inner = self._distance[1:-1, 1:-1]
        edges = inner[0], inner[-1], inner[:, 0], inner[:, -1]
        return any(edge.min() < UNREACHED for edge in edges)

    def way_from(self, node: Cell) -> list[Cell]:
        """The nodes from this one to the goal. Its distance must be known."""
        travel, (left, bottom) = self._finder.traversal, self._corner
        way = [self._index(node)]
        while (step := (travel.item(*way[-1], 0), travel.item(*way[-1], 1))) != way[-1]:
            way.append(step)
        return [(column + left - 1, row + bottom - 1) for row, column in way]

    def slice(self, number: int) -> tuple[int, int]:
        """The same whether or not later slices have been done. The last has `UNREACHED`."""
        while len(self._slices) <= number:
            limit = self._slices[-1][0] if self._slices else 0
            if limit == UNREACHED:
                return limit, 0
            self._search_to(min(limit + self._growth, UNREACHED - 1))
        return self._slices[number]

    def _search_to(self, limit: int) -> None:
        """tcod stops only at a goal. So a cell of the border, which leads nowhere, is made one."""
        self._finder.add_root((0, 0), limit)
        self._finder.resolve((0, 0))
        self._distance[0, 0] = UNREACHED
        known = int(np.count_nonzero(self._distance < limit))
        is_over = known == np.count_nonzero(self._distance < UNREACHED) or limit == UNREACHED - 1
        count, self._known = known - self._known, known
        self._slices.append((UNREACHED if is_over else limit, count))
        self._growth = max(self._growth * SLICE // max(count, SLICE // 4), STRAIGHT)

    def _index(self, node: Cell) -> Cell:
        return node[1] - self._corner[1] + 1, node[0] - self._corner[0] + 1
