"""Deep copies that keep shared objects shared: the one way that mien copies a world.

It copies what a save would hold, and keeps what cannot change as it is. Each class has a function
in `_COPY`. An ordinary class's function is generated code, which is several times as quick.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import chain
from operator import is_
from typing import Any

from mien.codec.assets import ASSET_NAMES
from mien.codec.class_defaults import hashes_by_value
from mien.codec.columns import FEW
from mien.codec.encoder import MAX_DEPTH
from mien.codec.field_code import FieldCode
from mien.codec.graph import is_plain, reachable
from mien.codec.hashing import Hashing, equal_keys, have_own_hashes
from mien.codec.layout import CODEC_CACHES, Layout, check_defaults, find_layout, layout_of
from mien.codec.libraries import ArrayMemory, is_array
from mien.codec.natives import SCALARS, keys_in
from mien.codec.refusal import Refusal
from mien.codec.sets import Sets, in_order, refill

#: Takes a value that is no scalar, the copier, and how deep the value is.
Copy = Callable[[Any, "Copier", int], Any]


class Copier:
    """Copies values that belong together. Call `finish` after the last."""

    def __init__(
        self, stand_ins: Mapping[int, Any], sets: Sets | None = None, is_lenient: bool = False
    ) -> None:
        """`stand_ins` says by id what to use in place of an object, such as `world.random`.

        With `is_lenient`, an object that cannot be copied is kept as it is, rather than refused.
        """
        #: By the id of each object that has been met: its copy, or itself if it cannot change.
        self.memo = dict(stand_ins)
        self.is_lenient = is_lenient
        #: The sets that have been met, and their copies.
        self.sets, self.new_sets = sets or Sets(), Sets()
        #: Objects such as `__getstate__`'s result, kept alive because `memo` has their ids.
        self.temporary: list[Any] = []
        self.hashing = Hashing(retries=not is_lenient)
        self.arrays = ArrayMemory()

    def each(self, values: list[Any], depth: int = 0) -> list[Any]:
        """Their copies, or the same list if none can change."""
        if len(values) > FEW and is_plain(values):
            return values
        return [it if type(it) in SCALARS else _COPY[type(it)](it, self, depth) for it in values]

    def lists(self, values: list[list[Any]]) -> list[Any]:
        """As `each`, for a field that always holds a list. Most are of points or other tuples."""
        keys = set(map(id, values))
        are_new = self.memo.keys().isdisjoint(keys) and ASSET_NAMES.keys().isdisjoint(keys)
        if len(keys) < len(values) or not are_new or not _hold_only_plain(values):
            return self.each(values, 1)
        copies = list(map(list.copy, values))
        self.memo.update(zip(map(id, values), copies))
        return copies

    def one(self, value: Any, depth: int) -> Any:
        return value if type(value) in SCALARS else _COPY[type(value)](value, self, depth)

    def columns(self, columns: Mapping[type, Mapping[int, Any]]) -> dict[type, dict[int, Any]]:
        """Each type's components by entity, copied and finished."""
        copies = {cls: dict(zip(it, self.each(list(it.values())))) for cls, it in columns.items()}
        self.finish()
        return copies

    def finish(self) -> None:
        if self.hashing.in_cycle:
            # A `__setstate__` can only have made a wrong set if there is a key to put in one.
            kinds = set(map(type, self.memo.values())) - {tuple} if self.hashing.readers else ()
            self.hashing.finish(check_readers=any(map(hashes_by_value, kinds)))


def _hold_only_plain(lists: list[list[Any]]) -> bool:
    return is_plain(lists[0]) and is_plain(list(chain.from_iterable(lists)))


def _keep(value: Any, copier: Copier, depth: int) -> Any:
    return value


def _copy_list(value: list[Any], copier: Copier, depth: int) -> Any:
    memo, key = copier.memo, id(value)
    if key in memo or key in ASSET_NAMES or depth >= MAX_DEPTH:
        return _copy_any(value, copier, depth)
    new = memo[key] = []
    if value:
        new += copier.each(value, depth + 1)
    return new


