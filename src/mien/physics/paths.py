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
from importlib import import_module
from itertools import count, pairwise, product
from typing import NamedTuple

from mien import MienError
from mien.errors import brief
from mien.maths import distance, length
from mien.physics.distances import (
    STRAIGHT,
    UNREACHED,
    Cell,
    DistanceMap,
    Roots,
    is_connected,
    is_open_node,
    node_costs,
    open_nodes,
    unit,
)
from mien.physics.escape import stuck_in, way_out
from mien.physics.rays import cast_ray, first_wall, time_along
from mien.physics.solids import mark_of
from mien.physics.walls import Walls
from mien.terrain.checks import is_number
from mien.terrain.geometry import TOUCH, WALL, Point, sweep

#: How many cells each square reaches from the goal, and how many a search does with no Grid.
SQUARES, OPEN_REACH = (10, 20, 40), 200
#: The most cells in all the distance maps that are kept.
MAX_KEPT = 2_000_000
#: What things cost, in the time that a search takes over one cell.
LINE, NEW_MAP, NODE = 100, 800, 12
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


class Goal(NamedTuple):
    """All that a distance map depends on, apart from the walls."""

    node: Cell
    #: How many cells across and up the box is.
    span: Cell
    #: The node itself, or for one in a wall, those at the wall's sides.
    roots: Roots


class Budget:
    """The work that searches may do in one tick, counted in cells. Make a new one each tick.

    Searches of the whole grid get as much again, so that they never hold up the short ones.
    """

    def __init__(self, cells: float = 8000) -> None:
        if not (is_number(cells) or cells == math.inf):
            raise MienError(f"A Budget is a number of cells, not {brief(cells)}.")
        self.short = self.long = cells
        #: The steps that have been paid for, which others with the same goal get for nothing.
        self.paid: set[tuple[Goal, int, bool]] = set()


