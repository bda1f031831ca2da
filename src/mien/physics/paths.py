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
from itertools import count
from typing import NamedTuple

from mien import MienError
from mien.checks import is_number
from mien.errors import brief
from mien.maths import Point
from mien.physics.distances import (
    STRAIGHT,
    UNREACHED,
    Cell,
    DistanceMap,
    is_connected,
    node_costs,
    open_nodes,
    unit,
)
from mien.physics.lines import (
    fit,
    is_clear,
    is_on_grid,
    is_quickest,
    pulled_straight,
    towards,
    without_repeats,
)
from mien.physics.nodes import Goal, centre_of, goal_at, goal_beside, node_at
from mien.physics.solids import mark_of
from mien.physics.walls import Walls
from mien.terrain.geometry import TOUCH

#: How many cells each square reaches from the goal, and how many a search does with no Grid.
SQUARES, OPEN_REACH = (10, 20, 40), 200
#: The most cells in all the distance maps that are kept.
MAX_KEPT = 2_000_000
#: What things cost, in the time that a search takes over one cell.
LINE, NEW_MAP, NODE = 100, 800, 12
#: A slice also passes over the whole map, and this many cells of that cost as much as one.
SKIMMED = 200
#: The numbers of steps. Step 1 is the straight line, since a `resume` of 0 means that it is over.
FIRST_SQUARE = 2
FIRST_SLICE = FIRST_SQUARE + len(SQUARES)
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
        self.paid: set[tuple[Goal, int, bool]] = set()


class Paths:
    def __init__(self, walls: Walls) -> None:
        import_module("tcod.path")  # slow, so not sooner; and later it would be a hitch in play
        self._walls, self._changes = walls, (walls.changes, walls.resting_changes)
        self._maps = OrderedDict[tuple[Goal, int | None, bool], DistanceMap]()
        self._kept = 0

    def search(
        self, a: Point, b: Point, half: Point, budget: Budget, resume: int, up_to: bool
    ) -> Search:
        """`half` is half the size of the box. `a` can be outside the Grid, but `b` cannot."""
        walls = self._walls
        if not is_on_grid(walls, b):
            return Search(None)
        budget.short -= LINE
        if resume < FIRST_SQUARE and is_quickest(walls, a, b, half):
            return Search([a, b])
        budget.short -= 2 * LINE
        start, end = fit(walls, a, half), fit(walls, b, half)
        if not start or not (end or up_to):
            return Search(None)
        if end and (start, end) != (a, b) and is_quickest(walls, start, end, half):
            return Search(without_repeats([a, start, end]))
        terrain = walls.terrain
        sides = zip(half, (terrain.cell_width, terrain.cell_height))
        columns, rows = (math.ceil(2 * each / cell - TOUCH) or 1 for each, cell in sides)
        span = columns, rows
        if max(span) > (max(terrain.columns, terrain.rows) or OPEN_REACH):
            return Search(None)
        first = node_at(walls, start, half, span)
        goal = goal_at(walls, end, half, span) if end else goal_beside(walls, b, span, SQUARES[-1])
        found = self._run(first, goal, budget, max(resume, FIRST_SQUARE)) if first and goal else 0
        if found == 0 and end and is_clear(walls, start, end, half):  # a gap too narrow for nodes
            return Search(without_repeats([a, start, end]))
        if not isinstance(found, DistanceMap):
            return Search(None, found)
        assert first
        way = found.way_from(first)
        turns = [way[0], *_turns(way), way[-1]]
        budget.short -= NODE * len(way) + LINE * len(turns)
        points = [start, *(centre_of(walls, node, span) for node in turns)]
        points.append(end or towards(walls, points[-1], b, half))
        return Search(without_repeats([a, *pulled_straight(walls, points, half)]))

    def _run(self, start: Cell, goal: Goal, budget: Budget, resume: int) -> DistanceMap | int:
        """Takes the steps of a search until one finds the way, and returns that step's map.

        If the budget runs out first, it returns a `resume` number. If there is no way, 0.
        """
        terrain = self._walls.terrain
        apart, spread = _apart(start, goal.node), max(_apart(it, goal.node) for it, _ in goal.roots)
        rest, first = divmod(resume, STEPS)
        mark, restarts = divmod(rest, RESTARTS)
        if first > FIRST_SLICE and mark != self._mark(goal, restarts):
            first, restarts = FIRST_SLICE, min(restarts + 1, RESTARTS - 1)
        for step in count(first):
            is_paid = (goal, step, not restarts) in budget.paid
            if step < FIRST_SLICE:
                reach = SQUARES[step - FIRST_SQUARE]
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
                cost = (NEW_MAP + cells + found.cells // SKIMMED) / 2 ** max(restarts - 1, 0)
                budget.long -= 0 if is_paid else cost
            budget.paid.add((goal, step, not restarts))
            if found.distance(start) < limit:
                return found
            if limit == UNREACHED:
                break
        return 0

    def _is_cut_off(self, start: Cell, goal: Goal) -> bool:
        """A quick test that there is no way. It cannot be sliced, so it needs an endless budget."""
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
        self._forget_stale_maps()
        if key not in self._maps:
            corner, size = (0, 0), (walls.terrain.columns, walls.terrain.rows)
            if reach or not walls.grid:
                side = reach or OPEN_REACH
                corner = goal.node[0] - side, goal.node[1] - side
                size = 2 * side + 1, 2 * side + 1
            is_open = open_nodes(walls, corner, size, goal.span, with_moving)
            costs = node_costs(walls, corner, size, goal.span)
            self._maps[key] = DistanceMap(is_open, costs, corner, goal.roots, reach is not None)
            self._kept += self._maps[key].cells
            while self._kept > MAX_KEPT and len(self._maps) > 1:
                self._kept -= self._maps.popitem(last=False)[1].cells
        self._maps.move_to_end(key)
        return self._maps[key]

    def _forget_stale_maps(self) -> None:
        """A map that leaves out the moving Solids lasts until the other walls change."""
        walls, (changes, resting_changes) = self._walls, self._changes
        any_changed = walls.changes != changes
        resting_changed = walls.resting_changes != resting_changes
        if not (any_changed or resting_changed):
            return
        self._changes = walls.changes, walls.resting_changes
        for goal, reach, with_moving in list(self._maps):
            is_stale = any_changed if with_moving else resting_changed
            if is_stale:
                self._kept -= self._maps.pop((goal, reach, with_moving)).cells


def _apart(a: Cell, b: Cell) -> int:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]))


def _turns(way: list[Cell]) -> list[Cell]:
    steps = zip(way, way[1:], way[2:])
    return [b for a, b, c in steps if (b[0] - a[0], b[1] - a[1]) != (c[0] - b[0], c[1] - b[1])]
