"""Sprites, derived from components. Nothing here is game state, so a load cannot upset it."""

import inspect
import weakref
from typing import Any

import arcade

from mien.arcade import assets
from mien.arcade.batch import Batch, Instance, Layer
from mien.arcade.clock import Clock
from mien.entity import Entity
from mien.scene import Angle, Clip, Facing, Focus, Position, Sprite, Tint
from mien.world import World, core_of

_DRAWN = Position, Sprite, Clip, Tint, Angle, Facing
_WHITE = Tint()
_move = inspect.getattr_static(arcade.Sprite, "position").fset  # a call is quicker than assigning


class _ChangeSet:
    """The entities whose sprite is out of date."""

    def __init__(self) -> None:
        self.entities: set[Entity] = set()
        #: Those that have a `Sprite` component, and those that are being drawn.
        self._visible: set[Entity] = set()
        self.drawn: set[Entity] = set()

    def added(self, entity: Entity, component: object) -> None:
        if isinstance(component, Sprite):
            self._visible.add(entity)
        self._mark(entity)

    def removed(self, entity: Entity, component: object) -> None:
        if isinstance(component, Sprite):
            self._visible.discard(entity)
        self._mark(entity)

    def _mark(self, entity: Entity) -> None:
        """Entities that come and go while nothing draws must not pile up here."""
        if entity in self._visible or entity in self.drawn:
            self.entities.add(entity)
        else:
            self.entities.discard(entity)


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
        self._plain, self._fancy = Batch(), Batch()
        self._changes = _ChangeSet()
        for kind in _DRAWN:  # the world holds the change set, but not this
            stop = world.watch(kind, self._changes.added, self._changes.removed)
            weakref.finalize(self, stop)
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
        for entity, instance in self._fancy.instances.items():
            self._pose(entity, instance, blend)

    def sprite(self, entity: Entity) -> arcade.Sprite | None:
        """The sprite that draws an entity now. It may draw another entity later."""
        batch = self._batch_of(entity)
        return batch.instances[entity].sprite if batch else None

    def focus(self) -> tuple[float, float] | None:
        """Where the first entity with `Focus` is being drawn."""
        for entity, now, _ in self._world.query(Position, Focus):
            batch, blend = self._batch_of(entity), self._clock.blend if self._clock else 1.0
            return batch.between(batch.instances[entity], blend) if batch else (now.x, now.y)
        return None

    def _batch_of(self, entity: int) -> Batch | None:
        if entity in self._plain.instances:
            return self._plain
        return self._fancy if entity in self._fancy.instances else None

    def _catch_up(self) -> None:
        self._world.query(Focus)  # any query brings to light what was written straight to esper
        for entity in sorted(self._changes.entities):
            self._bind(entity)
            self._changes.entities.remove(entity)

    def _bind(self, entity: Entity) -> None:
        """Give an entity the sprite that its components call for, if any."""
        world = self._world
        held: list[Any] = [world.get(entity, c) if world.has(entity, c) else None for c in _DRAWN]
        position, look, clip, tint, angle, facing = held
        self._changes.drawn.discard(entity)
        batch = self._batch_of(entity)
        old, old_position, was = batch.pop(entity) if batch else (None, None, None)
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
        instance = Instance(sprite, look, frames, clip, angle, facing)
        (self._fancy if fancy else self._plain).add(entity, instance, position, was)
        self._changes.drawn.add(entity)

    def _layer(self, number: int) -> Layer:
        if number not in self._layers:
            self._layers = dict(sorted({**self._layers, number: Layer()}.items()))
        return self._layers[number]

    def _pose(self, entity: int, instance: Instance, blend: float) -> None:
        sprite, look = instance.sprite, instance.look
        side = -1 if instance.facing and instance.facing.direction < 0 else 1
        x, y = self._fancy.between(instance, blend)
        if len(instance.frames.images) > 1:
            seconds = (self._world.tick - self._clip_start(entity, instance.clip)) * self._world.dt
            sprite.texture = assets.texture(instance.frames.at(seconds))
        sprite.position = x + look.offset[0] * side, y + look.offset[1]
        sprite.scale = look.scale * (-side if instance.frames.mirrored else side), look.scale
        sprite.angle = instance.angle.degrees * side if instance.angle else 0

    def _clip_start(self, entity: int, clip: Clip | None) -> int:
        """From the state's own clock, which a save keeps and `resume()` carries on."""
        if clip and clip.since is not None:
            return clip.since
        found = core_of(self._world).states.declarer(entity, Clip if clip else Sprite)
        if found is None:
            return 0
        state, slots = found
        nodes = [node for slot in slots if state.is_live(slot) for node in slot.nodes]
        return min((state.since(n) for n in nodes if n in state.configuration.members), default=0)