def _copy_dict(value: dict[Any, Any], copier: Copier, depth: int) -> Any:
    memo, key = copier.memo, id(value)
    has_plain_keys = SCALARS.issuperset(map(type, value)) or is_plain(value)
    if key in memo or key in ASSET_NAMES or depth >= MAX_DEPTH or not has_plain_keys:
        return _copy_any(value, copier, depth)
    new = memo[key] = value.copy()
    if not SCALARS.issuperset(map(type, value.values())):
        new.update(zip(value, copier.each(list(value.values()), depth + 1)))
    return new


def _copy_set(value: set[Any], copier: Copier, depth: int) -> Any:
    memo, key = copier.memo, id(value)
    if key in memo or key in ASSET_NAMES or depth >= MAX_DEPTH or not is_plain(value):
        return _copy_any(value, copier, depth)
    copier.sets.add(value)
    return memo.setdefault(key, refill(set(), in_order(value)))


def _copy_tuple(value: tuple[Any, ...], copier: Copier, depth: int) -> Any:
    if not value or (len(value) <= FEW and SCALARS.issuperset(map(type, value))):
        return value
    memo, key = copier.memo, id(value)
    if key in memo or key in ASSET_NAMES or depth >= MAX_DEPTH:
        return _copy_any(value, copier, depth)
    items = copier.each(list(value), depth + 1)
    # If one of its items leads back to it, it has been copied by now.
    return memo.setdefault(key, value if all(map(is_, items, value)) else tuple(items))


def _copy_any(value: Any, copier: Copier, depth: int) -> Any:
    """The general case, for whatever the quicker functions pass on."""
    memo, key = copier.memo, id(value)
    if key in memo:
        if memo[key] is not value:  # telling a cycle from mere sharing would slow every copy
            copier.hashing.in_cycle = True
        return memo[key]
    if key in ASSET_NAMES or isinstance(value, type):
        return value
    try:
        if depth >= MAX_DEPTH:
            raise RecursionError
        return memo.setdefault(key, _rebuild(value, layout_of(type(value)), copier, depth + 1))
    except Exception:
        if not copier.is_lenient:
            raise
        memo[key] = value
        return value


def _rebuild(value: Any, layout: Layout, copier: Copier, depth: int) -> Any:
    """Take it apart and put it together by the steps that a save and a load would use."""
    if layout.is_custom:
        copier.sets.needs_search = copier.new_sets.needs_search = True
    if layout.codec:
        if is_array(value):
            copier.arrays.claim(value)
        copier.temporary.append(payload := layout.codec.encode(value))
        return copier.hashing.decode(layout, copier.one(payload, depth))
    check_defaults(value)
    copier.temporary.append(state := layout.state(value))
    if layout.is_constant and not layout.is_custom:
        return _rebuild_frozen(value, layout, state, copier, depth)
    if layout.native and layout.native.make:
        new = _make_immutable(value, layout, copier, depth)
    else:
        new = copier.memo[id(value)] = layout.blank()
        if layout.native:
            _fill_container(value, new, layout, copier, depth)
    if not layout.setstate:
        for name, item in state.items():
            layout.assign(new, name, copier.one(item, depth))
        if layout.has_dict and tuple(state) != layout.expected:
            vars(new)  # now `Layout.attributes` reads its dict, and sees the unusual order
    elif type(state) is dict:  # a save writes these as fields, so the dict is not a level
        copier.temporary.append(fields := state.copy())
        copier.hashing.set_state(new, copier.one(fields, depth - 1))
    elif state is not None:
        copier.hashing.set_state(new, copier.one(state, depth))
    return new


def _rebuild_frozen(
    value: Any, layout: Layout, state: dict[str, Any], copier: Copier, depth: int
) -> Any:
    """A frozen object is its own copy, unless something inside it can change."""
    if layout.native:
        return _make_immutable(value, layout, copier, depth)
    items = copier.each(list(state.values()), depth)
    if all(map(is_, items, state.values())):
        return value
    new = layout.blank()
    for name, item in zip(state, items):
        layout.assign(new, name, item)
    return new


