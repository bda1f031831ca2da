"""The press of a menu's row, as it travels from a player to the world."""

from typing import Any, NamedTuple

from mien.entity import Entity

#: The most letters that a press can carry, and the most presses that can wait for one player.
MOST_TYPED, MOST_WAITING = 100, 8


class Choice(NamedTuple):
    """Which row of which menu a player has pressed. It holds no event."""

    player: int
    entity: Entity
    row: int
    #: A checksum of the row as the player saw it.
    digest: int
    text: str = ""


class Choosable:
    """A component that has rows, as a menu does."""

    __slots__ = ()

    def action_for(self, world: Any, choice: Choice) -> object:
        """An event, or an action's name. None if the row is gone, has changed or is disabled."""
        raise NotImplementedError
