"""Putting components back as they were, in place, after code that should only have read them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from operator import is_
from random import Random
from typing import Any

from mien.codec.columns import columns_of
from mien.codec.graph import Shallow, reachable
from mien.codec.layout import layout_of
from mien.codec.libraries import is_array


class Undo:
    def __init__(self, components: Iterable[object]) -> None:
        by_class: defaultdict[type, list[Any]] = defaultdict(list)
        for value in reachable(components).values():
            by_class[type(value)].append(value)
        #: Many of one class are noted a field at a time, and the rest one by one.
        self._columns: list[tuple[list[Any], dict[str, list[Any]]]] = []
        self._others: list[tuple[Any, Shallow, Any]] = []
        for cls, values in by_class.items():
            if (columns := columns_of(values, cls)) is not None:
                self._columns.append((values, columns))
            elif layout_of(cls).is_record or not layout_of(cls).immutable:
                self._others += ((value, Shallow.of(value), _raw(value)) for value in values)

    def apply(self) -> bool:
        """Returns whether a set had changed. Its members are back then, but not its order."""
        changed = []
        for values, columns in self._columns:
            now = columns_of(values, type(values[0]))
            if now is None or not all(all(map(is_, now[n], columns[n])) for n in columns):
                for value, *row in zip(values, *columns.values()):
                    changed.append((value, Shallow([], dict(zip(columns, row)))))
        for value, before, raw in self._others:
            if not before.is_like(Shallow.of(value)):
                changed.append((value, before))
            if raw is not None:
                _put_raw(value, raw)
        for value, before in changed:
            before.put_in(value)
        return any(isinstance(value, set) for value, _ in changed)


def _raw(value: Any) -> Any:
    """A copy of data that is no Python object, such as an array's numbers."""
    if isinstance(value, Random):
        return Random.getstate(value)
    layout = layout_of(type(value))
    if layout.is_library_value and layout.native:
        return layout.native.split(value)
    return copy(value) if isinstance(value, bytearray | array) or is_array(value) else None


def _put_raw(value: Any, raw: Any) -> None:
    layout = layout_of(type(value))
    if isinstance(value, Random):
        Random.setstate(value, raw)
    elif layout.is_library_value and layout.native and layout.native.fill:
        layout.native.fill(value, raw)
    else:
        with suppress(ValueError):  # it is read-only
            value[... if is_array(value) else slice(None)] = raw
