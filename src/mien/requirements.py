"""Which systems each class of component needs, and the order of mien's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from mien.errors import MienError

F = TypeVar("F", bound=Callable[..., Any])

#: mien's packages that have systems, in the order in which they run.
STAGES = "behaviours", "physics", "scene"


@dataclass
class Requirement:
    system: Callable[..., Any]
    #: The classes that would do nothing without it, and what to call it in an error.
    kinds: frozenset[type]
    name: str
    #: For one of mien's own: the place of its stage in `STAGES`, and its own place in the stage.
    rank: tuple[int, int] | None = None


#: By the id of the system.
REQUIREMENTS: dict[int, Requirement] = {}


def required_by(*types: type, name: str | None = None) -> Callable[[F], F]:
    """Marks a system without which these components would do nothing.

    A world that has one of them, and lacks the system, refuses to step and says to add `name`.
    """
    if not types or not all(isinstance(kind, type) for kind in types):
        raise MienError("Write @required_by(SomeComponent) above the system that it needs.")

    def mark(system: F) -> F:
        earlier = REQUIREMENTS.get(id(system))
        kinds = frozenset(types).union(earlier.kinds if earlier else ())
        REQUIREMENTS[id(system)] = Requirement(system, kinds, name or system.__name__)
        return system

    return mark


def stage(name: str, *systems: Callable[..., None]) -> tuple[Callable[..., None], ...]:
    """Have one package's systems run by themselves, each while a component requires it."""
    for place, system in enumerate(systems):
        REQUIREMENTS[id(system)].rank = STAGES.index(name), place
    return systems
