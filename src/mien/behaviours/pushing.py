"""Pushing and queuing, for those in a crowd who are close to another."""

import math
from collections import defaultdict
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy as np

from mien import maths
from mien.behaviours.crowds import NEAR, SAME, are_behind
from mien.behaviours.floors import Member, is_over_ledge, queue_on_floor
from mien.behaviours.huddles import Huddle
from mien.behaviours.neighbours import lengths, ranks
from mien.behaviours.walking import ARRIVED
from mien.physics import Space
from mien.terrain.cells import Array

#: The part of an overlap that each of two undoes in a tick. More would make a crowd shake.
EASE = 0.2
#: They settle at this part of the distance, so that the pushing comes to an end.
SETTLED = 0.95
#: A push that is no longer than this is none.
LEAST = 0.01
#: Directions in which to part two that are in one place. Steps near the golden angle spread evenly.
_SCATTER = np.array([maths.direction(n * 137.7) for n in range(400)]).T


def push_apart(huddle: Huddle, dt: float, space: Space) -> None:
    one, count = huddle.one, len(huddle.rows)
    # A push is at most half a step, so that a walker always gets on. One that has arrived has
    # the same limit: if a wall stopped a longer push, it would seem to have been knocked aside.
    step = lengths(huddle.dx, huddle.dy)
    whole_step = np.where(huddle.walker_speed, huddle.walker_speed, math.inf) * dt
    most = np.minimum(huddle.speed * dt, np.where(step, step, whole_step) / 2)

    away_x, away_y = _away(huddle)
    if step.any():  # or nobody has a step to give up
        _queue(huddle, away_x, away_y)
    pushes = EASE * np.maximum(huddle.distance[one] * SETTLED - huddle.gap, 0)
    push_x, push_y = (np.bincount(one, away * pushes, count) for away in (away_x, away_y))
    push = lengths(push_x, push_y)
    part = np.where(push > LEAST, np.minimum(most, push) / np.maximum(push, LEAST), 0)
    if any(map(itemgetter(4), huddle.rows)):
        _push_on_floors(huddle, away_x, pushes, most.tolist(), space)
    _set_steps(huddle, huddle.dx + push_x * part, huddle.dy + push_y * part)


def _away(huddle: Huddle) -> tuple[Array, Array]:
    """For each pair, a direction of length 1. Two that are in one place go opposite ways."""
    one, other, gap = huddle.one, huddle.other, np.maximum(huddle.gap, 1e-6)
    x, y = (huddle.x[one] - huddle.x[other]) / gap, (huddle.y[one] - huddle.y[other]) / gap
    if len(same := (huddle.gap < 1e-6).nonzero()[0]):
        entities = np.array([row[0] for row in huddle.rows], np.int64)
        a, b = entities[one[same]], entities[other[same]]
        x[same], y[same] = _SCATTER[:, (a + b) % _SCATTER.shape[1]] * np.sign(b - a)
    return x, y


def _queue(huddle: Huddle, away_x: Array, away_y: Array) -> None:
    """Give way to those ahead, or arrive among them. It changes the huddle's steps."""
    one, other, goal_x, goal_y = huddle.one, huddle.other, huddle.goal_x, huddle.goal_y
    shares = lengths(goal_x[one] - goal_x[other], goal_y[one] - goal_y[other]) <= SAME
    if not shares.any():
        return
    left = lengths(huddle.next_x - huddle.x, huddle.next_y - huddle.y) + huddle.beyond
    own, is_behind = left[one], are_behind(one, other, left)
    # Or two that are side by side, far from the goal, would stop each other for good.
    may_join = is_behind | (own <= huddle.distance[one] * NEAR)
    joins = shares & huddle.has_arrived[other] & may_join
    if len(pairs := joins.nonzero()[0]):
        joins[pairs] = own[pairs] <= _radii(huddle, one[pairs])
    pairs = (joins | (shares & huddle.is_walking[other] & is_behind)).nonzero()[0]
    towards = _give_way(huddle.dx, huddle.dy, one[pairs], away_x[pairs], away_y[pairs])
    for who in one[pairs[joins[pairs] & (towards > 0)]].tolist():
        huddle.walkers[who].status, huddle.dx[who], huddle.dy[who] = ARRIVED, 0, 0


def _radii(huddle: Huddle, who: Array) -> Array:
    """How far from each one's goal the crowd there reaches. NaN for one that awaits a path."""
    there, walkers = huddle.arrivals(), [huddle.walkers[each] for each in who.tolist()]
    counts = [there[it.planned] if it.asked is None else math.nan for it in walkers]
    # Each that is there already takes up about a circle as wide as the distance.
    radii: Array = huddle.distance[who] * (np.sqrt(counts) + 1) / 2
    return radii


def _give_way(dx: Array, dy: Array, one: Array, away_x: Array, away_y: Array) -> Array:
    """Takes from each step its part towards each neighbour, and returns those parts."""
    # Giving way to one changes its step towards the next, so each takes one at a time.
    rank, towards = ranks(one), np.zeros(len(one))
    for turn in range(rank.max(initial=-1) + 1):
        now = (rank == turn).nonzero()[0]
        who, x, y = one[now], away_x[now], away_y[now]
        step_x, step_y = dx[who], dy[who]
        towards[now] = back = np.maximum(-(step_x * x + step_y * y), 0)
        dx[who], dy[who] = step_x + x * back, step_y + y * back
    return towards


def _push_on_floors(
    huddle: Huddle, away: Array, pushes: Array, most: list[float], space: Space
) -> None:
    rows, near = huddle.rows, defaultdict(list)
    members = [
        Member(row[0], row[2], row[3], row[4] and it) for row, it in zip(rows, huddle.walkers)
    ]
    for one, other, x, push in zip(
        *(it.tolist() for it in (huddle.one, huddle.other, away, pushes))
    ):
        if rows[one][4]:  # one that is right above another goes to the side by its id
            near[one].append((members[other], x or other - one, push))
    # The front of a queue goes first, so that all behind it learn that it has stopped.
    for one in sorted(near, key=lambda one: -members[one].way * members[one].at.x):
        push = queue_on_floor(member := members[one], near[one], space)
        dx = min(max(push, -most[one]), most[one])
        if abs(push) > LEAST and not is_over_ledge(member, dx, space):
            member.body.move(dx, 0)


def _set_steps(huddle: Huddle, dx: Array, dy: Array) -> None:
    """For each that has a neighbour. Its walker is told where it will end up."""
    is_crowded = np.bincount(huddle.one, minlength=len(dx)) > 0
    # Unlike `tolist`, `data` makes each float as it is needed, in memory that is still cached.
    numbers = (each.data for each in (dx, dy, huddle.x + dx, huddle.y + dy))
    steps = zip(huddle.rows, huddle.walkers, *numbers)
    for row, walker, across, up, x, y in compress(steps, is_crowded.tobytes()):
        body = row[3]
        if row[4] is None:
            body.dx, body.dy = across, up
        else:  # it has been pushed along its floor
            x, y = row[2].x + body.dx, row[2].y + body.dy
        if walker is not None:
            if not walker.path and walker.status == ARRIVED:
                _note_way_back(walker, x, y, row[4] is not None)
            walker.expected_x, walker.expected_y = x, y


def _note_way_back(walker: Any, x: float, y: float, falls: bool) -> None:
    """For one that has come to the end of its walk, if the crowd is moving it from there."""
    if x != walker.expected_x or (y != walker.expected_y and not falls):
        walker.path = ((walker.expected_x, y if falls else walker.expected_y),)
