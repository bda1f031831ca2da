"""One player's input for one tick, as it crosses a network."""

from typing import Annotated, Self

from msgspec import Meta, Struct

Name = Annotated[str, Meta(max_length=100)]
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
Point = tuple[Number, Number]


class PlayerInput(Struct, frozen=True, array_like=True, omit_defaults=True):
    """The arguments of one player's `feed`, as a packet and a replay hold them."""

    held: dict[Name, Annotated[float, Meta(gt=0, le=1)]] = {}
    pointer: Point | None = None
    #: With none, whatever is newly held has been pressed.
    pressed: tuple[Name, ...] = ()
    clicks: tuple[tuple[Name, Point], ...] = ()
    drags: tuple[tuple[Name, Point, Point], ...] = ()

    def continued(self) -> Self:
        """The next tick's, if the player does nothing new."""
        return type(self)(self.held, self.pointer)
