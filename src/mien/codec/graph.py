"""Finding the objects inside components.

The walk asks the garbage collector, a whole level at a time, which is far quicker than encoding.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from gc import get_referents
from itertools import chain, compress
from typing import Any

from mien.codec.assets import ASSET_NAMES
from mien.codec.columns import FEW
from mien.codec.layout import find_layout, layout_of
from mien.codec.libraries import is_array
from mien.codec.natives import SCALARS

#: CPython's `Py_TPFLAGS_HAVE_GC`. The collector cannot see inside a class without it.
_HAS_REFERENTS = 1 << 14
#: How far into tuples and frozen classes to look.
_REACH = 4


def reachable(roots: Iterable[Any]) -> dict[int, Any]:
    """By id, these and all the data inside them.

    Scalars, enums and assets are left out, and tuples of scalars may be.
    """
    found: dict[int, Any] = {}
    level = list(roots)
    while level:
        every_kind = set(map(type, level))
        kinds = set(filter(_is_data, every_kind))
        if not kinds:
            break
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


def leading_to(targets: set[int], roots: Iterable[Any]) -> set[int]:
    """These ids, and the id of each object inside `roots` from which one can be reached."""
    holders = defaultdict(list)
    for key, value in reachable(roots).items():
        for part in referents([value], [type(value)]):
            holders[id(part)].append(key)
    found = list(targets)
    for key in found:
        found += holders.pop(key, ())
    return set(found)


def is_plain(values: Collection[Any]) -> bool:
    """A quick test, for many values, that all are scalars or tuples of those, a few deep."""
    for _ in range(4):
        kinds = set(map(type, values))
        if kinds - SCALARS != {tuple}:
            return kinds <= SCALARS
        tuples = values if len(kinds) == 1 else [it for it in values if type(it) is tuple]
        if sum(map(len, tuples)) > FEW * len(tuples):  # a long one may be there many times
            tuples = list(dict(zip(map(id, tuples), tuples)).values())
        values = get_referents(*tuples)
    return False


def is_frozen_object(value: object) -> bool:
    """Whether it is a frozen dataclass or the like, with nothing inside that can change.

    Parking keeps such an object as it is. One that holds a frozenset does not count, because it
    has to be copied to give that set a known order.
    """
    layout = find_layout(type(value))
    return layout is not None and layout.has_identity and _cannot_change([value], _REACH)


def _cannot_change(values: Collection[Any], reach: int) -> bool:
    """Whether all are scalars, enums, or tuples and frozen classes of those."""
    for cls in set(map(type, values)) - SCALARS:
        layout = find_layout(cls)
        if not reach or layout is None or layout.can_change:
            return False
        if layout.is_enum:
            continue
        if layout.caches:
            return False
        alike: Collection[Any] = {id(it): it for it in values if type(it) is cls}.values()
        if layout.base is tuple and not layout.has_dict:
            parts = list(chain.from_iterable(alike))
        elif layout.is_record:
            parts = [part for value in alike for part in layout.attributes(value).values()]
        else:
            return False
        if not _cannot_change(parts, reach - 1):
            return False
    return True


def _is_data(cls: type) -> bool:
    layout = find_layout(cls)
    return layout is not None and not layout.is_atom
