"""Distance maps: how far each cell is from one goal, by Dijkstra's algorithm in tcod.

A box that is several cells long is searched for by its bottom left cell, which is called a node.
"""

from functools import cache
from math import ceil

import numpy as np

from mien import MienError
from mien.physics.walls import Walls
from mien.terrain.cells import Array
from mien.terrain.geometry import WALL

#: A column and a row, or a number of each.
Cell = tuple[int, int]
#: Whole numbers whose ratio is the square root of 2 to five figures.
STRAIGHT, DIAGONAL = 169, 239
UNREACHED = np.iinfo(np.int32).max
#: tcod's distances have 32 bits, and it does not notice when they overflow.
FURTHEST = UNREACHED - 2**22
#: About how many cells one slice of a long search covers, unless that would take more slices.
SLICE, SLICES = 4000, 60
_SIDES, _DIAGONALS = ((0, 1), (0, -1), (1, 0), (-1, 0)), ((1, 1), (1, -1), (-1, 1), (-1, -1))
#: Where a search starts from: nodes, each with a distance.
Roots = tuple[tuple[Cell, int], ...]


def unit(walls: Walls) -> int:
    """What distances are multiplied by, so that even the cheapest step is a large whole number."""
    return ceil(2 / walls.cheapest) if walls.has_costs else 1


def open_nodes(
    walls: Walls, corner: Cell, size: Cell, span: Cell, with_moving: bool = True
) -> Array:
    """By row and column from `corner`: whether a box of `span` cells fits there."""
    terrain, (left, bottom) = walls.terrain, corner
    columns, rows = size[0] + span[0] - 1, size[1] + span[1] - 1
    blocked = _window(terrain.planes[0], corner, (columns, rows), walls.grid is not None) > 0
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


def is_open_node(walls: Walls, node: Cell, span: Cell) -> bool:
    terrain, (column, row) = walls.terrain, node
    if span == (1, 1) and not walls.has_solids and 0 <= column < terrain.columns:  # much quicker
        return 0 <= row < terrain.rows and not terrain.fill[terrain.index(column, row)]
    return bool(open_nodes(walls, node, (1, 1), span).item())


def is_connected(is_open: Array, start: Cell, ends: list[Cell]) -> bool:
    """By union-find on the runs of open nodes in each row. It is far quicker than a search."""
    begins = is_open.copy()
    begins[:, 1:] &= ~is_open[:, :-1]
    runs = begins.cumsum(dtype="i4").reshape(is_open.shape)
    touches = is_open[:-1] & is_open[1:] & (begins[:-1] | begins[1:])
    lower, upper, roots = runs[:-1][touches], runs[1:][touches], np.arange(runs[-1, -1] + 1)
    while (apart := roots[lower] != roots[upper]).any():
        lower, upper = roots[lower[apart]], roots[upper[apart]]
        np.minimum.at(roots, np.maximum(lower, upper), np.minimum(lower, upper))
        while ((higher := roots[roots]) != roots).any():
            roots = higher
    return any(roots[runs[start[::-1]]] == roots[runs[end[::-1]]] for end in ends)


def node_costs(walls: Walls, corner: Cell, size: Cell, span: Cell) -> Array | None:
    """The cost at each box's centre, in units. None if all are 1."""
    if not walls.has_costs:
        return None
    centres = corner[0] + span[0] // 2 - 1, corner[1] + span[1] // 2 - 1
    ids = _window(walls.terrain.planes[3], centres, (size[0] + 2, size[1] + 2), 0)
    return np.take(np.array(walls.terrain.costs, "f4") * np.float32(unit(walls)), ids)


def _window(plane: Array, corner: Cell, size: Cell, outside: int) -> Array:
    (left, bottom), found = corner, np.full(size[::-1], outside, "u1")
    first, last = max(left, 0), min(left + size[0], plane.shape[1])
    low, high = max(bottom, 0), min(bottom + size[1], plane.shape[0])
    if first < last and low < high:
        found[low - bottom : high - bottom, first - left : last - left] = plane[
            low:high, first:last
        ]
    return found


