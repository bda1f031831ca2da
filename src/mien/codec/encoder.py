"""Values to trees of JSON's types. docs/save-format.md describes the trees."""

from collections.abc import Callable, Mapping, Sequence
from enum import Flag
from math import isfinite
from pathlib import Path
from typing import Any

from mien.codec.assets import ASSET_NAMES
from mien.codec.columns import LARGE, all_plain, columns_of, is_text
from mien.codec.file_names import FileName, with_names
from mien.codec.fitting import FieldValues
from mien.codec.hashing import HASHED, equal_keys
from mien.codec.layout import Layout, check_defaults, layout_of
from mien.codec.libraries import ArrayMemory, is_array
from mien.codec.order import canonical
from mien.codec.refusal import Refusal, ask
from mien.codec.sets import Sets

MAX_DEPTH = 200


class Encoder:
    """Encodes values that belong together: an object reached twice is written once.

    `name` gives a class's name in the tree, and `check` may refuse a nested object. `outside`
    are objects that the reader has its own of, and which are written as just their names.
    `fields` collects the value of every field. With `is_portable`, files go by their names.
    """

    def __init__(
        self,
        name: Callable[[type], Any],
        check: Callable[[Any], None] | None = None,
        outside: Mapping[str, Any] | None = None,
        fields: FieldValues | None = None,
        is_portable: bool = False,
    ) -> None:
        self._is_portable = is_portable
        self._name, self._check, self._fields = name, check, fields
        self._memory = ArrayMemory()
        self._nodes: dict[int, Any] = {}  # by the value's id
        self._values: list[Any] = []  # kept alive, so that no id is reused
        self._shared: dict[int, type] = {}  # by the node's id
        self._outside = {id(value): key for key, value in outside.items()} if outside else {}
        self._depth = 0
        self._parts = 0  # written so far, for `LARGE`
        #: Whether decoding could fail, because it runs the game's code or may meet a cycle.
        self.needs_verifying = False
        self.sets = Sets()

    def value(self, value: Any) -> Any:
        """A tree that says its own type."""
        return self._root(value, type(value).__name__, depth=0)

    def component(self, value: Any, declared: type) -> Any:
        """The tree of a value whose class the reader will know to be `declared`."""
        node = self.value(value)
        if type(value) is declared and type(node) is dict and declared is not dict:
            node.pop("$type", None)
        return node

    def components(self, values: Sequence[Any], declared: type) -> list[Any]:
        """As `component` for each value, but a field at a time where they are all alike."""
        columns = columns_of(values, declared)
        if columns is None or self.repeats(values, declared):
            return [self.component(value, declared) for value in values]
        nodes: list[dict[str, Any]] = [{} for _ in values]
        if layout_of(declared).has_identity:
            self._nodes.update(zip(map(id, values), nodes))
            self._values.append(values)
        for name, column in columns.items():
            if self._fields is not None:
                self._fields[declared, name] += column
            if self._is_portable and name in layout_of(declared).files:
                column = with_names(column, ASSET_NAMES)
            if not all_plain(column):
                path = f"{declared.__name__}.{name}"
                column = [self._root(item, path, depth=1) for item in column]
            for node, item in zip(nodes, column):
                node[name] = item
        return nodes

    def column(
        self, components: Mapping[int, Any], declared: type, verb: str = "save"
    ) -> list[Any]:
        """As `components`, with an error that names the entity whose component is refused."""
        try:
            return self.components(list(components.values()), declared)
        except Refusal as refusal:
            refused = (e for e, value in components.items() if self._refuses(value, declared))
            culprit = next(refused, next(iter(components)))
            raise refusal.explain(verb, f" of entity {culprit}") from refusal.__cause__

    def repeats(self, values: Sequence[Any], cls: type) -> bool:
        """Whether one of these is among them twice, or has been reached already."""
        if not layout_of(cls).has_identity:
            return False
        ids = set(map(id, values))
        return len(ids) < len(values) or not ids.isdisjoint(self._nodes)

    def share(self, tables: Sequence[dict[Any, Any]]) -> list[Any]:
        """Move the repeated objects in `tables` to the returned list, and leave references."""
        shared: list[Any] = []
        numbers: dict[int, int] = {}
        for table in tables if self._shared else ():
            self._move_shared(table, shared, numbers)
        return shared

    def _move_shared(self, parent: Any, shared: list[Any], numbers: dict[int, int]) -> None:
        for key, node in parent.items() if type(parent) is dict else enumerate(parent):
            if type(node) is not dict and type(node) is not list:
                continue
            cls = self._shared.get(id(node))
            if cls is None:
                self._move_shared(node, shared, numbers)
                continue
            if id(node) not in numbers:
                numbers[id(node)] = len(shared)
                shared.append(node)
                self._move_shared(node, shared, numbers)
                if type(node) is dict and cls is not dict:
                    shared[numbers[id(node)]] = {"$type": self._name(cls), **node}
            parent[key] = {"$ref": numbers[id(node)]}

    def _refuses(self, value: Any, declared: type) -> bool:
        try:
            Encoder(self._name).component(value, declared)
        except Refusal:
            return True
        return False

    def _root(self, value: Any, path: str, depth: int) -> Any:
        self._depth = depth
        try:
            return self._value(value)
        except Refusal as refusal:
            refusal.path = path + refusal.path
            raise
        except RecursionError:  # in ordering a set, or since the caller's stack was deep already
            raise _too_deep(path) from None

    def _value(self, value: Any) -> Any:
        cls = type(value)
        if (
            value is None
            or cls is bool
            or (cls is float and isfinite(value))
            or (cls is int and value.bit_length() < 64)
            or (cls is str and is_text(value))
        ):
            return value
        if id(value) in ASSET_NAMES:
            return {"$asset": ASSET_NAMES[id(value)]}
        if cls is FileName:
            path = {"$file": value.name}
            return {"$type": self._name(type(Path())), "$value": path} if value.is_path else path
        node = self._nodes.get(id(value))
        if node is not None:
            self._shared[id(node)] = cls
            if self._depth > 0:  # a whole component closes no cycle
                self.needs_verifying = True
            return node
        if self._depth >= MAX_DEPTH:
            raise _too_deep()
        self._depth += 1
        self._parts += 1
        if self._check and self._depth > 1:
            self._check(value)
        if self._is_outside(value):
            node = {"$ref": self._outside[id(value)]}
        elif cls is list:
            self._parts += len(value)
            node = self._remember(value, [])
            for index, item in enumerate(value):
                try:
                    node.append(self._value(item))
                except Refusal as refusal:
                    refusal.path = f"[{index}]{refusal.path}"
                    raise
        elif cls is dict and all(type(key) is str and _is_key(key) for key in value):
            node = self._remember(value, {})
            for key, item in value.items():
                try:
                    node[key] = self._value(item)
                except Refusal as refusal:
                    refusal.path = f"[{key!r}]{refusal.path}"
                    raise
        elif isinstance(value, type):
            node = {"$class": self._name(value)}
        else:
            node = self._object(value, layout_of(cls))
        self._depth -= 1
        return node

    def _is_outside(self, value: Any) -> bool:
        return id(value) in self._outside

    def _remember(self, value: Any, node: Any) -> Any:
        self._nodes[id(value)] = node
        self._values.append(value)
        return node

    def _object(self, value: Any, layout: Layout) -> dict[str, Any]:
        node: dict[str, Any] = {"$type": self._name(layout.cls)}
        before = self._parts
        if not layout.immutable or layout.is_record:
            self._remember(value, node)
        if is_array(value):
            self._memory.claim(value)
        if layout.is_custom:
            self.needs_verifying = self.sets.needs_search = True
        if layout.is_enum:
            node["$value"] = _member(value)
        elif layout.codec:
            node["$value"] = self._value(ask(layout.codec.encode, value))
        else:
            if layout.is_named_tuple:
                for name, item in zip(layout.names, value):
                    node[name] = self._field(item, name, layout)
            elif layout.native:
                payload = ask(layout.native.split, value)
                if type(payload) is str:
                    self._parts += len(payload)
                if isinstance(value, HASHED) and ask(_has_equal_keys, value):
                    raise equal_keys()
                if isinstance(value, set | frozenset):
                    self.sets.add(value)
                    payload = canonical(payload)
                node["$value"] = self._value(payload)
            self._state(value, layout, node)
        # A tuple is rebuilt from its items, so they cannot refer back to it.
        if layout.immutable and (layout.has_identity or self._parts - before > LARGE):
            self._remember(value, node)
        return node

    def _state(self, value: Any, layout: Layout, node: dict[str, Any]) -> None:
        state = layout.state(value)
        check_defaults(value)
        if type(state) is not dict or not all(type(k) is str and _is_key(k) for k in state):
            if not layout.setstate:
                raise Refusal("its state is not a dict of attributes", "Give it a __setstate__.")
            node["$state"] = self._value(state)
            return
        names = () if layout.is_named_tuple else layout.names
        for name in names:
            if name in state:
                node[name] = self._field(state[name], name, layout)
        if unset := [
            name for name in dict.fromkeys((*names, *layout.derived)) if name not in state
        ]:
            node["$unset"] = unset
        if extra := sorted(name for name in state if name not in names):
            node["$attrs"] = {name: self._field(state[name], name, layout) for name in extra}
        order = [name for name in state if layout.setstate or name not in layout.slots]
        listed = set(order)
        if order != [name for name in (*names, *extra) if name in listed]:
            node["$order"] = order

    def _field(self, value: Any, name: str, layout: Layout) -> Any:
        if self._fields is not None:
            self._fields[layout.cls, name].append(value)
        if self._is_portable and name in layout.files:
            (value,) = with_names([value], ASSET_NAMES)
        try:
            return self._value(value)
        except Refusal as refusal:
            refusal.path = f".{name}{refusal.path}"
            raise
        except RecursionError:
            raise _too_deep(f".{name}") from None


def _has_equal_keys(table: Any) -> bool:
    keys = list(table)  # a set made straight from the table would take over its old hashes
    return len(set(keys)) < len(keys)


def _too_deep(path: str = "") -> Refusal:
    what = f"nested over {MAX_DEPTH} deep"
    return Refusal(what, "Keep long chains in a list, or link by Entity.", path)


def _member(member: Any) -> Any:
    """Enums go by name, so that reordering `auto()` members breaks no save."""
    if not isinstance(member, Flag):
        if type(member).__members__.get(member._name_) is not member:
            raise Refusal(f"{member!r}, which its enum does not list", "Use a declared member.")
        return member._name_
    named = [flag for flag in type(member) if flag in member]
    rest = member.value - sum(flag.value for flag in named)
    names = sorted(str(flag.name) for flag in named)
    return [*names, rest] if rest else names


def _is_key(text: str) -> bool:
    return text[:1] != "$" and is_text(text)
