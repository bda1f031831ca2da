"""What several behaviours share."""

import math
import sys
from numbers import Real
from typing import Any

from mien import Entity, MienError
from mien.errors import brief
from mien.scene import Facing, Heading, Position

Point = tuple[float, float]
SYSTEMS = "behaviours.systems"
#: The limit of a speed, a distance or a coordinate.
MOST = 1e12
_REMEDIES = {"Position": "Position(x, y)", "Body": "Body(width, height)", "Target": "Target()"}


def lacking(entity: Entity, behaviour: object, **parts: object) -> MienError:
    """For a behaviour whose entity has None for one of these."""
    name = next(name for name, part in parts.items() if part is None)
    return MienError(
        f"Entity {entity}'s {type(behaviour).__name__} needs a {name}. "
        f"Add {_REMEDIES[name]} to what it is spawned with."
    )


def amount(entity: Entity, behaviour: object, name: str) -> Any:
    """A field that has to be a speed or a distance."""
    value = getattr(behaviour, name)
    if _is_real(value) and 0 <= value < MOST:
        return value
    raise MienError(
        f"Entity {entity}'s {type(behaviour).__name__}.{name} is {brief(value)}, "
        f"and must be a finite number, 0 or more and below {MOST:g}."
    )


def number(entity: Entity, component: object, name: str) -> Any:
    """A field that can also be negative."""
    value = getattr(component, name)
    if _is_real(value) and abs(value) <= sys.float_info.max:
        return value
    raise MienError(
        f"Entity {entity}'s {type(component).__name__}.{name} is {brief(value)}, "
        "and must be a finite number."
    )


def _is_real(value: object) -> bool:
    return type(value) in (int, float) or isinstance(value, Real)


def point(entity: Entity, behaviour: object, name: str, value: Any) -> Point:
    try:
        x, y = value
        if -MOST < x < MOST and -MOST < y < MOST:
            return x, y
    except (TypeError, ValueError):
        pass
    raise MienError(
        f"Entity {entity}'s {type(behaviour).__name__} has {brief(value, 60)} for a point, "
        f"as its {name}. A point is a tuple of two finite numbers."
    )


def place_of(entity: Entity, at: Position) -> Point:
    return point(entity, at, "x and y", (at.x, at.y))


def turn(facing: Facing | None, heading: Heading | None, dx: float, dy: float) -> None:
    """Look the way that it is going."""
    if facing is not None and abs(dx) > 1e-6:
        facing.direction = 1 if dx > 0 else -1
    if heading is not None and abs(dx) + abs(dy) > 1e-6:
        heading.degrees = math.degrees(math.atan2(dy, dx)) % 360
