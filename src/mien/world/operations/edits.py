"""`add` and `remove`: checked when they are called, and again when they take effect."""

from collections.abc import Mapping
from typing import Any

from mien.errors import MienError
from mien.store import Patch
from mien.world.data.world_data import WorldData


def check_add(data: WorldData, entity: int, cls: type) -> int | None:
    """Refuse a type that is parked. If a state's component is live, returns whose state it is."""
    found = data.states.declarer(entity, cls)
    if found is None:
        return None
    state, slots = found
    if slots[0].key in state.configuration.live:
        return state.entity
    if slots[0].covers_own:
        return None
    raise MienError(
        f"Cannot add {cls.__name__} to entity {entity}: it belongs to {slots[0].nodes[0]}, and "
        "is parked. Enter that state first, or give it a starting value with using()."
    )


def add(data: WorldData, entity: int, component: object) -> None:
    if not data.alive(entity):
        return
    cls = type(component)
    check_add(data, entity, cls)
    data.store.change(entity, Patch((), (cls,)), (component,))
    if entity == data.resources:
        data.resource_types.add(cls)
    _tell_watchers(data)


def replace_each(data: WorldData, components: Mapping[tuple[Any, type], object]) -> None:
    data.store.replace_each(components)
    _tell_watchers(data)


def _tell_watchers(data: WorldData) -> None:
    if (queue := data.queue).notifications:
        try:
            queue.adding = True
            queue.notify()
        finally:
            queue.adding = False


def check_remove(data: WorldData, entity: int, cls: type) -> None:
    found = data.states.declarer(entity, cls)
    if found and (not found[1][0].covers_own or (None, cls) in found[0].configuration.live):
        raise MienError(
            f"Cannot remove {cls.__name__} from entity {entity}: it belongs to "
            f"{found[1][0].nodes[0]}. Change to a state that does not declare it."
        )


def remove(data: WorldData, entity: int, cls: type, had: bool) -> None:
    if not data.alive(entity):
        return
    check_remove(data, entity, cls)
    if cls in data.store.components(entity):
        data.store.change(entity, Patch((cls,), ()))
        if entity == data.resources:
            data.resource_types.add(cls)
    elif not had:
        raise MienError(f"Entity {entity} has no {cls.__name__} to remove. Check with world.has().")
