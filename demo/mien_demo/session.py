"""One run of the demo, with or without a window: who plays, and when it ends."""

from collections.abc import Callable
from dataclasses import dataclass

from mien import World
from mien_demo.screens import Game


@dataclass
class Session:
    #: What is drawn and inspected.
    world: World
    #: What is stepped: the screens around a level, or the world itself.
    outer: World
    #: Plays a tick with no keyboard, and returns False once there is no more to play.
    autopilot: Callable[[], bool] | None
    game: Game | None = None
    limit: int | None = None
    ticks: int = 0

    @property
    def is_over(self) -> bool:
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
