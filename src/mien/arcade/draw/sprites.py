"""Sprites, derived from components. Nothing here is game state, so a load cannot upset it."""

import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import arcade
import numpy as np

from mien.arcade.clock import Clock
from mien.arcade.draw import flashes
from mien.arcade.draw.animations import Animations, Art, Image
from mien.arcade.draw.cones import draw_cones
from mien.arcade.draw.fog import FogLayer
from mien.arcade.draw.interpolation import Interpolation
from mien.arcade.draw.labels import Overlay
from mien.arcade.draw.lighting import Lighting
from mien.arcade.draw.particles import Particles
from mien.arcade.draw.projection import Projection
from mien.arcade.draw.quads import FLIP_X, Quads, Textures
from mien.arcade.draw.sprite_changes import SpriteChanges
from mien.arcade.draw.sprite_quads import SpriteQuads
from mien.arcade.draw.sprite_rows import Rows
from mien.entity import Entity
from mien.errors import MienError, brief, log
from mien.scene import Angle, Clip, Facing, Flash, Focus, Heading, Position, Sprite, Tint
from mien.scene.checks import Color, check_numbers
from mien.scene.labels import PLACES
from mien.scene.owners import with_owners
from mien.scene.timing import interrupted
from mien.world import World, internals

_WHITE = Tint()


