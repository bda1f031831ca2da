"""Paths round walls.

A search has numbered steps: the straight line, squares of growing size round the goal, and then the
whole grid, a slice at a time. What a step finds and what it costs depend only on the walls. So the
distance maps that are kept save time, but never change an answer, nor the tick when it comes.

Slices are of no use once the walls have changed, so the search of the whole grid then starts again.
So that it still ends, it leaves out moving Solids from then on, and each further start doubles its
share of the budget.
"""

import math
from collections import OrderedDict
from itertools import count, pairwise, product
from typing import NamedTuple

from mien import MienError
from mien.errors import brief
from mien.maths import distance, length
from mien.physics.distances import STRAIGHT, UNREACHED, Cell, DistanceMap, open_nodes
from mien.physics.escape import stuck_in, way_out
from mien.physics.rays import cast_ray
from mien.physics.solids import mark_of
from mien.physics.walls import Walls
from mien.terrain.checks import is_number
from mien.terrain.geometry import TOUCH, WALL, Point, sweep

#: How many cells each square reaches from the goal, and how many a search does with no Grid.
SQUARES, OPEN_REACH = (10, 20, 40), 200
#: The most cells in all the distance maps that are kept.
MAX_KEPT = 2_000_000
#: What things cost, in the time that a search takes over one cell.
LINE, NEW_MAP, NODE = 100, 800, 40
#: The step that is the first slice.
FIRST_SLICE = 2 + len(SQUARES)
#: A `resume` number is a step, a count of restarts, and a mark of the walls, each below its limit.
STEPS, RESTARTS, MARKS = 2**22, 2**5, 2**24


class Search(NamedTuple):
    """How far `Space.search` has got."""

    #: None if there is no way, or the search is not over.
    path: list[Point] | None
    #: 0 if it is over. Otherwise pass this to `Space.search` in a later tick.
    resume: int = 0


class Budget:
    """The work that searches may do in one tick, counted in cells. Make a new one each tick.

    Searches of the whole grid get as much again, so that they never hold up the short ones.
    """

    def __init__(self, cells: float = 8000) -> None:
        if not (is_number(cells) or cells == math.inf):
            raise MienError(f"A Budget is a number of cells, not {brief(cells)}.")
        self.short = self.long = cells
        #: The steps that have been paid for, which others with the same goal get for nothing.
        self.paid: set[tuple[Cell, Cell, int, bool]] = set()


