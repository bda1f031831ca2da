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
class Actor:
    sprite: arcade.Sprite
    look: Sprite
    frames: Frames
    clip: Clip | None
    angle: Angle | None
    facing: Facing | None
    index: int = 0


class Cast:
    """The actors, as columns: a loop over those touches far less memory than one over objects."""

    def __init__(self) -> None:
        self.actors: dict[int, Actor] = {}
        self.in_order: list[Actor] = []
        self.sprites: list[arcade.Sprite] = []
        self.positions: list[Position] = []
        #: Where each was before the last tick.
        self.xs: list[float] = []
        self.ys: list[float] = []

    def add(self, entity: int, actor: Actor, position: Position, was: tuple[float, float]) -> None:
        actor.index, self.actors[entity] = len(self.in_order), actor
        for column, value in zip(self._columns(), (actor, actor.sprite, position, *was)):
            column.append(value)

    def pop(self, entity: int) -> tuple[Actor, Position, tuple[float, float]]:
        actor = self.actors.pop(entity)
        at = actor.index
        found = actor, self.positions[at], (self.xs[at], self.ys[at])
        self.in_order[-1].index = at
        for column in self._columns():
            column[at] = column[-1]
            column.pop()
        return found

    def remember(self) -> None:
        self.xs = [position.x for position in self.positions]
        self.ys = [position.y for position in self.positions]

    def between(self, actor: Actor, blend: float) -> tuple[float, float]:
        now, x, y = self.positions[actor.index], self.xs[actor.index], self.ys[actor.index]
        return x + (now.x - x) * blend, y + (now.y - y) * blend

    def _columns(self) -> tuple[list[Any], ...]:
        return self.in_order, self.sprites, self.positions, self.xs, self.ys