class Sprites:
    """Draws every entity that has a `Position` and a `Sprite`, between ticks if given a clock.

    It draws the effects too: flashes, particles, light, texts and bars. Pixel art is kept sharp,
    and other art scales smoothly. `pixelated` says which all of it is.
    """

    def __init__(
        self,
        world: World,
        art: Art | None = None,
        clock: Clock | None = None,
        pixelated: bool | None = None,
    ) -> None:
        self._world = world
        self._textures = Textures(pixelated)
        self._animations, self._quads = Animations(art or {}, self._textures), Quads(self._textures)
        self._rows, self._changes = Rows(), SpriteChanges(world)
        weakref.finalize(self, self._changes.close)
        self._interpolation = Interpolation(world, clock, self._rows, self._changes)
        self._computed = SpriteQuads(self._rows, self._animations, self._textures)
        #: Whether those are out of date, and whether `_quads` has been given them.
        self._is_stale, self._is_written = False, True
        #: The rows that are fixed in the window, from back to front.
        self._fixed, self._fixed_quads = self._computed.order, Quads(self._textures)
        self._tick, self._blend = world.tick, 1.0
        self._proxies = weakref.WeakValueDictionary[int, arcade.Sprite]()
        self._lit, self._was_flashing = flashes.Lit(), False
        self._warned_of: set[type] = set()
        self._particles = Particles(world, self._animations, self._textures)
        self._overlay, self._lighting = Overlay(world, self._textures), Lighting(world)
        self._fog = FogLayer.of(world)
        if clock:
            clock.listeners.append(self._before_last_tick)

    def draw(self) -> None:
        """Call from `on_draw`, with the camera in use."""
        self.sync()
        self.draw_layers()
        self.draw_light()
        self.draw_overlay()

    def draw_layers(self) -> None:
        """Any sight cones that have a colour, the sprites, and the particles."""
        draw_cones(self._world, arcade.get_window().current_camera)
        lit = self._lit_rows()
        if lit or self._was_flashing or not self._is_written:
            self._write_quads(lit)
            self._is_written, self._was_flashing = True, bool(lit)
        self._quads.draw()
        self._particles.draw(self._interpolation.now)

    def draw_light(self) -> None:
        """The `Darkness`, over all that has been drawn so far, the `Light`s, and the `Fog`."""
        self._lighting.draw(self._interpolation.blend, self._interpolation.restores)
        self._fog.draw()

    def draw_overlay(self, between: Callable[[], object] = lambda: None) -> None:
        """The texts and bars in the world, then `between()`, then all that is in the window."""

        def draw_middle() -> None:
            between()
            self._draw_fixed()

        places = self._interpolation.hosts_drawn_at, self._interpolation.all_drawn_at
        self._overlay.draw(self._lit, *places, draw_middle)

    def _lit_rows(self) -> dict[int, Color]:
        rows = self._rows.by_entity
        return {rows[e]: color for e, color in self._lit.sprites.items() if e in rows}

    def _write_quads(self, lit: dict[int, Color]) -> None:
        computed, rows = self._computed, self._rows
        sizes, order, self._fixed = computed.sizes, computed.order, computed.order[:0]
        if computed.has_fixed:
            self._fixed = order[~np.isnan(rows["anchor"][order, 0])]
            sizes = sizes.copy()
            sizes[self._fixed] = 0  # `_draw_fixed` has those
        if self._fog.visible is not None and len(sizes):
            sizes = sizes * self._fog.shows(*rows.positions.arrays)[:, None]
        places = self._interpolation.steadied(computed.places)
        quads = places, sizes, rows["color"], computed.numbers, order
        self._quads.write(*(flashes.covered(lit, *quads) if lit else quads))

    def _draw_fixed(self) -> None:
        if not len(rows := self._fixed):
            return
        computed, anchors = self._computed, self._rows["anchor"][rows]
        places, sizes, numbers = computed.places[rows], computed.sizes[rows], computed.numbers[rows]
        at = Projection(None).in_window(*anchors.T)
        places[:, :2] += np.column_stack([at.real, at.imag]) + (0.5 - anchors) * abs(sizes)
        colors = self._lit_rows()
        lit = {n: colors[row] for n, row in enumerate(rows.tolist()) if row in colors}
        quads = places, sizes, self._rows["color"][rows], numbers, np.arange(len(rows))
        self._fixed_quads.write(*(flashes.covered(lit, *quads) if lit else quads))
        with arcade.get_window().default_camera.activate():
            self._fixed_quads.draw()

    def sync(self) -> None:
        """Bring the sprites up to date, as `draw` does first."""
        self._changes.catch_up()
        try:
            if self._changes.dirty:
                self._update_rows()
        finally:  # the view may survive an error, such as a misspelt clip, and draw the rest
            self._update()
            self._lit = flashes.lit_at(self._world, self._interpolation.now)
        visible = self._fog.visible
        self._fog.update()
        self._is_written &= visible is self._fog.visible
        for entity in self._lit.unseen:
            hint = "To cover the window, write Flash(window=True)"
            self._warn(entity, Flash, f"there is no Sprite, Text or Bar at its Position. {hint}")

    def sprite(self, entity: Entity) -> arcade.Sprite | None:
        """How an entity is being drawn. It follows the entity; changing it changes nothing."""
        if entity not in self._rows.by_entity:
            return None
        if (sprite := self._proxies.get(entity)) is None:
            sprite = self._proxies[entity] = arcade.Sprite()
            self._update_proxy(entity, sprite)
        return sprite

    def focus(self) -> tuple[float, float] | None:
        """Where the first entity with `Focus` is being drawn."""
        return next(self.focuses(), None)

    def focuses(self) -> Iterator[tuple[float, float]]:
        """Where each entity with `Focus` is being drawn."""
        for entity, now, _ in self._world.query(Position, Focus):
            check_numbers(now, "x", "y")
            yield self._interpolation.drawn_at(entity, now)

    def shake(self) -> tuple[float, float]:
        """How far the `Shake`s move the camera in this frame."""
        return flashes.shake(self._world, self._interpolation.now)

    def _before_last_tick(self) -> None:
        """Keep the positions to interpolate from."""
        rows, self._interpolation.tick_before = self._rows, self._world.tick
        self._lighting.before_last_tick(self._interpolation.restores)
        was_drawn = self._world.tick == self._tick and not self._is_stale
        if len(rows) and (
            (not was_drawn and rows.positions.read()) or self._computed.is_interpolating
        ):
            rows["last_x"][:], rows["last_y"][:] = rows.positions.arrays
            self._is_stale = True

    def _update_rows(self) -> None:
        self._is_stale = True
        self._computed.before_new_rows()
        self._interpolation.before_new_rows()
        for entity in sorted(self._changes.dirty):
            self._update_row(entity)
            self._changes.dirty.remove(entity)
        self._interpolation.after_new_rows()

    def _update_row(self, entity: Entity) -> None:
        """Give an entity the row that its components call for, if any."""
        inner, rows = internals(self._world), self._rows
        held: Mapping[type, Any] = inner.components(entity) if inner.alive(entity) else {}
        look, clip, tint = held.get(Sprite), held.get(Clip), held.get(Tint, _WHITE)
        base, sources = self._placed_by(entity) if look and Position not in held else (held, [])
        if look and look.window:
            base, sources = {Position: Position()}, []
        if look is None or Position not in base:
            self._changes.set_sources(entity, sources)
            self._hide(entity, has_no_place=look is not None)
            return
        position, facing = base[Position], held.get(Facing) or base.get(Facing)
        heading = held.get(Heading) or base.get(Heading)
        if not look.image or not isinstance(look.image, Image):
            raise MienError(
                f"Cannot draw entity {entity}: a Sprite's image is a file or a name in the view's "
                f"art, not {look.image!r:.60}."
            )
        paused = None if clip else interrupted(self._world, entity, Clip)
        clip = paused[0] if paused else clip
        animations = self._animations.choose(look.image, clip and clip.name, heading is not None)
        start, source = 0, None
        if paused:  # as in hit-stop
            start, source = -paused[1], self._changes.follow_states_of(entity)
        elif not self._animations.moving.isdisjoint(animations):
            loops = all(self._animations.table["loops"][each] for each in animations)
            start, source = self._changes.start_of(entity, clip, loops)
        self._changes.set_sources(
            entity, [*sources, source] if source and source != entity else sources
        )
        try:
            host = sources[-1] if sources else entity
            last_x, last_y = self._interpolation.last_place(host, position)
            across, up = look.scale if isinstance(look.scale, tuple) else (look.scale,) * 2
            values = {
                "layer": float(look.layer),
                "is_sorted": look.y_sort,
                "scale": (float(across), float(up)),
                "offset_x": float(look.offset[0]),
                "offset_y": float(look.offset[1]),
                "orbits": bool(sources) and heading is not None,
                "color": (tint.red, tint.green, tint.blue, tint.alpha),
                "anchor": PLACES.get(look.window, np.nan),
                "last_x": last_x,
                "last_y": last_y,
            }
        except (TypeError, ValueError, IndexError, OverflowError):
            raise MienError(
                f"Cannot draw entity {entity}: its Position's x and y, and its Sprite's scale, "
                f"layer and offset, need numbers. It has {brief(position, 60)} and "
                f"{brief(look, 200)}."
            ) from None
        parts = [position, held.get(Angle), facing, heading]
        rows.put(entity, parts, animations=animations, start=start, pace=not paused, **values)
        self._changes.drawn.add(entity)

    def _placed_by(self, entity: Entity) -> tuple[Mapping[type, Any], list[Entity]]:
        """The components of the first with a Position, itself or an owner; and the owners tried."""
        inner, tried = internals(self._world), []
        for each in with_owners(self._world, entity):
            tried.append(each)
            if Position in (held := inner.components(each)):
                break
        return held, tried[1:]

    def _hide(self, entity: Entity, has_no_place: bool) -> None:
        self._changes.drawn.discard(entity)
        if entity in self._rows.by_entity:
            self._rows.remove(entity)
        if sprite := self._proxies.pop(entity, None):
            sprite.visible = False
        if has_no_place:
            self._warn(entity, Sprite, "neither it nor an owner has a mien.scene.Position")

    def _warn(self, entity: Entity, kind: type, reason: str) -> None:
        if kind not in self._warned_of:
            self._warned_of.add(kind)
            log.warning(f"Entity {entity} has a {kind.__name__} but is not drawn, since {reason}.")

    def _update(self) -> None:
        rows, computed = self._rows, self._computed
        for fields in rows.positions, rows.angles, rows.facings:
            self._is_stale |= fields.read()
        if rows.headings.read():
            self._is_stale = True
            computed.after_turn()
        tick, blend = self._world.tick, self._interpolation.blend
        has_advanced = (computed.is_animated and tick != self._tick) or (
            computed.is_interpolating and blend != self._blend
        )
        if self._is_stale or has_advanced:
            computed.compute(tick, self._world.dt, blend)
            self._blend, self._is_stale, self._is_written = blend, False, False
            for entity, sprite in self._proxies.items() if self._proxies else ():  # slow to start
                self._update_proxy(entity, sprite)
        self._tick = tick

    def _update_proxy(self, entity: int, sprite: arcade.Sprite) -> None:
        row = self._rows.by_entity[entity]
        x, y, flags, angle = self._computed.places[row].tolist()
        sprite.texture = texture = self._textures.listed[self._computed.numbers[row]]
        width, height = self._computed.sizes[row].tolist()
        width = -width if int(flags) & FLIP_X else width
        sprite.scale = round(width / texture.width, 6), round(height / texture.height, 6)
        sprite.position, sprite.angle = (x, y), angle
        sprite.color = self._rows["color"][row].tolist()
