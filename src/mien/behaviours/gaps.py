"""Going on again, for a walker that a crowd has kept from its goal, when a gap opens ahead."""

import math
from typing import Any

import numpy as np

from mien.behaviours.crowds import NEAR, SAME, Crowd, Row, are_behind
from mien.behaviours.neighbours import MOST_NEAR, lengths, neighbours, ranks
from mien.behaviours.path_lengths import PathLengths
from mien.behaviours.walking import ARRIVED
from mien.maths import length
from mien.terrain.arrays import flags, floats
from mien.terrain.cells import Array

#: A gap is this many times the distance. Walkers stop at less, so a settled crowd has none.
GAP = 1.25


def close_gaps(crowd: Crowd) -> None:
    """Each that is kept back sets off again, unless someone is still in its way."""
    walkers = crowd.walkers
    is_free = flags([it is not None and it.is_kept_back for it in walkers])
    if not is_free.any():
        return
    falls = flags([row[4] is not None for row in crowd.rows])
    in_touch = _in_touch(crowd, falls)
    one, other = (each[is_free[in_touch[0]]] for each in in_touch)
    # Only they and their neighbours matter, which in a crowd on the move is very few.
    needed, ways = np.union1d(is_free.nonzero()[0], other), np.zeros((len(walkers), 5))
    ways[needed] = [_way(crowd.rows[n], walkers[n], crowd.paths) for n in needed.tolist()]
    goal_x, goal_y, end_x, end_y, left = ways.T

    up = np.where(falls[one], 0, goal_y[one] - goal_y[other])
    shares = lengths(goal_x[one] - goal_x[other], up) <= SAME
    is_at_front = left[one] <= crowd.distance[one] * NEAR
    is_free[one[(shares & are_behind(one, other, left)) | is_at_front]] = False

    who = (is_free & (left > SAME)).nonzero()[0]
    is_shut_out = _is_shut_out(crowd, *in_touch, who, end_x[who], end_y[who], falls[who])
    for each in who[~is_shut_out].tolist():
        walkers[each].set_off()


def _way(row: Row, walker: Any, paths: PathLengths) -> tuple[float, ...]:
    """Its goal, where its walk ends, and how far that is. NaN, for no goal, equals nothing."""
    if not walker or (walker.planned is None and walker.planned_x is None):
        return (math.nan,) * 5
    entity, _, at = row[:3]
    goal = walker.planned or (walker.planned_x, at.y)
    path = walker.path or (at.xy if walker.status == ARRIVED else goal,)
    dx, dy = path[0][0] - at.x, (path[0][1] - at.y if walker.planned else 0)
    beyond = paths.length(entity, path) if len(path) > 1 else 0
    return *goal, *path[-1], length(dx, dy) + beyond


def _in_touch(crowd: Crowd, falls: Array) -> tuple[Array, Array]:
    """The pairs with no gap between them. With Gravity, only those on one floor count."""
    one, other, _ = neighbours(crowd.x, crowd.y, crowd.distance * GAP)
    if not falls.any():
        return one, other
    height = floats([row[3].height for row in crowd.rows])
    is_level = abs(crowd.y[one] - crowd.y[other]) < (height[one] + height[other]) / 2
    counts = is_level | ~falls[one]
    return one[counts], other[counts]


def _is_shut_out(
    crowd: Crowd, one: Array, other: Array, who: Array, x: Array, y: Array, falls: Array
) -> Array:
    """For each of `who`, whether others stand all the way from it to that place.

    Whatever their own goals, they would only push it out again. This goes from neighbour to
    neighbour, each time to the one that is nearest to the place.
    """
    # A row for each member: itself, and then its neighbours, with itself again for padding.
    around = np.arange(len(crowd.x))[:, None].repeat(MOST_NEAR + 1, axis=1)
    around[one, ranks(one) + 1] = other
    reached = who
    while True:
        choices = around[reached]
        up = np.where(falls[:, None], 0, crowd.y[choices] - y[:, None])
        far = lengths(crowd.x[choices] - x[:, None], up)
        if not (best := far.argmin(axis=1)).any():
            is_shut_out: Array = (reached != who) & (far[:, 0] < crowd.distance[who])
            return is_shut_out
        reached = choices[np.arange(len(who)), best]
