"""Checksums of values, which depend on what a save would hold of them and on nothing else.

A checksum is the same in any process, for any order of a set, and whether two equal lists are one
object or two. Values that lead back to each other have no first one, so they are hashed together.
"""

from collections.abc import Mapping, Sequence
from gc import get_referents
from hashlib import blake2b
from math import inf, isnan
from random import Random
from typing import Any, NamedTuple

from msgspec import Raw

from mien.codec.assets import ASSET_NAMES, ASSET_TYPES, is_asset
from mien.codec.columns import is_text
from mien.codec.copying import is_plain
from mien.codec.graph import SCALARS
from mien.codec.layout import layout_of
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

    key: int


class Checksum:
    """Turns values into *plain* ones, which msgpack writes as they are, and hashes those."""

    def __init__(self, random: Random | None = None) -> None:
        """A field that holds `random`, the world's generator, is hashed as just that name."""
        self._known: dict[int, Any] = {id(random): ("world.random",)}
        #: Kept alive, so that no id is used again.
        self._met: list[Any] = []
        #: Tarjan's search for cycles. By id, the position of each value that has no hash yet, and
        #: the earliest position that the present value leads to.
        self._open: dict[int, int] = {}
        self._earliest = inf
        #: By id, the class and parts of each open value that is known to be in a cycle.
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
            return self._known[key]
        if key in self._open:
            self._earliest = min(self._earliest, self._open[key])
            return _Link(key)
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
        self._met.append(value)
        position = self._open[key] = len(self._open)
        outer, self._earliest = self._earliest, inf
        plain = self.each(parts)
        if self._earliest is inf:
            del self._open[key]
            name, data = cls.__name__, self._encode_parts(cls, plain)
            alias = self._aliases and self._aliases.get((name, data))
            self._known[key] = alias or (name, Raw(data))
        else:
            self._looped[key] = cls, plain
            if self._earliest < position:
                self._earliest = min(self._earliest, outer)
                return _Link(key)
            self._close([self._open.popitem()[0] for _ in range(position, len(self._open))])
        self._earliest = outer
        return self._known[key]

    def _encode_parts(self, cls: type, plain: list[Any]) -> bytes:
        return self.encode(sorted(map(_write, plain)) if cls is _Members else plain)

    def _close(self, keys: list[int]) -> None:
        """Hash values that all lead to each other.

        Each round hashes each with its parts' last hashes, until that tells no more of them apart.
        """
        looped = {key: self._looped.pop(key) for key in keys}

        def describe(key: int, links: Mapping[int, Any]) -> tuple[str, bytes]:
            cls, parts = looped[key]
            plain = [links[it.key] if type(it) is _Link else it for it in parts]
            return cls.__name__, self._encode_parts(cls, plain)

        sums, kinds = dict.fromkeys(keys, 0), 0
        while kinds < (kinds := len(set(sums.values()))):
            sums = {key: self.of_plain((sums[key], describe(key, sums))) for key in keys}
        whole = self.of_plain(sorted(set(sums.values())))
        self._known.update((key, ("cycle", whole, sums[key])) for key in keys)
        self._aliases.update((describe(key, self._known), self._known[key]) for key in keys)


def _parts(value: Any) -> Sequence[Any]:
    layout = layout_of(type(value))
    if layout.is_record and (fields := layout.declared_values(value)) is not None:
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
        payload = sorted(map(_write, payload)) if is_bare else _Members(payload)
    return [state, payload]


def _has_asset(plain: list[Any]) -> bool:
    return bool(plain) and (any(map(is_asset, plain)) or _has_asset(get_referents(*plain)))


def _write(plain: Any) -> bytes:
    try:
        data: bytes = write(plain)
    except (OverflowError, UnicodeError):
        return write(_writable(plain))
    return write(_writable(plain)) if _NEGATIVE_NAN in data else data  # other values can match too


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
