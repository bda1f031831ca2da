"""Checks of the values that effects are given."""

import math
import os
from dataclasses import is_dataclass
from types import UnionType
from typing import Any

from mien.codec.hints import hints_of
from mien.errors import MienError, brief, suggest

Color = tuple[int, int, int, int]
#: The limit of any number, which leaves a float the room to turn seconds into ticks.
HUGE = 1e300


def is_number(value: object) -> bool:
    return _are_numbers([value], 1)


def check_numbers(component: object, *names: str, least: float = -math.inf) -> None:
    for name in names:
        value: Any = getattr(component, name)
        if not (is_number(value) and value >= least):
            limit = f", {least:g} or more" if least > -math.inf else ""
            if isinstance(value, int | float) and HUGE <= abs(value) < math.inf:
                limit = f" of a size below {HUGE:g}"
            raise MienError(
                f"{type(component).__name__}.{name} is a finite number{limit}, not {brief(value)}."
            )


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


def check_offset(component: Any) -> None:
    if not _are_numbers(component.offset, 2):
        raise MienError(
            f"{type(component).__name__}.offset is a pair of numbers, "
            f"not {brief(component.offset)}."
        )


def rgba(component: object, name: str = "color") -> Color:
    """A colour field's four parts. A tween may have taken them out of range."""
    color = getattr(component, name)
    if not _are_numbers(color, 3, 4):
        raise MienError(
            f"{type(component).__name__}.{name} is (red, green, blue), each from 0 to 255, "
            f"or those and an alpha, not {brief(color)}."
        )
    red, green, blue, alpha = (min(max(round(part), 0), 255) for part in (*color, 255)[:4])
    return red, green, blue, alpha


def check_field(user: object, kind: type, name: str) -> None:
    """Only a dataclass says beforehand what fields it has."""
    if not isinstance(name, str) or not name.isidentifier() or name.startswith("_"):
        raise MienError(f"A {type(user).__name__} takes a field's plain name, not {name!r:.40}.")
    is_closed = is_dataclass(kind) and not hasattr(kind, "__post_init__")
    is_closed = is_closed or not kind.__dictoffset__
    if is_closed and name not in hints_of(kind) and not hasattr(kind, name):
        raise no_field(user, kind, name, hints_of(kind))


def no_field(user: object, kind: type, name: str, fields: Any) -> MienError:
    return MienError(
        f"{kind.__name__} has no field {name!r} for a {type(user).__name__}.{suggest(name, fields)}"
    )


def _are_numbers(parts: Any, *lengths: int) -> bool:
    try:
        return len(parts) in lengths and all(math.fabs(part) < HUGE for part in parts)
    except (TypeError, OverflowError):
        return False
