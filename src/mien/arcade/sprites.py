"""Sprites, derived from components. Nothing here is game state, so a load cannot upset it."""

import arcade
from mien.arcade import assets
from mien.arcade.clock import Clock
from mien.entity import Entity
from mien.runtime.world import World
from mien.scene import Angle, Clip, Facing, Focus, Frames, Position, Sprite, Tint
from mien.store import Shape, fetch

_SHAPE = Shape.of([Position, Sprite, Clip | None, Tint | None, Angle | None, Facing | None])
_WHITE = Tint()


class _Layer:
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


class _Actor:
    """One entity's sprite, and where it was before the last tick."""

    __slots__ = ("angle", "clip", "facing", "frames", "look", "position", "sprite", "x", "y")

    def __init__(self, sprite: arcade.Sprite, look: Sprite, position: Position) -> None:
        self.sprite, self.look, self.position = sprite, look, position
        self.x, self.y = position.x, position.y
        self.frames: Frames
        self.clip: Clip | None = None
        self.angle: Angle | None = None
        self.facing: Facing | None = None


class Sprites:
    """Draws every entity that has a `Position` and a `Sprite`, between ticks if given a clock."""

    def __init__(
        self, world: World, art: assets.Art | None = None, clock: Clock | None = None
    ) -> None:
        self._world, self._art, self._clock = world, art or {}, clock
        for clips in self._art.values():  # so that a missing file is found at the start
            for image in (image for frames in clips.values() for image in frames.images):
                assets.texture(image)
        self._layers: dict[int, _Layer] = {}
        #: Those that only ever move, and those that animate, turn or have an offset.
        self._plain: dict[int, _Actor] = {}
        self._fancy: dict[int, _Actor] = {}
        self._journal = world._core.store.journal(_SHAPE)
        if clock:
            clock.listeners.append(self._remember)

    def draw(self) -> None:
        """Call from `on_draw`, with the camera in use."""
        self.sync()
        self.draw_layers()

    def draw_layers(self) -> None:
        for layer in self._layers.values():
            layer.sprites.draw()

    def sync(self) -> None:
        """Bring the sprites up to date, as `draw` does first."""
        self._catch_up()
        blend = self._clock.blend if self._clock else 1.0
        for actor in self._plain.values():
            now, x, y = actor.position, actor.x, actor.y
            actor.sprite.position = x + (now.x - x) * blend, y + (now.y - y) * blend
        for entity, actor in self._fancy.items():
            self._pose(entity, actor, blend)

    def sprite(self, entity: Entity) -> arcade.Sprite | None:
        """The sprite that draws an entity now. It may draw another entity later."""
        actor = self._plain.get(entity) or self._fancy.get(entity)
        return actor.sprite if actor else None

    def focus(self) -> tuple[float, float] | None:
        """Where the first entity with `Focus` is being drawn."""
        for entity, now, _ in self._world.query(Position, Focus):
            actor = self._plain.get(entity) or self._fancy.get(entity)
            blend = self._clock.blend if self._clock else 1.0
            return _between(actor, blend) if actor else (now.x, now.y)
        return None

    def _remember(self) -> None:
        for actors in (self._plain, self._fancy):
            for actor in actors.values():
                now = actor.position
                actor.x = now.x
                actor.y = now.y

    def _catch_up(self) -> None:
        self._world._engine.sync()
        changed = self._journal.take(known=(self._plain, self._fancy))
        try:
            while changed:
                self._dress(changed[-1])
                changed.pop()
        finally:
            self._journal.changed.update(changed)

    def _dress(self, entity: int) -> None:
        position, look, clip, tint, angle, facing = (fetch(entity, cls) for cls in _SHAPE.columns)
        actor = self._plain.pop(entity, None) or self._fancy.pop(entity, None)
        if actor and (position is None or look is None or look.layer != actor.look.layer):
            self._layers[actor.look.layer].give_back(actor.sprite)
            actor = None
        if position is None or look is None:
            return
        actor = self._plain[entity] = actor or _Actor(
            self._layer(look.layer).take(), look, position
        )
        if position is not actor.position:  # a new object is a jump, with no gliding
            actor.position, actor.x, actor.y = position, position.x, position.y
        actor.look, actor.clip, actor.angle, actor.facing = look, clip, angle, facing
        actor.frames = assets.frames(self._art, look.image, clip.name if clip else None)
        sprite, tint = actor.sprite, tint or _WHITE
        sprite.texture = assets.texture(actor.frames.images[0])
        sprite.color = tint.red, tint.green, tint.blue, tint.alpha
        if angle or facing or any(look.offset) or len(actor.frames.images) > 1:
            self._fancy[entity] = self._plain.pop(entity)
        else:
            sprite.scale, sprite.angle = look.scale, 0

    def _layer(self, number: int) -> _Layer:
        if number not in self._layers:
            self._layers = dict(sorted({**self._layers, number: _Layer()}.items()))
        return self._layers[number]

    def _pose(self, entity: int, actor: _Actor, blend: float) -> None:
        sprite, look = actor.sprite, actor.look
        side = -1 if actor.facing and actor.facing.direction < 0 else 1
        x, y = _between(actor, blend)
        if len(actor.frames.images) > 1:
            seconds = (self._world.tick - self._clip_start(entity, actor.clip)) * self._world.dt
            sprite.texture = assets.texture(actor.frames.at(seconds))
        sprite.position = x + look.offset[0] * side, y + look.offset[1]
        sprite.scale = look.scale * side, look.scale
        sprite.angle = actor.angle.degrees * side if actor.angle else 0

    def _clip_start(self, entity: int, clip: Clip | None) -> int:
        """From the state's own clock, which a save keeps and `resume()` carries on."""
        if clip and clip.since is not None:
            return clip.since
        found = self._world._core.declarer(entity, Clip if clip else Sprite)
        if found is None:
            return 0
        agent, slots = found
        nodes = [node for slot in slots if agent.is_live(slot) for node in slot.nodes]
        return min((agent.clock[n.index] for n in nodes if n in agent.now.members), default=0)


def _between(actor: _Actor, blend: float) -> tuple[float, float]:
    now = actor.position
    return actor.x + (now.x - actor.x) * blend, actor.y + (now.y - actor.y) * blend
