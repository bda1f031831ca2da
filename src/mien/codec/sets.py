"""Giving a set the same order in a world that was saved and in one that loads it.

Python goes through a set in an order that depends on all that was ever added to it, which cannot
be read or saved. So both worlds rebuild each set by the same steps, and go on alike from there.
"""

from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from operator import is_
from typing import Any
from weakref import WeakValueDictionary, ref

from mien.codec.class_defaults import hashes_by_value
from mien.codec.graph import reachable, referents
from mien.codec.layout import layout_of
from mien.codec.natives import SCALARS
from mien.codec.order import canonical

#: The frozensets that are known to need no rebuilding, by id.
_settled = WeakValueDictionary[int, frozenset[Any]]()
#: A cache for `in_order`, by a large set's id: a weak reference that removes the entry, the
#: members as the set last listed them, and the same members sorted.
_orders: dict[int, tuple[object, Sequence[Any], Sequence[Any]]] = {}
_LARGE = 256
#: An empty set has 8 slots, and a small int goes in the slot of its own number.
_LAST_SLOT = 7


class Sets:
    """The sets that a save or a copy has met, which spares `reorder_sets` its search."""

    def __init__(self) -> None:
        self._sets: list[set[Any]] = []
        self._has_frozen = False
        #: Whether the search is needed after all. A frozenset's holders have to be found, to be
        #: given a new one, and a `__getstate__` or a codec may hide a set.
        self.needs_search = False

    def add(self, members: set[Any] | frozenset[Any]) -> None:
        if isinstance(members, set):
            self._sets.append(members)
        else:
            self._has_frozen = True
            self.needs_search |= _is_unsettled(members)

    @property
    def may_be_any(self) -> bool:
        return bool(self._sets) or self._has_frozen or self.needs_search

    def reorder(self) -> None:
        for members in self._sets:
            refill(members, in_order(members))


def _is_unsettled(members: object) -> bool:
    return type(members) is frozenset and bool(members) and id(members) not in _settled


def reorder_sets(columns: Mapping[type, dict[int, Any]]) -> list[tuple[type, int]]:
    """Rebuild every set inside these components. Doing it twice is the same as doing it once.

    A component that is a tuple may have to be replaced. Returns the type and entity of each.
    """
    objects = list(reachable(chain.from_iterable(map(dict.values, columns.values()))).values())
    replacements: dict[int, Any] = {}
    for members in _instances(objects, frozenset):
        if _is_unsettled(members) and id(members) not in replacements:
            _settle(members, replacements)
    if replacements:
        _replace(objects, replacements)
    for members in _instances(objects, set):
        refill(members, in_order(members))
    return _replace_components(columns, replacements) if replacements else []


def _replace_components(
    columns: Mapping[type, dict[int, Any]], replacements: dict[int, Any]
) -> list[tuple[type, int]]:
    replaced = []
    for cls, column in columns.items():
        if issubclass(cls, tuple | frozenset):
            for entity, component in column.items():
                column[entity] = _replaced(component, replacements)
                if column[entity] is not component:
                    replaced.append((cls, entity))
    return sorted(replaced, key=lambda pair: pair[1])


def in_order(members: set[Any]) -> Sequence[Any]:
    """The order in which `refill` adds a set's members. It is cached for a large set."""
    _, listed, ordered = _orders.get(id(members), (None, (), ()))
    if len(listed) != len(members) or not all(map(is_, set.__iter__(members), listed)):
        ordered = _by_hash(members)
        _remember(members, ordered)
    return ordered


def refill(members: set[Any], ordered: Sequence[Any]) -> set[Any]:
    # `pop` starts after the slot where it last stopped, which `clear` does not forget.
    # Popping from the last slot leaves every set with the same place to start.
    set.clear(members)
    set.add(members, _LAST_SLOT)
    set.pop(members)
    set.clear(members)
    set.update(members, ordered)
    _remember(members, ordered)
    return members


