"""Trees back to values. The tree may be old or hostile, so nothing in it is trusted."""

from collections import deque
from collections.abc import Sequence
from enum import Flag
from itertools import repeat, starmap
from operator import itemgetter
from typing import Any

from mien.codec.encoder import MAX_DEPTH
from mien.codec.layout import Layout, Refusal, hashes_by_value, layout_of
from mien.errors import MienError, suggest

#: Hashing follows every reference, so a few shared tuples could otherwise take for ever.
MAX_PARTS = 50_000_000
_MARKS = {"$type", "$value", "$state", "$attrs", "$unset"}


class Names:
    """What the names in a tree stand for today."""

    def find(self, name: Any) -> type | None:
        """The class; None, or an error, if there is none."""
        raise NotImplementedError

    def field(self, cls: type, name: str) -> str | None:
        """A field's or enum member's present name; None if it was removed."""
        return name

    def mismatch(self, problem: str) -> None:
        """Note a problem. Decoding goes on if this returns, to find the others."""
        raise MienError(problem)


class Decoder:
    """Decodes the trees of one `Encoder`, given the list that its `share` returned."""

    def __init__(self, names: Names, shared: Sequence[Any] = ()) -> None:
        self._names, self._shared = names, shared
        self._made: dict[int, Any] = {}
        self._weights: dict[int, int] = {}
        self._depth = self._parts = 0

    def component(self, node: Any, declared: type) -> Any:
        self._depth = 0
        marked = type(node) is not dict or not node.keys().isdisjoint(("$type", "$ref", "$class"))
        if marked or declared is dict:
            return self._value(node)
        return self._object(node, self._layout(declared), None)

    def value(self, node: Any) -> Any:
        """A tree that says its own type."""
        return self._value(node)

    def components(self, nodes: Sequence[Any], declared: type) -> list[Any]:
        """As `component` for each node, but a field at a time where they are all alike."""
        layout = self._layout(declared)
        columns = self.columns(nodes, declared)
        if columns is None:
            return [self.component(node, declared) for node in nodes]
        values = list(starmap(layout.blank, repeat((), len(nodes))))
        for name, column in zip(layout.names, columns):
            if not set(map(type, column)).isdisjoint((dict, list)):
                column = [self._value(item) for item in column]
            deque(map(layout.assign, values, repeat(name), column), maxlen=0)
        return values

    def columns(self, nodes: Sequence[Any], cls: type) -> list[list[Any]] | None:
        """Each field's trees, if every node has just the fields that `cls` has today."""
        layout = self._layout(cls)
        if (
            not layout.is_record
            or set(map(type, nodes)) != {dict}
            or set(map(len, nodes)) != {len(layout.names)}
            or any(self._names.field(cls, name) != name for name in layout.names)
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
            if number is not None:
                raise MienError("a shared value is itself a reference.")
            return self._reference(node["$ref"])
        if self._depth > MAX_DEPTH:
            raise MienError(f"a value is nested over {MAX_DEPTH} deep.")
        self._depth += 1
        self._parts += len(node)
        value: Any
        if kind is list:
            value = self._keep([], number)
            for item in node:
                value.append(self._value(item))
        elif "$type" in node:
            cls = self._names.find(node["$type"])
            value = None if cls is None else self._object(node, self._layout(cls), number)
        elif "$class" in node:
            value = self._names.find(node["$class"])
        else:
            value = self._keep({}, number)
            for key, item in node.items():
                if key[:1] == "$":
                    raise MienError(f"a value has {key!r} but no '$type'.")
                value[key] = self._value(item)
        self._depth -= 1
        return value

    def _reference(self, number: Any) -> Any:
        if type(number) is not int or not 0 <= number < len(self._shared):
            raise MienError(f"there is no shared value {number!r}.")
        if number not in self._made:
            before = self._parts
            # An immutable value in a cycle is met again before it exists: the first made wins.
            value = self._made.setdefault(number, self._value(self._shared[number], number))
            if hashes_by_value(type(value)):
                self._weights[number] = self._parts - before
        else:
            self._parts += self._weights.get(number, 0)
            if self._parts > MAX_PARTS:
                raise MienError(f"shared values unfold to over {MAX_PARTS:,} parts.")
        return self._made[number]

    def _keep(self, value: Any, number: int | None) -> Any:
        if number is not None:
            self._made[number] = value
        return value

    def _object(self, node: dict[str, Any], layout: Layout, number: int | None) -> Any:
        cls, native = layout.cls, layout.native
        if (layout.is_enum or layout.codec or native) and not layout.is_named_tuple:
            if "$value" not in node:
                raise MienError(f"a {cls.__name__} has no '$value'.")
            payload = node["$value"]
        if layout.is_enum:
            return self._member(cls, payload)
        if layout.codec:
            value = layout.codec.decode(self._value(payload))
            if type(value) is not cls:
                raise MienError(f"the codec for {cls.__name__} returned a {type(value).__name__}.")
            return value
        if layout.is_named_tuple:
            state = self._fields(node, layout)
            value = tuple.__new__(cls, [state.pop(name, None) for name in layout.names])
        else:
            if native and native.make:
                value = self._keep(native.make(cls, self._value(payload)), number)
            else:
                value = self._keep(layout.blank(), number)
                if native and native.fill:
                    native.fill(value, self._value(payload))
            state = self._value(node["$state"]) if "$state" in node else self._fields(node, layout)
        if layout.setstate:
            if state is not None:
                value.__setstate__(state)
        else:
            for name, item in state.items():
                layout.assign(value, name, item)
        return value

    def _fields(self, node: dict[str, Any], layout: Layout) -> dict[str, Any]:
        cls, names = layout.cls, self._names
        state: dict[str, Any] = {}
        extra = node.get("$attrs", {})
        misfits = []
        for source in (node, extra):
            for saved, item in source.items():
                if saved in _MARKS or (name := names.field(cls, saved)) is None:
                    continue
                undeclared = source is extra and (
                    layout.has_dict or layout.setstate or name in layout.slots
                )
                if name in state:
                    names.mismatch(f"two saved fields both become {cls.__name__}.{name}.")
                elif name in layout.fields or undeclared:
                    state[name] = self._value(item)
                else:
                    misfits.append(saved)
        for saved in misfits:
            hint = suggest(saved, layout.fields.keys() - state.keys())
            self._gone(cls, saved, "field", hint)
        unset = {names.field(cls, name) for name in node.get("$unset", ())}
        for name, default in layout.fields.items():
            if name in state or name in unset:
                continue
            if default is None:
                names.mismatch(f"{cls.__name__}.{name} is not in the save, and has no default.")
            state[name] = default() if default else None
        return state

    def _member(self, cls: Any, payload: Any) -> Any:
        is_flag = issubclass(cls, Flag)
        members = []
        for saved in payload if is_flag else [payload]:
            if is_flag and type(saved) is int:
                members.append(cls(saved))
            elif (name := self._names.field(cls, saved)) in cls.__members__:
                members.append(cls[name])
            elif name is not None or not is_flag:
                self._gone(cls, saved, "member", suggest(str(saved), cls.__members__))
        if is_flag:
            return cls(sum({member.value for member in members}))
        return members[0] if members else None

    def _gone(self, cls: type, name: str, kind: str, hint: str) -> None:
        self._names.mismatch(
            f"{cls.__name__} has no {kind} {name!r}.{hint} "
            f"Declare '{cls.__name__}.{name}' as renamed or removed."
        )
