"""Annotations, read one at a time, so that one which cannot be resolved spoils no other."""

import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from types import SimpleNamespace, UnionType
from typing import Annotated, Any

# Python 3.14 evaluates annotations as they are read, unless it is asked not to.
if sys.version_info >= (3, 14):
    from annotationlib import Format

    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        return inspect.signature(function, annotation_format=Format.FORWARDREF)

    def annotations_of(owner: Any) -> dict[str, Any]:
        return inspect.get_annotations(owner, format=Format.FORWARDREF)

else:
    signature_of, annotations_of = inspect.signature, inspect.get_annotations


def resolve(annotation: Any, module: dict[str, Any], names: Mapping[str, Any]) -> Any:
    """Evaluate an annotation that is text, or has text inside it."""
    if isinstance(annotation, type):
        return annotation
    holder = SimpleNamespace(__annotations__={"it": annotation})
    return unalias(typing.get_type_hints(holder, module, dict(names), include_extras=True)["it"])


def unalias(hint: Any) -> Any:
    """What a `type X = ...` statement stands for."""
    origin = typing.get_origin(hint) or hint
    if type(origin).__name__ != "TypeAliasType":
        return hint
    if origin is hint:
        return unalias(origin.__value__)
    given = dict(zip(origin.__type_params__, typing.get_args(hint)))
    value = origin.__value__
    wanted = getattr(value, "__parameters__", ())
    if len(origin.__type_params__) == 1 and wanted:  # it may take any number of arguments
        return unalias(value[typing.get_args(hint)])
    return unalias(value[tuple(map(given.get, wanted))] if wanted else given.get(value, value))


def options_of(hint: Any) -> list[Any]:
    """The members of a union, or else just the hint, without aliases or `Annotated`."""
    hint = unalias(hint)
    origin = typing.get_origin(hint)
    if origin in (Annotated, typing.Final):
        return options_of(typing.get_args(hint)[0])
    if origin in (typing.Union, UnionType):
        return [option for member in typing.get_args(hint) for option in options_of(member)]
    return [hint]


@cache
def hints_of(cls: type) -> dict[str, Any]:
    """By field or `__init__` parameter. A name that cannot be resolved stands for `Any`."""
    hints = {}
    init = inspect.unwrap(inspect.getattr_static(cls, "__init__"))
    owners: list[Any] = [*filter(inspect.isfunction, [init]), *reversed(cls.__mro__)]
    for owner in owners:
        module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
        inner = {name: value for name, value in vars(owner).items() if isinstance(value, type)}
        for name, annotation in annotations_of(owner).items():
            hints[name] = _leniently(annotation, module, inner)
            if hasattr(hints[name], "__set__"):  # a descriptor, which holds something else
                hints[name] = Any
    hints.pop("return", None)
    return hints


def _leniently(annotation: Any, module: dict[str, Any], names: dict[str, Any]) -> Any:
    with suppress(Exception):
        try:
            hint = resolve(annotation, module, names)
            options_of(hint)  # an alias is only evaluated now
            return hint
        except NameError as error:
            if error.name and error.name not in names:
                return _leniently(annotation, module, {**names, error.name: Any})
    return Any
