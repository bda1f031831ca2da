"""Working the menus of a view's worlds by mouse, keyboard and gamepad."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

import arcade

from mien.arcade.audio.sounds import Sounds
from mien.arcade.draw.animations import Animations, Art
from mien.arcade.draw.quads import Textures
from mien.arcade.input.controls import Controls
from mien.arcade.input.event_filters import add_filter
from mien.arcade.input.keyboard import keyboard_of
from mien.arcade.languages import Languages
from mien.arcade.menus.options import Settings
from mien.arcade.menus.page import Page, Press, page_of
from mien.arcade.menus.pane import Pane, Theme
from mien.arcade.menus.slots import Slots
from mien.entity import Entity
from mien.errors import MienError
from mien.scene import Menu, Options, SaveSlots
from mien.scene.rows import filled_in
from mien.scene.words import Words
from mien.world import World, internals

_MEANINGS = {
    name: way
    for way in ("up", "down", "left", "right")
    for name in (way, f"pad dpad {way}", f"pad leftstick {way}")
}
_MEANINGS |= {"enter": "press", "num enter": "press", "pad a": "press"}
_MEANINGS |= {"escape": "back", "pad b": "back"}
_TOOLBAR_STEPS = {"tab": 1, "pad rightshoulder": 1, "pad leftshoulder": -1}
#: The seconds before a direction that is held repeats, and between repeats.
DELAY, REPEAT = 0.4, 0.07
Key = tuple[World, Entity, type]


class Menus:
    """Draws and works the menus of `worlds`, the level first. What they take, a game does not get.

    `controls_of` gives the Controls that a player's buttons press. `folder` is for the settings and
    the save slots.
    """

    def __init__(
        self,
        view: arcade.View,
        worlds: Sequence[World],
        players: Sequence[Controls],
        controls_of: Callable[[int], Controls],
        sounds: Sounds,
        art: Art | None,
        theme: Theme | None,
        folder: Path | None,
        languages: Languages,
    ) -> None:
        if not isinstance(theme, Theme | None):
            raise MienError(f"theme= takes a Theme(...), not {theme!r:.60}.")
        self._view, self._worlds, self._players = view, worlds, players
        self._controls_of = controls_of
        self._art, self._theme, self._folder = art, theme or Theme(), folder
        self._languages, self._words = languages, Words.of(worlds[0])
        self._settings = folder and Settings(
            folder, view.window, sounds, players, languages, self._words
        )
        #: From back to front, each with the component that it was last made from.
        self._panes: dict[Key, tuple[object, Pane]] = {}
        self._visits: dict[tuple[Key, SaveSlots], Slots] = {}
        self._mouse = self._clicked_at = -1, -1
        self._notches = 0.0
        #: The mouse buttons that went down on a menu, and the key or pad button that is down.
        self._taken: set[int] = set()
        self._held, self._until_repeat = "", 0.0
        #: Whether any button has ever been pressed.
        self.has_pressed = False
        add_filter(view.window, self._filter)
        players[0].takes_pad_press = self._take

    def update(self, delta_time: float) -> None:
        """Call once a frame."""
        if self._held.startswith("pad") and self._held not in self._players[0].gamepads.strengths():
            self._let_go()
        self._until_repeat -= delta_time
        if self._until_repeat < 0 and _MEANINGS.get(self._held) not in (None, "press", "back"):
            self._take(self._held)
            self._until_repeat = REPEAT

    def choose_language(self, code: str) -> None:
        """It is kept for the next run, if there is a folder to keep it in."""
        if self._settings:
            self._settings.choose_language(code)
        else:
            self._languages.choose(code)

    def draw(self) -> None:
        """Call once a frame."""
        if not (panes := self._refresh()):
            return
        hovered, typed = self._pane_at(*self._mouse), self._with_keys()
        with self._view.window.default_camera.activate():
            for pane in panes:
                hover = pane.row_at(*self._mouse) if pane is hovered else None
                pane.draw(hover, has_keys=pane is typed)

    @cached_property
    def _pictures(self) -> tuple[Textures, Animations]:
        textures = Textures(None)
        return textures, Animations(self._art or {}, textures)

    def _refresh(self) -> list[Pane]:
        if not (self._panes or self._visits or self._has_any()):
            return []
        old, self._panes = self._panes, {}
        for key, component, page in self._pages():
            before, pane = old.pop(key, (None, None))
            is_edited = before is component and key[2] is Menu
            if pane is None or not (is_edited or pane.page.identity == page.identity):
                pane = Pane(page, self._theme, *self._pictures)
                _ = self._players[0].gamepads  # which starts the search for them
            pane.lay_out(page, *self._view.window.size)
            self._panes[key] = component, pane
        shown = [(key, component) for key, (component, _) in self._panes.items()]
        self._visits = {key: it for key, it in self._visits.items() if key in shown}
        return [pane for _, pane in self._panes.values()]

    def _has_any(self) -> bool:
        return any(internals(world).has_any(Menu, Options, SaveSlots) for world in self._worlds)

    def _pages(self) -> Iterator[tuple[Key, object, Page]]:
        for world in self._worlds:
            for entity, menu in world.query(Menu):
                page = page_of(world, entity, menu, self._presser(world, entity))
                if page.rows or page.title or page.back:
                    yield (world, entity, Menu), menu, page
            for entity, options in world.query(Options):
                settings = self._settings or self._needs_folder(options)
                page = settings.page(options.title, self._presser(world, entity))
                yield (world, entity, Options), options, page
            for entity, slots in world.query(SaveSlots):
                key = world, entity, SaveSlots
                if (key, slots) not in self._visits:
                    folder, level = self._folder or self._needs_folder(slots), self._worlds[0]
                    note = partial(filled_in, world, entity, slots, slots.note, slots.shows)
                    press = self._presser(world, entity)
                    self._visits[key, slots] = Slots(
                        slots, folder, level, note, press, self._languages
                    )
                yield key, slots, self._visits[key, slots].page()

    def _needs_folder(self, component: object) -> NoReturn:
        raise MienError(
            f"{type(component).__name__} needs somewhere to keep the player's files. "
            'Write WorldView(..., folder="Your Game").'
        )

    def _presser(self, world: World, entity: Entity) -> Press:
        def press(action: str) -> None:
            self._controls_of(internals(world).own_player(entity) or 1).tap(action)
            self.has_pressed = True

        return press

    def _pane_at(self, x: float, y: float) -> Pane | None:
        panes = (pane for _, pane in reversed(self._panes.values()))
        return next((pane for pane in panes if pane.box.point_in_rect((x, y))), None)

    def _with_keys(self) -> Pane | None:
        """The pane that gets the keys: the frontmost column, or else the frontmost toolbar."""
        panes = [pane for _, pane in self._panes.values()]
        return max(reversed(panes), key=lambda pane: not pane.page.is_toolbar, default=None)

    def _is_listening(self) -> bool:
        is_showing = self._view.window.current_view is self._view
        return is_showing and not any(each.capturing for each in self._players)

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        is_taken, name_of = False, keyboard_of(self._view.window).name
        if event == "on_key_press":
            is_taken = self._take(
                name_of(details[0]) or "", bool(details[1] & arcade.key.MOD_SHIFT)
            )
        elif event == "on_deactivate" or (
            event == "on_key_release" and name_of(details[0]) == self._held
        ):
            self._let_go()
        elif event == "on_mouse_leave":
            self._mouse = -1, -1
        elif event.startswith("on_mouse") and self._is_listening():
            is_taken = self._take_mouse(event, *details)
        if not is_taken:
            pass_on(event, *details)

    def _take(self, name: str, is_shifted: bool = False) -> bool:
        """Whether a menu has used this key or pad button."""
        if not (self._is_listening() and self._refresh() and (pane := self._with_keys())):
            return False
        page, meaning = pane.page, _MEANINGS.get(name)
        row = None if pane.focus is None else page.rows[pane.focus]
        if meaning == "press" and row and pane.focus not in pane.boxes:
            pane.is_scrolled = False  # show what it would press
        elif meaning == "press" and row and row.press:
            pane.pressed = pane.focus
            if page.is_toolbar:
                pane.focus = None
            row.press()
        elif meaning == "back" and page.back:
            page.back()
        elif page.is_toolbar:
            is_bound = any(name in it for each in self._players for it in each.bindings.values())
            if name not in _TOOLBAR_STEPS or is_bound:
                return False
            pane.move_focus(-1 if is_shifted else _TOOLBAR_STEPS[name])
        elif meaning in ("up", "down"):
            pane.move_focus(1 if meaning == "down" else -1)
        elif meaning in ("left", "right") and row and row.slider:
            pane.is_scrolled = False
            level, slide = row.slider
            slide(level + (0.1 if meaning == "right" else -0.1))
        elif meaning in (None, "back"):
            return False
        self._held, self._until_repeat = name, DELAY
        return True

    def _let_go(self) -> None:
        self._held = ""
        for _, pane in self._panes.values():
            pane.pressed = None

    def _take_mouse(self, event: str, x: int, y: int, *details: Any) -> bool:
        self._mouse = x, y
        if event == "on_mouse_drag" and self._taken:
            self._slide(x)
            return True
        if event not in ("on_mouse_press", "on_mouse_release", "on_mouse_scroll"):
            return False
        self._refresh()
        pane = self._pane_at(x, y)
        if event == "on_mouse_release":
            return self._release(pane, x, y, details[0])
        if event == "on_mouse_press":
            self._taken.discard(details[0])  # its release may have gone to another view
            if pane:
                self._press(pane, x, y, details[0])
        elif pane:  # a touchpad gives parts of a notch
            self._notches, whole = math.modf(self._notches + details[1])
            pane.scroll(-int(whole))
        return pane is not None

    def _press(self, pane: Pane, x: int, y: int, button: int) -> None:
        self._taken.add(button)
        number = pane.row_at(x, y)
        if button != arcade.MOUSE_BUTTON_LEFT or number is None:
            return
        row, bar = pane.page.rows[number], pane.slider_of(number)
        if row.press:
            pane.focus = None if pane.page.is_toolbar else number
            # A click on a slider's words must not turn it right down, or right up.
            if not row.slider or bar.left - 10 <= x <= bar.right + 10:
                pane.pressed = number
                self._slide(x)

    def _slide(self, x: int) -> None:
        """A slider that is held follows the mouse anywhere."""
        for _, pane in self._panes.values():
            if pane.pressed in pane.boxes and (slider := pane.page.rows[pane.pressed].slider):
                bar = pane.slider_of(pane.pressed)
                _, slide = slider
                slide((x - bar.left) / bar.width)

    def _release(self, pane: Pane | None, x: int, y: int, button: int) -> bool:
        if button not in self._taken:
            return False
        self._taken.remove(button)
        if button == arcade.MOUSE_BUTTON_LEFT:
            number = pane.pressed if pane and pane.pressed == pane.row_at(x, y) else None
            row = pane.page.rows[number] if pane and number is not None else None
            self._let_go()
            # The second half of a double click must not answer the question that the first asked.
            is_hasty = pane and pane.page.is_question and (x, y) == self._clicked_at
            self._clicked_at = (-1, -1) if is_hasty else (x, y)
            if row and row.press and not (row.slider or is_hasty):
                row.press()
        return True
