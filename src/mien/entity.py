"""An entity's id: the same `int` that esper uses. As a parameter's annotation, "this entity"."""

from typing import TYPE_CHECKING, NewType

if TYPE_CHECKING:  # so that esper's ids can be passed to a World
    Entity = int
else:
    Entity = NewType("Entity", int)