class Paths:
    def __init__(self, walls: Walls) -> None:
        self._walls, self._changes = walls, (walls.changes, walls.resting_changes)
        self._maps = OrderedDict[tuple[Cell, Cell, int | None, bool], DistanceMap]()
        self._kept = 0

    def search(
        self, a: Point, b: Point, half: Point, budget: Budget, resume: int, may_enter: bool
    ) -> Search:
        """`half` is half the size of the box. With `may_enter`, `a` can be outside the Grid."""
        if budget.short <= 0:
            return Search(None, max(resume, 1))
        if not self._is_on_grid(b) or not (may_enter or self._is_on_grid(a)):
            return Search(None)
        budget.short -= LINE
        if resume <= 1 and self._is_clear(a, b, half):
            return Search([a, b])
        budget.short -= 2 * LINE
        if not (start := self._fit(a, half)) or not (end := self._fit(b, half)):
            return Search(None)
        if (start, end) != (a, b) and self._is_clear(start, end, half):
            return Search(_without_repeats([a, start, end]))
        terrain = self._walls.terrain
        sides = zip(half, (terrain.cell_width, terrain.cell_height))
        columns, rows = (math.ceil(2 * each / cell - TOUCH) or 1 for each, cell in sides)
        span = columns, rows
        if max(span) > (max(terrain.columns, terrain.rows) or OPEN_REACH):
            return Search(None)
        first, goal = self._node_at(start, half, span), self._node_at(end, half, span)
        if not first or not goal:
            return Search(None)
        found = self._run(first, goal, span, budget, max(resume, 2))
        if not isinstance(found, DistanceMap):
            return Search(None, found)
        way = found.way_from(first)
        turns = [way[0], *_turns(way), way[-1]]
        budget.short -= NODE * len(way) + LINE * len(turns)
        points = [start, *(self._centre(node, span) for node in turns), end]
        return Search(_without_repeats([a, *self._pulled_straight(points, half)]))

    def _run(
        self, start: Cell, goal: Cell, span: Cell, budget: Budget, resume: int
    ) -> DistanceMap | int:
        """A map that has the way; or the number to resume from, which is 0 if there is no way."""
        terrain = self._walls.terrain
        apart = max(abs(start[0] - goal[0]), abs(start[1] - goal[1]))
        first, (mark, restarts) = resume % STEPS, divmod(resume // STEPS, RESTARTS)
        if first > FIRST_SLICE and mark != self._mark(goal, span, restarts):
            first, restarts = FIRST_SLICE, min(restarts + 1, RESTARTS - 1)
        for step in count(first):
            is_paid = (goal, span, step, not restarts) in budget.paid
            if step < FIRST_SLICE:
                reach = SQUARES[step - 2]
                cells = (2 * reach + 1) * (2 * reach + 1)
                if apart > reach or 0 < terrain.columns * terrain.rows <= cells:
                    continue
                if not is_paid and budget.short <= 0:
                    return step
                found = self._map(goal, span, reach)
                budget.short -= 0 if is_paid else NEW_MAP + cells
                # A way that leaves the square has to get to its edge, and come back.
                limit = (2 * reach + 2 - apart) * STRAIGHT
                if found.distance(start) >= limit and not found.reaches_edge():
                    limit = UNREACHED
            else:
                if not is_paid and budget.long <= 0:
                    return step + STEPS * (restarts + RESTARTS * self._mark(goal, span, restarts))
                found = self._map(goal, span, None, with_moving=not restarts)
                limit, cells = found.slice(step - FIRST_SLICE)
                cost = (NEW_MAP + cells + found.cells // 200) / 2 ** max(restarts - 1, 0)
                budget.long -= 0 if is_paid else cost
            budget.paid.add((goal, span, step, not restarts))
            if found.distance(start) < limit:
                return found
            if limit == UNREACHED:
                break
        return 0

    def _mark(self, goal: Cell, span: Cell, restarts: int) -> int:
        """A number for all that the slices depend on."""
        checksum = self._walls.resting_checksum if restarts else self._walls.checksum
        return mark_of(checksum, *goal, *span) % MARKS

    def _map(
        self, goal: Cell, span: Cell, reach: int | None, with_moving: bool = True
    ) -> DistanceMap:
        """Of a square round the goal, or with no `reach`, of everything."""
        walls, key = self._walls, (goal, span, reach, with_moving)
        if self._changes != (changes := (walls.changes, walls.resting_changes)):
            is_stale = {True: changes[0] != self._changes[0], False: changes[1] != self._changes[1]}
            self._changes = changes
            for old in [each for each in self._maps if is_stale[each[3]]]:
                self._kept -= self._maps.pop(old).cells
        if key not in self._maps:
            corner, size = (0, 0), (walls.terrain.columns, walls.terrain.rows)
            if side := reach or (0 if walls.grid else OPEN_REACH):
                corner, size = (goal[0] - side, goal[1] - side), (2 * side + 1, 2 * side + 1)
            is_open = open_nodes(walls, corner, size, span, with_moving)
            self._maps[key] = DistanceMap(is_open, corner, goal, at_once=reach is not None)
            self._kept += self._maps[key].cells
            while self._kept > MAX_KEPT and len(self._maps) > 1:
                self._kept -= self._maps.popitem(last=False)[1].cells
        self._maps.move_to_end(key)
        return self._maps[key]

    def _is_on_grid(self, point: Point) -> bool:
        terrain, (x, y) = self._walls.terrain, point
        return not self._walls.grid or (0 <= x <= terrain.width and 0 <= y <= terrain.height)

    def _is_clear(self, a: Point, b: Point, half: Point) -> bool:
        move = *a, *half, b[0] - a[0], b[1] - a[1]
        for piece in self._walls.along(*move):
            if piece.kind == WALL and sweep(piece, *move):
                return False
        return True

    def _fit(self, point: Point, half: Point) -> Point | None:
        """A point that is close to a wall moves as far out as the box needs."""
        if not stuck_in(self._walls, *point, *half):
            return point
        if stuck_in(self._walls, *point, 0, 0):
            return None
        (x, y), place = point, way_out(self._walls, *point, *half)
        is_near = distance(point, place) <= 2 * length(*half) and self._is_on_grid(place)
        is_open = is_near and not cast_ray(self._walls, x, y, place[0] - x, place[1] - y, ())
        return place if is_open else None

    def _node_at(self, point: Point, half: Point, span: Cell) -> Cell | None:
        """The nearest node that the box can go straight to."""
        terrain = self._walls.terrain
        column = math.floor(point[0] / terrain.cell_width - span[0] / 2 + 0.5)
        row = math.floor(point[1] / terrain.cell_height - span[1] / 2 + 0.5)
        if self._can_go(point, half, (column, row), span):
            return column, row
        around = product(range(column - 2, column + 3), range(row - 2, row + 3))
        nodes = sorted(around, key=lambda node: distance(point, self._centre(node, span)))
        return next((node for node in nodes if self._can_go(point, half, node, span)), None)

    def _can_go(self, point: Point, half: Point, node: Cell, span: Cell) -> bool:
        is_open = open_nodes(self._walls, node, (1, 1), span)
        return bool(is_open.item()) and self._is_clear(point, self._centre(node, span), half)

    def _centre(self, node: Cell, span: Cell) -> Point:
        terrain = self._walls.terrain
        x, y = node[0] + span[0] / 2, node[1] + span[1] / 2
        return x * terrain.cell_width, y * terrain.cell_height

    def _pulled_straight(self, points: list[Point], half: Point) -> list[Point]:
        """Leaves out each point that the box can go past."""
        points = _without_repeats(points)
        kept = points[:1]
        for point, following in pairwise(points[1:]):
            if not self._is_clear(kept[-1], following, half):
                kept.append(point)
        return [*kept, points[-1]]


def _turns(way: list[Cell]) -> list[Cell]:
    steps = zip(way, way[1:], way[2:])
    return [b for a, b, c in steps if (b[0] - a[0], b[1] - a[1]) != (c[0] - b[0], c[1] - b[1])]


def _without_repeats(points: list[Point]) -> list[Point]:
    return points[:1] + [b for a, b in pairwise(points) if a != b]
