"""Types whose data is not in attributes, each as a payload of simpler values."""

import array
import base64
import datetime as dt
import random
import struct
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple
from uuid import UUID

SCALARS = frozenset({int, float, str, bool, bytes, type(None)})
#: The state of a `random.Random`.
TWISTER = struct.Struct("<625I")


class Native(NamedTuple):
    """A built-in base class. Only its own methods are used, so no subclass's code runs.

    An immutable one has `make`, which builds it from the payload. A mutable one starts empty and
    has `fill`, which lets it contain itself.
    """

    split: Callable[[Any], Any]
    make: Callable[[Any, Any], Any] | None = None
    fill: Callable[[Any, Any], object] | None = None


class Codec(NamedTuple):
    """A pair of functions for exactly one class."""

    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]
    immutable: bool = True
    built_in: bool = True


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _data(text: str) -> bytes:
    return base64.b64decode(text, validate=True)


def _pairs(items: Any) -> list[list[Any]]:
    return [[key, value] for key, value in items]


def _listed(items: Any) -> list[Any]:
    """A forged `range` in a list's place would unfold without end."""
    if type(items) is not list:
        raise TypeError(f"expected a list, not a {type(items).__name__}")
    return items


def keys_in(base: type, payload: Any) -> list[Any]:
    """What a set or dict with this built-in base class hashes, given its payload."""
    if not issubclass(base, dict):
        return _listed(payload)
    return [key for key, _ in _listed(payload[1] if base is defaultdict else payload)]


def _fill_dict(blank: Any, pairs: Any, base: Any = dict) -> None:
    for key, value in _listed(pairs):
        base.__setitem__(blank, key, value)


def _fill_default(blank: Any, payload: Any) -> None:
    factory, pairs = payload
    defaultdict.__init__(blank, factory)
    _fill_dict(blank, pairs)


NATIVES: dict[type, Native] = {
    int: Native(hex, lambda cls, text: int.__new__(cls, text, 16)),
    float: Native(float.__repr__, float.__new__),
    str: Native(
        lambda text: _text(str.encode(text, "utf-8", "surrogatepass")),
        lambda cls, text: str.__new__(cls, _data(text), "utf-8", "surrogatepass"),
    ),
    bytes: Native(_text, lambda cls, text: bytes.__new__(cls, _data(text))),
    tuple: Native(lambda items: list(tuple.__iter__(items)), tuple.__new__),
    frozenset: Native(lambda items: list(frozenset.__iter__(items)), frozenset.__new__),
    bytearray: Native(_text, fill=lambda blank, text: bytearray.extend(blank, _data(text))),
    list: Native(list.copy, fill=list.extend),
    set: Native(lambda items: list(set.__iter__(items)), fill=set.update),
    dict: Native(lambda items: _pairs(dict.items(items)), fill=_fill_dict),
    OrderedDict: Native(
        lambda items: _pairs(OrderedDict.items(items)), fill=partial(_fill_dict, base=OrderedDict)
    ),
    defaultdict: Native(
        lambda items: [items.default_factory, _pairs(dict.items(items))], fill=_fill_default
    ),
    deque: Native(
        lambda items: [list(deque.__iter__(items)), items.maxlen],
        fill=lambda blank, payload: deque.__init__(blank, _listed(payload[0]), payload[1]),
    ),
    random.Random: Native(
        lambda source: _text(TWISTER.pack(*source.getstate()[1])),
        fill=lambda blank, text: random.Random.setstate(
            blank, (3, TWISTER.unpack(_data(text)), None)
        ),
    ),
}


def _clock(kind: Any) -> Codec:
    return Codec(
        lambda value: [value.replace(tzinfo=None).isoformat(), value.tzinfo, value.fold],
        lambda parts: kind.fromisoformat(parts[0]).replace(tzinfo=parts[1], fold=parts[2]),
    )


CODECS: dict[type, Codec] = {
    complex: Codec(lambda z: [z.real, z.imag], lambda parts: complex(*parts)),
    range: Codec(lambda r: [r.start, r.stop, r.step], lambda parts: range(*parts)),
    slice: Codec(lambda s: [s.start, s.stop, s.step], lambda parts: slice(*parts)),
    Decimal: Codec(str, Decimal),
    Fraction: Codec(lambda f: [f.numerator, f.denominator], lambda p: Fraction(p[0], p[1])),
    UUID: Codec(str, UUID),
    type(Path()): Codec(Path.as_posix, Path),
    PurePosixPath: Codec(str, PurePosixPath),
    PureWindowsPath: Codec(str, PureWindowsPath),
    dt.date: Codec(dt.date.isoformat, dt.date.fromisoformat),
    dt.time: _clock(dt.time),
    dt.datetime: _clock(dt.datetime),
    dt.timedelta: Codec(lambda t: [t.days, t.seconds, t.microseconds], lambda p: dt.timedelta(*p)),
    dt.timezone: Codec(lambda zone: [*zone.__getinitargs__()], lambda parts: dt.timezone(*parts)),
    array.array: Codec(
        lambda a: [a.typecode, a.tolist()], lambda p: array.array(p[0], _listed(p[1])), False
    ),
}
