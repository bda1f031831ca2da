"""Errors for numbers that physics cannot use. The hot loops only notice that one is wrong."""

from collections.abc import Iterator
from typing import Any

from mien import MienError
from mien.errors import brief
from mien.physics.components import Area, Body, Friction, Gravity
from mien.scene import Facing, Heading, Position
from mien.terrain.checks import LARGEST, SMALLEST, is_number, is_point, is_size

_NUMBERS: dict[type, tuple[str, ...]] = {
    Position: ("x", "y"),
    Heading: ("degrees",),
    Facing: ("direction",),
    Body: ("width", "height", "vx", "vy", "dx", "dy", "moved_x", "moved_y", "wall"),
    Gravity: ("pull", "max_fall"),
    Friction: ("rate",),
    Area: ("width", "height"),
}


def bad_number(entity: int, *components: object) -> MienError:
    problems = (problem for each in components for problem in _problems(each))
    return MienError(f"Entity {entity}'s {next(problems, 'speed is too great')}.")


def _problems(component: Any) -> Iterator[str]:
    for name in _NUMBERS.get(type(component), ()):
        value = getattr(component, name)
        said = f"{type(component).__name__}.{name} is {brief(value)}, and must be"
        if name in ("width", "height") and not is_size(value):
            yield f"{said} a number from {SMALLEST} to {LARGEST:,.0f}"
        elif name == "max_fall":
            if value is not None and not (is_number(value) and value >= 0):
                yield f"{said} None or a speed of 0 or more"
        elif name == "rate" and not (is_number(value) and value >= 0):
            yield f"{said} a finite number, 0 or more"
        elif not is_number(value):
            yield f"{said} a finite number"
    if isinstance(component, Area) and not is_point(component.offset):
        yield f"Area.offset is {brief(component.offset)}, and must be two finite numbers"
