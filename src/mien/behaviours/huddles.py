"""What is known of those in a crowd who are close to another, as arrays."""

import math
from collections import Counter
from itertools import compress
from typing import Any

import numpy as np

from mien import Entity
from mien.behaviours.crowds import Crowd, walkers_of
from mien.behaviours.walking import ARRIVED, WALKING
from mien.terrain.arrays import checked, packer, unpacked

#: Up to this many are quicker to push all together than to pick from.
FEW = 40
#: A walker's status, as a number.
_WALKING, _ARRIVED, _OTHER = 1.0, 2.0, 0.0
#: For a member with no goal. NaN equals nothing, so it shares a goal with nobody.
_NOWHERE = *[math.nan] * 5, _OTHER
_FIELDS = 10
_pack = packer(_FIELDS)


class Huddle:
    """The part of a crowd that has a neighbour or is one. The rest need nothing done."""

    def __init__(self, crowd: Crowd, factors: dict[Entity, float]) -> None:
        self._crowd, self.rows = crowd, crowd.rows
        self.x, self.y, self.distance = crowd.x, crowd.y, crowd.distance
        self.one, self.other, self.gap = crowd.one, crowd.other, crowd.gap
        if len(self.rows) > FEW:
            self._leave_out_loners()
        self.walkers = walkers_of(self.rows)
        fields = unpacked(_FIELDS, self._records())
        #: The speed of its KeepApart, that of its walker or else 0, and the step that it means.
        self.speed, self.walker_speed = checked(fields[:2], least=0)
        self.dx, self.dy = checked(fields[2:4])
        if factors:
            factor = np.array([factors.get(row[0], 1.0) for row in self.rows])
            self.walker_speed = self.walker_speed * factor
            self.speed = np.where(factor, self.speed, 0)  # a Pace of 0 holds it still
        #: Its goal, the next point on its way, and how far it has to walk beyond that.
        self.goal_x, self.goal_y, self.next_x, self.next_y, self.beyond = fields[4:9]
        self.is_walking, self.has_arrived = fields[9] == _WALKING, fields[9] == _ARRIVED

    def arrivals(self) -> Counter[Any]:
        """How many of the whole crowd have come to each goal."""
        return Counter(
            walker.planned
            for walker, row in zip(self._crowd.walkers, self._crowd.rows)
            if walker and walker.status == ARRIVED and walker.planned and not row[4]
        )

    def _leave_out_loners(self) -> None:
        is_paired = np.zeros(len(self.x), bool)
        is_paired[self.one] = is_paired[self.other] = True
        who, number = is_paired.nonzero()[0], is_paired.cumsum() - 1
        self.x, self.y, self.distance = self.x[who], self.y[who], self.distance[who]
        self.one, self.other = number[self.one], number[self.other]
        self.rows = list(compress(self.rows, is_paired.tobytes()))

    def _records(self) -> list[bytes]:
        """Most of the cost is in fetching the components, so each is visited once."""
        records, length_of = [], self._crowd.paths.length
        for row, walker in zip(self.rows, self.walkers):
            speed, body = row[1].speed, row[3]
            dx, dy = body.dx, body.dy
            if walker is None or row[4] is not None or (goal := walker.planned) is None:
                records.append(_pack(speed, walker.speed if walker else 0.0, dx, dy, *_NOWHERE))
                continue
            goal_x, goal_y = goal
            path, beyond, status = walker.path, 0.0, walker.status
            if path:  # which may end at a wall, short of the goal
                x, y = path[0]
                if len(path) > 1:
                    beyond = length_of(row[0], path)
            elif status == ARRIVED:
                x, y = walker.expected_x, walker.expected_y
            else:
                x, y = goal
            status = _WALKING if status == WALKING else _ARRIVED if status == ARRIVED else _OTHER
            records.append(_pack(speed, walker.speed, dx, dy, goal_x, goal_y, x, y, beyond, status))
        return records