class Paths:
    def __init__(self, walls: Walls) -> None:
        import_module("tcod.path")  # slow, so not sooner; and later it would be a hitch in play
        self._walls, self._changes = walls, (walls.changes, walls.resting_changes)
        self._maps = OrderedDict[tuple[Goal, int | None, bool], DistanceMap]()
        self._kept = 0

    def search(
        self,
        a: Point,
        b: Point,
        half: Point,
        budget: Budget,
        resume: int,
        may_enter: bool,
        up_to: bool,
    ) -> Search:
        """`half` is half the size of the box. With `may_enter`, `a` can be outside the Grid."""
        if not self._is_on_grid(b) or not (may_enter or self._is_on_grid(a)):
            return Search(None)
        budget.short -= LINE
        if resume <= 1 and self._is_quickest(a, b, half):
            return Search([a, b])
        budget.short -= 2 * LINE
        start, end = self._fit(a, half), self._fit(b, half)
        if not start or not (end or up_to):
            return Search(None)
        if end and (start, end) != (a, b) and self._is_quickest(start, end, half):
            return Search(_without_repeats([a, start, end]))
        terrain = self._walls.terrain
        sides = zip(half, (terrain.cell_width, terrain.cell_height))
        columns, rows = (math.ceil(2 * each / cell - TOUCH) or 1 for each, cell in sides)
        span = columns, rows
        if max(span) > (max(terrain.columns, terrain.rows) or OPEN_REACH):
            return Search(None)
        first = self._node_at(start, half, span)
        goal = self._goal_at(end, half, span) if end else self._goal_beside(b, span)
        found = self._run(first, goal, budget, max(resume, 2)) if first and goal else 0
        if found == 0 and end and self._is_clear(start, end, half):  # a gap too narrow for nodes
            return Search(_without_repeats([a, start, end]))
        if not isinstance(found, DistanceMap):
            return Search(None, found)
        assert first
        way = found.way_from(first)
        turns = [way[0], *_turns(way), way[-1]]
        budget.short -= NODE * len(way) + LINE * len(turns)
        points = [start, *(self._centre(node, span) for node in turns)]
        points.append(end or self._towards(points[-1], b, half))
        return Search(_without_repeats([a, *self._pulled_straight(points, half)]))

    def _goal_at(self, point: Point, half: Point, span: Cell) -> Goal | None:
        node = self._node_at(point, half, span)
        return node and Goal(node, span, ((node, 0),))

    def _goal_beside(self, point: Point, span: Cell) -> Goal | None:
        """The first open node in each direction. Wall counts threefold, so a near side wins."""
        (column, row), reach, roots = self._nearest_node(point, span), SQUARES[-1], []
        corner, side = (column - reach, row - reach), 2 * reach + 1
        is_open = open_nodes(self._walls, corner, (side, side), span)
        for across, up in (-1, 0), (1, 0), (0, -1), (0, 1):
            cells = (n for n in range(reach + 1) if is_open[reach + n * up, reach + n * across])
            if (n := next(cells, None)) is not None:
                roots.append(
                    ((column + n * across, row + n * up), 3 * n * STRAIGHT * unit(self._walls))
                )
        return Goal((column, row), span, tuple(roots)) if roots else None

    def _towards(self, a: Point, b: Point, half: Point) -> Point:
        """As far as the box gets."""
        move = *a, *half, b[0] - a[0], b[1] - a[1]
        hit = first_wall(self._walls.along(*move), *move)
        time = max(hit.time, 0) if hit else 1
        return a[0] + move[4] * time, a[1] + move[5] * time

    def _run(self, start: Cell, goal: Goal, budget: Budget, resume: int) -> DistanceMap | int:
        """A map that has the way; or the number to resume from, which is 0 if there is no way."""
        terrain = self._walls.terrain
        apart, spread = _apart(start, goal.node), max(_apart(it, goal.node) for it, _ in goal.roots)
        first, (mark, restarts) = resume % STEPS, divmod(resume // STEPS, RESTARTS)
        if first > FIRST_SLICE and mark != self._mark(goal, restarts):
            first, restarts = FIRST_SLICE, min(restarts + 1, RESTARTS - 1)
        for step in count(first):
            is_paid = (goal, step, not restarts) in budget.paid
            if step < FIRST_SLICE:
                reach = SQUARES[step - 2]
                cells = (2 * reach + 1) * (2 * reach + 1)
                if max(apart, spread) > reach or 0 < terrain.columns * terrain.rows <= cells:
                    continue
                if not is_paid and budget.short <= 0:
                    return step
                found = self._map(goal, reach)
                budget.short -= 0 if is_paid else NEW_MAP + cells
                # A way that leaves the square has to get to its edge, and come back.
                cheapest = int(STRAIGHT * unit(self._walls) * self._walls.cheapest)
                limit = (2 * reach + 2 - apart - spread) * cheapest
                if found.distance(start) >= limit and not found.reaches_edge():
                    limit = UNREACHED
            else:
                if not is_paid and budget.long <= 0:
                    return step + STEPS * (restarts + RESTARTS * self._mark(goal, restarts))
                if (
                    step == FIRST_SLICE
                    and budget.long == math.inf
                    and self._is_cut_off(start, goal)
                ):
                    break
                found = self._map(goal, None, with_moving=not restarts)
                limit, cells = found.slice(step - FIRST_SLICE)
                cost = (NEW_MAP + cells + found.cells // 200) / 2 ** max(restarts - 1, 0)
                budget.long -= 0 if is_paid else cost
            budget.paid.add((goal, step, not restarts))
            if found.distance(start) < limit:
                return found
            if limit == UNREACHED:
                break
        return 0

    def _is_cut_off(self, start: Cell, goal: Goal) -> bool:
        """It cannot be done in slices, so it is only for a search that has no limit."""
        walls, size = self._walls, (self._walls.terrain.columns, self._walls.terrain.rows)
        if not walls.grid or (goal, None, True) in self._maps:
            return False
        is_open = open_nodes(walls, (0, 0), size, goal.span)
        return not is_connected(is_open, start, [node for node, _ in goal.roots])

    def _mark(self, goal: Goal, restarts: int) -> int:
        """A number for all that the slices depend on."""
        checksum = self._walls.resting_checksum if restarts else self._walls.checksum
        return mark_of(checksum, *goal) % MARKS

    def _map(self, goal: Goal, reach: int | None, with_moving: bool = True) -> DistanceMap:
        """Of a square round the goal, or with no `reach`, of everything."""
        walls, key = self._walls, (goal, reach, with_moving)
        if self._changes != (changes := (walls.changes, walls.resting_changes)):
            is_stale = {True: changes[0] != self._changes[0], False: changes[1] != self._changes[1]}
            self._changes = changes
            for old in [each for each in self._maps if is_stale[each[2]]]:
                self._kept -= self._maps.pop(old).cells
        if key not in self._maps:
            corner, size = (0, 0), (walls.terrain.columns, walls.terrain.rows)
            if side := reach or (0 if walls.grid else OPEN_REACH):
                corner, size = (
                    (goal.node[0] - side, goal.node[1] - side),
                    (2 * side + 1, 2 * side + 1),
                )
            is_open = open_nodes(walls, corner, size, goal.span, with_moving)
            costs = node_costs(walls, corner, size, goal.span)
            self._maps[key] = DistanceMap(is_open, costs, corner, goal.roots, reach is not None)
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
        if half[0] and cast_ray(self._walls, *a, *move[4:], ()):  # which stops at the first wall
            return False
        for piece in self._walls.along(*move):
            if piece.kind == WALL and sweep(piece, *move):
                return False
        return True

    def _is_quickest(self, a: Point, b: Point, half: Point) -> bool:
        """Whether the straight line is sure to be, with no search."""
        return self._is_clear(a, b, half) and self._time(a, b)[1] <= self._walls.cheapest

    def _time(self, a: Point, b: Point) -> tuple[float, float]:
        """How long a line takes at a speed of 1, and the highest cost on it."""
        if not self._walls.has_costs:
            return distance(a, b), 1
        return time_along(self._walls.terrain, a, b)

    def _fit(self, point: Point, half: Point) -> Point | None:
        """A point that is close to a wall moves as far out as the box needs."""
        if not stuck_in(self._walls, *point, *half):
            return point
        if stuck_in(self._walls, *point, 0, 0):
            return None
        (x, y), place = point, way_out(self._walls, *point, *half)
        is_near = distance(point, place) <= 2 * length(*half) and self._is_on_grid(place)
        is_open = is_near and not cast_ray(self._walls, x, y, place[0] - x, place[1] - y, ())
        return place if is_open and self._is_clear(point, place, (0, 0)) else None

    def _node_at(self, point: Point, half: Point, span: Cell) -> Cell | None:
        """The nearest node that the box can go straight to."""
        column, row = self._nearest_node(point, span)
        if self._can_go(point, half, (column, row), span):
            return column, row
        around = product(range(column - 2, column + 3), range(row - 2, row + 3))
        nodes = sorted(around, key=lambda node: distance(point, self._centre(node, span)))
        return next((node for node in nodes if self._can_go(point, half, node, span)), None)

    def _nearest_node(self, point: Point, span: Cell) -> Cell:
        terrain = self._walls.terrain
        column = math.floor(point[0] / terrain.cell_width - span[0] / 2 + 0.5)
        return column, math.floor(point[1] / terrain.cell_height - span[1] / 2 + 0.5)

    def _can_go(self, point: Point, half: Point, node: Cell, span: Cell) -> bool:
        return is_open_node(self._walls, node, span) and self._is_clear(
            point, self._centre(node, span), half
        )

    def _centre(self, node: Cell, span: Cell) -> Point:
        terrain = self._walls.terrain
        x, y = node[0] + span[0] / 2, node[1] + span[1] / 2
        return x * terrain.cell_width, y * terrain.cell_height

    def _pulled_straight(self, points: list[Point], half: Point) -> list[Point]:
        """Leaves out each point that the box can go past, no slower and on no worse ground."""
        points = _without_repeats(points)
        kept = points[:1]
        for point, following in pairwise(points[1:]):
            if not self._is_clear(kept[-1], following, half) or self._is_slower(
                kept[-1], point, following
            ):
                kept.append(point)
        return [*kept, points[-1]]

    def _is_slower(self, a: Point, by: Point, b: Point) -> bool:
        if not self._walls.has_costs:
            return False
        straight, first, second = self._time(a, b), self._time(a, by), self._time(by, b)
        return straight[0] > first[0] + second[0] + TOUCH or straight[1] > max(first[1], second[1])


def _apart(a: Cell, b: Cell) -> int:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]))


def _turns(way: list[Cell]) -> list[Cell]:
    steps = zip(way, way[1:], way[2:])
    return [b for a, b, c in steps if (b[0] - a[0], b[1] - a[1]) != (c[0] - b[0], c[1] - b[1])]


def _without_repeats(points: list[Point]) -> list[Point]:
    return points[:1] + [b for a, b in pairwise(points) if a != b]
