"""One run of the demo, with or without a window: who plays, and when it ends."""

import sys
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from mien import Replay, World
from mien.net import Refused, Session
from mien.scene import GameOver, Input, feed

#: Says which actions a player holds, or else feeds the world itself and returns None.
Bot = Callable[[World, int], Collection[str] | None]


@dataclass
class Play:
    world: World
    bot: Bot | None = None
    replay: Replay | None = None
    session: Session | None = None
    limit: int | None = None
    ticks: int = 0

    @property
    def outcome(self) -> str | None:
        """How the bot's game has ended. A bout that is fought to its end is "won"."""
        world, session = self.world, self.session
        if not self.bot or (session and not session.ended):
            return None
        if not world.query(GameOver):
            return "lost" if session else None
        return "lost" if "lost" in world.states(world.resources) else "won"

    @property
    def is_over(self) -> bool:
        return self.outcome == "won" or (self.limit is not None and self.ticks >= self.limit)

    def tick(self) -> None:
        """A tick with no keyboard."""
        if self.replay and not self.replay.step():
            self.limit = self.ticks
            return
        if self.bot and self.session:
            _play_online(self.bot, self.session)
        elif self.bot:
            _play_alone(self.bot, self.world)
        self.ticks += 1


def _play_alone(bot: Bot, world: World) -> None:
    for player in sorted({keys.player for _, keys in world.query(Input) if keys.player}):
        if (held := bot(world, player)) is not None:
            feed(held, world, player=player)
    world.step()


def _play_online(bot: Bot, session: Session) -> None:
    world = session.world
    try:
        if not session.step(bot(world, session.player or 1) or ()):
            time.sleep(world.dt)  # since a session counts time in steps
    except Refused as error:  # the host waits on, for another guest
        print(f"mien-demo: {error}", file=sys.stderr)
    if world.query(GameOver):  # which may be only a guess
        session.undo_guesses()
        if world.query(GameOver):
            session.close()
        else:
            session.redo_guesses()
