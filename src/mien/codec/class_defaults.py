"""Noticing `items: list[str] = []` in a class body, which every instance would share."""

import sys
from enum import Enum
from functools import cache
from typing import Any

from mien.codec.assets import is_asset
from mien.codec.fields import is_pydantic
from mien.codec.hints import annotations_of

_LIBRARIES = {"arcade", "pyglet", "pymunk", "pygame", "msgspec", "esper", "mien"}


@cache
def class_defaults(cls: type) -> dict[str, Any]:
    """The objects in the class body that read as fields' defaults, rather than as constants.

    A constant has `ClassVar` or `Final`, or else no annotation and a name in capitals.
    """
    found: dict[str, Any] = {}
    annotations: dict[str, Any] = {}
    for base in () if issubclass(cls, Enum | tuple) or is_pydantic(cls) else reversed(cls.__mro__):
        annotations |= annotations_of(base)
        package = str(base.__module__).partition(".")[0]
        if package in _LIBRARIES or (package in sys.stdlib_module_names and _is_in(base)):
            continue
        for name, value in vars(base).items():
            found.pop(name, None)
            if name in annotations:
                is_field = not any(w in str(annotations[name]) for w in ("ClassVar", "Final"))
            else:
                is_field = not name.isupper() and type(value).__hash__ is None
            may_change = not hashes_by_value(type(value)) and value is not None
            is_python = name.startswith("__") and name.endswith("__")
            is_other = is_python or hasattr(type(value), "__get__") or is_asset(value)
            if is_field and may_change and not is_other:
                found[name] = value
    return found


def hashes_by_value(cls: Any) -> bool:
    return cls.__hash__ not in (None, object.__hash__)


def _is_in(cls: type) -> bool:
    """Whether its module really has it. A class made by `make_dataclass` only claims so."""
    is_there = getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls
    return is_there and cls.__module__ != "__main__"
