"""Pushing and queuing, for those in a crowd who are close to another."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from mien import maths
from mien.behaviours.crowds import NEAR, SAME, Crowd, walkers_of
from mien.behaviours.floors import Member, is_over_ledge, queue_on_floor
from mien.behaviours.neighbours import lengths, ranks
from mien.behaviours.walking import ARRIVED, WALKING
from mien.physics import Space
from mien.terrain.arrays import columns, flags, floats
from mien.terrain.cells import Array

#: Up to this many are quicker to push all together than to pick from.
FEW = 40
#: The part of an overlap that each of two undoes in a tick. More would make a crowd shake.
EASE = 0.2
#: They settle at this part of the distance, so that the pushing comes to an end.
SETTLED = 0.95
#: A push that is no longer than this is none.
LEAST = 0.01
#: In `_ways`, for a member with no goal. NaN equals nothing, so it shares a goal with nobody.
_NOWHERE = (math.nan,) * 5
#: Directions in which to part two that are in one place. Steps near the golden angle spread evenly.
_SCATTER = np.array([maths.direction(n * 137.7) for n in range(400)]).T


class Huddle:
    """The part of a crowd that has a neighbour or is one. The rest need nothing done."""

    def __init__(self, crowd: Crowd) -> None:
        rows, self.crowd = crowd.rows, crowd
        self.x, self.y, self.distance = crowd.x, crowd.y, crowd.distance
        self.one, self.other, self.gap = crowd.one, crowd.other, crowd.gap
        if len(rows) > FEW:
            rows = [rows[each] for each in self._leave_out_loners().tolist()]
        self.entities, self.places = [row[0] for row in rows], [row[2] for row in rows]
        self.bodies, self.falls = [row[3] for row in rows], [row[4] for row in rows]
        self.speed = floats([row[1].speed for row in rows], least=0)
        self.walkers = walkers_of(rows)

    def _leave_out_loners(self) -> Array:
        """Returns the indexes, in the crowd, of those who are left."""
        is_paired = np.zeros(len(self.x), bool)
        is_paired[self.one] = is_paired[self.other] = True
        who, number = is_paired.nonzero()[0], is_paired.cumsum() - 1
        self.x, self.y, self.distance = self.x[who], self.y[who], self.distance[who]
        self.one, self.other = number[self.one], number[self.other]
        return who

    def push(self, dt: float, space: Space) -> None:
        one, count = self.one, len(self.x)
        dx = floats([body.dx for body in self.bodies])
        dy = floats([body.dy for body in self.bodies])
        # A push is at most half a step, so that a walker always gets on. One that has arrived has
        # the same limit: if a wall stopped a longer push, it would seem to have been knocked aside.
        step = lengths(dx, dy)
        pace = floats([walker.speed if walker else 0 for walker in self.walkers], least=0)
        pace[pace == 0] = math.inf
        most = np.minimum(self.speed * dt, np.where(step, step, pace * dt) / 2)

        away_x, away_y = self._away()
        if step.any():  # or nobody has a step to give up
            self._queue(dx, dy, away_x, away_y)
        pushes = EASE * np.maximum(self.distance[one] * SETTLED - self.gap, 0)
        push_x, push_y = (np.bincount(one, away * pushes, count) for away in (away_x, away_y))
        push = lengths(push_x, push_y)
        part = np.where(push > LEAST, np.minimum(most, push) / np.maximum(push, LEAST), 0)
        dx, dy = dx + push_x * part, dy + push_y * part

        if any(self.falls):
            self._push_on_floors(away_x, pushes, most.tolist(), space)
        crowded = np.bincount(one, minlength=count).tolist()
        for is_crowded, falls, at, body, walker, x, y in zip(
            crowded, self.falls, self.places, self.bodies, self.walkers, dx.tolist(), dy.tolist()
        ):
            if not is_crowded:
                continue
            if falls:
                x, y = body.dx, body.dy
            else:
                body.dx, body.dy = x, y
            if walker:
                x, y = at.x + x, at.y + y
                if not walker.path and walker.status == ARRIVED:
                    _note_way_back(walker, x, y, bool(falls))
                walker.expected_x, walker.expected_y = x, y

    def _away(self) -> tuple[Array, Array]:
        """For each pair, a direction of length 1. Two that are in one place go opposite ways."""
        one, other, gap = self.one, self.other, np.maximum(self.gap, 1e-6)
        x, y = (self.x[one] - self.x[other]) / gap, (self.y[one] - self.y[other]) / gap
        if len(same := (self.gap < 1e-6).nonzero()[0]):
            a, b = np.array(self.entities, np.int64)[[one[same], other[same]],]
            x[same], y[same] = _SCATTER[:, (a + b) % _SCATTER.shape[1]] * np.sign(b - a)
        return x, y

    def _queue(self, dx: Array, dy: Array, away_x: Array, away_y: Array) -> None:
        """Give way to those ahead, or arrive among them. It changes the steps, `dx` and `dy`."""
        walkers, one, other = self.walkers, self.one, self.other
        goals = [
            walker.planned if walker and not falls else None
            for walker, falls in zip(walkers, self.falls)
        ]
        if not any(goals):
            return
        goal_x, goal_y, next_x, next_y, beyond = columns(5, self._ways(goals))
        left = lengths(next_x - self.x, next_y - self.y) + beyond
        statuses = [goal and walker.status for walker, goal in zip(walkers, goals)]
        # Rows are in order of id, which settles a tie, so that no two wait for each other.
        own, its = left[one], left[other]
        is_behind = np.where(one > other, own >= its, own > its)
        yields = flags([it == WALKING for it in statuses])[other] & is_behind
        joins = np.zeros(len(one), bool)
        if ARRIVED in statuses:
            joins = flags([it == ARRIVED for it in statuses])[other]
            there = self._arrivals()
            # Each that is there already takes up about a circle as wide as the distance.
            radius = self.distance * (np.sqrt([there.get(goal, 0) for goal in goals]) + 1) / 2
            has_path = flags([not walker or walker.asked is None for walker in walkers])
            joins &= ((left <= radius) & has_path)[one]
            # Or two that are side by side, far from the goal, would stop each other for good.
            joins &= is_behind | (left <= self.distance * NEAR)[one]
        shares = lengths(goal_x[one] - goal_x[other], goal_y[one] - goal_y[other]) <= SAME
        pairs = (shares & (yields | joins)).nonzero()[0]
        towards = np.zeros(len(one))
        towards[pairs] = _give_way(dx, dy, one[pairs], away_x[pairs], away_y[pairs])
        for who in one[joins & (towards > 0)].tolist():
            walkers[who].status, dx[who], dy[who] = ARRIVED, 0, 0

    def _arrivals(self) -> Counter[Any]:
        """How many of the whole crowd have come to each goal."""
        return Counter(
            walker.planned
            for walker, row in zip(self.crowd.walkers, self.crowd.rows)
            if walker and walker.status == ARRIVED and walker.planned and not row[4]
        )

    def _ways(self, goals: list[Any]) -> Iterator[tuple[float, ...]]:
        """For each: its goal, the next point on its way, and how far it has to walk beyond that."""
        length_of = self.crowd.paths.length
        for entity, walker, goal in zip(self.entities, self.walkers, goals):
            if goal and (path := walker.path):  # which may end at a wall, short of the goal
                (x, y), beyond = path[0], length_of(entity, path) if len(path) > 1 else 0.0
                yield goal[0], goal[1], x, y, beyond
            elif goal and walker.status == ARRIVED:
                yield *goal, walker.expected_x, walker.expected_y, 0.0
            else:
                yield (*goal, *goal, 0.0) if goal else _NOWHERE

    def _push_on_floors(self, away: Array, pushes: Array, most: list[float], space: Space) -> None:
        walkers = (falls and walker for falls, walker in zip(self.falls, self.walkers))
        members = list(map(Member, self.entities, self.places, self.bodies, walkers))
        near = defaultdict(list)
        for one, other, x, push in zip(
            *(it.tolist() for it in (self.one, self.other, away, pushes))
        ):
            if self.falls[one]:  # one that is right above another goes to the side by its id
                near[one].append((members[other], x or other - one, push))
        # The front of a queue goes first, so that all behind it learn that it has stopped.
        for one in sorted(near, key=lambda one: -members[one].way * members[one].at.x):
            push = queue_on_floor(member := members[one], near[one], space)
            dx = min(max(push, -most[one]), most[one])
            if abs(push) > LEAST and not is_over_ledge(member, dx, space):
                member.body.move(dx, 0)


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


def _note_way_back(walker: Any, x: float, y: float, falls: bool) -> None:
    """For one that has come to the end of its walk, if the crowd is moving it from there."""
    if x != walker.expected_x or (y != walker.expected_y and not falls):
        walker.path = ((walker.expected_x, y if falls else walker.expected_y),)
