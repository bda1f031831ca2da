"""Ready-made conditions."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import isfunction, ismethod

from mien.errors import MienError, brief, name_of


def has(kind: type) -> Callable[..., bool]:
    """A condition: the entity has a live component of this class, or there is such a resource."""
    return _condition("has", kind, True)


def lacks(kind: type) -> Callable[..., bool]:
    """A condition: neither the entity nor the resources have a live component of this class."""
    return _condition("lacks", kind, False)


def not_(condition: Callable[..., object]) -> Callable[..., bool]:
    """A condition that is true when this one is false, as in `.when(not_(sees_target))`."""
    if isinstance(condition, partial):
        return partial(not_(condition.func), *condition.args, **condition.keywords)
    if not (isfunction(condition) or ismethod(condition)):
        raise MienError(f"not_() takes a function, uncalled, not {brief(condition, 60)}.")

    @wraps(condition)  # so that it is given what the condition asks for
    def opposite(*values: object, **named: object) -> bool:
        return not condition(*values, **named)

    opposite.__name__ = f"not_({name_of(condition)})"
    return opposite


def _condition(name: str, kind: type, is_wanted: bool) -> Callable[..., bool]:
    if not isinstance(kind, type):
        raise MienError(f"{name}() takes a component's class, such as Health, not {kind!r:.60}.")

    def condition(component: object) -> bool:
        return (component is not None) == is_wanted

    condition.__annotations__ = {"component": kind | None}
    condition.__name__ = f"{name}({kind.__name__})"
    return condition
