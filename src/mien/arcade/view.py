"""`WorldView`, an arcade View that puts the parts of this package together."""

import gc
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

import arcade
from platformdirs import user_data_path

from mien.arcade.audio.sounds import Sounds
from mien.arcade.camera import FollowCamera
from mien.arcade.clock import Clock
from mien.arcade.draw.animations import Art
from mien.arcade.draw.scenery import Scenery
from mien.arcade.draw.sprites import Sprites
from mien.arcade.framing import Framing
from mien.arcade.input.bindings import Bindings
from mien.arcade.input.controls import Controls
from mien.arcade.inspector.inspector import Inspector
from mien.arcade.languages import Languages
from mien.arcade.menus.lobby import LobbyMenu
from mien.arcade.menus.menus import Menus
from mien.arcade.menus.options import Settings
from mien.arcade.menus.panes import Panes
from mien.arcade.menus.presses import PressQueue
from mien.arcade.menus.theme import Theme
from mien.arcade.netplay import Netplay
from mien.arcade.notice import Notice
from mien.arcade.playback import Playback
from mien.errors import MienError, log
from mien.files import Reloader
from mien.history import Rewind
from mien.net import Session
from mien.saves.files import FilePath
from mien.scene import Playing, TiledMap
from mien.scene.owners import Backdrop
from mien.scene.words import Words
from mien.world import World, internals

POLL_SECONDS = 0.25


@cache
def _collect_once() -> None:
    """Starting up makes enough objects to earn a full collection. Later, that would be a hitch."""
    gc.collect()


