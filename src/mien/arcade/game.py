"""`Game`, a view with the screens that every game has."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

import arcade
from platformdirs import user_data_path

from mien.arcade.playthrough import Build, Playthrough
from mien.arcade.profile import Profile
from mien.arcade.screens import make_screens
from mien.arcade.view import POLL_SECONDS, WorldView
from mien.chart.declaration import Declaration
from mien.codec.hints import signature_of
from mien.errors import MienError, brief, name_of
from mien.files import Reloader
from mien.history import Rewind
from mien.net.packets import MAX_PLAYERS
from mien.scene import Lobby, SaveSlots
from mien.scene.words import Words
from mien.world import Listener, World, internals

Made = TypeVar("Made")


class Game(WorldView):
    """A `WorldView` with a title, a pause, options, save slots, an ending and a lobby.

    It opens a window if there is none. `game.world` is the level.

    - `build(seed)`: makes a new level. All players of a match get the same seed.
    - `players`: with 2 or more, the title has Online, for a match of that many.
    - `cover`: components for the title screen, such as a picture and music.
    - `ending`: components for the end screen, such as a score.
    - `profile`: an object that is loaded from the player's folder, and written when it changes.
    - `slots`, `lobby`: a `SaveSlots` or a `Lobby`, to set their note and count, or port.
    - `screens`: a function that makes other screens from the `Playthrough`.
    - `rewind`, `reloaders`: functions that take the level, and make a `Rewind` or a `Reloader`.
    - `options`: any of `WorldView`'s, such as `art` and `controls`. `folder` defaults to `name`.

    >>> from mien.arcade import Game
    >>> def build(seed: int) -> World:
    ...     world = World(seed=seed)
    ...     world.spawn(Position(100, 100), Body(40, 40), Steer(300), Sprite("bug"), Input())
    ...     return world
    >>> art = {"bug": ":resources:images/enemies/ladybug.png"}
    >>> game = Game(build, "Bug Walk", art=art, controls={"left": "a", "right": "d"})
    >>> game.screens.states(game.screens.resources)
    ['title']
    >>> game.run()  # doctest: +SKIP
    """

    screens: World

    def __init__(
        self,
        build: Build,
        name: str,
        *,
        players: int = 1,
        cover: Iterable[object] = (),
        ending: Iterable[object] = (),
        profile: object = None,
        slots: SaveSlots | None = None,
        lobby: Lobby | None = None,
        screens: Callable[[Playthrough], World] = make_screens,
        rewind: Callable[[World], Rewind] | None = None,
        reloaders: Iterable[Callable[[World], Reloader]] = (),
        **options: Any,
    ) -> None:
        _check(build, name, players, screens, cover=cover, ending=ending, reloaders=reloaders)
        cover, ending = _one_of_each(cover, "cover"), _one_of_each(ending, "ending")
        _check_menus(slots, lobby, players)
        try:
            arcade.get_window()
        except RuntimeError:
            arcade.Window(1280, 720, name, resizable=True)
        options.setdefault("folder", re.sub(r'[<>:"/\\|?*]', "-", name).strip(" .") or "game")
        options.setdefault("controls", {})
        lobby = replace(lobby or Lobby(), players=players) if players > 1 else None
        #: What its screens use to start, leave and ask about the level.
        self.playthrough = Playthrough(
            self, build, name, cover, ending, slots or SaveSlots(), lobby
        )
        level = self.playthrough.level
        #: The `Rewind` that the `rewind` function made, or None.
        self.rewind = None if rewind is None else _made_for(level, rewind, "rewind")
        self.playthrough.reloaders = [_made_for(level, it, "reloaders") for it in reloaders]
        self.playthrough.rewind = self.rewind
        options |= {"rewind": self.rewind, "reloaders": self.playthrough.reloaders}
        #: The `profile` object, filled in from the player's file.
        self.profile = profile
        self._profile, self._since_kept = None, 0.0
        if profile is not None:
            self._profile = Profile(profile, user_data_path() / options["folder"] / "profile.json")
        outer = screens(self.playthrough)
        if profile is not None:  # so that the cover can show it
            outer.add(outer.resources, profile)
        super().__init__(level, screens=outer, **options)
        self.controls.fallbacks = {"escape": "pause", "pad start": "pause"}
        self._tells_ending = self._is_running = False
        self._writes = _Writes()
        internals(self.world).listeners.append(self._writes)
        if self._profile and self._profile.is_damaged:
            self.playthrough.warning = Words.of(self.world).say(
                "Your profile cannot be read, so a new one is in use. The old file is kept."
            )
        if options.get("replay") is not None:
            self.start()

    def run(self) -> None:
        """Play until the window is closed, or the player quits."""
        self._is_running = True
        try:
            arcade.run(self)
        finally:
            self._is_running = False
            if self._profile:
                self._profile.keep(tries_again=True)
            self.session = None  # so that the others are told at once

    def start(self) -> None:
        """Skip the title, and play the level as it is. The screens' state must be "playing"."""
        self.screens.change_state(self.screens.resources, "playing")

    def before_match(self, seed: int) -> None:
        self.playthrough.new_game(seed)

    def on_update(self, delta_time: float) -> None:
        self._is_backdrop = not self.playthrough.is_under_way
        super().on_update(delta_time)
        self._since_kept += delta_time
        if self._profile and (self._writes.has_come or self._since_kept >= POLL_SECONDS):
            self._writes.has_come, self._since_kept = False, 0.0
            self._profile.keep()
        if self.playthrough.is_closed and self._is_running and self.window.headless:
            self.window.close()  # which is all that ends arcade's headless loop


