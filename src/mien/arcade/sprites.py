"""Sprites, derived from components. Nothing here is game state, so a load cannot upset it."""

import inspect
import weakref

import arcade

from mien.arcade import assets
from mien.arcade.cast import Actor, Cast, Layer
from mien.arcade.clock import Clock
from mien.entity import Entity
from mien.runtime.world import World
from mien.scene import Angle, Clip, Facing, Focus, Position, Sprite, Tint
from mien.store import Shape, fetch

_SHAPE = Shape.of([Position, Sprite, Clip | None, Tint | None, Angle | None, Facing | None])
_WHITE = Tint()
_move = inspect.getattr_static(arcade.Sprite, "position").fset  # a call is quicker than assigning


class Sprites:
    """Draws every entity that has a `Position` and a `Sprite`, between ticks if given a clock."""

    def __init__(
        self, world: World, art: assets.Art | None = None, clock: Clock | None = None
    ) -> None:
        self._world, self._art, self._clock = world, art or {}, clock
        for clips in self._art.values():  # so that a missing file is found at the start
            for image in (image for frames in clips.values() for image in frames.images):
                assets.texture(image)
        self._layers: dict[int, Layer] = {}
        #: Those that only ever move, and those that animate, turn or have an offset.
        self._plain, self._fancy = Cast(), Cast()
        self._journal = world._core.store.journal(_SHAPE)
        weakref.finalize(self, world._core.store.forget, self._journal)
        if clock:
            clock.listeners += self._plain.remember, self._fancy.remember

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
        plain = self._plain
        for sprite, now, x, y in zip(plain.sprites, plain.positions, plain.xs, plain.ys):
            _move(sprite, (x + (now.x - x) * blend, y + (now.y - y) * blend))
        for entity, actor in self._fancy.actors.items():
            self._pose(entity, actor, blend)

    def sprite(self, entity: Entity) -> arcade.Sprite | None:
        """The sprite that draws an entity now. It may draw another entity later."""
        cast = self._cast_of(entity)
        return cast.actors[entity].sprite if cast else None

    def focus(self) -> tuple[float, float] | None:
        """Where the first entity with `Focus` is being drawn."""
        for entity, now, _ in self._world.query(Position, Focus):
            cast, blend = self._cast_of(entity), self._clock.blend if self._clock else 1.0
            return cast.between(cast.actors[entity], blend) if cast else (now.x, now.y)
        return None

    def _cast_of(self, entity: int) -> Cast | None:
        if entity in self._plain.actors:
            return self._plain
        return self._fancy if entity in self._fancy.actors else None

    def _catch_up(self) -> None:
        self._world._engine.sync()
        changed = self._journal.take(known=(self._plain.actors, self._fancy.actors))
        try:
            while changed:
                self._dress(changed[-1])
                changed.pop()
        finally:
            self._journal.changed.update(changed)

    def _dress(self, entity: int) -> None:
        position, look, clip, tint, angle, facing = (fetch(entity, cls) for cls in _SHAPE.columns)
        cast = self._cast_of(entity)
        old, old_position, was = cast.pop(entity) if cast else (None, None, None)
        if old:
            self._layers[old.look.layer].give_back(old.sprite)
        if position is None or look is None:
            return
        frames = assets.frames(self._art, look.image, clip.name if clip else None)
        texture, tint = assets.texture(frames.images[0]), tint or _WHITE
        sprite = self._layer(look.layer).take()  # the one just given back, if the layer is the same
        sprite.texture, sprite.color = texture, (tint.red, tint.green, tint.blue, tint.alpha)
        sprite.scale, sprite.angle = look.scale, 0
        if position is not old_position or was is None:  # a new object is a jump, with no gliding
            was = position.x, position.y
        fancy = angle or facing or any(look.offset) or len(frames.images) > 1 or frames.mirrored
        actor = Actor(sprite, look, frames, clip, angle, facing)
        (self._fancy if fancy else self._plain).add(entity, actor, position, was)

    def _layer(self, number: int) -> Layer:
        if number not in self._layers:
            self._layers = dict(sorted({**self._layers, number: Layer()}.items()))
        return self._layers[number]

    def _pose(self, entity: int, actor: Actor, blend: float) -> None:
        sprite, look = actor.sprite, actor.look
        side = -1 if actor.facing and actor.facing.direction < 0 else 1
        x, y = self._fancy.between(actor, blend)
        if len(actor.frames.images) > 1:
            seconds = (self._world.tick - self._clip_start(entity, actor.clip)) * self._world.dt
            sprite.texture = assets.texture(actor.frames.at(seconds))
        sprite.position = x + look.offset[0] * side, y + look.offset[1]
        sprite.scale = look.scale * (-side if actor.frames.mirrored else side), look.scale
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