class _Graph:
    """Eight directions, with no corner cut. It has a closed border, and can be filled again."""

    def __init__(self, size: Cell, has_costs: bool) -> None:
        from tcod.path import CustomGraph

        shape = size[1] + 2, size[0] + 2
        self.graph, self._open = CustomGraph(shape), np.zeros(shape, "u1")
        self._corners = {way: np.zeros(shape, "u1") for way in _DIAGONALS}
        #: tcod goes by the node that a step ends on, and a step crosses half of each of two.
        self._steps = {way: np.zeros(shape, "i4") for way in (*_SIDES, *_DIAGONALS) if has_costs}
        for way in *_SIDES, *_DIAGONALS:
            factor = 1 if has_costs else DIAGONAL if all(way) else STRAIGHT
            cost = self._steps.get(way, self._open)
            self.graph.add_edge(way, factor, cost=cost, condition=self._corners.get(way))

    def fill(self, is_open: Array, costs: Array | None) -> None:
        """`costs` has the border too."""
        rows, columns = is_open.shape

        def beside(array: Array, up: int, across: int) -> Array:
            return array[1 + up : 1 + up + rows, 1 + across : 1 + across + columns]

        self._open[1:-1, 1:-1] = is_open
        for (up, across), is_clear in self._corners.items():
            is_clear[1:-1, 1:-1] = beside(self._open, up, 0) & beside(self._open, 0, across)
        for (up, across), step in self._steps.items():
            assert costs is not None
            both = beside(costs, 0, 0) + beside(costs, -up, -across)
            half = np.float32((DIAGONAL if up and across else STRAIGHT) / 2)
            step[1:-1, 1:-1] = np.rint(both * half) * is_open


#: Building one takes longer than a short search.
_shared_graph = cache(_Graph)


class DistanceMap:
    def __init__(
        self, is_open: Array, costs: Array | None, corner: Cell, roots: Roots, at_once: bool
    ) -> None:
        """Unless it is made `at_once`, `slice` does the work."""
        from tcod.path import Pathfinder

        graph = (_shared_graph if at_once else _Graph)(is_open.shape[::-1], costs is not None)
        graph.fill(is_open, costs)
        self._corner, self.cells = corner, is_open.size
        self._finder = Pathfinder(graph.graph)
        for node, distance in roots:
            self._finder.add_root(self._index(node), distance)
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
        before = travel.data  # several times as quick to index
        while (step := (before[*way[-1], 0], before[*way[-1], 1])) != way[-1]:
            way.append(step)
        return [(column + left - 1, row + bottom - 1) for row, column in way]

    def slice(self, number: int) -> tuple[int, int]:
        """The same whether or not later slices have been done. The last has `UNREACHED`."""
        while len(self._slices) <= number:
            limit = self._slices[-1][0] if self._slices else 0
            if limit == UNREACHED:
                return limit, 0
            if limit == FURTHEST:
                raise MienError("A path is too long, for costs that are so far apart, to be found.")
            self._search_to(min(limit + self._growth, FURTHEST))
        return self._slices[number]

    def _search_to(self, limit: int) -> None:
        """tcod stops only at a goal. So a cell of the border, which leads nowhere, is made one."""
        self._finder.add_root((0, 0), limit)
        self._finder.resolve((0, 0))
        self._distance[0, 0] = UNREACHED
        known = int(np.count_nonzero(self._distance < limit))
        count, self._known = known - self._known, known
        is_over = count < SLICE and known == np.count_nonzero(self._distance < UNREACHED)
        self._slices.append((UNREACHED if is_over else limit, count))
        wanted = max(SLICE, self.cells // SLICES)  # since each slice goes through every cell
        self._growth = max(self._growth * wanted // max(count, wanted // 4), STRAIGHT)

    def _index(self, node: Cell) -> Cell:
        return node[1] - self._corner[1] + 1, node[0] - self._corner[0] + 1