class _Writes(Listener):
    """Notes each `after_tick` function, which may have changed the profile."""

    has_come = False

    def after_outside_write(self) -> None:
        self.has_come = True


def _made_for(level: World, make: Callable[[World], Made], option: str) -> Made:
    if not callable(make):
        raise MienError(
            f"A Game builds its own level, so its {option}= takes `lambda level: "
            f"{type(make).__name__}(level, ...)`, and not one that is made already."
        )
    return make(level)


def _check(build: Any, name: object, players: object, screens: object, **lists: object) -> None:
    try:
        signature_of(build).bind(0)
    except (TypeError, ValueError):
        raise MienError(
            "A Game takes a function that builds a level from a seed, as in `def build(seed=0):`, "
            f"not {name_of(build) if callable(build) else brief(build, 60)}."
        ) from None
    if not (isinstance(name, str) and name.strip()):
        raise MienError(f'A Game takes a name, such as "Gem Hunt", not {brief(name, 60)}.')
    if type(players) is not int or not 1 <= players <= MAX_PLAYERS:
        raise MienError(f"A Game has from 1 to {MAX_PLAYERS} players, not {brief(players)}.")
    for option, given in lists.items():
        if not isinstance(given, Iterable) or isinstance(given, str):
            what = "functions" if option == "reloaders" else "components"
            raise MienError(f"{option}= takes a list of {what}, not {brief(given, 60)}.")
    if not callable(screens):
        raise MienError(
            "A Game's screens= takes a function that makes their World from a Playthrough, "
            f"not {brief(screens, 60)}."
        )


def _one_of_each(components: Iterable[object], option: str) -> list[object]:
    """They go in one state, which would refuse a second in words that the game did not write."""
    components = list(components)
    kinds = [type(it) for it in components if not isinstance(it, Declaration)]
    if twice := next((kind for kind in kinds if kinds.count(kind) > 1), None):
        raise MienError(
            f"{option}= has {twice.__name__} twice. Put the second on a child, as in "
            f'child("second", {twice.__name__}(...)).'
        )
    return components


def _check_menus(slots: object, lobby: object, players: int) -> None:
    for option, given, kind in ("slots", slots, SaveSlots), ("lobby", lobby, Lobby):
        if not isinstance(given, kind | None):
            raise MienError(f"{option}= takes a {kind.__name__}(...), not {brief(given, 60)}.")
    if isinstance(lobby, Lobby) and (
        players == 1 or lobby.players not in (players, Lobby().players)
    ):
        raise MienError(
            f"This Game is for {players}, so its lobby cannot be for {lobby.players}. "
            f"Write Game(..., players={lobby.players})."
        )
