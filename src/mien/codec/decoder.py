"""Trees back to values. The tree may be old or hostile, so nothing in it is trusted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Flag
from functools import reduce
from operator import itemgetter, or_
from pathlib import Path
from typing import Any

from mien.codec.assets import find_asset, is_asset
from mien.codec.class_defaults import hashes_by_value
from mien.codec.columns import from_columns
from mien.codec.encoder import MAX_DEPTH
from mien.codec.fields import add_private_defaults, is_pydantic
from mien.codec.file_names import file_named, relocated
from mien.codec.fitting import FieldValues
from mien.codec.graph import is_frozen_object
from mien.codec.hashing import HASHED, Hashing
from mien.codec.layout import Layout, find_layout, layout_of
from mien.codec.natives import Native
from mien.codec.refusal import Refusal
from mien.errors import MienError, suggest

#: A limit on hashing. A tuple that holds one tuple twice, 60 levels deep, has 2**60 parts to hash.
MAX_PARTS = 20_000_000
_MARKS = {"$type", "$value", "$state", "$attrs", "$unset", "$order"}
#: A tree that has one of these says what it is.
_TYPED = ("$type", "$ref", "$class", "$asset", "$file")
_NOT_DATA = {"__class__", "__dict__", "__weakref__"}


def as_removed(name: str, version: int) -> str:
    """What a migration leaves in place of a name that it removes, but cannot simply drop."""
    return f"{name} (removed in version {version})"


def removed_name(name: str) -> str | None:
    """The reverse of `as_removed`. None for any other name."""
    before, found, _ = name.partition(" (removed in version ")
    return before if found else None


class Names:
    """What the names in a tree stand for today."""

    def find(self, name: Any) -> type | None:
        """The class; None, or an error, if there is none."""
        raise NotImplementedError

    def mismatch(self, problem: str) -> None:
        """Note a problem. Decoding goes on if this returns, to find the others."""
        raise MienError(problem)


class Decoder:
    """Decodes the trees of one `Encoder`, given the list that its `share` returned.

    `outside` are the reader's own objects by name, such as `world.random`. `fields` collects the
    value of every field. `lists_unset` is false for a version 1 save, whose `$unset` leaves out the
    attributes that `__post_init__` could have set and did not. `has_full_paths` is for one from
    before version 4.
    """

    def __init__(
        self,
        names: Names,
        shared: Sequence[Any] = (),
        outside: Mapping[str, Any] | None = None,
        fields: FieldValues | None = None,
        lists_unset: bool = False,
        has_full_paths: bool = False,
    ) -> None:
        #: By name, or by old full path: where each file that it has met is now.
        self._files: dict[str, str] = {}
        self._has_full_paths = has_full_paths
        self._field_values, self._lists_unset = fields, lists_unset
        self._names, self._shared, self._outside = names, shared, outside or {}
        #: The objects that it has made whose classes have a `__post_load__`.
        self.to_check: list[Any] = []
        self._made: dict[int, Any] = {}
        self._reported: set[tuple[type, str]] = set()
        self._depth = 0
        #: The shared values that are half built. Only a cycle leads back to one.
        self._unfinished: set[int] = set()
        #: Each time that a cycle has led back to one that has a hash of its own, its number.
        self._early_uses: list[int] = []
        self._hashing = Hashing()
        #: For `MAX_PARTS`: the parts in each shared value, the parts decoded so far, the number of
        #: sets and dicts around the current node, and the shared parts that those will hash.
        self._weights: dict[int, int] = {}
        self._parts = self._hash_depth = self._parts_hashed = 0
        #: During `copies`, the shared values that the current component has made.
        self._own: set[int] | None = None
        #: The shared values that any copy may use, since parking keeps a frozen object as it is.
        self._frozen: set[int] = set()

    def component(self, node: Any, declared: type) -> Any:
        marked = type(node) is not dict or not node.keys().isdisjoint(_TYPED)
        if marked or declared is dict:
            return self.value(node)
        self._depth = 1
        return self._object(node, self._layout(declared), None)

    def value(self, node: Any) -> Any:
        """A tree that says its own type."""
        self._depth = 0
        return self._value(node)

    def copies(self, nodes: Sequence[Any], declared: type) -> list[Any]:
        """As `components`, for values that will be parked, and so may share nothing.

        Parking copies each one, so a list that 10,000 of them shared would become 10,000 lists.
        """
        if not self._shared:
            return self.components(nodes, declared)
        values = []
        try:
            for node in nodes:
                self._own = set()
                values.append(self.component(node, declared))
        finally:
            self._own = None
        return values

    def components(self, nodes: Sequence[Any], declared: type) -> list[Any]:
        """As `component` for each node, but a field at a time where they are all alike."""
        columns = self.columns(nodes, declared)
        if columns is None:
            return [self.component(node, declared) for node in nodes]
        self._depth = 1
        for at, column in enumerate(columns):
            if not set(map(type, column)).isdisjoint((dict, list)):
                columns[at] = [self._value(item) for item in column]
        self.note_columns(columns, declared)
        values = from_columns(columns, declared, len(nodes))
        if layout_of(declared).checks_loads:
            self.to_check += values
        return values

    def note_columns(self, columns: Sequence[Sequence[Any]], cls: type) -> None:
        if self._field_values is not None:
            for name, column in zip(layout_of(cls).names, columns):
                self._field_values[cls, name] += column

    def columns(self, nodes: Sequence[Any], cls: type) -> list[list[Any]] | None:
        """Each field's trees, if every node has just the fields that the class has today."""
        layout = find_layout(cls)
        if (
            layout is None
            or not layout.is_record
            or (layout.files and self._has_full_paths)
            or not layout.fields.keys() >= layout.derived.keys()
            or set(map(type, nodes)) != {dict}
            or set(map(len, nodes)) != {len(layout.names)}
        ):
            return None
        try:
            return [list(map(itemgetter(name), nodes)) for name in layout.names]
        except KeyError:
            return None

    def _layout(self, cls: type) -> Layout:
        try:
            return layout_of(cls)
        except Refusal as refusal:
            raise MienError(f"{refusal.what} cannot be built from saved data.") from None

    def _value(self, node: Any, number: int | None = None) -> Any:
        kind = type(node)
        if kind is not list and kind is not dict:
            return node
        if kind is dict and "$ref" in node:
            return self._reference(node["$ref"])
        if self._depth >= MAX_DEPTH:
            raise MienError(f"a value is nested over {MAX_DEPTH} deep.")
        self._depth += 1
        self._parts += len(node)
        value: Any
        if kind is list:
            value = self._remember([], number)
            for item in node:
                value.append(self._value(item))
        elif "$type" in node:
            cls = self._names.find(node["$type"])
            value = None if cls is None else self._object(node, self._layout(cls), number)
        elif "$asset" in node:
            value = find_asset(node["$asset"])
        elif "$file" in node:
            value = self._file(node["$file"], file_named)
        elif "$class" in node:
            value = self._names.find(node["$class"])
        else:
            value = self._remember({}, number)
            for key, item in node.items():
                if key[:1] == "$":
                    raise MienError(f"a value has {key!r} but no '$type'.")
                value[key] = self._value(item)
        self._depth -= 1
        return value

    def _reference(self, number: Any) -> Any:
        if type(number) is str and number in self._outside:
            return self._outside[number]
        if type(number) is not int or not 0 <= number < len(self._shared):
            raise MienError(f"there is no shared value {number!r:.40}.")
        if number in self._made:
            return self._reuse(number)
        node, before = self._shared[number], self._parts
        if type(node) is not list and (type(node) is not dict or "$ref" in node):
            raise MienError(f"shared value {number} is not a list or an object.")
        if self._own is not None:
            self._own.add(number)
        self._unfinished.add(number)
        value = self._made.setdefault(number, self._value(node, number))
        self._unfinished.discard(number)
        if hashes_by_value(type(value)):
            self._weights[number] = self._parts - before
        if self._hashing.in_cycle and not self._unfinished:
            self._hashing.finish()
        return value

    def _reuse(self, number: int) -> Any:
        value, weight = self._made[number], self._weights.get(number, 0)
        if self._own is not None and number not in self._own and number not in self._frozen:
            if not is_frozen_object(value):
                raise MienError(f"it is a copy, yet shares value {number} with something else.")
            self._frozen.add(number)
        if number in self._unfinished:
            self._hashing.in_cycle = True
            if hashes_by_value(type(value)):
                self._early_uses.append(number)
        self._parts += weight
        if self._hash_depth:
            self._parts_hashed += weight
        if self._parts_hashed > MAX_PARTS:
            raise MienError(f"shared values in sets and keys unfold to over {MAX_PARTS:,} parts.")
        return value

    def _remember(self, value: Any, number: int | None) -> Any:
        if number is not None:
            self._made[number] = value
        return value

    def _object(self, node: dict[str, Any], layout: Layout, number: int | None) -> Any:
        cls, native = layout.cls, layout.native
        if layout.is_enum:
            return self._member(cls, node.get("$value"))
        if layout.codec:
            return self._hashing.decode(layout, self._payload(node, layout))
        if layout.is_named_tuple:
            state = self._fields(node, layout)
            value = tuple.__new__(cls, [state.pop(name, None) for name in layout.names])
        else:
            if native:
                value = self._native(node, layout, native, number)
            else:
                value = self._remember(layout.blank(), number)
            if "$state" in node and not layout.setstate:
                raise MienError(f"it has a '$state', but {cls.__name__} has no __setstate__.")
            state = self._value(node["$state"]) if "$state" in node else self._fields(node, layout)
        if layout.setstate:
            if state is not None:
                self._hashing.set_state(value, state)
        else:
            for name, item in state.items():
                layout.assign(value, name, item)
        if layout.checks_loads:
            self.to_check.append(value)
        if "$order" in node and layout.has_dict:
            vars(value)  # now `Layout.attributes` reads its dict, and sees the unusual order
        return value

    def _payload(self, node: dict[str, Any], layout: Layout) -> Any:
        """A node's `$value`. It must be text or a list, unless the game's own codec wrote it.

        A forged `range` in a list's place could take for ever to go through.
        """
        if "$value" in node:
            payload = self._value(node["$value"])
            is_listed = type(payload) is list or (
                type(payload) is tuple and layout.is_library_value
            )
            if is_listed or type(payload) is str or (layout.codec and not layout.codec.built_in):
                return payload
        raise MienError(f"a {layout.cls.__name__} has no valid '$value'.")

    def _native(
        self, node: dict[str, Any], layout: Layout, native: Native, number: int | None
    ) -> Any:
        if issubclass(layout.cls, HASHED):
            return self._hashed(node, layout, number)
        if native.make:
            return self._remember(native.make(layout.cls, self._payload(node, layout)), number)
        assert native.fill
        value = self._remember(layout.blank(), number)
        native.fill(value, self._payload(node, layout))
        return value

    def _hashed(self, node: dict[str, Any], layout: Layout, number: int | None) -> Any:
        """A set, a frozenset, or a dict that is written as pairs."""
        is_frozen = layout.base is frozenset
        value = None if is_frozen else self._remember(layout.blank(), number)
        uses, readers = len(self._early_uses), self._hashing.readers
        self._hash_depth += 1
        try:
            items = self._payload(node, layout)
        finally:
            self._hash_depth -= 1
        if not is_frozen:
            self._hashing.fill(value, layout, items, readers)
            return value
        if not self._unfinished.isdisjoint(self._early_uses[uses:]):
            raise MienError("a frozenset cannot be rebuilt inside one of its own members.")
        return self._remember(self._hashing.make_frozenset(layout, items), number)

    def _fields(self, node: dict[str, Any], layout: Layout) -> dict[str, Any]:
        cls = layout.cls
        state: dict[str, Any] = {}
        extra = node.get("$attrs", {})
        unknown = []
        for source in (node, extra):
            for name, item in source.items():
                if name in _MARKS:
                    continue
                has_room = layout.has_dict or layout.setstate or name in layout.slots
                is_data = name not in _NOT_DATA and name[:1] != "$"
                if name in state:
                    self._names.mismatch(f"two saved fields both become {cls.__name__}.{name}.")
                elif name in layout.fields or (source is extra and has_room and is_data):
                    state[name] = self._value(item)
                    if self._has_full_paths and name in layout.files:
                        state[name] = self._relocate(state[name])
                    if self._field_values is not None:
                        self._field_values[cls, name].append(state[name])
                elif name not in getattr(cls, "__dropped__", ()):
                    unknown.append(name)
        for name in unknown:
            self._report_unknown(cls, name, "field", layout.fields.keys() - state.keys())
        derived = layout.derived if self._lists_unset else layout.surely_derived
        for name, default in (derived | layout.fields).items():
            if name in state or name in node.get("$unset", ()):
                continue
            if default := default or layout.derived.get(name):
                state[name] = default()
            elif not layout.setstate:  # which may well make that field itself
                self._names.mismatch(
                    f"{cls.__name__}.{name} is not in the save, and has no default. "
                    "Give it one, or add it in the Migration's upgrade function."
                )
        if is_pydantic(cls):
            add_private_defaults(cls, state)
        order = (
            *node.get("$order", ()),
            *layout.names,
            *(state if layout.setstate else sorted(state)),
        )
        return {name: state[name] for name in order if name in state}

    def _file(self, saved: str, find: Callable[[str], str]) -> str:
        if saved not in self._files:
            self._files[saved] = find(saved)
        return self._files[saved]

    def _relocate(self, path: Any) -> Any:
        is_plain = type(path) in (str, type(Path())) and not is_asset(path)
        return type(path)(self._file(str(path), relocated)) if is_plain else path

    def _member(self, cls: Any, payload: Any) -> Any:
        is_flag = issubclass(cls, Flag)
        if type(payload) is not (list if is_flag else str):
            raise MienError(f"a {cls.__name__} has no valid '$value'.")
        members = []
        listed: Any = payload if is_flag else [payload]
        for saved in listed:
            if is_flag and type(saved) is int:
                members.append(cls(saved))
            elif saved in cls.__members__:
                members.append(cls[saved])
            elif (name := removed_name(str(saved))) is None:
                self._report_unknown(cls, str(saved), "member", cls.__members__)
            else:
                self._names.mismatch(
                    f"a value is {cls.__name__}.{name}, which was removed. "
                    "Declare it as renamed to the member that takes its place."
                )
        if is_flag:
            return reduce(or_, members, cls(0))
        return members[0] if members else None

    def _report_unknown(self, cls: type, name: str, kind: str, choices: Iterable[str]) -> None:
        if (cls, name) not in self._reported:  # a hint is slow to find, and entities are many
            self._reported.add((cls, name))
            self._names.mismatch(
                f"{cls.__name__} has no {kind} {name!r}.{suggest(name, choices)} "
                f"Declare '{cls.__name__}.{name}' as renamed or removed."
            )
