"""Many components of one class, a field at a time, which keeps the loops in C."""

import gc
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import repeat, starmap
from math import isfinite
from operator import attrgetter
from typing import Any

import msgspec

from mien.codec.assets import ASSET_TYPES, is_asset
from mien.codec.layout import layout_of
from mien.codec.refusal import Refusal

#: Up to this many values, one at a time is quicker than a field at a time.
FEW = 8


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
        columns = {name: list(map(attrgetter(name), values)) for name in layout.names}
    except (Refusal, AttributeError):
        return None
    return columns if layout.hold_only_fields(values, columns.values()) else None


def from_columns(columns: Sequence[Sequence[Any]], cls: type, count: int) -> list[Any]:
    """The reverse of `columns_of`."""
    layout = layout_of(cls)
    values = list(starmap(layout.blank, repeat((), count)))
    for name, column in zip(layout.names, columns):
        deque(map(layout.assign, values, repeat(name), column), maxlen=0)
    return values


def plain_rows(columns: Sequence[Sequence[Any]], cls: type) -> list[Any] | None:
    """Rows that msgspec writes as these components' trees. None unless every field is plain."""
    if not columns or not all(map(all_plain, columns)):
        return None
    return list(map(_row_type(layout_of(cls).names), *columns))


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    """Writes as a dict with these keys does, and is much quicker to make."""
    fields = {f"f{at}": name for at, name in enumerate(names)}
    return msgspec.defstruct("Row", list(fields), rename=fields, gc=False)


def all_plain(column: Sequence[Any]) -> bool:
    """Whether JSON can hold each value as it is."""
    kinds = set(map(type, column))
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
