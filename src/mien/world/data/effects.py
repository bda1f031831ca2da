"""Components that begin when an entity is given them, so that one object can be used for many."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

from mien.codec.field_code import replacer


class Effect:
    """`spawn` and `add` give the entity what `begun` returns, in place of the component itself."""

    __slots__ = ()

    def begun(self, tick: int) -> Self:
        raise NotImplementedError


class Dated:
    """A frozen dataclass whose `since` is a tick or None. Time in a parked room is added to it."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Timed(Effect, Dated):
    """A frozen effect, which is worked out from the time since it began."""

    _: KW_ONLY
    #: The tick when `spawn` or `add` was given it. One that a state declares has None.
    since: int | None = field(default=None, compare=False, repr=False)

    def begun(self, tick: int) -> Self:
        begun: Self = replacer(type(self), "since")(self, tick)
        return begun


@dataclass(frozen=True, slots=True)
class Ongoing(Effect):
    """Wraps an effect for `add`, so that the entity gets it as it is and it does not restart."""

    effect: Effect

    def begun(self, tick: int) -> Any:
        return self.effect


def begun(component: Any, tick: int) -> Any:
    return component.begun(tick) if isinstance(component, Effect) else component
