"""Which of several entities is drawn in front, worked out with no window."""

import math
from collections.abc import Iterable

from mien.entity import Entity
from mien.scene.owners import with_owners
from mien.scene.picture import Position, Sprite
from mien.world import World


def topmost(world: World, entities: Iterable[Entity]) -> Entity | None:
    """The one whose `Sprite` is drawn in front, or None if there are no entities.

    One that has no Sprite of its own is behind all that have.
    """

    def depth(entity: Entity) -> tuple[float, bool, float, Entity]:
        sprite = world.try_get(entity, Sprite)
        if sprite is None:
            return -math.inf, False, 0, entity
        places = (world.try_get(each, Position) for each in with_owners(world, entity))
        y = next((at.y for at in places if at), 0) if sprite.y_sort else 0
        return sprite.layer, sprite.y_sort, -y, entity

    return max(entities, key=depth, default=None)
