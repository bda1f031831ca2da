"""Many components of one class, a field at a time, which keeps the loops in C."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from inspect import getattr_static
from itertools import chain, islice, repeat, starmap
from math import isfinite
from operator import attrgetter
from types import MemberDescriptorType, NoneType
from typing import Any

import msgspec

from mien.codec.assets import ASSET_NAMES, ASSET_TYPES, is_asset
from mien.codec.file_names import FileName, with_names
from mien.codec.layout import Layout, layout_of
from mien.codec.refusal import Refusal

#: Up to this many values, one at a time is quicker than a field at a time.
FEW = 8
#: A repeated tuple or other plain value is written out again unless it has more parts than this.
LARGE = 256


def columns_of(values: Sequence[Any], cls: type) -> dict[str, list[Any]] | None:
    """Each field's values, if all are of this very class and have just its declared fields."""
    if len(values) <= FEW or set(map(type, values)) != {cls}:
        return None
    if cls in ASSET_TYPES and any(map(is_asset, values)):
        return None
    try:
        layout = layout_of(cls)
        if not layout.is_regular:
            return None
        if (columns := _columns_of_slots(values, layout)) is not None:
            return columns
        columns = {name: list(map(attrgetter(name), values)) for name in layout.names}
    except (Refusal, AttributeError):
        return None
    return columns if layout.hold_only_fields(values, columns.values()) else None


def _columns_of_slots(values: Sequence[Any], layout: Layout) -> dict[str, list[Any]] | None:
    """The usual case. The garbage collector lists every slot in one pass, several times as fast."""
    if (places := _places_of_slots(layout)) is None:
        return None
    held, step = gc.get_referents(*values), len(places) + 1
    if len(held) != len(values) * step:  # one is unset
        return None
    return {name: held[at::step] for name, at in places.items()}


@lru_cache(4096)
def _places_of_slots(layout: Layout) -> dict[str, int] | None:
    """Where the collector lists each field. None unless it lists just those, and the class."""
    slots = [getattr_static(layout.cls, name, None) for name in layout.names]
    is_all_slots = all(type(slot) is MemberDescriptorType for slot in slots)
    if layout.has_dict or not is_all_slots or set(layout.slots) != set(layout.names):
        return None
    probe = layout.blank()
    for name in layout.names:
        layout.assign(probe, name, name)
    held = gc.get_referents(probe)
    if set(held) != {*layout.names, layout.cls}:
        return None
    return {name: held.index(name) for name in layout.names}


def from_columns(columns: Sequence[Sequence[Any]], cls: type, count: int) -> list[Any]:
    """The reverse of `columns_of`."""
    layout = layout_of(cls)
    values = list(starmap(layout.blank, repeat((), count)))
    for name, column in zip(layout.names, columns):
        slot = getattr_static(cls, name, None)
        # `assign` is slow for a class with properties. A Struct needs it, for the collector.
        if type(slot) is MemberDescriptorType and not issubclass(cls, msgspec.Struct):
            deque(map(slot.__set__, values, column), maxlen=0)
        else:
            deque(map(layout.assign, values, repeat(name), column), maxlen=0)
    return values


def columns_with_names(cls: type, columns: Sequence[Any]) -> list[Any]:
    """Each field's values, with names in place of files' paths."""
    layout = layout_of(cls)
    return [
        with_names(column, ASSET_NAMES) if name in layout.files else column
        for name, column in zip(layout.names, columns)
    ]


def plain_rows(
    columns: Sequence[Sequence[Any]], cls: type, name: Callable[[type], str]
) -> list[Any] | None:
    """Rows that msgspec writes as these components' trees. None unless every field is plain."""
    fields = []
    for column in columns_with_names(cls, columns):
        try:
            trees = _plain_trees(column, name, LARGE)
        except Refusal:  # of a class's name. The encoder will say where it is.
            return None
        if trees is None:
            return None
        fields.append(trees)
    return list(map(_row_type(layout_of(cls).names), *fields)) if fields else None


def _plain_trees(
    column: Sequence[Any], name: Callable[[type], str], room: int
) -> Sequence[Any] | None:
    """What the encoder would write, if all are scalars, classes, or tuples of those.

    A tuple of over `room` parts is left to the encoder, which may have to share it.
    """
    if all_plain(column):
        return column
    if files := {it for it in column if type(it) is FileName and not it.is_path}:
        nodes = {it: _row_type(("$file",))(it.name) for it in files}
        rest = [it for it in column if not (type(it) is FileName and it in nodes)]
        return list(map(nodes.get, column, column)) if all_plain(rest) else None
    tuples = {id(it): it for it in column if type(it) is tuple}
    classes = {id(it): it for it in column if type(it) is type}
    longest = max(map(len, tuples.values()), default=0)
    if (
        longest >= room
        or not ASSET_NAMES.keys().isdisjoint(chain(tuples, classes))
        or not all_plain([it for it in column if type(it) is not tuple and type(it) is not type])
    ):
        return None
    trees = {key: _row_type(("$class",))(name(cls)) for key, cls in classes.items()}
    if tuples:
        items = list(chain.from_iterable(tuples.values()))
        # The encoder counts a part for the list, one for each item, and another if that is nested.
        if (inner := _plain_trees(items, name, (room - 1) // max(longest, 1) - 2)) is None:
            return None
        lists = map(tuple, map(islice, repeat(iter(inner)), map(len, tuples.values())))
        trees.update(zip(tuples, map(_row_type(("$type", "$value")), repeat(name(tuple)), lists)))
    return list(map(trees.get, map(id, column), column))


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    """Writes as a dict with these keys does, and is much quicker to make."""
    fields = {f"f{at}": name for at, name in enumerate(names)}
    return msgspec.defstruct("Row", list(fields), rename=fields, gc=False)


def all_plain(column: Sequence[Any]) -> bool:
    """Whether JSON can hold each value as it is."""
    kinds = set(map(type, column))
    if NoneType in kinds:
        return all_plain([it for it in column if it is not None])
    if kinds <= {int, float, bool}:
        small = int not in kinds or (min(column) > -(2**63) and max(column) < 2**63)
        try:
            return small and isfinite(sum(column))
        except OverflowError:
            return False
    return kinds == {str} and is_text("".join(column))


def is_text(text: str) -> bool:
    """False if it has lone surrogates, which UTF-8 cannot hold."""
    return text.isascii() or text.encode(errors="replace").decode() == text


@contextmanager
def no_collection() -> Iterator[None]:
    """Pause the cycle collector, which a save's many new objects would set off again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