def _make_immutable(value: Any, layout: Layout, copier: Copier, depth: int) -> Any:
    """A tuple, a frozenset, or a subclass of those or of a scalar."""
    assert layout.native and layout.native.make
    payload = layout.native.split(value)
    items = copier.each(payload, depth) if type(payload) is list else payload
    is_same = items is payload or all(map(is_, items, payload))
    is_kept = is_same and layout.immutable
    if not isinstance(value, frozenset):
        return value if is_kept else layout.native.make(layout.cls, items)
    if not is_same and have_own_hashes(items) and id(value) in reachable(payload):
        raise Refusal("a frozenset inside one of its own members", "Make it a set.")
    new = value if is_kept else copier.hashing.make_frozenset(layout, items)
    if len(new) < len(value):
        raise equal_keys()
    copier.sets.add(value)
    copier.new_sets.add(new)
    return new


def _copy_pairs(pairs: list[Any], copier: Copier, depth: int) -> list[Any]:
    return [(copier.one(key, depth), copier.one(item, depth)) for key, item in pairs]


def _fill_container(value: Any, new: Any, layout: Layout, copier: Copier, depth: int) -> None:
    """A set, a deque, a dict with objects for keys, or any other built-in that can change."""
    native, hashing = layout.native, copier.hashing
    assert native and native.fill
    copier.temporary.append(payload := native.split(value))
    readers = hashing.readers
    if isinstance(value, defaultdict):
        factory, pairs = payload
        items: Any = [copier.one(factory, depth), _copy_pairs(pairs, copier, depth)]
    elif isinstance(value, dict):
        items = _copy_pairs(payload, copier, depth)
    else:
        items = copier.one(payload, depth - 1)  # the payload's own list is not a level
    if isinstance(value, set):
        copier.sets.add(value)
        copier.new_sets.add(new)
    if not isinstance(value, set | dict):
        native.fill(new, items)
        return
    if hashing.in_cycle and not all(map(is_, keys_in(layout.base, items), value)):
        is_filled = hashing.fill(new, layout, items, readers)
    else:  # no key is half built
        native.fill(new, items)
        is_filled = True
    if is_filled and layout.base.__len__(new) < layout.base.__len__(value):
        raise equal_keys()


_SOURCE = """
def copy(value, copier, depth):
    memo, key = copier.memo, id(value)
    try:
        {read}
    except AttributeError:
        return _copy_any(value, copier, depth)
    if key in memo or key in ASSET_NAMES or depth >= MAX_DEPTH or {has_others}:
        return _copy_any(value, copier, depth)
    {rest}
"""
_FIELD = "({0} if type({0}) in SCALARS else _COPY[type({0})]({0}, copier, depth + 1))"


def _generate_copy(layout: Layout) -> Copy:
    code = FieldCode(layout)
    copies = list(map(_FIELD.format, code.variables))
    if layout.is_constant:
        is_same = " and ".join(map("{} is {}".format, code.variables, copies)) or "True"
        rest = (
            f"return memo.setdefault(key, value) if {is_same} else _copy_any(value, copier, depth)"
        )
    else:
        rest = f"new = memo[key] = blank(); {code.store(copies)}; return new"
    source = _SOURCE.format(read=code.read, has_others=code.has_others, rest=rest)
    copy: Copy = code.run(source, globals())["copy"]
    return copy


def _is_one_constant(layout: Layout) -> bool:
    """Such as an enum's member, a date, or the `Actions` in an Input."""
    return layout.is_enum or bool(layout.codec and layout.codec.immutable)


class _CopyFunctions(dict[type, Copy]):
    def __missing__(self, cls: type) -> Copy:
        layout = find_layout(cls)
        if issubclass(cls, type) or (layout and _is_one_constant(layout)):
            self[cls] = _keep
        elif layout and layout.is_regular:
            self[cls] = _generate_copy(layout)
        else:
            self[cls] = _copy_any
        return self[cls]


_COPY = _CopyFunctions({list: _copy_list, dict: _copy_dict, set: _copy_set, tuple: _copy_tuple})
CODEC_CACHES.append(_COPY)
