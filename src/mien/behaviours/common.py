"""What several behaviours share."""

from typing import Any

from mien import Entity, MienError
from mien.errors import brief
from mien.maths import Point, angle
from mien.scene import Facing, Heading

SYSTEMS = "behaviours.systems"
#: The limit of a speed, a distance or a coordinate.
MOST = 1e12
_LEAST = -MOST


def is_point(value: Any) -> bool:
    try:
        x, y = value
        return bool(_LEAST < x < MOST and _LEAST < y < MOST)
    except (TypeError, ValueError):
        return False


def as_point(entity: Entity, component: object, name: str, value: Any) -> Point:
    """For the few values that `checks` cannot find beforehand."""
    if is_point(value):
        return value[0], value[1]
    raise MienError(
        f"Entity {entity}'s {type(component).__name__} has {brief(value, 60)} for a point, "
        f"as its {name}. A point is a tuple of two finite numbers."
    )


def turn(facing: Facing | None, heading: Heading | None, dx: float, dy: float) -> None:
    """Look the way that it is going."""
    if facing is not None and abs(dx) > 1e-6:
        facing.direction = 1 if dx > 0 else -1
    if heading is not None and abs(dx) + abs(dy) > 1e-6:
        heading.degrees = angle(dx, dy) % 360
