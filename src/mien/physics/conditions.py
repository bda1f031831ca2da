"""What a Body touched in the last tick, for `.when(...)`."""

from mien.physics.components import Body


def on_floor(body: Body) -> bool:
    return body.on_floor


def in_air(body: Body) -> bool:
    return not body.on_floor


def on_wall(body: Body) -> bool:
    return body.on_wall


def on_ceiling(body: Body) -> bool:
    return body.on_ceiling
