"""Keeping apart, so that a crowd does not become one heap."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from mien import Entity, Query, World, required_by
from mien.behaviours.common import SYSTEMS, amount, lacking
from mien.behaviours.goals import Chase, MoveTo, Patrol
from mien.behaviours.walking import ARRIVED, WALKING, Walker
from mien.physics import Body, Gravity, Space
from mien.scene import Position

#: The part of an overlap that each of two undoes in a tick. More would make a crowd shake.
EASE = 0.2
#: The most neighbours that one makes room for, which bounds the work for a heap.
NEIGHBOURS = 8


@dataclass(slots=True)
class KeepApart:
    """Edges away from the others that have one, to about `distance` between their centres.

    Those that walk to one goal queue for it, and have arrived when they reach the crowd round it.
    """

    distance: float
    speed: float = 100


@required_by(KeepApart, name=SYSTEMS)
def keep_apart(
    crowd: Query[KeepApart, Position | None, Body | None, Gravity | None],
    walks: Query[KeepApart, Chase | None, MoveTo | None, Patrol | None],
    world: World,
    space: Space,
) -> None:
    places: dict[Entity, Any] = {entity: at for entity, _, at, _, _ in crowd}
    walkers = {entity: chase or move or patrol for entity, _, chase, move, patrol in walks}
    there = Counter(each.planned for each in walkers.values() if each and each.status == ARRIVED)
    for entity, apart, at, body, gravity in crowd:
        if at is None or body is None:
            raise lacking(entity, apart, Position=at, Body=body)
        distance, walker = amount(entity, apart, "distance"), walkers[entity]
        most = amount(entity, apart, "speed") * world.dt
        if step := math.hypot(body.dx, body.dy):  # so that a walker always gets on
            most = min(most, step / 2)
        near = [e for e in space.in_circle((at.x, at.y), distance, KeepApart) if e != entity]
        push = 0j
        for gap, other in sorted((_gap(at, places[e]), e) for e in near)[:NEIGHBOURS]:
            if gap >= distance:
                break
            away = _away(entity, at, other, places[other])
            if (
                walker
                and (ahead := walkers[other])
                and _is_behind(walker, at, ahead, places[other])
            ):
                _give_way(walker, ahead, at, body, away, distance, there[walker.planned])
            # They settle a little short of the distance, so that the pushing comes to an end.
            push += away * max(distance * 0.95 - gap, 0) * EASE
        if abs(push) > 0.01:
            push *= min(most / abs(push), 1)
            body.move(push.real, push.imag if gravity is None else 0)
        if walker and near:
            walker.expected_x, walker.expected_y = at.x + body.dx, at.y + body.dy


def _gap(at: Position, there: Position) -> float:
    return math.hypot(at.x - there.x, at.y - there.y)


def _away(entity: Entity, at: Position, other: Entity, there: Position) -> complex:
    """A direction, of length 1. Two that are in one place go opposite ways."""
    way = complex(at.x - there.x, at.y - there.y)
    if abs(way) < 1e-6:
        way = 1j ** ((entity + other) * 1.53) * (1 if entity < other else -1)
    return way / abs(way)


def _is_behind(walker: Walker, at: Position, ahead: Walker, there: Position) -> bool:
    """Whether both have one goal, and the other is nearer to it."""
    goal = walker.planned
    if not goal or not ahead.planned or math.dist(goal, ahead.planned) > 1:
        return False
    return math.dist((there.x, there.y), goal) < math.dist((at.x, at.y), goal)


def _give_way(
    walker: Walker, ahead: Walker, at: Position, body: Body, away: complex, room: float, count: int
) -> None:
    """`count` are at the goal already, and each takes up about a circle of width `room`."""
    if (towards := -(body.dx * away.real + body.dy * away.imag)) <= 0 or not walker.planned:
        return
    is_near = math.dist((at.x, at.y), walker.planned) <= room * (math.sqrt(count) + 1) / 2
    if ahead.status == WALKING:
        body.move(away.real * towards, away.imag * towards)
    elif ahead.status == ARRIVED and is_near and len(walker.path) <= 1 and walker.asked is None:
        walker.status, walker.path, body.dx, body.dy = ARRIVED, (), 0.0, 0.0