class WorldView(arcade.View):
    """Steps, draws and plays a world, feeds it `controls`, and has the inspector on F1.

    - `screens`: an outer world for menus. It then steps `world` only while that has a `Playing`.
    - `art`: by name, an image, `Frames`, or a dict of those by clip.
    - `controls`: a dict of bindings, or a list with one for each player.
    - `tiles`, `height`: for a world with no `TiledMap` resource, or no `Camera` that has a height.
    - `reloaders`: it polls them, and shows their errors.
    - `rewind`: for the inspector to use. `inspector=False` turns that off.
    - `pixelated`: whether all art stays sharp, or none.
    - `replay`: a file to play, after which it pauses with the inspector open.
    - `theme`: the look of the menus. `folder`: where the player's settings and save slots go.
    - `session`: a match, which it steps in place of `world`.
    - `languages`: a folder of gettext files, such as `de.po`.
    """

    def __init__(
        self,
        world: World,
        *,
        screens: World | None = None,
        art: Art | None = None,
        controls: Bindings | Sequence[Bindings] | None = None,
        tiles: TiledMap | None = None,
        height: float | None = None,
        reloaders: Iterable[Reloader] = (),
        rewind: Rewind | None = None,
        pixelated: bool | None = None,
        inspector: bool | None = None,
        replay: FilePath | None = None,
        theme: Theme | None = None,
        folder: FilePath | None = None,
        session: Session | None = None,
        languages: FilePath | None = None,
    ) -> None:
        super().__init__()
        self.world, self.screens = world, screens
        self._worlds = [world, screens] if screens else [world]
        if internals(world).has_any(Playing):
            raise MienError(
                "Playing goes in the view's screens, and would do nothing in its level."
            )
        if screens:
            Backdrop.of(screens).level = world
        self._languages = Languages(languages, self._worlds)
        self.clock = Clock(world, self._tick)
        # The private names keep working if a subclass assigns its own `scenery` or `sounds`.
        self.scenery = self._scenery = Scenery(world, tiles, pixelated, art)
        self._bounds = self._scenery.size
        self.camera = FollowCamera(self._bounds, height)
        by_player = [controls] if isinstance(controls, Mapping) else (controls or [{}])
        self.players = [Controls(self, it, self.camera, n) for n, it in enumerate(by_player, 1)]
        self.controls = self.players[0]
        self.sprites = Sprites(world, art, self.clock, pixelated)
        self._screen_sprites = screens and Sprites(screens, art, self.clock, pixelated)
        self.sounds = self._sounds = Sounds(*self._worlds)
        #: The worlds whose time stood still in the last tick.
        self._still = self._worlds
        # Of these three, a later one sees the window's events first.
        self._framing = Framing(self, world, self.camera, self.players)
        home = None if folder is None else user_data_path() / folder
        self._settings = None
        if home:
            self._settings = Settings(
                home, self.window, self._sounds, self.players, self._languages, Words.of(world)
            )
        self._presses = PressQueue(self._controls_of, self.clock)
        self.controls.before_feed = self._presses.hand_over
        self._lobby = LobbyMenu(self)
        self._panes = Panes(
            self._worlds,
            self._presses,
            art,
            theme,
            home,
            self._settings,
            self._languages,
            self._lobby,
        )
        self._menus = Menus(self, self._panes, self.players)
        self.inspector = Inspector(
            self,
            world,
            screens=screens,
            camera=self.camera,
            sprites=self.sprites,
            clock=self.clock,
            rewind=rewind,
            enabled=inspector,
        )
        self._netplay = session and Netplay(session, world, screens)
        #: Whether a notice says why a match has ended, and whether the level is only a backdrop.
        self._tells_ending, self._is_backdrop = True, False
        #: During `on_update`: the view that the window was showing as that began.
        self._shown: list[arcade.View | None] = []
        self._playback = None if replay is None else Playback(world, replay)
        self._has_controls = controls is not None
        self._reloaders, self._since_poll = list(reloaders), 0.0
        self._notice = Notice()

    @property
    def language(self) -> str:
        """Such as "de" for `de.po`, or "en". Setting it does what choosing it in `Options` does."""
        return self._languages.current

    @language.setter
    def language(self, code: str) -> None:
        if self._settings:  # which keep it for the next run
            self._settings.choose_language(code)
        else:
            self._languages.choose(code)

    @property
    def session(self) -> Session | None:
        """The match that it steps in place of the level. Setting another, or None, closes it."""
        return self._netplay.session if self._netplay else None

    @session.setter
    def session(self, session: Session | None) -> None:
        if session is not self.session:
            old, self._netplay = (
                self._netplay,
                session and Netplay(session, self.world, self.screens),
            )
            if old:
                old.session.close()
                old.let_go()

    def before_match(self, seed: int) -> None:
        """A `Lobby` is about to host or join. Override it to start the level from this seed."""

    def _tick(self) -> None:
        """If a tick has shown another view, the rest of this frame's ticks are not run."""
        if all(view is self.window.current_view for view in self._shown):
            before = [world.tick for world in self._worlds]
            self.on_tick()
            self._still = [it for it, tick in zip(self._worlds, before) if it.tick == tick]

    def on_tick(self) -> None:
        """One tick of the game."""
        if self._playback:
            return self._play_back(self._playback)
        for_screens, self._presses.for_screens = self._presses.for_screens, set()
        if self._netplay:
            return self._netplay.tick(self.controls, self._presses.hand_over(), for_screens)
        if self._has_controls or self._presses.has_actions:
            self.controls.feed_with(self.players[1:], self._worlds, self.screens)
        else:  # a feed would undo any that the game makes itself
            self._presses.hand_over()
        if self.screens is None or internals(self.screens).has_any(Playing):
            self.world.step()
        if self.screens:
            self.screens.step()

    def _controls_of(self, player: int) -> Controls:
        """A player who has only buttons gets Controls at the first press."""
        if self._netplay:
            return self.controls
        if all(each.player != player for each in self.players):
            self.players.append(Controls(self, {}, self.camera, player))
        return next(each for each in self.players if each.player == player)

    def _play_back(self, playback: Playback) -> None:
        try:
            if playback.step():
                return
            notice = "The replay is over."
        except Exception as error:  # the replay may have been recorded to show this crash
            log.exception("The replay has stopped.")
            notice = f"{type(error).__name__}: {error}"
        self.inspector.open(notice=notice)
        self.clock.paused = True

    def draw_background(self) -> None:
        """Draw in world coordinates, behind the tiles and sprites."""

    def draw_foreground(self) -> None:
        """Draw in world coordinates, in front of them and their labels."""

    def draw_hud(self) -> None:
        """Draw in window coordinates, over the world."""

    def on_update(self, delta_time: float) -> None:
        self._since_poll += delta_time
        if self._since_poll >= POLL_SECONDS:
            self._since_poll = 0
            for reloader in self._reloaders:
                reloader.poll()
        if self.clock.paused:
            for controls in self.controls, *self.players[1:]:
                controls.forget()
            self._presses.forget()
        self._framing.update(delta_time)
        self._undoing_bad_edits(self._play, delta_time)

    def _play(self, delta_time: float) -> None:
        self._panes.hides_level = self._is_backdrop
        self._menus.update(delta_time)
        shown = self.window.current_view
        try:
            self._shown = [shown]
            self.clock.update(delta_time)
        finally:
            self._shown = []
        self._presses.take_back_unheard()
        is_running = (
            self.clock.speed and not self.clock.paused and shown is self.window.current_view
        )
        still = self._still if is_running else self._worlds
        self._sounds.play(delta_time, self.world if self._is_backdrop else None, still)

    def on_hide_view(self) -> None:
        self._sounds.stop(only_effects=True)

    def on_draw(self) -> None:
        self.clear()
        self._undoing_bad_edits(self.sprites.sync)
        tiles, size = self._scenery.tiles, self._scenery.size
        if size != self._bounds:  # until the map changes, keep any bounds that the game has set
            self._bounds = self.camera.bounds = size
        if tiles and tiles.background and self.background_color is None:
            with self.window.default_camera.activate():
                arcade.draw_rect_filled(self.window.rect, tiles.background)
        shake = self.sprites.shake()
        if self._screen_sprites:
            shake = max(shake, self._screen_sprites.shake(), key=lambda it: math.hypot(*it))
        self.camera.shake = shake
        if self._netplay and self._netplay.has_rolled_back():
            self._framing.after_rollback()
        self._undoing_bad_edits(self._move_camera)
        self._undoing_bad_edits(self._draw_world)
        self._undoing_bad_edits(self._menus.draw, True)
        if self._screen_sprites:
            with self.window.default_camera.activate():
                self._undoing_bad_edits(self._screen_sprites.draw)
        self.draw_hud()
        self._undoing_bad_edits(self._menus.draw, False)
        self._framing.is_covered = self._menus.is_modal
        errors = "\n".join([each.error for each in self._reloaders if each.error])
        self._notice.draw(errors, (140, 20, 30, 240))
        if self._netplay and not (errors or self._lobby.is_open):
            self._notice.draw(self._netplay.notice(self._tells_ending), (17, 20, 33, 230), size=18)
        self.inspector.draw()
        if self.clock.cost:
            _collect_once()

    def _move_camera(self) -> None:
        if not self._framing.frame(self.sprites.focuses()):
            self.camera.follow(self.sprites.focus())

    def _draw_world(self) -> None:
        with self.camera.activate():
            self.draw_background()
            self._scenery.draw(self.camera)
            self.sprites.draw_layers()
            self._scenery.draw(self.camera, front=True)
            self.sprites.draw_light()
            self.sprites.draw_overlay(self._draw_front)

    def _draw_front(self) -> None:
        self.draw_foreground()
        self._framing.draw_fade()

    def _undoing_bad_edits(self, work: Callable[..., object], *arguments: object) -> None:
        """Some mistakes in a machine file or a typed number show only in play."""
        try:
            work(*arguments)
        except MienError as error:
            if self.inspector.has_edited:  # let the user type the number again, or rewind
                self.inspector.open(notice=str(error))
                self.clock.paused = True
            elif not any(r.blames(error) and r.undo(error) for r in self._reloaders):
                raise
