"""Saying so when a component does nothing for want of another."""

from typing import Annotated

from mien import Derived, Query, Without, World, required_by
from mien.errors import log
from mien.physics.components import Body, Friction, Gravity, Solid
from mien.scene import Position


class Warned(Derived):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.about: set[type] = set()


@required_by(Body, Gravity, Solid, Friction)
def warn_of_unused(
    unplaced: Annotated[Query[Body], Without(Position)],
    weightless: Annotated[Query[Gravity], Without(Body)],
    shapeless: Annotated[Query[Solid], Without(Body)],
    loose: Annotated[Query[Friction], Without(Body)],
    warned: Warned,
) -> None:
    """Not an error, since the other may only be parked for now."""
    lacks = (unplaced, "Position"), (weightless, "Body"), (shapeless, "Body"), (loose, "Body")
    for rows, missing in lacks:
        for entity, component in rows:
            if (kind := type(component)) not in warned.about:
                warned.about.add(kind)
                log.warning(f"Entity {entity}'s {kind.__name__} does nothing without a {missing}.")
            break
