"""What several behaviours share."""

from mien import Entity, MienError
from mien.maths import angle
from mien.physics import Body
from mien.scene import Facing, Heading, Position


def missing(entity: Entity, behaviour: object, kind: type, arguments: str = "") -> MienError:
    return MienError(
        f"Entity {entity}'s {type(behaviour).__name__} needs a {kind.__name__}. "
        f"Add {kind.__name__}({arguments}) to what it is spawned with."
    )


def placed(
    entity: Entity, behaviour: object, at: Position | None, body: Body | None
) -> tuple[Position, Body]:
    """Refuse a behaviour that lacks either, and so would do nothing."""
    if at is None:
        raise missing(entity, behaviour, Position, "x, y")
    if body is None:
        raise missing(entity, behaviour, Body, "width, height")
    return at, body


def turn(facing: Facing | None, heading: Heading | None, dx: float, dy: float) -> None:
    """Look the way that it is going."""
    if facing is not None and abs(dx) > 1e-6:
        facing.direction = 1 if dx > 0 else -1
    if heading is not None and abs(dx) + abs(dy) > 1e-6:
        heading.degrees = angle(dx, dy) % 360
