"""The one change to data that the inspector makes."""

import math
from dataclasses import replace
from typing import Any

from mien.codec import copy_of, explaining, is_asset, layout_of
from mien.codec.hints import hints_of
from mien.entity import Entity
from mien.errors import MienError
from mien.world import Effect, Ongoing, World, internals


def set_number(world: World, entity: Entity, kind: type, name: str, text: str) -> None:
    """Set a field of a live component, frozen or not, to a number as someone typed it."""
    component: Any = world.get(entity, kind)
    if is_asset(component):
        raise MienError(f"This {kind.__name__} is an asset, which never changes.")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    whole = hints_of(kind).get(name) is int
    if not math.isfinite(number) or (whole and not number.is_integer()):
        wanted = "a whole number" if whole else "a number"
        raise MienError(f"{text!r} is not {wanted}, so {kind.__name__}.{name} is unchanged.")
    value = int(number) if type(getattr(component, name)) is int and number.is_integer() else number
    internals(world).require_free("edit a component")
    with explaining("edit"):
        layout = layout_of(kind)
        if layout.is_named_tuple:
            component = component._replace(**{name: value})
        else:
            component = copy_of(component) if layout.immutable else component
            layout.assign(component, name, value)
    if kind.__module__.startswith("mien.scene") and layout.immutable:
        # This runs `__post_init__`. In mien's classes that only checks, but a game's may do more.
        component = replace(component)
    world.add(entity, Ongoing(component) if isinstance(component, Effect) else component)
    internals(world).note_outside_write()
