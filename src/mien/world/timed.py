"""Frozen components that know when they began."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Timed:
    """A base class for effects, which are worked out from the time since they began."""

    _: KW_ONLY
    #: The tick when `spawn` or `add` was given it. One that a state declares has None.
    since: int | None = field(default=None, compare=False, repr=False)


def stamped(component: T, tick: int) -> T:
    if isinstance(component, Timed) and component.since is None:
        return replace(component, since=tick)
    return component
