"""Keeping apart, so that a crowd does not become one heap."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from mien import Entity, Query, World, maths, required_by
from mien.behaviours.common import SYSTEMS, Point
from mien.behaviours.goals import Chase, Flee, MoveTo, Patrol, Wander
from mien.behaviours.neighbours import Neighbours
from mien.behaviours.walking import ARRIVED, UNREACHABLE, WALKING
from mien.physics import Body, Gravity, Space
from mien.scene import Position

#: The part of an overlap that each of two undoes in a tick. More would make a crowd shake.
EASE = 0.2
#: They settle at this part of the distance, so that the pushing comes to an end.
SETTLED = 0.95


@dataclass(slots=True)
class KeepApart:
    """Edges away from the others that have one, to about `distance` between their centres.

    Those that walk to one goal queue for it, and have arrived when they reach the crowd round it.
    """

    distance: float
    speed: float = 100


@dataclass(slots=True)
class _Member:
    entity: Entity
    apart: KeepApart
    at: Position
    place: Point
    body: Body
    falls: bool
    walker: Any
    #: Where it is walking to, which with Gravity has a y of 0, and how far it has still to go.
    goal: Point | None = None
    left: float = 0.0


#: The gap to each neighbour.
Near = list[tuple[float, _Member]]


@required_by(KeepApart, name=SYSTEMS)
def keep_apart(
    rows: Query[KeepApart, Position, Body, Gravity | None],
    walks: Query[KeepApart, Chase | None, MoveTo | None, Patrol | None, Flee | None, Wander | None],
    world: World,
    space: Space,
) -> None:
    walkers = {entity: a or b or c or d or e for entity, _, a, b, c, d, e in walks}
    crowd = [_member(*row, walkers[row[0]]) for row in rows]
    # The front of a queue on a floor goes first, so that all behind it learn that it has stopped.
    crowd.sort(key=lambda one: -_way(one) * one.place[0] if one.falls else 0)
    there = Counter(one.goal for one in crowd if one.goal and one.walker.status == ARRIVED)
    neighbours = Neighbours([one.place for one in crowd])
    for number, one in enumerate(crowd):
        distance, body, walker = one.apart.distance, one.body, one.walker
        most = one.apart.speed * world.dt
        if not (near := [(gap, crowd[n]) for gap, n in neighbours.of(number, distance)]):
            continue
        if step := maths.length(body.dx, body.dy):  # so that a walker always gets on
            most = min(most, step / 2)
        elif walker and walker.speed:  # or a wall that stops the push would make it set off again
            most = min(most, walker.speed * world.dt / 2)
        near = _queue_on_floor(one, near, space) if one.falls else _queue(one, near, there)
        pushes = [(_away(one, other), max(distance * SETTLED - gap, 0)) for gap, other in near]
        dx, dy = (EASE * math.fsum(away[axis] * far for away, far in pushes) for axis in (0, 1))
        if (push := maths.length(dx, dy)) > 0.01:
            dx, dy = dx * min(most / push, 1), dy * min(most / push, 1)
            if not (one.falls and _is_over_ledge(one, dx, space)):
                body.move(dx, dy)
        if walker:
            walker.expected_x, walker.expected_y = one.at.x + body.dx, one.at.y + body.dy


def _member(
    entity: Entity,
    apart: KeepApart,
    at: Position,
    body: Body,
    gravity: Gravity | None,
    walker: Any,
) -> _Member:
    place = at.x, at.y
    one = _Member(entity, apart, at, place, body, gravity is not None, walker)
    if walker and one.falls and walker.planned_x is not None:
        one.goal, one.left = (walker.planned_x, 0), abs(walker.planned_x - at.x)
    elif walker and walker.planned and not one.falls:
        path = walker.path or (walker.planned,)
        one.goal, one.left = walker.planned, math.fsum(map(maths.distance, (place, *path), path))
    return one


def _way(one: _Member) -> float:
    """1 if its goal is to the right, and -1 if to the left."""
    return math.copysign(1, one.goal[0] - one.place[0]) if one.goal else 0


def _away(one: _Member, other: _Member) -> Point:
    """A direction, of length 1. Two that are in one place go opposite ways."""
    if one.falls and _waits_for(one, other):
        return -_way(one), 0
    dx, dy = one.place[0] - other.place[0], 0 if one.falls else one.place[1] - other.place[1]
    if (gap := maths.length(dx, dy)) < 1e-6:
        degrees = (one.entity + other.entity) * 137.7 + 180 * (one.entity > other.entity)
        (dx, dy), gap = maths.direction(degrees), 1
    return (math.copysign(1, dx), 0) if one.falls else (dx / gap, dy / gap)


def _is_over_ledge(one: _Member, push: float, space: Space) -> bool:
    dx = one.body.dx + push
    return one.body.on_floor and dx * push > 0 and space.is_ledge(one.at, one.body, dx)


def _share_goal(one: _Member, other: _Member) -> bool:
    return (
        one.goal is not None
        and other.goal is not None
        and maths.distance(one.goal, other.goal) <= 1
    )


def _is_further(one: _Member, other: _Member) -> bool:
    """By the way that each has to walk, and never both, so that no two wait for each other."""
    return (one.left, one.entity) > (other.left, other.entity)


def _queue(one: _Member, near: Near, there: Counter[Any]) -> Near:
    """Give way to those ahead, or arrive among them. Returns those that push it."""
    walker, body = one.walker, one.body
    for _, other in near:
        if not _share_goal(one, other):
            continue
        away = _away(one, other)
        if (towards := -(body.dx * away[0] + body.dy * away[1])) <= 0:
            continue
        # Each that is there already takes up about a circle as wide as the distance.
        is_near = one.left <= one.apart.distance * (math.sqrt(there[one.goal]) + 1) / 2
        if other.walker.status == WALKING and _is_further(one, other):
            body.move(away[0] * towards, away[1] * towards)
        elif other.walker.status == ARRIVED and is_near and walker.asked is None:
            walker.status, walker.path, body.dx, body.dy = ARRIVED, (), 0.0, 0.0
    return near


def _queue_on_floor(one: _Member, near: Near, space: Space) -> Near:
    """The same in single file. Nobody can step aside, so those behind never push those ahead."""
    pushing = []
    for gap, other in near:
        if abs(one.place[1] - other.place[1]) >= (one.body.height + other.body.height) / 2:
            continue  # it is on another floor
        if _waits_for(one, other):
            pushing.append((gap, other))
            if one.walker.status == WALKING and not space.raycast(one.place, other.place):
                one.walker.status = other.walker.status
            one.body.dx = 0.0
        elif not _waits_for(other, one) and not (one.goal and one.walker.status == UNREACHABLE):
            pushing.append((gap, other))
    return pushing


def _waits_for(one: _Member, other: _Member) -> bool:
    """The other is nearer to their one goal, or has been stopped on the way to this one's."""
    if not (one.goal and other.goal and one.falls and other.falls):
        return False
    if _share_goal(one, other):
        return _is_further(one, other)
    ahead = (other.place[0] - one.place[0]) * _way(one)
    is_stopped = other.walker.status == UNREACHABLE and _way(one) == _way(other)
    return is_stopped and (0, other.entity) < (ahead, one.entity) and ahead < one.left
