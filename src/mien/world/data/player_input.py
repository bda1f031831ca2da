"""One player's input for one tick, as it crosses a network."""

from typing import Annotated, Self

from msgspec import Meta, Struct

from mien.world.data.choices import MOST_TYPED

Name = Annotated[str, Meta(max_length=100)]
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
Point = tuple[Number, Number]
Whole = Annotated[int, Meta(ge=-1, le=2**53)]


class PlayerInput(Struct, frozen=True, array_like=True, omit_defaults=True):
    """The arguments of one player's `feed`, as a packet and a replay hold them."""

    held: dict[Name, Annotated[float, Meta(gt=0, le=1)]] = {}
    pointer: Point | None = None
    #: With none, whatever is newly held has been pressed.
    pressed: tuple[Name, ...] = ()
    clicks: tuple[tuple[Name, Point], ...] = ()
    drags: tuple[tuple[Name, Point, Point], ...] = ()
    #: The press of a menu's row: a `Choice`, without its player.
    choice: tuple[Whole, Whole, Whole, Annotated[str, Meta(max_length=MOST_TYPED)]] | None = None
    #: How many rematches the player has asked for.
    rematches: Annotated[int, Meta(ge=0, le=2**32)] = 0

    def continued(self) -> Self:
        """The next tick's, if the player does nothing new."""
        return type(self)(self.held, self.pointer, rematches=self.rematches)
