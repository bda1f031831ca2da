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
        if _is_from_library(base):
            continue
        for name, value in vars(base).items():
            found.pop(name, None)
            if name in annotations:
                is_field = not any(w in str(annotations[name]) for w in ("ClassVar", "Final"))
            else:
                is_field = not name.isupper() and (
                    type(value).__hash__ is None or not _is_from_library(type(value))
                )
                is_field &= not isinstance(value, type)
            may_change = not hashes_by_value(type(value)) and value is not None
            is_python = name.startswith("__") and name.endswith("__")
            is_other = is_python or hasattr(type(value), "__get__") or is_asset(value)
            if is_field and may_change and not is_other:
                found[name] = value
    return found


def hashes_by_value(cls: Any) -> bool:
    return cls.__hash__ not in (None, object.__hash__)


def package_of(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def _is_from_library(cls: type) -> bool:
    package = package_of(cls)
    # A class made by `make_dataclass` only claims a module of the standard library.
    is_made = hasattr(cls, "__dataclass_fields__") or package == "__main__"
    return package in _LIBRARIES or (package in sys.stdlib_module_names and not is_made)
