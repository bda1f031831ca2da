"""One order for a set's members, whatever the hash seed or the set's history."""

from hashlib import blake2b
from typing import Any

from mien.codec.assets import ASSET_NAMES
from mien.codec.class_defaults import hashes_by_value
from mien.codec.layout import layout_of
from mien.codec.refusal import ask

#: How many objects deep to look. Members that differ only further down count as equal.
_REACH = 4


def canonical(members: list[Any]) -> list[Any]:
    if set(map(type, members)) in ({int}, {str}):
        return sorted(members)
    return sorted(members, key=lambda member: _describe(member, _REACH, {}))


def _describe(value: Any, reach: int, seen: dict[object, tuple[Any, str]]) -> str:
    cls: Any = type(value)
    if value is None or cls in (bool, float, str, bytes):
        return repr(value)
    if cls is int:
        return hex(value)
    if id(value) in ASSET_NAMES:
        return ASSET_NAMES[id(value)]
    if isinstance(value, type):
        return value.__qualname__
    layout = layout_of(cls)
    if layout.is_enum:
        return f"{cls.__name__}.{value._name_ or value._value_}"
    if cls.__hash__ and not hashes_by_value(cls) and reach < _REACH:
        reach -= _REACH - 1  # stop at the neighbours, or a graph is walked once for each node
    elif not layout.immutable:
        reach -= 1
    if reach < 0:
        return str(cls.__name__)
    key = id(value), reach
    if key not in seen:
        seen[key] = value, cls.__name__  # in case it contains itself
        parts = [_describe(part, reach, seen) for part in _parts(value)]
        if isinstance(value, set | frozenset):
            parts.sort()
        seen[key] = value, _shortened(f"{cls.__name__}({', '.join(parts)})")
    return seen[key][1]


def _shortened(text: str) -> str:
    """Shared parts could make it huge, and members that differ only at the end must not tie."""
    return text if len(text) < 400 else text[:200] + blake2b(text.encode()).hexdigest()


def _parts(value: Any) -> list[Any]:
    layout = layout_of(type(value))
    if layout.codec:
        return [ask(layout.codec.encode, value)]
    if layout.native:
        payload = ask(layout.native.split, value)
        return payload if type(payload) is list else [payload]
    if layout.getstate:
        return [ask(layout.cls.__getstate__, value)]
    return [item for _, item in sorted(layout.attributes(value).items())]
