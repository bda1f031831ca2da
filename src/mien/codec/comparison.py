"""The first difference between two objects, by what they hold rather than by `__eq__`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from mien.codec.assets import is_asset
from mien.codec.checksum import Checksum
from mien.codec.layout import find_layout
from mien.codec.natives import SCALARS

#: In place of a part that only the other side has.
ABSENT = object()

#: Gives a value's parts by the step that leads to each, such as ".x" or "[0]", or else None.
Splitter = Callable[[Any], dict[str, Any] | None]


class Difference(NamedTuple):
    path: str
    one: Any
    other: Any


def parts_of(
    value: Any, as_saved: bool = False, checksum: Checksum | None = None
) -> dict[str, Any] | None:
    """An object's attributes and items. None for a value with no parts.

    With `as_saved`, they are what its `__getstate__` gives. A set's members go by their checksums,
    and calls that share a `checksum` hash each object once.
    """
    layout = None if type(value) in SCALARS else find_layout(type(value))
    if layout is None or layout.is_enum or is_asset(value):
        return None
    if layout.codec:
        return {"": layout.codec.encode(value)}
    if as_saved and (layout.getstate or layout.setstate):
        state = layout.state(value)
    else:
        declared = {name: getattr(value, name) for name in layout.names if hasattr(value, name)}
        state = declared | layout.attributes(value)
    parts = {f".{name}": it for name, it in state.items()} if type(state) is dict else {".": state}
    if layout.is_named_tuple:
        return parts
    if isinstance(value, Mapping) and layout.native:
        parts.update((f"[{label}]", item) for label, item in zip(_labels(value), value.values()))
        parts["'s keys"] = list(value)  # their order is part of the state
        parts["'s factory"] = getattr(value, "default_factory", None)
    elif isinstance(value, set | frozenset):
        members = sorted(value, key=(checksum or Checksum()).of)
        parts.update((f"{{{label}}}", item) for label, item in zip(_labels(members), members))
    elif isinstance(value, list | tuple):
        parts.update((f"[{at}]", item) for at, item in enumerate(value))
    elif layout.native:
        parts[""] = layout.native.split(value)
    return parts


def _labels(keys: Iterable[object]) -> list[str]:
    """Each one's repr, or its position if that has an address or is another's too."""
    texts = list(map(repr, keys))
    uses = Counter(texts)
    return [f"#{at}" if " at 0x" in it or uses[it] > 1 else it for at, it in enumerate(texts)]


def first_difference(first: Any, second: Any, split: Splitter = parts_of) -> Difference | None:
    """Depth first. Types count, so 1 differs from 1.0.

    Classes go by name, since a game that defines them in a function has new ones in each world.
    """
    pending = [("", first, second)]
    seen: dict[tuple[int, int], object] = {}  # holds the pairs too, so that no id is reused
    while pending:
        path, one, other = pending.pop()
        if one is other or (id(one), id(other)) in seen:
            continue
        seen[id(one), id(other)] = one, other
        if type(one).__name__ != type(other).__name__:
            return Difference(path, one, other)
        ones, others = split(one), split(other)
        if ones is not None and others is not None:
            for step in reversed(ones | others):
                pending.append((path + step, ones.get(step, ABSENT), others.get(step, ABSENT)))
        elif not _equal(one, other):
            return Difference(path, one, other)
    return None


def _equal(one: Any, other: Any) -> bool:
    """Floats go by their text, where nan is nan, and -0.0 is not 0.0."""
    if is_asset(one) or is_asset(other):
        return one is other
    if isinstance(one, type):
        return bool(one.__name__ == other.__name__)
    if isinstance(one, Enum):
        return bool((one.name or one.value) == (other.name or other.value))
    return repr(one) == repr(other) if type(one) is float else bool(one == other)
