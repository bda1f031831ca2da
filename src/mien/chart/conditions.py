"""Ready-made conditions about which components are there."""

from collections.abc import Callable

from mien.errors import MienError


def has(kind: type) -> Callable[..., bool]:
    """A condition: the entity has a live component of this class, or there is such a resource."""
    return _condition("has", kind, True)


def lacks(kind: type) -> Callable[..., bool]:
    """A condition: neither the entity nor the resources have a live component of this class."""
    return _condition("lacks", kind, False)


def _condition(name: str, kind: type, is_wanted: bool) -> Callable[..., bool]:
    if not isinstance(kind, type):
        raise MienError(f"{name}() takes a component's class, such as Health, not {kind!r:.60}.")

    def condition(component: object) -> bool:
        return (component is not None) == is_wanted

    condition.__annotations__ = {"component": kind | None}
    condition.__name__ = f"{name}({kind.__name__})"
    return condition
