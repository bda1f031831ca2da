"""Finding entities in the window, whether mien draws them or the game does."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import arcade

from mien.arcade.draw.projection import Projection, place_of
from mien.arcade.draw.sprites import Sprites
from mien.entity import Entity
from mien.inspect.values import fields_in
from mien.scene import Position, Sprite
from mien.world import Owner, World, internals

#: mien's, or a game's own by entity.
AnySprites = Sprites | Mapping[Any, arcade.BasicSprite]
#: Pixels: how near a click has to be, and the limits of the ring round the selection.
REACH, MIN_RADIUS, MAX_RADIUS = 60, 36, 110
#: An entity with no machine counts as this many pixels further from a click.
NO_MACHINE_PENALTY = 20


class Locator:
    """For one frame. An entity is placed by its `Position`, or else by an arcade sprite that is
    or is in one of its components, or else by any component with an `x` and a `y`."""

    def __init__(
        self, world: World, camera: arcade.Camera2D | None, sprites: AnySprites | None
    ) -> None:
        self._world = world
        self._inner, self._sprites, self.project = internals(world), sprites, Projection(camera)

    def place(self, entity: Entity) -> tuple[float, float] | None:
        """In the world."""
        held = self._inner.components(entity)
        position = held.get(Position)
        if position is None and (sprite := self._own_sprite(entity)):
            return sprite.center_x, sprite.center_y
        candidates = held.values() if position is None else [position]
        for each in candidates:
            with suppress(Exception):  # a game's own `__getattr__` may raise anything
                return float(each.x), float(each.y)
        return None

    def point(self, entity: Entity) -> complex | None:
        """In the window."""
        return None if (place := self.place(entity)) is None else self.project(*place)

    def on_screen(self, entities: Iterable[Entity]) -> Iterator[tuple[Entity, complex]]:
        for entity in entities:
            if (point := self.point(entity)) is not None and self.project.shows(point):
                yield entity, point

    def sprite(self, entity: Entity) -> arcade.BasicSprite | None:
        drawn = self._sprites.sprite(entity) if isinstance(self._sprites, Sprites) else None
        return drawn or self._own_sprite(entity)

    def radius(self, entity: Entity) -> float:
        sprite = self.sprite(entity)
        size = max(abs(sprite.width), abs(sprite.height)) * self.project.zoom if sprite else 0
        return min(max(size / 2, MIN_RADIUS), MAX_RADIUS)

    def pick(self, click: complex) -> Entity | None:
        """The nearest entity in reach of a click, or under it. One with a machine is preferred."""
        for child, _, _ in self._world.query(Owner, Sprite, without=[Position]):
            if self._covers(child, click) and (place := place_of(self._world, child)):
                return place.host
        points = ((self.point(entity), entity) for entity in self._inner.entities())
        near = sorted((abs(at - click), entity) for at, entity in points if at is not None)[:50]
        hits = [
            (gap, entity) for gap, entity in near if gap <= REACH or self._covers(entity, click)
        ]
        if not hits:
            return None

        def distance(hit: tuple[float, Entity]) -> float:
            gap, entity = hit
            return gap if entity in self._inner.states else gap + NO_MACHINE_PENALTY

        _, nearest = min(hits, key=distance)
        return nearest

    def _covers(self, entity: Entity, click: complex) -> bool:
        if (sprite := self.sprite(entity)) is None:
            return False
        gap = (click - self.project(sprite.center_x, sprite.center_y)) / self.project.zoom
        return abs(gap.real) <= abs(sprite.width) / 2 and abs(gap.imag) <= abs(sprite.height) / 2

    def _own_sprite(self, entity: Entity) -> arcade.BasicSprite | None:
        if isinstance(self._sprites, Mapping) and entity in self._sprites:
            return self._sprites[entity]
        for component in self._inner.components(entity).values():
            for value in (component, *fields_in(component).values()):
                if isinstance(value, arcade.BasicSprite):
                    return value
        return None
