"""A child that lacks a component makes do with its owner's."""

from collections.abc import Iterator

from mien.entity import Entity
from mien.errors import MienError
from mien.world import Derived, World, internals


class Backdrop(Derived):
    """For a view's `screens`: the level behind them, whose resources their labels can show."""

    level: World | None = None


def with_owners(world: World, entity: Entity) -> Iterator[Entity]:
    return internals(world).with_owners(entity)


def shown_by(world: World, entity: Entity, user: object, kind: type) -> object:
    """The component that a label or a menu `shows`. None while that is parked."""
    try:
        holder = holder_of(world, entity, user, kind)
    except MienError:
        level = Backdrop.of(world).level
        if level is None or kind not in internals(level).resource_types:
            raise
        return level.try_get(level.resources, kind)
    return holder and world.get(holder, kind)


def holder_of(world: World, entity: Entity, user: object, kind: type) -> Entity | None:
    """Whose `kind` a component such as a Tween means. None while that is parked."""
    if world.has(entity, kind):
        return entity
    for each in with_owners(world, entity):
        if world.has(each, kind):
            return each
        if internals(world).states.declarer(each, kind):
            return None
    if kind in internals(world).resource_types:
        return world.resources if world.has(world.resources, kind) else None
    raise MienError(
        f"Entity {entity}'s {type(user).__name__} needs a component, {kind.__name__}, "
        "that neither it, an owner nor the resources have."
    )
