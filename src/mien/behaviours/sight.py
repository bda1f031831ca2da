"""Seeing."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from mien import Entity, MienError, Query, Without, World, maths, required_by
from mien.behaviours.common import missing
from mien.behaviours.nearest import LEAF, Tree
from mien.behaviours.shadows import Walls, outside_cone
from mien.checks import AMOUNT, CLASS, HUGE, POINT, VALUE_ERRORS, check, explain, or_none
from mien.errors import brief
from mien.maths import Point
from mien.physics import Space
from mien.scene import Facing, Heading, Position

#: Trying more shadows than this takes longer than a ray.
MOST_SHADOWS = 12


@dataclass(slots=True)
class Sight:
    """Finds the nearest entity with a `senses` component that is in reach and not behind a wall.

    `angle` is the whole width of its cone, round the entity's Heading or Facing.
    """

    __rules__: ClassVar = {"reach": AMOUNT, "senses": CLASS, "angle": AMOUNT}

    reach: float
    senses: type
    angle: float = 360
    #: With this, such as (255, 240, 120, 80), the view draws its cone.
    color: tuple[int, ...] | None = None


@dataclass(slots=True)
class Target:
    """What Sight found. Spawn the entity with one, so that it outlasts the states."""

    __rules__: ClassVar = {"last_seen": or_none(POINT)}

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
    if not (AMOUNT.allows(distance) or distance == math.inf):
        raise MienError(f"near_target() takes a distance, 0 or more, not {brief(distance)}.")

    def condition(at: Position, target: Target) -> bool:
        seen = target.last_seen if target.visible else None
        return seen is not None and maths.distance(at.xy, seen) <= distance

    condition.__name__ = f"near_target({distance})"
    return condition


@required_by(Sight, Target)
def look(
    seers: Query[Sight, Position | None, Target | None, Facing | None, Heading | None],
    blind: Annotated[Query[Target], Without(Sight)],
    world: World,
    space: Space,
) -> None:
    for _, unused in blind:  # it may have a child that sees
        _lose(world, unused)
    crowds: dict[type, Tree | None] = {}
    walls = Walls(world)
    for row in seers:
        entity, sight = row[:2]
        host, at, target, facing, heading = eye_of(world, row)
        if target is None:
            raise missing(entity, sight, Target)
        try:
            if not (0 <= sight.reach < HUGE and -HUGE < at.x < HUGE and -HUGE < at.y < HUGE):
                raise explain(entity, sight, at)
            ahead = 0.0 if sight.angle == 360 else _ahead(entity, sight, facing, heading)
            if sight.senses not in crowds:
                if not isinstance(sight.senses, type):
                    raise explain(entity, sight)
                crowds[sight.senses] = _crowd(world, sight.senses)
        except VALUE_ERRORS:
            check(entity, sight, *row[2:])  # its own, and then those that a child borrows
            check(host, at, facing, heading)
            raise
        crowd, eye = crowds[sight.senses], (at.x, at.y)
        is_large = crowd and len(crowd.points) > LEAF  # or rays are cheaper than shadows
        shadows = outside_cone(ahead, sight.angle) if is_large else []
        for other, place in crowd.outward(eye, sight.reach, shadows) if crowd else ():
            if other == host or (sight.angle < 360 and _aside(eye, place, ahead) > sight.angle / 2):
                continue
            if not (hit := space.raycast(eye, place, (host, other))):
                target.entity, target.visible, target.last_seen = other, True, place
                break
            if crowd and is_large and len(shadows) < MOST_SHADOWS:
                shadow = walls.shadow(eye, hit, crowd.box)
                if shadow and shadow not in shadows:
                    shadows.append(shadow)
        else:
            if host == entity or world.has(entity, Target):
                _lose(world, target)


def eye_of(world: World, row: tuple[Any, ...]) -> tuple[Any, ...]:
    """Who a Sight is on, with the Position, Target, Facing and Heading that a child may borrow."""
    entity, _, *parts = row
    if parts[0] is not None:
        return entity, *parts
    host, kinds = Space.of(world).host(entity), (Position, Target, Facing, Heading)
    return host, *(part or world.try_get(host, kind) for part, kind in zip(parts, kinds))


def _lose(world: World, target: Target) -> None:
    target.visible = False
    if target.entity is not None and not world.exists(target.entity):
        target.entity = None


def _ahead(entity: Entity, sight: Sight, facing: Facing | None, heading: Heading | None) -> float:
    """The way that a cone points. Whole turns are left out, as they would swamp a small angle."""
    if not (heading or facing):
        raise MienError(
            f"Entity {entity}'s Sight has an angle, so it needs a Heading() or a Facing()."
        )
    if 0 <= sight.angle < HUGE:
        if heading and -HUGE < heading.degrees < HUGE:
            return math.fmod(heading.degrees, 360)
        if facing and not heading and -HUGE < facing.direction < HUGE:
            return 180 if facing.direction < 0 else 0
    raise explain(entity, sight, heading, facing)


def _aside(eye: Point, place: Point, ahead: float) -> float:
    """The degrees between straight ahead and a place."""
    degrees = maths.angle(place[0] - eye[0], place[1] - eye[1])
    return 0 if place == eye else round(abs((degrees - ahead + 180) % 360 - 180), 9)


def _crowd(world: World, kind: type) -> Tree | None:
    rows: list[Any] = world.query(Position, kind)
    points = []
    for entity, at, _ in rows:
        try:
            if not (-HUGE < at.x < HUGE and -HUGE < at.y < HUGE):
                raise explain(entity, at)
        except (TypeError, ValueError):
            raise explain(entity, at) from None
        points.append((at.x, at.y, entity))
    return Tree(points) if points else None
