"""Which keys and mouse buttons are down, whichever view is showing."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any
from weakref import WeakMethod

import arcade
from arcade import key
from pyglet.window.key import KeyStateHandler

from mien.arcade.bindings import key_name, mouse_name
from mien.arcade.events import add_filter


class Keyboard:
    """Presses come up through the handlers, so that a view or a GUI can keep one for itself.

    Releases are taken before any handler, since a missed one would leave an action down.
    """

    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        #: For each key that is down, whether Shift was when it went down.
        self._shifted: dict[int, bool] = {}
        self._keys = window.keyboard or KeyStateHandler()
        if window.keyboard is None:
            window.push_handlers(self._keys)
        add_filter(window, self._filter)

    def down(self) -> set[str]:
        return {key_name(symbol) for symbol, is_down in self._keys.data.items() if is_down}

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

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        if event == "on_key_press":
            self._shifted[details[0]] = bool(details[1] & key.MOD_SHIFT)
        elif event == "on_deactivate":
            self._shifted.clear()
            self._keys.data.clear()
        elif event == "on_key_release":
            for other in self._same_key_as(details[0]):
                del self._shifted[other]
                # X11 would otherwise take its next press for a repeat, and drop it.
                getattr(self._window, "pressed_keys", set()).discard(other)
                self._keys.data.pop(other, None)
                pass_on(event, other, *details[1:])
            self._shifted.pop(details[0], None)
            self._keys.data.pop(details[0], None)
        pass_on(event, *details)

    def _same_key_as(self, released: int) -> list[int]:
        """On X11, a key that goes down as "1" comes up as "!" if Shift is pressed in between.

        Which symbols share a key depends on the layout, so this lists all that may.
        """
        was_shifted = self._shifted.get(released)
        return [
            other
            for other, shifted in self._shifted.items()
            if shifted != was_shifted and _shifts(released) and _shifts(other)
        ]


@cache
def keyboard_of(window: arcade.Window) -> Keyboard:
    return Keyboard(window)


def _shifts(symbol: int) -> bool:
    """Whether Shift may make another symbol of it. pyglet sees to letters itself."""
    is_sign = key.SPACE < symbol < 256 and not key.A <= symbol <= key.Z
    return is_sign or key.NUM_HOME <= symbol <= key.NUM_9 or symbol == key.TAB or symbol >= 2**32


def pressed_in(event: str, details: tuple[Any, ...]) -> str | None:
    """The name of the key or mouse button, if this event is a press."""
    if event == "on_key_press":
        return key_name(details[0])
    return mouse_name(details[2]) if event == "on_mouse_press" else None
