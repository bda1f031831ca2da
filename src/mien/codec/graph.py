"""The objects inside components, and changing them in place.

The walk asks the garbage collector, a whole level at a time, which is far quicker than encoding.
"""

from collections import deque
from collections.abc import Collection, Iterable
from gc import get_referents
from itertools import chain, compress
from typing import Any, NamedTuple

from mien.codec.assets import ASSET_NAMES
from mien.codec.layout import find_layout, layout_of
from mien.codec.libraries import is_array

_HAS_REFERENTS = 1 << 14
SCALARS = frozenset({int, float, str, bool, bytes, type(None)})
#: How far into tuples and frozen classes to look.
_REACH = 4


def reachable(roots: Iterable[Any]) -> dict[int, Any]:
    """By id, these and all the data inside them.

    Scalars, enums and assets are left out, and tuples of scalars may be.
    """
    found: dict[int, Any] = {}
    level = list(roots)
    while kinds := set(filter(_is_data, every_kind := set(map(type, level)))):
        if len(kinds) < len(every_kind):
            level = list(compress(level, map(kinds.__contains__, map(type, level))))
        if kinds == {tuple} and not any(map(_is_data, set(map(type, get_referents(*level))))):
            break  # such as the cells of a map, which may be very many
        new = dict(zip(map(id, level), level))
        for key in (found.keys() & new.keys()) | (ASSET_NAMES.keys() & new.keys()):
            del new[key]
        found |= new
        level = referents(new.values(), kinds)
    return found


def referents(values: Collection[Any], kinds: Iterable[type]) -> list[Any]:
    """What these values, of these classes, hold directly: once for each reference."""
    found = get_referents(*values)
    if opaque := {cls for cls in kinds if not cls.__flags__ & _HAS_REFERENTS}:
        for value in (value for value in values if type(value) in opaque):
            if is_array(value):
                found += [value.base, *(value.flat if value.dtype == object else ())]
            else:
                found += layout_of(type(value)).attributes(value).values()
    return found


def cannot_change(values: Collection[Any], may_have_sets: bool = True, reach: int = _REACH) -> bool:
    """Whether all are scalars, enums, or tuples, frozensets and frozen classes of those."""
    kinds = set(map(type, values))
    for cls in kinds - SCALARS:
        layout = find_layout(cls)
        if not reach or layout is None or layout.can_change:
            return False
        if layout.is_enum:
            continue
        alike: Collection[Any] = values
        if len(kinds) > 1:
            alike = [value for value in values if type(value) is cls]
        if len(kinds) > 1 or reach < _REACH:
            alike = dict(zip(map(id, alike), alike)).values()
        if (
            layout.base is tuple or (layout.base is frozenset and may_have_sets)
        ) and not layout.has_dict:
            parts = get_referents(*alike) if cls is tuple else list(chain.from_iterable(alike))
        elif layout.is_record:
            parts = [part for value in alike for part in layout.attributes(value).values()]
        else:
            return False
        if not cannot_change(parts, may_have_sets, reach - 1):
            return False
    return True


def _is_data(cls: type) -> bool:
    layout = find_layout(cls)
    return layout is not None and not layout.is_atom


class Shallow(NamedTuple):
    """What one mutable object holds directly."""

    #: A dict's keys and values alternate.
    items: list[Any]
    attributes: dict[str, Any]

    @classmethod
    def of(cls, value: Any) -> "Shallow":
        layout = layout_of(type(value))
        items: list[Any] = []
        if isinstance(value, dict):
            items = [part for pair in layout.base.items(value) for part in pair]
        elif isinstance(value, list | set | deque):
            items = list(layout.base.__iter__(value))
        return cls(items, layout.attributes(value))

    def put_in(self, value: Any) -> None:
        """Make the object hold this, running none of its class's own code."""
        layout = layout_of(type(value))
        if isinstance(value, dict):
            layout.base.clear(value)
            for key, item in zip(self.items[::2], self.items[1::2]):
                layout.base.__setitem__(value, key, item)
        elif isinstance(value, list | set | deque):
            layout.base.clear(value)
            getattr(layout.base, "update" if isinstance(value, set) else "extend")(
                value, self.items
            )
        present = list(layout.attributes(value))
        for name in present if present != list(self.attributes) else ():
            object.__delattr__(value, name) if name in layout.slots else vars(value).pop(name)
        for name, item in self.attributes.items():
            layout.assign(value, name, item)
