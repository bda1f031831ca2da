"""Which keys are down, whichever view is showing."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from weakref import WeakMethod, WeakSet

import arcade
from pyglet.window import key

from mien.arcade.input.bindings import key_name
from mien.arcade.input.event_filters import add_filter
from mien.arcade.input.x11_keys import X11Keys

_MODIFIER_KEYS = {
    **dict.fromkeys([key.LCTRL, key.RCTRL], key.MOD_CTRL),
    **dict.fromkeys([key.LALT, key.RALT, key.LOPTION, key.ROPTION], key.MOD_ALT),
    **dict.fromkeys([key.LSHIFT, key.RSHIFT], key.MOD_SHIFT),
    **dict.fromkeys([key.LCOMMAND, key.RCOMMAND, key.LWINDOWS, key.RWINDOWS], key.MOD_COMMAND),
}
#: The symbols that Shift can change: digits, punctuation, and macOS's None for any with no name.
_SHIFTABLE = {None, *range(key.EXCLAMATION, key.ASCIITILDE + 1)} - {*range(key.A, key.Z + 1)}


class Keyboard:
    """Sees a press after the window's other handlers, so that a view or a GUI can consume it.

    It sees a release before them, since a missed one would leave an action down.
    """

    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        self._keys = window.keyboard or key.KeyStateHandler()
        if window.keyboard is None:
            window.push_handlers(self._keys)
        self._x11 = X11Keys(window)
        #: By symbol, whether Shift was down at its last press.
        self._was_shifted: dict[int | None, bool] = {}
        #: Their methods are called for these events. They are not pushed themselves: pyglet can
        #: drop the wrong handlers when one of those is collected.
        self.listeners = WeakSet[Any]()
        window.push_handlers(
            on_key_press=partial(self._tell, "on_key_press"),
            on_mouse_press=partial(self._tell, "on_mouse_press"),
            on_mouse_scroll=partial(self._tell, "on_mouse_scroll"),
            on_mouse_motion=partial(self._tell, "on_mouse_motion"),
            on_mouse_drag=partial(self._tell, "on_mouse_motion"),
        )
        add_filter(window, self._filter)

    def down(self) -> set[str]:
        return {
            name for it, is_down in self._keys.data.items() if is_down for name in self.names(it)
        }

    def modifiers(self) -> int:
        """Those that are down, as pyglet's bits."""
        return sum({bit for symbol, bit in _MODIFIER_KEYS.items() if self._keys[symbol]})

    def is_typing(self) -> bool:
        """Whether an `arcade.gui` text box has the focus. It lets key presses through."""
        if (gui := sys.modules.get("arcade.gui")) is None:
            return False
        for handlers in self._window._event_stack:  # noqa: SLF001 (nothing else lists the managers)
            handler = handlers.get("on_text")
            manager = getattr(handler() if type(handler) is WeakMethod else None, "__self__", None)
            if isinstance(manager, gui.UIManager) and any(
                isinstance(widget, gui.UIInputText) and widget.active
                for widget in manager.walk_widgets(layer=None)
            ):
                return True
        return False

    def name(self, symbol: int | None) -> str | None:
        """The name of the key that gave this symbol. macOS gives None for a key with no name."""
        return None if symbol is None else key_name(self._x11.plain.get(symbol, symbol))

    def names(self, symbol: int | None) -> set[str]:
        """With Shift down, X11 reports the key "1" as "!". Either may be what is bound."""
        if symbol and (name := self.name(symbol)):
            return {key_name(symbol), name}
        return set()

    def _tell(self, event: str, *details: Any) -> None:
        for listener in list(self.listeners):
            getattr(listener, event)(*details)

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        # X11 reports no press of a symbol that pyglet still lists as down.
        listed: set[int] = getattr(self._window, "pressed_keys", set())
        if event == "on_key_press":
            self._was_shifted[details[0]] = bool(details[1] & key.MOD_SHIFT)
        elif event in ("on_key_release", "on_deactivate"):
            for symbol in {*self._keys.data, *listed}:
                if event == "on_deactivate" or self._lets_go(symbol, *details):
                    self._keys.data.pop(symbol, None)
                    listed.discard(symbol)
        pass_on(event, *details)

    def _lets_go(self, symbol: int, released: int | None, modifiers: int) -> bool:
        """If a release may have been this key's, it counts, so that no key can stick."""
        if symbol == released:
            return True
        if released in self._x11.codes:
            return self._x11.codes.get(symbol) == self._x11.codes[released]
        if released in (key.LCOMMAND, key.RCOMMAND):  # macOS reports no release under Command
            return symbol not in _MODIFIER_KEYS
        # On macOS "1" comes up as "!", or as whatever else the layout has there.
        has_shift_changed = self._was_shifted.get(symbol) != bool(modifiers & key.MOD_SHIFT)
        return has_shift_changed and {symbol, released} <= _SHIFTABLE


@cache
def keyboard_of(window: arcade.Window) -> Keyboard:
    return Keyboard(window)
