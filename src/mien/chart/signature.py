"""What a user's function asks for, read once from its annotations."""

import inspect
import re
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from mien.codec.hints import options_of, resolve, signature_of
from mien.entity import Entity
from mien.errors import MienError, name_of

_SETTINGS = (int, float, str, bool, bytes, list, tuple, dict, set, frozenset)


class Parameter(NamedTuple):
    name: str
    #: The classes that fit: several for a union, none for `Entity`.
    types: tuple[type, ...]
    optional: bool
    default: Any
    annotation: Any

    def takes_any(self, events: Iterable[type]) -> bool:
        """Whether an event of one of these classes, or of a subclass, could be its value."""
        return any(issubclass(e, cls) or issubclass(cls, e) for e in events for cls in self.types)


class Signature:
    """A function, and the parameters to fill. `call` takes their values by position."""

    __slots__ = ("call", "function", "name", "parameters")

    def __init__(self, function: Callable[..., Any], known: Mapping[str, type]) -> None:
        """`known` resolves postponed annotations that name classes local to a function."""
        self.function, self.name = function, name_of(function)
        if not callable(function) or isinstance(function, type):
            raise MienError(f"{function!r} is not a function. Pass the function, uncalled.")
        if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
            raise MienError(f"{self.name} is async or a generator, so its body would never run.")
        try:
            declared = list(signature_of(function).parameters.values())
        except ValueError:
            raise MienError(f"{self.name} has no signature. Wrap it in a def.") from None
        bound = function.keywords if isinstance(function, partial) else {}
        read = [None if p.name in bound else self._read(p, known) for p in declared]
        self.parameters = tuple(parameter for parameter in read if parameter)
        names = [parameter.name for parameter in self.parameters]
        leading = [p.name for p in declared if p.kind <= p.POSITIONAL_OR_KEYWORD][: len(names)]
        self.call: Callable[..., Any] = (
            function if names == leading else lambda *values: function(**dict(zip(names, values)))
        )

    def _read(self, declared: inspect.Parameter, known: Mapping[str, type]) -> Parameter | None:
        has_default = declared.default is not declared.empty
        if declared.kind in (declared.VAR_POSITIONAL, declared.VAR_KEYWORD):
            return None
        place = f"parameter {declared.name!r} of {self.name}"
        if declared.annotation is declared.empty:
            if has_default:
                return None
            raise MienError(
                f"{place} has no annotation, so mien cannot tell what to pass. "
                f"Use a def, and write {declared.name}: SomeComponent."
            )
        annotation = self._resolve(declared.annotation, known, place)
        options = _options(annotation)
        optional = has_default or type(None) in options
        classes = tuple(option for option in options if option is not type(None))
        if classes == (Entity,):
            return Parameter(declared.name, (), False, None, annotation)
        usable = bool(classes) and all(isinstance(option, type) for option in classes)
        if has_default and (not usable or set(classes) <= {*_SETTINGS, Callable}):
            return None  # a setting of the function's own
        if not usable:
            raise MienError(f"{place} is annotated {annotation!r}, which is not a class.")
        default = declared.default if has_default else None
        return Parameter(declared.name, classes, optional, default, annotation)

    def _resolve(self, annotation: Any, known: Mapping[str, type], place: str) -> Any:
        inner = self.function
        while isinstance(inner, partial):
            inner = inner.func
        inner = inspect.unwrap(inner if inspect.isroutine(inner) else type(inner).__call__)
        module = getattr(inner, "__globals__", {})
        # The module's own names win over `known`, unless the function and the class are both local.
        local = "<locals>" in getattr(inner, "__qualname__", "")
        names: dict[str, Any] = {
            name: cls
            for name, cls in known.items()
            if name not in module or (local and "<locals>" in cls.__qualname__)
        }
        for name, cell in zip(inner.__code__.co_freevars, inner.__closure__ or ()):
            with suppress(ValueError):  # not assigned yet
                names[name] = cell.cell_contents
        if local and isinstance(annotation, str):
            names |= _enclosing_names(inner, annotation)
        try:
            return resolve(annotation, module, names)
        except Exception as error:
            raise MienError(
                f"{place} is annotated {annotation!r}, which cannot be resolved ({error}). "
                "Define or import that name at the top of the module, outside TYPE_CHECKING."
            ) from error


def _enclosing_names(function: Any, annotation: str) -> dict[str, Any]:
    """The locals that a postponed annotation names, if their function is still running."""
    words = set(re.findall(r"\w+", annotation))
    names: dict[str, Any] = {}
    frame = inspect.currentframe()
    while frame:
        code = frame.f_code
        encloses = function.__qualname__.startswith(f"{code.co_qualname}.<locals>.")
        if encloses and frame.f_globals is function.__globals__:
            for name in words.intersection(code.co_varnames + code.co_cellvars):
                if name in frame.f_locals:
                    names.setdefault(name, frame.f_locals[name])
        frame = frame.f_back
    return names


def _options(annotation: Any) -> list[Any]:
    options = (object if option is Any else option for option in options_of(annotation))
    return [typing.get_origin(option) or option for option in options]


def by_name(classes: Iterable[type]) -> dict[str, type]:
    return {cls.__name__: cls for cls in classes}
