"""Which menus a view's worlds have open, from back to front."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from arcade import LBWH

from mien.arcade.draw.animations import Animations, Art
from mien.arcade.draw.projection import MARGIN
from mien.arcade.draw.quads import Textures
from mien.arcade.languages import Languages
from mien.arcade.menus.dialogue import Dialogue
from mien.arcade.menus.listed import Listed
from mien.arcade.menus.lobby import LobbyMenu
from mien.arcade.menus.options import Settings
from mien.arcade.menus.page import Page, Press
from mien.arcade.menus.pane import Pane
from mien.arcade.menus.pen import Pen
from mien.arcade.menus.presses import PressQueue, player_at
from mien.arcade.menus.slots import Slots
from mien.arcade.menus.theme import Theme
from mien.entity import Entity
from mien.errors import MienError
from mien.scene import Lobby, Menu, Options, SaveSlots, Say
from mien.scene.choosing import MENUS
from mien.scene.rows import filled_in
from mien.world import World, internals

#: How many menus remember the row that led away from them.
MOST_REMEMBERED = 32


class Key(NamedTuple):
    world: World
    entity: Entity
    kind: type


class Panes:
    """`worlds` has the level first. `folder` is for the save slots."""

    def __init__(
        self,
        worlds: Sequence[World],
        presses: PressQueue,
        art: Art | None,
        theme: Theme | None,
        folder: Path | None,
        settings: Settings | None,
        languages: Languages,
        lobby: LobbyMenu,
    ) -> None:
        if not isinstance(theme, Theme | None):
            raise MienError(f"theme= takes a Theme(...), not {theme!r:.60}.")
        self._worlds, self._presses = worlds, presses
        self._art, self._theme = art, theme or Theme()
        self._folder, self._settings, self._languages = folder, settings, languages
        self._lobby = lobby
        #: Whether the level is only a backdrop, so that its menus are not shown.
        self.hides_level = False
        #: Oldest first.
        self._open: dict[Key, Pane] = {}
        self._listed: dict[Key, Listed] = {}
        self._visits: dict[Key, tuple[SaveSlots, Slots]] = {}
        #: By a menu's key and name: the names of its rows, and which of them led away from it.
        self._left: dict[tuple[Key, object], tuple[Sequence[str], int]] = {}
        self._seconds = 0.0
        #: The level's steps and the screens', and whether they last stepped without it.
        self._steps, self._is_level_still = (worlds[0].steps, worlds[-1].steps), True
        #: From back to front: all that are drawn, and those that the player can work.
        self.drawn: list[Pane] = []
        self.live: list[Pane] = []
        #: The level's, while the screens have a modal one.
        self.behind: list[Pane] = []
        #: The frontmost column that is open while play has stopped, as a pause menu is.
        self.modal: Pane | None = None

    def update(self, delta_time: float) -> None:
        self._seconds += delta_time
        self._lobby.update()
        for pane in self.drawn:
            pane.update(delta_time)

    def refresh(self, width: int, height: int) -> None:
        """Bring the panes up to date with the worlds, in a window of this size."""
        level, screens = self._worlds[0].steps, self._worlds[-1].steps
        if screens != self._steps[1]:
            self._steps, self._is_level_still = (level, screens), level == self._steps[0]
        if not (self._open or any(internals(world).has_any(*MENUS) for world in self._worlds)):
            return
        pages = dict(self._pages())
        self._listed = {key: it for key, it in self._listed.items() if key in pages}
        self._visits = {key: it for key, it in self._visits.items() if key in pages}
        if self._lobby.is_open and not any(key.kind is Lobby for key in pages):
            self._lobby.close()
        for key, pane in list(self._open.items()):
            if key not in pages or pages[key].identity != pane.page.identity:
                self._close(key)
        area = LBWH(MARGIN, MARGIN, max(width - 2 * MARGIN, 1), max(height - 2 * MARGIN, 1))
        for key, page in sorted(pages.items(), key=lambda it: it[1].is_toolbar):
            if key not in self._open:
                self._open[key] = self._pane_of(key, page)
            self._open[key].lay_out(page, area)
        self._stack()

    def owner_of(self, pane: Pane) -> int | None:
        """The player whose own it is, if it is not shared."""
        key = next(key for key, it in self._open.items() if it is pane)
        return internals(key.world).own_player(key.entity)

    def _pane_of(self, key: Key, page: Page) -> Pane:
        old, number = self._left.pop((key, page.name), ((), 0))
        if not set(old).isdisjoint(page.row_names):
            page = page._replace(start=page.row_like(old, number))
        return (Dialogue if page.speech else Pane)(page, Pen(self._theme, *self._pictures))

    def _close(self, key: Key) -> None:
        pane = self._open.pop(key)
        if pane.has_chosen and pane.focus is not None and pane.page.name:
            self._left[key, pane.page.name] = pane.page.row_names, pane.focus
            if len(self._left) > MOST_REMEMBERED:
                del self._left[next(iter(self._left))]

    def _stack(self) -> None:
        """The screens' are in front, then this computer's own, and then the newest.

        Of the level's panes behind a modal one, only the columns beside it can still be worked.
        """
        level = self._worlds[0]
        own = {key for key in self._open if player_at(key.world, key.entity)}
        keys = sorted(self._open, key=lambda key: (key.world is not level, key in own))
        self.drawn, self.modal = [self._open[key] for key in keys], None
        live: list[Key] = []
        for key in filter(own.__contains__, keys):
            pane, world = self._open[key], key.world
            if not pane.page.is_toolbar and self._has_stopped_play(world):
                self.modal = pane
                live = [it for it in live if it.world is world]
                if world is level:
                    live = [it for it in live if not self._open[it].page.is_toolbar]
            live.append(key)
        self.live = [self._open[key] for key in live]
        is_covered = any(self._open[key] is self.modal for key in keys if key.world is not level)
        self.behind = [self._open[key] for key in keys if is_covered and key.world is level]

    def _has_stopped_play(self, world: World) -> bool:
        """A match goes on under the screens, but its player has turned away from it."""
        level = internals(self._worlds[0])
        if world is self._worlds[0]:
            return bool(level.pauses())
        return self._is_level_still or bool(level.match or level.pauses())

    @cached_property
    def _pictures(self) -> tuple[Textures, Animations]:
        textures = Textures(None)
        return textures, Animations(self._art or {}, textures)

    def _pages(self) -> Iterator[tuple[Key, Page]]:
        for world in self._worlds[self.hides_level :]:
            listed: list[tuple[Entity, Say | Menu]] = [*world.query(Say), *world.query(Menu)]
            for entity, menu in listed:
                if (key := Key(world, entity, type(menu))) not in self._listed:
                    self._listed[key] = Listed(world, entity, key.kind, self._presses)
                page = self._listed[key].page(menu, self._seconds)
                if page.rows or page.title or page.back or page.speech:
                    yield key, page
            for entity, options in world.query(Options):
                key = Key(world, entity, Options)
                settings = self._settings or _needs_folder(options)
                yield key, settings.page(options.title, self._presser(key))
            for entity, slots in world.query(SaveSlots):
                key = Key(world, entity, SaveSlots)
                if key not in self._visits or self._visits[key][0] != slots:
                    self._visits[key] = slots, self._visit(key, slots)
                yield key, self._visits[key][1].page()
            for entity, lobby in world.query(Lobby):
                if world is self._worlds[0]:
                    raise MienError("A Lobby goes in the view's screens, and not in its level.")
                yield (
                    (key := Key(world, entity, Lobby)),
                    self._lobby.page(lobby, self._presser(key)),
                )

    def _visit(self, key: Key, slots: SaveSlots) -> Slots:
        folder, level = self._folder or _needs_folder(slots), self._worlds[0]
        note = partial(filled_in, key.world, key.entity, slots, slots.note, slots.shows)
        return Slots(slots, folder, level, note, self._presser(key), self._languages)

    def _presser(self, key: Key) -> Press:
        def press(action: str) -> None:
            player = internals(key.world).own_player(key.entity) or 1
            self._presses.tap(player, action, is_for_screens=key.world is not self._worlds[0])

        return press


def _needs_folder(component: object) -> NoReturn:
    raise MienError(
        f"{type(component).__name__} needs somewhere to keep the player's files. "
        'Write WorldView(..., folder="Your Game").'
    )
