"""What a `Game`'s screens can ask of it, and have it do."""

import secrets
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace

import arcade

from mien.arcade.netplay import translated, waiting_for
from mien.arcade.view import WorldView
from mien.codec import Checksum
from mien.errors import MienError, brief, name_of
from mien.files import Reloader, replace_machine
from mien.history import Rewind
from mien.net import Session
from mien.net.facts import machine_facts
from mien.scene import GameOver, Lobby, SaveSlots
from mien.scene.words import Words
from mien.world import World

Build = Callable[[int], World]


class Playthrough:
    """A resource of a `Game`'s screens. Through it they start, leave and ask about the level.

    The `level` is always the same `World`. A new game is restored into it, so a `Recorder` goes on
    recording.
    """

    def __init__(
        self,
        view: WorldView,
        build: Build,
        name: str,
        cover: Iterable[object],
        ending: Iterable[object],
        slots: SaveSlots,
        lobby: Lobby | None,
    ) -> None:
        self._view, self._build = weakref.proxy(view), build
        self.name, self.cover, self.ending = name, list(cover), list(ending)
        self.slots = replace(slots, saving=False)
        #: The `Lobby` that its Online button opens. None for a game of one player.
        self.lobby = lobby
        #: The seed that the level was last built from.
        self.seed = secrets.randbits(31)
        self.level = self._built(self.seed)
        self._machines = _checksum_of_machines(self.level)
        #: A new game has the machines that these have reloaded.
        self.reloaders: list[Reloader] = []
        #: It cannot go back into the game before this one.
        self.rewind: Rewind | None = None
        #: False at the title, where the level is only a backdrop.
        self.is_under_way = False
        #: The level's steps when it last began, or was saved or loaded.
        self._kept_at = 0
        #: A line for the title screen.
        self.warning = ""
        #: Whether the player has chosen to quit.
        self.is_closed = False

    @property
    def is_alone(self) -> bool:
        """Whether the game is offline. It is False from a match's start until the title is back."""
        return self._session is None

    @property
    def is_over(self) -> bool:
        """Whether the level has a `GameOver`, or its match has ended."""
        return bool(self.level.query(GameOver) or (self._session and self._session.ended))

    @property
    def is_unsaved(self) -> bool:
        """Whether any play would be lost by going back to the title."""
        return not self.is_alone or self.level.steps != self._kept_at

    @property
    def can_play_again(self) -> bool:
        """False once the others have left."""
        return not (self._session and self._session.ended)

    @property
    def verdict(self) -> str:
        """The text of the `GameOver`, in the player's language."""
        words = Words.of(self.level)
        for _, over in self.level.query(GameOver):
            return words.translate(over.text)
        return "" if self.can_play_again else words.say("The match is over")

    @property
    def news(self) -> str:
        """Why the match has ended, or who wants a rematch."""
        session, words = self._session, Words.of(self.level)
        if session and session.ended:
            return translated(session.ended, words)
        if not (session and (ready := session.want_rematch)):
            return ""
        if session.player not in ready:
            return words.say("Player {number} wants to play again", number=ready[0])
        others = [player for player in range(1, session.players + 1) if player not in ready]
        return waiting_for(others, words) if others else ""

    def new_game(self, seed: int | None = None) -> None:
        """Build a new level, from a new seed unless one is given."""
        self.seed = secrets.randbits(31) if seed is None else seed
        built = self._built(self.seed)
        for reloader in self.reloaders:
            replace_machine(built, reloader.machine)
        if _checksum_of_machines(built) not in (self._machines, _checksum_of_machines(self.level)):
            raise MienError(
                f"{name_of(self._build)} has made other machines this time, but every level needs "
                "the same ones. Give a value that depends on the seed with machine.using(...)."
            )
        self.level.restore(built.snapshot())
        if self.rewind and self.is_alone:  # a match does this when it ends
            self.rewind.clear()
        self._kept_at = self.level.steps
        self._view.sounds.start(self.level)

    def play_again(self) -> None:
        """A new game. In a match, it begins once every player has asked."""
        if self._session:  # every player has the same world by then, and so gets the same seed
            self._session.rematch(lambda: self.new_game(self.level.snapshot().checksum % 2**31))
        else:
            self.new_game()

    def note_kept(self) -> None:
        """Call when the level has been saved or loaded, so that `is_unsaved` becomes False."""
        self._kept_at = self.level.steps

    def leave(self) -> None:
        """Go back to the title, and leave any match."""
        self._view.session, self.is_under_way = None, False
        self.new_game()  # for the title's backdrop

    def quit(self) -> None:
        """End `Game.run`."""
        self.is_closed = True
        arcade.exit()

    @property
    def _session(self) -> Session | None:
        session: Session | None = self._view.session
        return session

    def _built(self, seed: int) -> World:
        world = self._build(seed)
        if not isinstance(world, World) or world is getattr(self, "level", None):
            raise MienError(
                f"{name_of(self._build)} must return a new World each time, not {brief(world, 60)}."
            )
        return world


def _checksum_of_machines(world: World) -> int:
    return Checksum().of(list(machine_facts(world)))
