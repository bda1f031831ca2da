"""What a Body is against, for `.when(...)`."""

from collections.abc import Callable

from mien import MienError
from mien.checks import is_size
from mien.errors import brief
from mien.physics.components import Body
from mien.physics.space import Space
from mien.scene import Position


def on_floor(body: Body) -> bool:
    """It is standing on something."""
    return body.on_floor


def in_air(body: Body) -> bool:
    """It is not on a floor."""
    return not body.on_floor


def on_wall(body: Body) -> bool:
    """A wall has stopped it."""
    return body.on_wall


def on_ceiling(body: Body) -> bool:
    """A ceiling has stopped it."""
    return body.on_ceiling


def has_room(height: float) -> Callable[[Position, Body, Space], bool]:
    """A condition: nothing overhead stops it from standing up to this height."""
    if not is_size(height):
        raise MienError(f"has_room() takes a height above 0, not {brief(height)}.")

    def condition(at: Position, body: Body, space: Space) -> bool:
        raised = at.x, at.y + max(height - body.height, 0)
        return not space.boxcast(at.xy, raised, body)

    condition.__name__ = f"has_room({height})"
    return condition
