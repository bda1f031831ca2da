"""Working the menus of a view's worlds by mouse, keyboard and gamepad."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import arcade
from arcade import key

from mien.arcade.clock import LONGEST_FRAME
from mien.arcade.input.bindings import MODIFIERS
from mien.arcade.input.controls import Controls
from mien.arcade.input.event_filters import add_filter
from mien.arcade.input.keyboard import keyboard_of
from mien.arcade.input.wheel import Notches
from mien.arcade.menus.dialogue import Dialogue
from mien.arcade.menus.pane import Pane
from mien.arcade.menus.panes import Panes
from mien.arcade.menus.text_box import TextBox

_WAYS = "up", "down", "left", "right"
_MEANINGS = {
    name: way for way in _WAYS for name in (way, f"pad dpad {way}", f"pad leftstick {way}")
}
_MEANINGS |= {"enter": "press", "num enter": "press", "pad a": "press"}
_MEANINGS |= {"escape": "back", "pad b": "back"}
_TOOLBAR_STEPS = {"tab": 1, "pad rightshoulder": 1, "pad leftshoulder": -1}
#: What a text box leaves to its menu, or to the game.
_NOT_TYPED = re.compile(r"up|down|(num )?enter|escape|tab|f\d+|pad .*")
#: The seconds before a direction that is held repeats, and between repeats.
DELAY, REPEAT = 0.4, 0.07


class Menus:
    """Draws and works `panes`. What they take, a game does not get."""

    def __init__(self, view: arcade.View, panes: Panes, players: Sequence[Controls]) -> None:
        self._view, self._panes, self._players = view, panes, players
        self._mouse = self._clicked_at = -1, -1
        self._notches = Notches()
        #: The mouse buttons that went down on a menu, and the key or pad button that is down.
        self._taken: set[int] = set()
        self._held, self._until_repeat = "", 0.0
        #: The last key, while it is down, if it went down outside a text box. So the E that opens
        #: one, or the S that moves the focus to one, is not typed in it.
        self._untyped: str | None = None
        add_filter(view.window, self._filter)
        players[0].takes_pad_press = self._take

    @property
    def is_modal(self) -> bool:
        """Whether a menu has stopped the game."""
        return self._panes.modal is not None

    def update(self, delta_time: float) -> None:
        """Call once a frame."""
        self._panes.update(delta_time)
        if self._held.startswith("pad") and self._held not in self._players[0].gamepads.strengths():
            self._let_go()
        self._until_repeat -= min(delta_time, LONGEST_FRAME)  # or a hitch would repeat a tap
        if self._held and self._until_repeat < 0 and self._meaning(self._held) in _WAYS:
            self._take(self._held)
            self._until_repeat = REPEAT

    def draw(self, is_behind: bool) -> None:
        """Call twice a frame: for the panes behind a pause screen, and then for the rest."""
        if is_behind:
            self._refresh()
        panes = [it for it in self._panes.drawn if (it in self._panes.behind) == is_behind]
        if not panes:
            return
        hovered, typed = self._pane_at(*self._mouse), self._with_keys()
        with self._view.window.default_camera.activate():
            for pane in panes:
                hover = pane.row_at(*self._mouse) if pane is hovered else None
                pane.draw(hover, has_keys=pane is typed)

    def _refresh(self) -> list[Pane]:
        self._panes.refresh(*self._view.window.size)
        if self._panes.drawn:
            _ = self._players[0].gamepads  # which starts the search for them
        return self._panes.drawn

    def _pane_at(self, x: float, y: float) -> Pane | None:
        return next((pane for pane in reversed(self._panes.live) if pane.contains(x, y)), None)

    def _with_keys(self) -> Pane | None:
        """The pane that gets the keys: the frontmost column, or else the frontmost toolbar."""
        panes = reversed(self._panes.live)
        return max(panes, key=lambda pane: not pane.page.is_toolbar, default=None)

    def _is_listening(self) -> bool:
        is_showing = self._view.window.current_view is self._view
        return is_showing and not any(each.capturing for each in self._players)

    def _listener(self) -> Pane | None:
        return self._with_keys() if self._is_listening() and self._refresh() else None

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        is_taken, name_of = False, keyboard_of(self._view.window).name
        if event == "on_key_press":
            self._untyped = name_of(details[0])
            is_taken = self._take(self._untyped or "", details[1])
        elif event == "on_key_release":
            if name_of(details[0]) == self._untyped:
                self._untyped = None
            if name_of(details[0]) == self._held:
                self._let_go()
        elif event == "on_deactivate":
            self._untyped = None
            self._let_go()
        elif event in ("on_text", "on_text_motion", "on_text_motion_select"):
            is_taken = self._take_text(details[0])
        elif event == "on_mouse_leave":
            self._mouse = -1, -1
        elif event.startswith("on_mouse") and self._is_listening():
            is_taken = self._take_mouse(event, *details)
        if not is_taken:
            pass_on(event, *details)

    def _take_text(self, typed: str | int) -> bool:
        """Letters, or one of pyglet's motions. The system repeats both while a key is held."""
        if not ((pane := self._listener()) and (box := _text_box_of(pane))):
            return False
        if self._untyped is None:
            pane.is_scrolled = False
            if isinstance(typed, str):
                box.type(typed)
            elif typed == key.MOTION_BACKSPACE:
                box.erase()
        return True

    def _meaning(self, name: str) -> str | None:
        bindings = (each.bindings for each in self._players)
        bound = (way for each in bindings for way in _WAYS if name in each.get(way, ()))
        return _MEANINGS.get(name) or next(bound, None)

    def _take(self, name: str, modifiers: int | None = None) -> bool:
        """Whether a menu has used this key or pad button. Only a key's press has `modifiers`."""
        if not (pane := self._listener()) or self._is_another_players(name, pane):
            return False
        pane.has_chosen = False
        if (box := _text_box_of(pane)) and not _NOT_TYPED.fullmatch(name):
            if modifiers is not None:
                self._untyped, self._held = None, ""
                if name == "v" and _is_shortcut(modifiers):
                    box.paste(self._view.window)
            return True
        if not self._work(pane, name, is_shifted=bool((modifiers or 0) & key.MOD_SHIFT)):
            return False
        self._held, self._until_repeat = name, DELAY
        return True

    def _is_another_players(self, name: str, pane: Pane) -> bool:
        """At one keyboard, the others walk on while a player is in a menu of their own."""
        if len(self._players) == 1 or (meaning := self._meaning(name)) not in _WAYS:
            return False
        owner = self._panes.owner_of(pane)
        keys = {it.player: it.bindings.get(meaning, ()) for it in self._players}
        own = keys.get(owner or 0)
        is_bound = any(name in it for it in keys.values())
        return bool(own and name not in own and is_bound and not _text_box_of(pane))

    def _work(self, pane: Pane, name: str, is_shifted: bool) -> bool:
        page, row, meaning = pane.page, pane.row, self._meaning(name)
        if isinstance(pane, Dialogue):
            meaning = "press" if name == "space" else meaning
            if not pane.is_asking:
                if meaning == "press":
                    pane.go_on()
                return meaning == "press"
        if meaning == "press" and row and pane.focus not in pane.boxes:
            pane.is_scrolled = False  # show what it would press
        elif meaning == "press" and row and row.press:
            pane.pressed, pane.has_chosen = pane.focus, True
            if page.is_toolbar:
                pane.focus = None
            row.press()
        elif meaning == "back" and page.is_toolbar and row and row.text_box:
            pane.focus = None
        elif meaning == "back" and page.back:
            page.back()
        elif page.is_toolbar:
            is_bound = any(name in it for each in self._players for it in each.bindings.values())
            if name not in _TOOLBAR_STEPS or is_bound:
                return False
            pane.move_focus(-1 if is_shifted else _TOOLBAR_STEPS[name])
        elif name == "tab" and row and row.text_box:
            pane.move_focus(-1 if is_shifted else 1)
        elif meaning in ("up", "down") and page.rows:
            pane.move_focus(1 if meaning == "down" else -1)
        elif meaning in ("left", "right") and row and row.slider:
            pane.is_scrolled = False
            level, slide = row.slider
            slide(level + (0.1 if meaning == "right" else -0.1))
        else:
            return name in _MEANINGS and meaning != "back"
        return True

    def _let_go(self) -> None:
        self._held = ""
        for pane in self._panes.drawn:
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
            return self._press(pane, x, y, details[0])
        if pane:
            pane.scroll(-self._notches.after(details[1]))
        return pane is not None

    def _press(self, pane: Pane | None, x: int, y: int, button: int) -> bool:
        self._taken.discard(button)  # its release may have gone to another view
        for other in self._panes.live:
            other.has_chosen = False
            if other.page.is_toolbar and _text_box_of(other):
                other.focus = None
        if pane is None and isinstance(self._panes.modal, Dialogue):
            pane = self._panes.modal  # with the game stopped, a click anywhere goes on
        if pane is None:
            return False
        self._taken.add(button)
        if button == arcade.MOUSE_BUTTON_LEFT:
            if (number := pane.row_at(x, y)) is not None:
                self._press_row(pane, number, x)
            elif isinstance(pane, Dialogue):
                pane.go_on()
        return True

    def _press_row(self, pane: Pane, number: int, x: int) -> None:
        row, bar = pane.page.rows[number], pane.slider_of(number)
        if row.text_box:
            pane.focus, row.text_box.is_selected = number, False
        elif row.press:
            pane.focus = None if pane.page.is_toolbar else number
            # A click on a slider's words must not turn it right down, or right up.
            if not row.slider or bar.left - 10 <= x <= bar.right + 10:
                pane.pressed = number
                self._slide(x)

    def _slide(self, x: int) -> None:
        """A slider that is held follows the mouse anywhere."""
        for pane in self._panes.live:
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
            if pane and row and row.press and not (row.slider or is_hasty):
                pane.has_chosen = True
                row.press()
        return True


def _text_box_of(pane: Pane) -> TextBox | None:
    """The one that has the focus."""
    is_speaking = isinstance(pane, Dialogue) and not pane.is_asking
    return pane.row.text_box if pane.row and not is_speaking else None


def _is_shortcut(modifiers: int) -> bool:
    """Ctrl with Alt is how Windows reports AltGr, which types a letter."""
    is_held = modifiers & (MODIFIERS["ctrl"] | MODIFIERS["command"])
    return bool(is_held) and not modifiers & MODIFIERS["alt"]
