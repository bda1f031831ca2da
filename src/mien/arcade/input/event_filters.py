"""Seeing a window's events before its view does."""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakMethod

import arcade
import pyglet

from mien.arcade.input.wheel import upward

#: Takes a function that passes an event on, the event's name, and its arguments.
Filter = Callable[..., None]


def add_filter(window: arcade.Window, method: Filter) -> None:
    """Send each event through a method, for as long as its object lives. The newest goes first.

    A pushed handler would not do: arcade puts each view that it shows on top of those, and a view
    that handles an event hides it from all that are below.
    """
    filters: Any = window.dispatch_event
    if not isinstance(filters, _Filters):
        filters = window.dispatch_event = _Filters(window)
    filters.add(method)


class _Filters:
    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        self._dispatch: Callable[..., Any] = window.dispatch_event
        self._methods: list[WeakMethod[Filter]] = []
        # On Windows, pyglet does not scale the mouse of a window that opens in full screen.
        is_stretched = pyglet.options.dpi_scaling == "stretch"
        if is_stretched and window.fullscreen and hasattr(window, "_mouse_scale"):
            window._mouse_scale = window.scale  # noqa: SLF001

    def add(self, method: Filter) -> None:
        self._methods = [*(each for each in self._methods if each()), WeakMethod(method)]

    def __call__(self, *event: Any) -> None:
        dispatch = self._dispatch
        if event[0] == "on_mouse_scroll":
            name, x, y, across, turn = event
            # On Windows, pyglet scales every point but this one.
            scale = getattr(self._window, "_mouse_scale", 1)
            event = name, x / scale, y / scale, across, upward(turn)
            dispatch = self._dispatch_scroll
        for method in filter(None, [each() for each in self._methods]):
            dispatch = partial(method, dispatch)
        dispatch(*event)

    def _dispatch_scroll(self, name: str, x: float, y: float, across: float, up: float) -> None:
        """A game's own handlers get the wheel as pyglet gives it."""
        self._dispatch(name, x, y, across, upward(up))
