"""Keeping apart with Gravity: in single file, where each depends on the one ahead."""

import math
from dataclasses import dataclass
from typing import Any

from mien import Entity
from mien.behaviours.walking import ARRIVED, UNREACHABLE, WALKING
from mien.physics import Body, Space
from mien.scene import Position


@dataclass(slots=True)
class Member:
    entity: Entity
    at: Position
    body: Body
    walker: Any
    #: The x that it is walking to along a floor, and how far it has still to go.
    goal: float | None = None
    left: float = 0.0
    #: 1 if that is to the right, and -1 if to the left.
    way: float = 0.0

    def __post_init__(self) -> None:
        if self.walker and (goal := self.walker.planned_x) is not None:
            ahead = goal - self.at.x
            self.goal, self.left, self.way = goal, abs(ahead), math.copysign(1, ahead)


def queue_on_floor(one: Member, near: list[tuple[Member, float, float]], space: Space) -> float:
    """Wait for those ahead, and return the push. Nobody can step aside, so none is pushed on.

    With each neighbour comes which way is away from it, and how hard it pushes.
    """
    pushes = []
    for other, away, push in near:
        if abs(one.at.y - other.at.y) >= (one.body.height + other.body.height) / 2:
            continue  # it is on another floor
        if _waits_for(one, other):
            pushes.append(-one.way * push)
            if one.walker.status == WALKING and not space.raycast(one.at.xy, other.at.xy):
                one.walker.status = other.walker.status if _share_goal(one, other) else UNREACHABLE
                if one.walker.status == ARRIVED:
                    one.walker.path = ((one.goal, one.at.y),)  # it is kept back
            one.body.dx = 0.0
        elif not _waits_for(other, one) and not (one.way and one.walker.status == UNREACHABLE):
            pushes.append(math.copysign(push, away))
    return math.fsum(pushes)


def is_over_ledge(one: Member, push: float, space: Space) -> bool:
    dx = one.body.dx + push
    return one.body.on_floor and dx * push > 0 and space.is_ledge(one.at, one.body, dx)


def _share_goal(one: Member, other: Member) -> bool:
    return one.goal is not None and other.goal is not None and abs(one.goal - other.goal) <= 1


def _is_stopped(one: Member) -> bool:
    """Whether a wall or a ledge keeps it from its goal, even if that counts as arriving."""
    status = one.walker.status
    return bool(status == UNREACHABLE or (status == ARRIVED and one.body.wall == one.way))


def _waits_for(one: Member, other: Member) -> bool:
    """The other is nearer to their one goal, or has been stopped on the way to this one's."""
    if one.goal is None or other.goal is None:
        return False
    if _share_goal(one, other):
        return (one.left, one.entity) > (other.left, other.entity)
    ahead = (other.at.x - one.at.x) * one.way
    is_stopped = one.way == other.way and _is_stopped(other)
    is_ahead = ahead > 0 or (ahead == 0 and other.entity < one.entity)
    return is_stopped and is_ahead and ahead < one.left
