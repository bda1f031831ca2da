"""Checking fields against their annotations. It is lenient: an `int` fits a `float`."""

import typing
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from mien.codec.hints import hints_of, options_of

#: The types that are told apart. Any other, such as one of the game's classes, is an "object".
_KINDS = (type(None), bool, int, float, str, bytes, list, tuple, dict, set, frozenset)
_ALSO_FITS: dict[type, tuple[type, ...]] = {float: (int,), set: (frozenset,), frozenset: (set,)}
_SEQUENCES = (list, set, frozenset, deque)
#: How many containers deep to look.
_REACH = 3


class FieldValues(defaultdict[tuple[type, str], list[Any]]):
    """The values that were written or read, by class and field."""

    def __init__(self) -> None:
        super().__init__(list)

    def misfits(self) -> Iterator[tuple[type, str, set[str]]]:
        """Each class and field that has values of the wrong kinds, with those kinds' names."""
        for (cls, name), values in self.items():
            if kinds := _misfits(values, hints_of(cls).get(name, Any), _REACH):
                yield cls, name, kinds


def _misfits(values: Collection[Any], hint: Any, reach: int) -> set[str]:
    types = set(map(type, values))
    if all(cls is hint or (cls, hint) == (int, float) for cls in types):
        return set()  # the usual case, for which there is no need to read the hint
    options = [getattr(option, "__supertype__", option) for option in options_of(hint)]
    options = [kind for option in options for kind in _literal_kinds(option) or [option]]
    classes = [typing.get_origin(option) or option for option in options]
    if not all(map(_is_plain, classes)):
        return set()
    allowed = (*classes, *(also for cls in classes for also in _ALSO_FITS.get(cls, ())))
    is_strict = all(cls in _KINDS for cls in classes)
    found = {
        "None" if cls is type(None) else cls.__name__ if cls in _KINDS else "object"
        for cls in types
        if not issubclass(cls, allowed) and (is_strict or cls in _KINDS)
    }
    for cls, option in zip(classes, options):
        if reach and (inner := typing.get_args(option)) and classes.count(cls) == 1:
            alike = {id(value): value for value in values if type(value) is cls}.values()
            for items, item_hint in _insides(cls, alike, inner):
                found |= _misfits(items, item_hint, reach - 1)
    return found


def _literal_kinds(hint: Any) -> list[type]:
    values = typing.get_args(hint) if typing.get_origin(hint) is typing.Literal else ()
    return list(map(type, [None] if hint is None else values))


def _is_plain(cls: Any) -> bool:
    """Not `Any`, a protocol, a `TypedDict` or anything else that goes by more than its class."""
    is_special = cls is Any or getattr(cls, "_is_protocol", False) or typing.is_typeddict(cls)
    return isinstance(cls, type) and not is_special


def _insides(
    cls: type, values: Collection[Any], hints: tuple[Any, ...]
) -> Iterator[tuple[list[Any], Any]]:
    if cls is dict and len(hints) == 2:
        yield list(chain.from_iterable(values)), hints[0]
        yield list(chain.from_iterable(map(dict.values, values))), hints[1]
    elif cls in _SEQUENCES or (cls is tuple and hints[-1] is ...):
        yield list(chain.from_iterable(values)), hints[0]
    elif cls is tuple:
        for at, hint in enumerate(hints):
            yield [value[at] for value in values if len(value) > at], hint
