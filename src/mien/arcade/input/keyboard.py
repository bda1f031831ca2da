"""Which keys are down, whichever view is showing."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from weakref import WeakMethod, WeakSet

import arcade
from pyglet.window.key import KeyStateHandler

from mien.arcade.input.bindings import MODIFIERS, WHEEL_DOWN, WHEEL_UP, key_name, mouse_name
from mien.arcade.input.event_filters import add_filter

#: From a shifted symbol to its key, where there is no X server to ask.
_US_LAYOUT = str.maketrans('~!@#$%^&*()_+{}|:"<>?', "`1234567890-=[]\\;',./")


class Keyboard:
    """Sees a press after the window's other handlers, so that a view or a GUI can consume it.

    It sees a release before them, since a missed one would leave an action down.
    """

    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        self._keys = window.keyboard or KeyStateHandler()
        if window.keyboard is None:
            window.push_handlers(self._keys)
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
        down = {name[1:] for name in self.down() if name[0] in "lr"}
        return sum(bits for name, bits in MODIFIERS.items() if name in down)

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

    def names(self, symbol: int) -> set[str]:
        """With Shift down, X11 reports the key "1" as "!". Either may be what is bound."""
        return {key_name(symbol), key_name(self._unshifted(symbol))}

    def _tell(self, event: str, *details: Any) -> None:
        for listener in list(self.listeners):
            getattr(listener, event)(*details)

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        if event == "on_deactivate":
            self._keys.data.clear()
        elif event == "on_key_release":
            # "!" may be released as "1". If pyglet still listed it, its next press would be lost.
            listed: set[int] = getattr(self._window, "pressed_keys", set())
            released = self._unshifted(details[0])
            for symbol in {*self._keys.data, *listed}:
                if self._unshifted(symbol) == released:
                    self._keys.data.pop(symbol, None)
                    listed.discard(symbol)
        pass_on(event, *details)

    def _unshifted(self, symbol: int) -> int:
        if (display := getattr(self._window, "_x_display", None)) is None:
            return _US_LAYOUT.get(symbol, symbol)
        from pyglet.libs.x11 import xlib

        # For a symbol that pyglet has no name for, it gives the key's code, shifted up.
        code = symbol >> 32 or xlib.XKeysymToKeycode(display, symbol)
        return int(xlib.XKeycodeToKeysym(display, code, 0)) or symbol


@cache
def keyboard_of(window: arcade.Window) -> Keyboard:
    return Keyboard(window)


def pressed_in(event: str, details: tuple[Any, ...]) -> str | None:
    """The name of the key or mouse button, if this event is a press."""
    if event == "on_mouse_scroll" and details[3]:
        return WHEEL_UP if details[3] > 0 else WHEEL_DOWN
    if event == "on_key_press":
        return key_name(details[0])
    return mouse_name(details[2]) if event == "on_mouse_press" else None
