"""Checks of what only pictures have: colours, files, choices, and the names of fields."""

import os
from dataclasses import is_dataclass
from types import UnionType
from typing import Any

from mien.checks import NUMBER, POINT, Rule, at_least, check_rule, is_number
from mien.codec.hints import hints_of
from mien.errors import MienError, brief, suggest

Color = tuple[int, int, int, int]


def _is_color(value: Any) -> bool:
    try:
        return len(value) in (3, 4) and all(map(is_number, value))
    except TypeError:
        return False


COLOR = Rule(_is_color, "(red, green, blue), each from 0 to 255, or those and an alpha")


def check_numbers(holder: object, *names: str, least: float | None = None) -> None:
    """For the view, which checks only the fields that it is about to use."""
    rule = NUMBER if least is None else at_least(least)
    for name in names:
        check_rule(holder, name, rule)


def check_kind(component: object, name: str, kind: type | UnionType, what: str) -> None:
    if not isinstance(value := getattr(component, name), kind):
        raise MienError(f"{type(component).__name__}.{name} is {what}, not {brief(value, 60)}.")


def check_path(component: object, name: str) -> None:
    check_kind(component, name, str | os.PathLike, "text or a path")


def check_shows(component: object) -> None:
    check_kind(component, "shows", type | None, "a component's class")


def check_choice(component: object, name: str, *choices: str | None) -> None:
    if (value := getattr(component, name)) not in choices:
        hint = suggest(str(value), filter(None, choices))
        raise MienError(f"{type(component).__name__}.{name} cannot be {value!r:.40}.{hint}")


def check_offset(component: object) -> None:
    check_rule(component, "offset", POINT)


def rgba(component: object, name: str = "color") -> Color:
    """A colour field's four parts. A tween may have taken them out of range."""
    check_rule(component, name, COLOR)
    color = getattr(component, name)
    red, green, blue, alpha = (min(max(round(part), 0), 255) for part in (*color, 255)[:4])
    return red, green, blue, alpha


def check_field(user: object, kind: type, name: str) -> None:
    """Only a dataclass says beforehand what fields it has."""
    if not isinstance(name, str) or not name.isidentifier() or name.startswith("_"):
        raise MienError(f"A {type(user).__name__} takes a field's plain name, not {name!r:.40}.")
    if hasattr(kind, name):
        return
    is_closed = is_dataclass(kind) and not hasattr(kind, "__post_init__")
    is_closed = is_closed or not kind.__dictoffset__
    if is_closed and name not in hints_of(kind):
        raise no_field(user, kind, name, hints_of(kind))


def no_field(user: object, kind: type, name: str, fields: Any) -> MienError:
    return MienError(
        f"{kind.__name__} has no field {name!r} for a {type(user).__name__}.{suggest(name, fields)}"
    )
