"""What a world has to know of a netplay session: its ticks may be guesses, and may be run again."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mien.world.data.choices import Choice
from mien.world.data.listener import Listener
from mien.world.data.player_input import PlayerInput
from mien.world.data.snapshot import Snapshot


@dataclass
class Match:
    #: The newest snapshot of a true tick, which is one whose inputs are all known.
    last_true_world: Snapshot
    #: The inputs of each true tick since then.
    true_inputs: list[list[PlayerInput]] = field(default_factory=list)
    #: This computer's player, and their presses of menus' rows that have yet to be sent.
    player: int = 0
    choices: list[Choice] = field(default_factory=list)
    #: Whether the session is at work. At any other time, the world refuses to be changed.
    is_stepping: bool = False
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
