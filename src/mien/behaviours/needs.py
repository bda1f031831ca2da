from typing import Annotated

from mien import Query, Without, required_by
from mien.behaviours.common import missing
from mien.behaviours.crowds import KeepApart
from mien.physics import Body
from mien.scene import Position


@required_by(KeepApart)
def refuse_incomplete(
    a: Annotated[Query[KeepApart], Without(Position)], b: Annotated[Query[KeepApart], Without(Body)]
) -> None:
    for entity, behaviour in a:
        raise missing(entity, behaviour, Position, "x, y")
    for entity, behaviour in b:
        raise missing(entity, behaviour, Body, "width, height")
