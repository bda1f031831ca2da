"""TOML's values as the types that a component's annotations ask for."""

import types
import typing
from collections import abc, deque
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from typing import Annotated, Any, Literal

import msgspec

from mien.codec import Refusal, find_asset, find_layout, layout_of
from mien.codec.hints import hints_of, signature_of, unalias
from mien.errors import MienError, name_of, suggest

_LISTS: dict[object, type] = {
    **{kind: kind for kind in (list, set, frozenset, deque, tuple)},
    **{abc.Sequence: list, abc.Set: frozenset},
}
_WORDS = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}


class Misfit(Exception):
    """A problem at one key of a file."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path}: {problem}" if path else problem)


def wrong(path: str, expected: str, value: object) -> Misfit:
    if type(value) is dict:
        found = "a table"
    elif type(value) is list:
        found = "a list"
    else:
        found = f"{value!r:.60}"
    return Misfit(path, f"expected {expected}, not {found}.")


def table(value: Any, path: str, keys: abc.Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise wrong(path, "a table", value)
    for key in value:
        if keys is not None and key not in keys:
            raise Misfit(f"{path}.{key}".lstrip("."), f"unknown key.{suggest(key, keys)}")
    return value


def build(cls: type, value: Any, path: str) -> Any:
    """An instance, from a table of its constructor's arguments."""
    if _names_asset(value, cls):
        return _asset(value, cls, path)
    try:
        layout_of(cls)
        parameters = signature_of(cls).parameters
    except (Refusal, ValueError):
        raise Misfit(path, f"a {cls.__name__} cannot be built from a file.") from None
    named = {n: p for n, p in parameters.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    given, hints = table(value, path, named), hints_of(cls)
    if missing := [n for n, p in named.items() if p.default is p.empty and n not in given]:
        raise Misfit(path, f"{cls.__name__} needs a value for {', '.join(missing)}.")
    arguments = {
        name: convert(item, hints.get(name, _hint_from(named[name].default)), f"{path}.{name}")
        for name, item in given.items()
    }
    try:
        return cls(**arguments)
    except Exception as error:
        raise Misfit(path, f"{cls.__name__} refuses these values: {error!r}") from error


def _names_asset(value: Any, hint: Any) -> bool:
    """`{ asset = "name" }`, unless that could be the value itself."""
    if type(value) is not dict or [*value] != ["asset"] or hint in (dict, abc.Mapping):
        return False
    layout = find_layout(hint) if isinstance(hint, type) else None
    return not (layout and "asset" in layout.fields)


def _asset(value: Any, hint: Any, path: str) -> Any:
    try:
        found = find_asset(value["asset"])
    except MienError as error:
        raise Misfit(path, str(error)) from None
    with suppress(TypeError):  # not every annotation can be tested
        if not isinstance(found, hint):
            raise Misfit(path, f"the asset {value['asset']!r} is no {name_of(hint)}.")
    return found


def _hint_from(default: object) -> Any:
    """The type for a parameter with no annotation. With a default of 0, it may still take 0.5."""
    return type(default) if type(default) in (float, tuple, str, bool) else Any


def convert(value: Any, hint: Any, path: str) -> Any:
    hint = unalias(getattr(hint, "__supertype__", hint))  # a NewType, such as Entity
    origin, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if _names_asset(value, origin) and origin not in (Annotated, typing.Union, types.UnionType):
        return _asset(value, origin, path)
    if hint is Any or hint is object or isinstance(value, type) or is_dataclass(value):
        return value  # the vocabulary has looked up or built the last two
    if origin is Annotated:
        return convert(value, inner[0], path)
    if origin in (typing.Union, types.UnionType):
        return _convert_union(value, [option for option in inner if option is not type(None)], path)
    if origin is Literal:
        if value not in inner:
            raise wrong(path, " or ".join(map(repr, inner)), value)
        return value
    if origin in _LISTS:
        return _convert_list(value, origin, inner, path)
    if origin in (dict, abc.Mapping):
        key, item = inner or (Any, Any)
        return {
            _convert_key(name, key, path): convert(one, item, f"{path}.{name}")
            for name, one in table(value, path).items()
        }
    if isinstance(origin, type) and origin not in _WORDS:
        if issubclass(origin, Enum):
            return _member(value, origin, path)
        if issubclass(origin, tuple) and isinstance(value, list):  # such as Vec2 and Color
            names = list(signature_of(origin).parameters)
            if len(value) > len(names):
                raise wrong(path, f"at most {len(names)} values", len(value))
            return build(origin, dict(zip(names, value)), path)
        if isinstance(value, dict):
            return build(origin, value, path)
    if origin is int and isinstance(value, float) and value.is_integer():
        return int(value)
    try:
        return msgspec.convert(value, hint, dec_hook=lambda cls, text: cls(text))
    except (msgspec.ValidationError, TypeError):
        raise wrong(path, _WORDS.get(origin, f"a {name_of(origin)}"), value) from None


def _convert_union(value: Any, options: list[Any], path: str) -> Any:
    if len(options) == 1:
        return convert(value, options[0], path)
    own_type_first = sorted(options, key=lambda option: option is not type(value))
    for option in own_type_first:
        with suppress(Misfit):
            return convert(value, option, path)
    raise wrong(path, " or ".join(_WORDS.get(o, name_of(o)) for o in options), value)


def _convert_list(value: Any, origin: Any, inner: tuple[Any, ...], path: str) -> Any:
    if not isinstance(value, list):
        raise wrong(path, "a list", value)
    fixed = origin is tuple and inner and inner[-1] is not ...
    if fixed and len(value) != len(inner):
        raise Misfit(path, f"expected a list of {len(inner)}, not of {len(value)}.")
    hints = inner if fixed else [inner[0] if inner else Any] * len(value)
    items = [
        convert(one, hint, f"{path}[{at}]") for at, (one, hint) in enumerate(zip(value, hints))
    ]
    try:
        return _LISTS[origin](items)
    except TypeError:
        raise Misfit(path, "a set cannot hold lists or tables.") from None


def _convert_key(name: str, hint: Any, path: str) -> Any:
    """TOML's keys are always text."""
    if hint in (int, float):
        with suppress(ValueError):
            return hint(name)
    return convert(name, hint, f"{path}.{name}")


def _member(value: Any, enum: type[Enum], path: str) -> Enum:
    if isinstance(value, str) and value in enum.__members__:
        return enum[value]
    try:
        return enum(value)
    except (ValueError, TypeError):
        hint = suggest(str(value).upper(), enum.__members__)
        raise Misfit(path, f"{enum.__name__} has no member {value!r}.{hint}") from None
