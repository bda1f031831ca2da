"""How a state declares a component: kept or fresh, on the entity or on a child."""

from dataclasses import dataclass, replace
from typing import Any

from mien.codec import Refusal, check_defaults, is_asset
from mien.errors import MienError


@dataclass(frozen=True, eq=False, slots=True)
class Declaration:
    """A template. The component object, not this wrapper, is what two states can share."""

    component: Any
    fresh: bool = False
    child: str | None = None

    @property
    def key(self) -> tuple[int, str | None]:
        return id(self.component), self.child


def declare(part: object, place: str) -> Declaration:
    if isinstance(part, Declaration):
        return part
    check_component(part, place)
    return Declaration(part)


def check_component(part: object, place: str) -> None:
    try:
        check_defaults(part)
    except Refusal as refusal:
        if not is_asset(part):
            refusal.path = type(part).__name__ + refusal.path
            raise refusal.explain("use", f" in {place}") from None
    if isinstance(part, type):
        raise MienError(
            f"{place} was given the class {part.__name__}, but needs an instance. "
            f"Write {part.__name__}(...)."
        )
    if part is None or type(part) in (list, tuple):
        raise MienError(
            f"{place} was given {part!r:.60}, which is not a component. "
            "Pass each component as its own argument, with * to unpack a list."
        )


def fresh(component: object) -> Declaration:
    """Declare a component that is reset to its starting value at each new visit to the state."""
    return replace(declare(component, "fresh()"), fresh=True)


def child(name: str, component: object) -> Declaration:
    """Declare a component that lives on the child entity called `name`.

    In `Machine.using`, `child(name, entity)` binds the name to an existing entity instead.

    >>> armed = State("armed", child("sword", Sprite("sword")))
    >>> knight = Machine("knight", states=[armed])
    >>> world = World(machines=[knight])
    >>> hero = world.spawn(Position(), Sprite("knight"), knight)
    >>> world.get(world.child(hero, "sword"), Sprite).image
    'sword'
    """
    if not isinstance(name, str) or not name:
        raise MienError(f'child() needs a name first, as in child("eyes", Cone()), not {name!r}.')
    declaration = declare(component, "child()")
    if declaration.child is not None:
        raise MienError(f"child({name!r}, ...) holds another child(). Children do not nest.")
    return replace(declaration, child=name)
