"""Checksums of values, which depend on what a save would hold of them and on nothing else.

A checksum is the same in any process, for any order of a set, and whether two equal lists are one
object or two. Values that lead back to each other have no first one, so they are hashed together.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from gc import get_referents
from hashlib import blake2b
from itertools import takewhile
from math import inf, isnan
from random import Random
from typing import Any, NamedTuple

from msgspec import Raw

from mien.codec.assets import ASSET_NAMES, ASSET_TYPES, is_asset
from mien.codec.columns import is_text
from mien.codec.field_code import FieldCode
from mien.codec.file_names import with_names
from mien.codec.graph import is_plain
from mien.codec.layout import Layout, layout_of
from mien.codec.natives import SCALARS
from mien.codec.packing import parse, write
from mien.codec.refusal import Refusal, ask

#: A value with more parts or bytes than this is hashed once, however often it is reached.
MANY, LONG = 32, 256
#: Whether a NaN is negative depends on the processor, and a save does not say.
_NEGATIVE_NAN = b"\xcb\xff\xf8"


class _Members(list[Any]):
    """A set's members, whose order does not count."""


class _Link(NamedTuple):
    """In place of a part that is in a cycle, and has no hash yet."""

    position: int


class Checksum:
    """Turns values into *plain* ones, which msgpack writes as they are, and hashes those."""

    def __init__(self, random: Random | None = None) -> None:
        """A field that holds `random`, the world's generator, is hashed as just that name."""
        self._known: dict[int, Any] = {id(random): ("world.random",)}
        #: Kept alive, so that no id is used again.
        self._met: list[Any] = []
        #: Tarjan's search for cycles. Until a value has its hash, `_known` has its position in
        #: `_met`. This is the earliest such position that the present value leads to.
        self._earliest = inf
        #: By position, the class and parts of each value that waits for the rest of its cycle.
        self._looped: dict[int, tuple[type, list[Any]]] = {}
        #: What each value in a cycle was given, so that an equal one outside it gets the same.
        self._aliases: dict[tuple[str, bytes], Any] = {}

    def each(self, values: Sequence[Any]) -> list[Any]:
        return [it if type(it) in SCALARS else self._plain(it) for it in values]

    def of(self, value: Any) -> int:
        return self.of_plain(self.each([value]))

    def of_plain(self, plain: Any) -> int:
        return int.from_bytes(blake2b(_write(plain), digest_size=8).digest())

    def encode(self, plain: Any) -> bytes:
        data = _write(plain)
        return data if len(data) <= LONG else write(blake2b(data, digest_size=16).digest())

    def _plain(self, value: Any) -> Any:
        key, cls = id(value), type(value)
        if key in self._known:
            if type(known := self._known[key]) is not int:
                return known
            self._earliest = min(self._earliest, known)
            return _Link(known)
        if key in ASSET_NAMES:
            return "asset", ASSET_NAMES[key]
        parts: Any
        if cls is tuple or cls is list or cls is _Members:
            parts = value
        elif cls is dict:
            parts = [*value, *value.values()]
        elif isinstance(value, type):
            return "class", value.__name__
        else:
            try:
                parts = _parts(value)
            except Refusal:  # no snapshot has one, but `explain` takes any world
                return "object", key
        if len(parts) <= MANY and SCALARS.issuperset(map(type, parts)):
            return cls.__name__, parts
        position = self._known[key] = len(self._met)
        self._met.append(value)
        outer, self._earliest = self._earliest, inf
        plain = [it if type(it) in SCALARS else self._plain(it) for it in parts]
        earliest, self._earliest = self._earliest, outer
        if earliest is not inf:
            self._looped[position] = cls, plain
            if earliest == position:
                self._close(position)
            else:
                self._earliest = min(earliest, outer)
            return self._plain(value)
        data = self.encode(_sorted(plain) if cls is _Members else plain)
        alias = self._aliases.get((cls.__name__, data)) if self._aliases else None
        known = self._known[key] = alias or (cls.__name__, Raw(data))
        return known

    def _close(self, first: int) -> None:
        """Hash the values from this position on, which all lead to each other.

        Each round hashes each with its parts' last hashes, until that tells no more of them apart.
        """
        positions = list(takewhile(lambda at: at >= first, reversed(self._looped)))
        looped = {at: self._looped.pop(at) for at in positions}

        def describe(at: int, links: Mapping[int, Any]) -> tuple[str, bytes]:
            cls, parts = looped[at]
            plain = [links[it.position] if type(it) is _Link else it for it in parts]
            return cls.__name__, self.encode(_sorted(plain) if cls is _Members else plain)

        sums, told_apart = dict.fromkeys(looped, 0), 0
        while (distinct := len(set(sums.values()))) > told_apart:
            told_apart = distinct
            sums = {at: self.of_plain((sums[at], describe(at, sums))) for at in looped}
        whole = self.of_plain(sorted(set(sums.values())))
        final = {at: ("cycle", whole, sums[at]) for at in looped}
        for at, plain in final.items():
            self._known[id(self._met[at])] = self._aliases[describe(at, final)] = plain


