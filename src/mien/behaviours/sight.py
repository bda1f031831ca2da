"""Seeing."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import dist, floor
from numbers import Real
from typing import Annotated, Any

from mien import Entity, MienError, Query, Without, World, required_by
from mien.behaviours.common import MOST, SYSTEMS, Point, amount, lacking, number, place_of
from mien.errors import brief
from mien.physics import Space
from mien.scene import Facing, Heading, Position


@dataclass(slots=True)
class Sight:
    """Finds the nearest entity with a `senses` component that is in reach and not behind a wall.

    `angle` is the whole width of its cone, round the entity's Heading or Facing.
    """

    reach: float
    senses: type
    angle: float = 360
    #: With this, such as (255, 240, 120, 80), the view draws its cone.
    color: tuple[int, ...] | None = None


@dataclass(slots=True)
class Target:
    """What Sight found. Spawn the entity with one, so that it outlasts the states."""

    #: The last one that it saw, unless that is gone.
    entity: Entity | None = None
    visible: bool = False
    last_seen: tuple[float, float] | None = None


def sees_target(target: Target) -> bool:
    """Its Sight found something in this tick."""
    return target.visible


def lost_target(target: Target) -> bool:
    """It sees nothing now."""
    return not target.visible


def near_target(distance: float) -> Callable[[Position, Target], bool]:
    """A condition: the target is in sight, and no further off than this."""
    if not (isinstance(distance, Real) and (0 <= distance < MOST or distance == math.inf)):
        raise MienError(f"near_target() takes a distance, 0 or more, not {brief(distance)}.")

    def condition(at: Position, target: Target) -> bool:
        seen = target.last_seen if target.visible else None
        return seen is not None and dist((at.x, at.y), seen) <= distance

    condition.__name__ = f"near_target({distance})"
    return condition


@required_by(Sight, name=SYSTEMS)
def look(
    seers: Query[Sight, Position | None, Target | None, Facing | None, Heading | None],
    blind: Annotated[Query[Target], Without(Sight)],
    world: World,
    space: Space,
) -> None:
    for _, unused in blind:  # it may have a child that sees
        _lose(world, unused)
    crowds: dict[tuple[type, float], _Crowd] = {}
    for entity, sight, at, target, facing, heading in seers:
        host, is_child = entity, at is None
        if at is None:
            host = space.host(entity)
            at, target = world.get(host, Position), target or _part(world, host, Target)
            facing = facing or _part(world, host, Facing)
            heading = heading or _part(world, host, Heading)
        if target is None:
            raise lacking(host, sight, Target=target)
        try:
            crowd = crowds.get((sight.senses, sight.reach))
        except TypeError:  # `_crowd_for` says which is wrong
            crowd = None
        if crowd is None:
            crowd = crowds[sight.senses, sight.reach] = _crowd_for(world, entity, sight, crowds)
        eye = place_of(entity, at)
        ahead = None if sight.angle == 360 else _ahead(entity, sight, facing, heading)
        for _, other, place in crowd.by_distance(eye, sight.reach):
            if other == host or (ahead is not None and _aside(eye, place, ahead) > sight.angle / 2):
                continue
            if not space.raycast(eye, place, (host, other)):
                target.entity, target.visible, target.last_seen = other, True, place
                break
        else:
            if not is_child or world.has(entity, Target):
                _lose(world, target)


def _lose(world: World, target: Target) -> None:
    target.visible = False
    if target.entity is not None and not world.exists(target.entity):
        target.entity = None


def _part(world: World, entity: Entity, kind: type) -> Any:
    return world.get(entity, kind) if world.has(entity, kind) else None


def _ahead(entity: Entity, sight: Sight, facing: Facing | None, heading: Heading | None) -> float:
    amount(entity, sight, "angle")
    if heading is not None:
        return float(number(entity, heading, "degrees"))
    if facing is not None:
        return 180 if number(entity, facing, "direction") < 0 else 0
    raise MienError(f"Entity {entity}'s Sight has an angle, so it needs a Heading() or a Facing().")


def _aside(eye: Point, place: Point, ahead: float) -> float:
    """The degrees between straight ahead and a place."""
    degrees = math.degrees(math.atan2(place[1] - eye[1], place[0] - eye[0]))
    return 0 if place == eye else round(abs((degrees - ahead + 180) % 360 - 180), 9)


class _Crowd:
    """Those that can be seen, in upright strips. Each is also in the two beside its own."""

    def __init__(self, world: World, kind: type, size: float) -> None:
        self._size = size
        #: From bottom to top, their heights, and themselves.
        self._strips = defaultdict[int, tuple[list[float], list[tuple[Entity, Point]]]](
            lambda: ([], [])
        )
        seen = [(e, place_of(e, at)) for e, at, _ in world.query(Position, kind)]
        for each in sorted(seen, key=lambda each: each[1][1]):
            x, y = each[1]
            for strip in range(floor(x / size) - 1, floor(x / size) + 2):
                self._strips[strip][0].append(y)
                self._strips[strip][1].append(each)

    def by_distance(self, eye: Point, reach: float) -> list[tuple[float, Entity, Point]]:
        found, (heights, seen) = [], self._strips[floor(eye[0] / self._size)]
        low, high = bisect_left(heights, eye[1] - reach), bisect_right(heights, eye[1] + reach)
        for entity, place in seen[low:high]:
            if (distance := dist(eye, place)) <= reach:
                found.append((distance, entity, place))
        found.sort()
        return found


def _crowd_for(
    world: World, entity: Entity, sight: Sight, crowds: dict[tuple[type, float], _Crowd]
) -> _Crowd:
    """Reaches that are about the same share one."""
    if not isinstance(sight.senses, type):
        raise MienError(f"Entity {entity}'s Sight.senses is a class, not {sight.senses!r:.60}.")
    size = 1.3 ** (floor(math.log(max(amount(entity, sight, "reach"), 1), 1.3)) + 1)
    if (sight.senses, size) not in crowds:
        crowds[sight.senses, size] = _Crowd(world, sight.senses, size)
    return crowds[sight.senses, size]
