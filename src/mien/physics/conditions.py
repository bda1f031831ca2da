"""What a Body is against, for `.when(...)`."""

from collections.abc import Callable

from mien import MienError
from mien.checks import is_size
from mien.errors import brief
from mien.physics.components import Area, Body
from mien.physics.space import Space
from mien.scene import Position


def on_floor(body: Body) -> bool:
    """A condition: the entity's Body is standing on something."""
    return body.on_floor


def in_air(body: Body) -> bool:
    """A condition: the entity's Body is not standing on anything."""
    return not body.on_floor


def on_wall(body: Body) -> bool:
    """A condition: a wall has stopped the entity's Body."""
    return body.on_wall


def on_ceiling(body: Body) -> bool:
    """A condition: a ceiling has stopped the entity's Body."""
    return body.on_ceiling


def has_room(height: float) -> Callable[[Position, Body, Space], bool]:
    """A condition: there is room overhead for the entity's Body to be this tall."""
    if not is_size(height):
        raise MienError(f"has_room() takes a height above 0, not {brief(height)}.")

    def condition(at: Position, body: Body, space: Space) -> bool:
        raised = at.x, at.y + max(height - body.height, 0)
        return not space.boxcast(at.xy, raised, body)

    condition.__name__ = f"has_room({height})"
    return condition


def occupied(area: Area) -> bool:
    """A condition: something is inside the entity's `Area`."""
    return bool(area.inside)
