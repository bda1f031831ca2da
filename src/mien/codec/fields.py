"""The fields that a class declares, and their defaults, for each way of writing a class."""

import dataclasses
import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from types import MemberDescriptorType
from typing import Any

import msgspec

from mien.codec.assets import ASSETS
from mien.codec.assignments import BASE_INIT, UNKNOWN, assignments

Default = Callable[[], Any] | None

#: A cached hash is only right for the process that worked it out, so it is never kept.
ATTRS_HASH = "_attrs_cached_hash"
_CACHED_HASHES = (ATTRS_HASH, "__msgspec_cached_hash__")


def slots_of(cls: type) -> tuple[str, ...]:
    """Slot names as they are stored: inherited, and mangled if private."""
    names = (
        name
        for base in reversed(cls.__mro__)
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType) and name not in _CACHED_HASHES
    )
    return tuple(dict.fromkeys(names))


def fields_of(cls: Any) -> dict[str, Default]:
    """Each declared field, with a function that makes its default if it has one."""
    if dataclasses.is_dataclass(cls):
        return _dataclass_fields(cls)
    if is_pydantic(cls):
        return {name: _pydantic_default(field) for name, field in cls.model_fields.items()}
    if issubclass(cls, msgspec.Struct):
        return _struct_fields(cls)
    if hasattr(cls, "__attrs_attrs__"):
        return {field.name: _attrs_default(field.default) for field in cls.__attrs_attrs__}
    if is_named_tuple(cls):
        missing = object()
        return {
            n: _default(cls._field_defaults.get(n, missing), missing, missing) for n in cls._fields
        }
    return _plain_fields(cls)


def derived_of(cls: type, only_certain: bool = False) -> dict[str, Default]:
    """The attributes that `__post_init__` may set. One that is set in a branch has no default."""
    name = "__post_init__" if dataclasses.is_dataclass(cls) else "__attrs_post_init__"
    post_init = inspect.getattr_static(cls, name, None)
    if not inspect.isfunction(post_init):
        return {}
    possible = [] if only_certain else _with_defaults(cls, assignments(post_init))
    return dict.fromkeys(possible) | _with_defaults(cls, assignments(post_init, only_certain=True))


def add_private_defaults(cls: Any, state: dict[str, Any]) -> None:
    """Give defaults to the private attributes that a pydantic model has gained since the save."""
    for name, private in cls.__private_attributes__.items():
        held = state["__pydantic_private__"] = state.get("__pydantic_private__") or {}
        if name not in held and (default := _pydantic_default(private)):
            held[name] = default()


def is_pydantic(cls: type) -> bool:
    return hasattr(cls, "__pydantic_fields_set__")


def is_frozen(cls: Any) -> bool:
    """Whether the class forbids setting its attributes, in any of the libraries' ways."""
    config = getattr(cls, "__dataclass_params__", None) or getattr(cls, "__struct_config__", None)
    return bool(
        getattr(config, "frozen", False)
        or (is_pydantic(cls) and cls.model_config.get("frozen"))
        or getattr(cls.__setattr__, "__name__", "") == "_frozen_setattrs"  # attrs
    )


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def _default(value: Any, factory: Any, missing: object) -> Default:
    if factory is not missing:
        return partial(factory)
    return None if value is missing else partial(_copy, value)


def _copy(default: Any) -> Any:
    if isinstance(default, int | float | str | None):
        return default
    return deepcopy(default, {id(each): each for each in ASSETS.values()})  # assets are not copied


def _dataclass_fields(cls: Any) -> dict[str, Default]:
    """In the order in which they are set: those that `__init__` leaves out come last."""
    later = {name: at for at, name in enumerate(derived_of(cls), 1)}

    def turn(field: Any) -> int:
        is_in_init = field.init or field.default_factory is not dataclasses.MISSING
        return 0 if is_in_init else later.get(field.name, len(later) + 1)

    return {
        field.name: _default(field.default, field.default_factory, dataclasses.MISSING)
        for field in sorted(dataclasses.fields(cls), key=turn)
    }


def _pydantic_default(field: Any) -> Default:
    missing = sys.modules["pydantic_core"].PydanticUndefined
    return _default(field.default, field.default_factory or missing, missing)


def _struct_fields(cls: type[msgspec.Struct]) -> dict[str, Default]:
    # Not structs.fields(), which fails on annotations that cannot be resolved.
    fields: dict[str, Default] = dict.fromkeys(cls.__struct_fields__)
    for name, value in zip(reversed(fields), reversed(cls.__struct_defaults__)):
        factory = value.factory if type(value).__name__ == "Factory" else msgspec.NODEFAULT
        fields[name] = _default(value, factory, msgspec.NODEFAULT)
    return fields


def _attrs_default(value: Any) -> Default:
    if hasattr(value, "takes_self"):
        return None if value.takes_self else partial(value.factory)
    return None if type(value).__name__ == "_Nothing" else partial(_copy, value)


def _plain_fields(cls: Any) -> dict[str, Default]:
    """Slots, and the attributes that the `__init__` of the class and of its bases set."""
    values: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        init = vars(base).get("__init__")
        if inspect.isfunction(init) and inspect.isfunction(init := inspect.unwrap(init)):
            own = assignments(init)
            first = list(own)[: list(own).index(BASE_INIT)] if BASE_INIT in own else []
            values = dict.fromkeys(first) | values | own
    return _with_defaults(cls, dict.fromkeys(slots_of(cls), UNKNOWN) | values)


def _with_defaults(cls: type, values: dict[str, Any]) -> dict[str, Default]:
    slots, fields = slots_of(cls), {}
    values.pop(BASE_INIT, None)
    for name, value in values.items():
        member = inspect.getattr_static(cls, name, UNKNOWN)
        if name in slots or not inspect.isdatadescriptor(member):
            constant = UNKNOWN if hasattr(member, "__get__") else member
            fields[name] = _default(constant if value is UNKNOWN else value, UNKNOWN, UNKNOWN)
    return fields
