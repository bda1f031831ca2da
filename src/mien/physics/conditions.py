"""What a Body is against, for `.when(...)`."""

from mien.physics.components import Body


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
