"""Seeing a window's events before its view does."""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakMethod

import arcade

#: Takes a function that passes an event on, the event's name, and its arguments.
Filter = Callable[..., None]


def add_filter(window: arcade.Window, method: Filter) -> None:
    """Send each event through a method, for as long as its object lives. The newest goes first.

    A pushed handler would not do: arcade puts each view that it shows on top of those, and a view
    that handles an event hides it from all that are below.
    """
    filters: Any = window.dispatch_event
    if not isinstance(filters, _Filters):
        filters = window.dispatch_event = _Filters(filters)
    filters.add(method)


class _Filters:
    def __init__(self, dispatch: Callable[..., Any]) -> None:
        self._dispatch = dispatch
        self._methods: list[WeakMethod[Filter]] = []

    def add(self, method: Filter) -> None:
        self._methods = [*(each for each in self._methods if each()), WeakMethod(method)]

    def __call__(self, *event: Any) -> None:
        dispatch = self._dispatch
        for method in filter(None, [each() for each in self._methods]):
            dispatch = partial(method, dispatch)
        dispatch(*event)