def _sorted(members: list[Any]) -> list[bytes]:
    return sorted(map(_write, members))


def _parts(value: Any) -> Sequence[Any]:
    layout = layout_of(type(value))
    if layout.is_record and (fields := _reader(layout)(value)) is not None:
        if layout.files:
            fields = list(fields)
            for at in map(layout.names.index, layout.files):
                fields[at : at + 1] = with_names(fields[at : at + 1], ASSET_NAMES)
        return fields
    if layout.is_enum:
        return [value._name_ or value._value_]
    if layout.codec:
        return [ask(layout.codec.encode, value)]
    state = layout.state(value)
    if type(state) is dict and not layout.setstate:
        if layout.is_record and state.keys() == layout.fields.keys():
            return [state[name] for name in layout.names]
        known = state.keys() & {*layout.fields, *layout.derived}
        state = {name: state[name] for name in sorted(known)} | state  # the rest keep their order
    if not layout.native:
        return [state, None]
    payload = layout.native.split(value)
    if isinstance(value, set | frozenset):
        is_bare = is_plain(payload) and not (tuple in ASSET_TYPES and _has_asset(payload))
        payload = _sorted(payload) if is_bare else _Members(payload)
    return [state, payload]


_SOURCE = """
def read(value):
    try:
        {read}
    except AttributeError:
        return None
    return None if {has_others} else [{variables}]
"""


@lru_cache(4096)
def _reader(layout: Layout) -> Callable[[Any], Sequence[Any] | None]:
    """A class's `declared_values`, as generated code if it can be."""
    if not layout.is_regular:
        return layout.declared_values
    code = FieldCode(layout)
    variables = ", ".join(code.variables)
    source = _SOURCE.format(read=code.read, has_others=code.has_others, variables=variables)
    read: Callable[[Any], list[Any] | None] = code.run(source, {})["read"]
    return read


def _has_asset(plain: list[Any]) -> bool:
    return bool(plain) and (any(map(is_asset, plain)) or _has_asset(get_referents(*plain)))


def _write(plain: Any) -> bytes:
    try:
        data: bytes = write(plain)
    except (OverflowError, UnicodeError):
        return write(_writable(plain))
    # Other values can have these bytes too. `find` is quicker than `in`.
    return data if data.find(_NEGATIVE_NAN) < 0 else write(_writable(plain))


def _writable(plain: Any) -> Any:
    """msgpack has no huge ints, and no text with lone surrogates. A NaN loses its sign."""
    if type(plain) is Raw:
        return _writable(parse(plain))
    if type(plain) is float and isnan(plain):
        return abs(plain)
    if type(plain) is int and not -(2**63) <= plain < 2**64:
        return "int", hex(plain)
    if type(plain) is str and not is_text(plain):
        return plain.encode("utf-8", "surrogatepass")
    return list(map(_writable, plain)) if type(plain) in (list, tuple) else plain
