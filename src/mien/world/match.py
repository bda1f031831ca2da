"""What a world has to know of a netplay session: its ticks may be guesses, and may be run again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

if TYPE_CHECKING:
    from mien.world.changes import Listener
    from mien.world.snapshot import Snapshot

Name = Annotated[str, Meta(max_length=100)]
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
Point = tuple[Number, Number]


@dataclass
class Match:
    #: The world after its last true tick, which is one whose inputs are all known.
    last_true_world: Snapshot
    #: Whether the session is at work. At any other time, the world refuses to be changed.
    is_stepping: bool = False
    #: Whether a view steps the session, so that its screens' `world.step()` must do nothing.
    ignores_steps: bool = False
    is_guess: bool = False
    is_resimulating: bool = False
    #: Whether this tick has called `after_tick`.
    has_deferred: bool = False
    #: How many times the world has been put back.
    restores: int = 0
    #: A line for the inspector.
    figures: str = ""
    #: While the session is at work, the listeners that are set aside so as to see no guesses.
    hidden: list[Listener] = field(default_factory=list)
    #: Frees the world if its session was never closed, and no longer exists.
    end_if_dropped: Callable[[], None] = lambda: None


@dataclass(frozen=True, slots=True)
class Left:
    """The event that a player has left, which ends the match. The world's resources are sent it."""

    player: int


class PlayerInput(Struct, frozen=True, array_like=True, omit_defaults=True):
    """The arguments of one player's `feed`, as a packet and a replay hold them."""

    held: dict[Name, Annotated[float, Meta(gt=0, le=1)]] = {}
    pointer: Point | None = None
    #: With none, whatever is newly held has been pressed.
    pressed: tuple[Name, ...] = ()
    clicks: tuple[tuple[Name, Point], ...] = ()
    drags: tuple[tuple[Name, Point, Point], ...] = ()

    def continued(self) -> PlayerInput:
        """The next tick's, if the player does nothing new."""
        return PlayerInput(self.held, self.pointer)
