"""Components as short text."""

import reprlib
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from mien.codec import find_layout

_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxlist, _brief.maxstring, _brief.maxother = 2, 4, 40, 40


def fields_in(component: Any) -> dict[str, Any]:
    if (layout := find_layout(type(component))) is None:
        return {}
    if layout.is_named_tuple:
        return dict(zip(layout.names, component))
    if layout.native or layout.codec or layout.is_enum:
        return {"": component}
    found = layout.attributes(component)
    if type(component).__module__.startswith("mien.") and is_dataclass(component):
        return {it.name: found[it.name] for it in fields(component) if it.repr and it.name in found}
    return found


def show_value(value: Any) -> str:
    if type(value) is float:
        return f"{round(value, 3):.10g}"
    if type(value) is tuple and 1 < len(value) < 5 and {*map(type, value)} <= {int, float}:
        return f"({', '.join(map(show_value, value))})"
    if isinstance(value, type):
        return value.__name__
    if type(value) in (set, frozenset):
        members = sorted(map(_brief.repr, value))
        if len(members) > _brief.maxlist:
            members[_brief.maxlist :] = ["..."]
        return "{" + ", ".join(members) + "}"
    return str(value) if isinstance(value, Enum) else _brief.repr(value)


def show(component: object) -> str:
    if type(component).__str__ is not object.__str__:
        return str(component)
    fields = fields_in(component).items()
    inside = ", ".join(f"{name}={show_value(value)}".removeprefix("=") for name, value in fields)
    return f"{type(component).__name__}({inside})"
