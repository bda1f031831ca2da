"""The id of an entity."""

from typing import NewType

Entity = NewType("Entity", int)
"""An entity's id: the same `int` that esper uses. As a parameter's annotation, "this entity"."""
