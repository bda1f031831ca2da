"""One run of the demo, with or without a window: who plays, and when it ends."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mien import World
from mien.net import Session


@dataclass
class Play:
    #: What is drawn and inspected.
    world: World
    screens: World | None = None
    #: Plays a tick with no keyboard, and returns False once there is no more to play.
    autopilot: Callable[[], bool] | None = None
    limit: int | None = None
    ticks: int = 0
    #: Where the player's files are.
    folder: Path | None = None
    session: Session | None = None

    @property
    def outer(self) -> World:
        """What is stepped."""
        return self.screens or self.world

    @property
    def outcome(self) -> str | None:
        states = self.outer.states(self.outer.resources)
        return next((state for state in states if state in ("won", "lost")), None)

    @property
    def is_over(self) -> bool:
        if "closed" in self.outer.states(self.outer.resources):
            return True
        if self.autopilot and self.outcome == "won":
            return True
        return self.limit is not None and self.ticks >= self.limit

    def tick(self, by_hand: Callable[[], object]) -> None:
        if self.is_over:
            return
        if self.autopilot is None:
            by_hand()
        elif not self.autopilot():
            self.limit = self.ticks
            return
        self.ticks += 1