def _remember(members: set[Any], ordered: Sequence[Any]) -> None:
    key = id(members)
    if len(members) >= _LARGE:
        forget = ref(members, lambda _: _orders.pop(key, None))
        _orders[key] = forget, list(set.__iter__(members)), ordered
    else:
        _orders.pop(key, None)


def unrepeatable_sets(components: Iterable[object]) -> bool:
    """Whether a set inside these has members whose hashes differ from one run to the next."""
    sets = _instances(list(reachable(components).values()), set | frozenset)
    usual = set.__iter__, frozenset.__iter__  # a subclass may have an order of its own
    sets = [members for members in sets if type(members).__iter__ in usual]
    return any(len(members) > 1 and not all(map(_hash_repeats, members)) for members in sets)


def _hash_repeats(value: Any) -> bool:
    if isinstance(value, int | float):
        return True
    if isinstance(value, tuple | frozenset):
        return all(map(_hash_repeats, value))
    is_frozen = hashes_by_value(type(value)) and hasattr(value, "__dataclass_fields__")
    return is_frozen and all(map(_hash_repeats, layout_of(type(value)).attributes(value).values()))


def _instances(objects: list[Any], base: Any) -> list[Any]:
    kinds = {cls for cls in set(map(type, objects)) if issubclass(cls, base)}
    return list(compress(objects, map(kinds.__contains__, map(type, objects)))) if kinds else []


def _by_hash(members: Any) -> list[Any]:
    listed = list(members)
    hashes = list(map(hash, listed))
    if len(set(hashes)) == len(hashes):
        return sorted(listed, key=hash)
    uses = Counter(hashes)  # even -1 and -2 have one hash
    tied = canonical([member for member, key in zip(listed, hashes) if uses[key] > 1])
    return sorted(tied + [m for m, key in zip(listed, hashes) if uses[key] == 1], key=hash)


def _replace(objects: list[Any], replacements: dict[int, Any]) -> None:
    """A frozenset cannot be rebuilt in place, so whatever holds it is given the new one."""
    wanted = {key for key, new in replacements.items() if id(new) != key}
    while wanted:  # a tuple that holds one is replaced in its turn
        holders = [o for o in objects if not wanted.isdisjoint(map(id, referents([o], [type(o)])))]
        wanted = set()
        for holder in holders:
            if isinstance(holder, tuple):
                wanted.add(id(holder))
            elif not isinstance(holder, frozenset):
                _replace_inside(holder, replacements)


def _replace_inside(holder: Any, replacements: dict[int, Any]) -> None:
    """It calls the built-in base class's methods, so that none of a subclass's code runs."""
    layout = layout_of(type(holder))
    base = layout.base
    if isinstance(holder, dict):
        pairs = list(base.items(holder))
        base.clear(holder)
        for key, item in pairs:
            base.__setitem__(holder, _replaced(key, replacements), _replaced(item, replacements))
    elif isinstance(holder, list | set | deque):
        items = [_replaced(item, replacements) for item in base.__iter__(holder)]
        add_all = base.update if isinstance(holder, set) else base.extend
        base.clear(holder)
        add_all(holder, items)
    for name, item in layout.attributes(holder).items():
        if type(item) not in SCALARS:
            layout.assign(holder, name, _replaced(item, replacements))


def _settle(members: frozenset[Any], replacements: dict[int, Any]) -> None:
    """Make its replacement, after those of the frozensets inside it."""
    items = [it if type(it) in SCALARS else _replaced(it, replacements) for it in members]
    new = replacements[id(members)] = frozenset(_by_hash(items))
    _settled[id(new)] = new


def _replaced(value: Any, replacements: dict[int, Any]) -> Any:
    if id(value) in replacements:
        return replacements[id(value)]
    if isinstance(value, tuple):
        items = [_replaced(item, replacements) for item in value]
        is_same = all(map(is_, items, value))
        replacements[id(value)] = value if is_same else tuple.__new__(type(value), items)
    elif _is_unsettled(value):
        _settle(value, replacements)
    return replacements.get(id(value), value)
