"""The first difference between two objects, by what they hold rather than by `__eq__`."""

import dataclasses
from collections.abc import Collection, Mapping
from typing import Any

from mien.codec import Refusal, layout_of
from mien.inspect.values import show_value

_ABSENT = object()


def first_difference(expected: Any, actual: Any, ignore: Collection[str] = ()) -> str | None:
    """Skips attributes named in `ignore`, and dataclass fields with `compare=False`."""
    pending = [(type(expected).__name__, expected, actual)]
    seen: dict[tuple[int, int], object] = {}
    while pending:
        path, one, other = pending.pop()
        if one is other or (id(one), id(other)) in seen:
            continue
        seen[id(one), id(other)] = one, other
        pair = (_parts(one), _parts(other)) if type(one) is type(other) else (None, None)
        if pair[0] is not None and pair[1] is not None:
            steps = [step for step in {**pair[0], **pair[1]} if step[1:] not in ignore]
            pending += [
                (path + s, pair[0].get(s, _ABSENT), pair[1].get(s, _ABSENT)) for s in steps[::-1]
            ]
        elif type(one) is not type(other) or not (one == other or one != one):
            return f"{path} came back as {_show(other)}, but was {_show(one)}"
    return None


def _parts(value: Any) -> dict[str, Any] | None:
    """By the step that leads to each; None for a value with no parts."""
    if type(value) in (int, float, str, bytes, bool, type(None)):
        return None
    try:
        layout = layout_of(type(value))
    except Refusal:
        return None
    if layout.is_enum:
        return None
    if layout.codec:
        return {"": layout.codec.encode(value)}
    declared = {name: getattr(value, name) for name in layout.names if hasattr(value, name)}
    parts = {f".{name}": item for name, item in (declared | layout.attributes(value)).items()}
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if not field.compare:
                parts.pop(f".{field.name}", None)
    if layout.is_named_tuple:
        return parts
    if isinstance(value, Mapping) and layout.native:
        parts.update((f"[{_key(key, at)}]", item) for at, (key, item) in enumerate(value.items()))
    elif isinstance(value, set | frozenset):
        parts.update((f"{{{_key(item, 0)}}}", True) for item in value)
    elif isinstance(value, list | tuple):
        parts.update((f"[{at}]", item) for at, item in enumerate(value))
    elif layout.native:
        parts[""] = layout.native.split(value)
    return parts


def _key(key: object, position: int) -> str:
    text = repr(key)
    return f"#{position}" if " at 0x" in text else text


def _show(value: object) -> str:
    if value is _ABSENT:
        return "nothing"
    return f"{value!r}" if isinstance(value, float) else show_value(value)
