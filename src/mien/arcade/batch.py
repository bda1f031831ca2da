"""How `Sprites` keeps its sprites."""

from dataclasses import dataclass
from typing import Any

import arcade

from mien.scene import Angle, Clip, Facing, Frames, Position, Sprite


class Layer:
    """Hiding a sprite is O(1) and removing it is O(n), so spare ones wait here."""

    def __init__(self) -> None:
        self.sprites: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList(lazy=True)
        self.spare: list[arcade.Sprite] = []

    def take(self) -> arcade.Sprite:
        if not self.spare:
            self.spare.append(arcade.Sprite())
            self.sprites.append(self.spare[0])
        sprite = self.spare.pop()
        sprite.visible = True
        return sprite

    def give_back(self, sprite: arcade.Sprite) -> None:
        sprite.visible = False
        self.spare.append(sprite)


@dataclass(slots=True)
class Instance:
    sprite: arcade.Sprite
    look: Sprite
    frames: Frames
    clip: Clip | None
    angle: Angle | None
    facing: Facing | None
    index: int = 0


class Batch:
    """Sprite instances, as columns: a loop over those touches far less memory."""

    def __init__(self) -> None:
        self.instances: dict[int, Instance] = {}
        self.in_order: list[Instance] = []
        self.sprites: list[arcade.Sprite] = []
        self.positions: list[Position] = []
        #: Where each was before the last tick.
        self.xs: list[float] = []
        self.ys: list[float] = []

    def add(
        self, entity: int, instance: Instance, position: Position, was: tuple[float, float]
    ) -> None:
        instance.index, self.instances[entity] = len(self.in_order), instance
        for column, value in zip(self._columns(), (instance, instance.sprite, position, *was)):
            column.append(value)

    def pop(self, entity: int) -> tuple[Instance, Position, tuple[float, float]]:
        instance = self.instances.pop(entity)
        at = instance.index
        found = instance, self.positions[at], (self.xs[at], self.ys[at])
        self.in_order[-1].index = at
        for column in self._columns():
            column[at] = column[-1]
            column.pop()
        return found

    def remember(self) -> None:
        self.xs = [position.x for position in self.positions]
        self.ys = [position.y for position in self.positions]

    def between(self, instance: Instance, blend: float) -> tuple[float, float]:
        now, x, y = self.positions[instance.index], self.xs[instance.index], self.ys[instance.index]
        return x + (now.x - x) * blend, y + (now.y - y) * blend

    def _columns(self) -> tuple[list[Any], ...]:
        return self.in_order, self.sprites, self.positions, self.xs, self.ys
