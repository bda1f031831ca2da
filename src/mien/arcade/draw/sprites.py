"""Sprites, derived from components. Nothing here is game state, so a load cannot upset it."""

import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import arcade
import numpy as np

from mien.arcade.camera import FollowCamera
from mien.arcade.clock import Clock
from mien.arcade.draw import flashes
from mien.arcade.draw.animations import Animations, Art, Image, Playing
from mien.arcade.draw.cones import draw_cones
from mien.arcade.draw.fog import FogLayer
from mien.arcade.draw.labels import Overlay
from mien.arcade.draw.lighting import Lighting
from mien.arcade.draw.particles import Particles
from mien.arcade.draw.projection import Projection
from mien.arcade.draw.quads import FLIP_X, Quads, Textures, packed
from mien.arcade.draw.sprite_changes import SpriteChanges
from mien.arcade.draw.sprite_rows import Fields, Rows
from mien.checks import HUGE
from mien.entity import Entity
from mien.errors import MienError, brief, log
from mien.scene import Angle, Clip, Facing, Flash, Focus, Heading, Position, Sprite, Tint
from mien.scene.checks import Color, check_numbers
from mien.scene.labels import PLACES
from mien.scene.owners import with_owners
from mien.scene.timing import interrupted
from mien.terrain.cells import Array
from mien.world import World, internals

_WHITE = Tint()


class _Poses(NamedTuple):
    """What stays the same for each row until some sprite is replaced, or a Heading turns."""

    playing: Playing
    offset_x: Array
    offset_y: Array
    #: The `offset_x` while it faces left, or None if no sprite has one.
    left_x: Array | None
    is_mirrored: Array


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
        self._world, self._clock = world, clock
        self._textures = Textures(pixelated)
        self._animations, self._quads = Animations(art or {}, self._textures), Quads(self._textures)
        self._positions, self._angles = Fields(Position(), "x", "y"), Fields(Angle(), "degrees")
        self._facings, self._headings = Fields(Facing(), "direction"), Fields(Heading(), "degrees")
        self._rows = Rows(self._positions, self._angles, self._facings, self._headings)
        #: The Positions last given to `_all_drawn_at`, and a row that each places, or else -1.
        self._asked: tuple[tuple[Position, ...], Array] | None = None
        self._changes = SpriteChanges(world)
        weakref.finalize(self, self._changes.close)
        #: The arguments for `Quads.write`, and whether they have been written.
        self._places, self._sizes = np.zeros((0, 4), "f4"), np.zeros((0, 2), "f4")
        self._numbers = self._order = self._by_layer = np.zeros(0, "i8")
        self._is_written = True
        #: The rows that the Focus places, and how far `_steadied` has moved them.
        self._hero_rows: list[int] = []
        self._nudge = 0.0, 0.0
        self._poses: _Poses | None = None
        #: The places in `_by_layer` of the rows that have `y_sort`.
        self._y_sorted = self._order
        #: The rows that are fixed in the window, from back to front.
        self._fixed, self._fixed_quads = self._order, Quads(self._textures)
        self._has_fixed = False
        #: Whether those are out of date, or will be at another blend, or at another tick.
        self._is_stale = self._is_interpolating = self._is_animated = False
        self._tick, self._blend = world.tick, 1.0
        self._proxies = weakref.WeakValueDictionary[int, arcade.Sprite]()
        self._lit, self._was_flashing = flashes.Lit(), False
        self._warned_of: set[type] = set()
        self._particles = Particles(world, self._animations, self._textures)
        self._overlay, self._lighting = Overlay(world, self._textures), Lighting(world)
        self._fog = FogLayer.of(world)
        #: The world's tick before the clock last ticked. Under a pause menu it stays the same.
        self._tick_before, self._restores = world.tick, 0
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
            sizes, self._fixed = self._sizes, self._order[:0]
            if self._has_fixed:
                self._fixed = self._order[~np.isnan(self._rows["anchor"][self._order, 0])]
                sizes = sizes.copy()
                sizes[self._fixed] = 0  # `_draw_fixed` has those
            if self._fog.visible is not None and len(sizes):
                sizes = sizes * self._fog.shows(*self._positions.arrays)[:, None]
            quads = self._steadied(), sizes, self._rows["color"], self._numbers, self._order
            self._quads.write(*(flashes.covered(lit, *quads) if lit else quads))
            self._is_written, self._was_flashing = True, bool(lit)
        self._quads.draw()
        self._particles.draw(self._now())

    def draw_light(self) -> None:
        """The `Darkness`, over all that has been drawn so far, the `Light`s, and the `Fog`."""
        self._lighting.draw(self._blend_now(), self._restores_now())
        self._fog.draw()

    def draw_overlay(self, between: Callable[[], object] = lambda: None) -> None:
        """The texts and bars in the world, then `between()`, then all that is in the window."""

        def draw_middle() -> None:
            between()
            self._draw_fixed()

        self._overlay.draw(self._lit, self._hosts_drawn_at, self._all_drawn_at, draw_middle)

    def _steadied(self) -> Array:
        """`_places`, with a moving Focus on a real pixel, as the camera is, or it would tremble."""
        camera, self._hero_rows = arcade.get_window().current_camera, []
        if not (isinstance(camera, FollowCamera) and internals(self._world).has_any(Focus)):
            return self._places
        places = self._places.copy()
        for entity, now, _ in self._world.query(Position, Focus)[:1]:
            last_x, last_y = self._last_place(entity, now)
            x, y = camera.way_to_pixel(self._drawn_at(entity, now))
            self._nudge = x * (now.x != last_x), y * (now.y != last_y)
            for each in {entity, *self._changes.dependents(entity)}:
                row = self._rows.by_entity.get(each)
                if row is not None and self._positions.components[row] is now:
                    self._hero_rows.append(row)
                    places[row, :2] += self._nudge
        return places

    def _lit_rows(self) -> dict[int, Color]:
        rows = self._rows.by_entity
        return {rows[e]: color for e, color in self._lit.sprites.items() if e in rows}

    def _draw_fixed(self) -> None:
        if not len(rows := self._fixed):
            return
        anchors, places, sizes = self._rows["anchor"][rows], self._places[rows], self._sizes[rows]
        at = Projection(None).in_window(*anchors.T)
        places[:, :2] += np.column_stack([at.real, at.imag]) + (0.5 - anchors) * abs(sizes)
        colors = self._lit_rows()
        lit = {n: colors[row] for n, row in enumerate(rows.tolist()) if row in colors}
        quads = places, sizes, self._rows["color"][rows], self._numbers[rows], np.arange(len(rows))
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
            self._lit = flashes.lit_at(self._world, self._now())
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
            yield self._drawn_at(entity, now)

    def shake(self) -> tuple[float, float]:
        """How far the `Shake`s move the camera in this frame."""
        return flashes.shake(self._world, self._now())

    def _now(self) -> float:
        """The tick that is being drawn, which is somewhere between the last two."""
        tick = self._world.tick
        if self._clock and tick == self._tick_before + 1:
            return tick - 1 + self._clock.blend
        return tick

    def _blend_now(self) -> float:
        return self._clock.blend if self._clock else 1.0

    def _drawn_at(self, entity: Entity, now: Position) -> tuple[float, float]:
        x, y = self._last_place(entity, now)
        blend = self._blend_now()
        return x + (now.x - x) * blend, y + (now.y - y) * blend

    def _hosts_drawn_at(
        self, hosts: Sequence[Entity], positions: Sequence[Position]
    ) -> tuple[Array, Array]:
        """`_drawn_at` for many at once, which come and go from frame to frame."""
        rows = np.full(len(hosts), -1)
        if placing := self._changes.placing_sprites(hosts):
            for index, host in enumerate(hosts):
                if host in placing:
                    rows[index] = self._row_placed_by(host, positions[index])
        return self._glided(positions, rows)

    def _all_drawn_at(self, positions: tuple[Position, ...]) -> tuple[Array, Array]:
        """The same for a tuple that is given again in each frame."""
        if self._asked is None or self._asked[0] is not positions:
            by_id = {id(each): row for row, each in enumerate(self._positions.components)}
            self._asked = positions, np.array([by_id.get(id(each), -1) for each in positions])
        return self._glided(positions, self._asked[1])

    def _glided(self, positions: Sequence[Position], rows: Array) -> tuple[Array, Array]:
        """`rows` has a row that each places, or else -1. Those have been read already."""
        x, y = both = np.empty((2, len(rows)))
        if rows.max() >= 0:
            for axis, now, name in zip(both, self._positions.arrays, ("last_x", "last_y")):
                last = self._rows[name][rows]
                axis[:] = last + (now[rows] - last) * self._blend_now()
            for row in self._hero_rows:
                x[rows == row] += self._nudge[0]
                y[rows == row] += self._nudge[1]
        if (is_unread := rows < 0).any():
            unread = list(compress(positions, is_unread.tobytes()))
            try:
                x[is_unread] = np.frombuffer(packed([it.x for it in unread]))
                y[is_unread] = np.frombuffer(packed([it.y for it in unread]))
            except ValueError:
                both[:, is_unread] = np.nan
        if not abs(both).max() < HUGE:
            for position in positions:
                check_numbers(position, "x", "y")
        return x, y

    def _last_place(self, entity: Entity, position: Position) -> tuple[float, float]:
        """Where a Position was before the last tick, if its entity or a child has been drawn."""
        if (row := self._row_placed_by(entity, position)) < 0:
            return float(position.x), float(position.y)
        return float(self._rows["last_x"][row]), float(self._rows["last_y"][row])

    def _row_placed_by(self, entity: Entity, position: Position) -> int:
        """Its own row or a child's, or else -1."""
        for each in (entity, *self._changes.dependents(entity)):
            row = self._rows.by_entity.get(each)
            if row is not None and (
                self._positions.components[row] is position
                or self._restores != self._restores_now()
            ):
                return row
        return -1

    def _restores_now(self) -> int:
        """A rollback replaces every Position, as a teleport does one, but is glided through."""
        return match.restores if (match := internals(self._world).match) else 0

    def _before_last_tick(self) -> None:
        """Keep the positions to interpolate from."""
        self._tick_before = self._world.tick
        self._lighting.before_last_tick(self._restores_now())
        was_drawn = self._world.tick == self._tick and not self._is_stale
        if len(self._rows) and (
            (not was_drawn and self._positions.read()) or self._is_interpolating
        ):
            self._rows["last_x"][:], self._rows["last_y"][:] = self._positions.arrays
            self._is_stale = True

    def _update_rows(self) -> None:
        self._is_stale, self._by_layer = True, self._by_layer[:0]
        self._asked = self._poses = None
        for entity in sorted(self._changes.dirty):
            self._update_row(entity)
            self._changes.dirty.remove(entity)
        self._restores = self._restores_now()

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
            last_x, last_y = self._last_place(sources[-1] if sources else entity, position)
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
        for fields in self._positions, self._angles, self._facings:
            self._is_stale |= fields.read()
        if self._headings.read():
            self._is_stale, self._poses = True, None
        tick, blend = self._world.tick, self._blend_now()
        has_advanced = (self._is_animated and tick != self._tick) or (
            self._is_interpolating and blend != self._blend
        )
        if self._is_stale or has_advanced:
            self._compute_quads(tick, blend)
            self._blend, self._is_stale, self._is_written = blend, False, False
            for entity, sprite in self._proxies.items() if self._proxies else ():  # slow to start
                self._update_proxy(entity, sprite)
        self._tick = tick

    def _compute_quads(self, tick: int, blend: float) -> None:
        rows = self._rows
        places = self._places = np.zeros((len(rows), 4), "f4")
        if not len(rows):
            self._order = self._order[:0]
            return
        if len(self._by_layer) != len(rows):
            self._sort_by_layer()
        (now_x, now_y), last_x, last_y = self._positions.arrays, rows["last_x"], rows["last_y"]
        self._is_interpolating = (
            now_x.tobytes() != last_x.tobytes() or now_y.tobytes() != last_y.tobytes()
        )
        x, y = now_x + (last_x - now_x) * (1 - blend), now_y + (last_y - now_y) * (1 - blend)
        playing, offset_x, offset_y, left_x, is_mirrored = self._poses = (
            self._poses or self._posed()
        )
        self._is_animated = playing.is_moving
        numbers = playing.textures_at((tick * rows["pace"] - rows["start"]) * self._world.dt)
        angles: Any = self._angles.arrays[0] if self._angles.used else 0
        if self._facings.used:
            is_left = self._facings.arrays[0] < 0
            is_mirrored = is_mirrored ^ (is_left & playing.rows["turns"])
            if left_x is not None:
                offset_x = np.where(is_left, left_x, offset_x)
            angles = np.where(is_left, -angles, angles) if self._angles.used else 0
        places[:, 0], places[:, 1] = x + offset_x, y + offset_y
        # Mirrored by a flag and not by its width, so that the sizes seldom need to be sent again.
        places[:, 2] = self._textures.flags.take(numbers) + is_mirrored * np.float32(FLIP_X)
        places[:, 3] = angles
        sizes = self._textures.sizes.take(numbers, axis=0) * rows["scale"]
        self._sizes, self._numbers, self._order = sizes, numbers, self._draw_order(y)

    def _posed(self) -> _Poses:
        rows = self._rows
        animations = rows["animations"][:, 0]
        offset_x, offset_y = rows["offset_x"], rows["offset_y"]
        if self._headings.used:
            degrees = np.nan_to_num(self._headings.arrays[0], posinf=0, neginf=0)
            # Halves round to even, so a diagonal heading shows the left or right clip.
            directions = np.rint(degrees / 90 % 4).astype("i8") % 4
            animations = rows["animations"][np.arange(len(rows)), directions]
            if rows["orbits"].any():
                rotations = np.exp(1j * np.radians(degrees) * rows["orbits"])
                turned = (offset_x + 1j * offset_y) * rotations
                offset_x, offset_y = turned.real, turned.imag
        left_x = np.where(rows["orbits"], offset_x, -offset_x) if offset_x.any() else None
        playing = self._animations.playing(animations)
        return _Poses(playing, offset_x, offset_y, left_x, playing.rows["side"] < 0)

    def _sort_by_layer(self) -> None:
        rows = self._rows
        by_age = rows["entity"].argsort()  # apart, since `lexsort` is slow on a key in no order
        keys = rows["is_sorted"].take(by_age), rows["layer"].take(by_age)
        self._by_layer = by_age.take(np.lexsort(keys))
        self._y_sorted = np.flatnonzero(rows["is_sorted"].take(self._by_layer))
        self._has_fixed = not np.isnan(rows["anchor"]).all()

    def _draw_order(self, y: Array) -> Array:
        """Rows from back to front, by layer. In each, `y_sort` sprites go last, highest first."""
        order, places = self._by_layer, self._y_sorted
        if len(places):
            order, chosen = order.copy(), order.take(places)
            chosen = chosen.take(np.argsort(-y.take(chosen), kind="stable"))
            layers = self._rows["layer"].take(chosen)
            if layers.min() != layers.max():
                chosen = chosen.take(np.argsort(layers, kind="stable"))
            order[places] = chosen
        return order

    def _update_proxy(self, entity: int, sprite: arcade.Sprite) -> None:
        row = self._rows.by_entity[entity]
        x, y, flags, angle = self._places[row].tolist()
        sprite.texture = texture = self._textures.listed[self._numbers[row]]
        width, height = self._sizes[row].tolist()
        width = -width if int(flags) & FLIP_X else width
        sprite.scale = round(width / texture.width, 6), round(height / texture.height, 6)
        sprite.position, sprite.angle = (x, y), angle
        sprite.color = self._rows["color"][row].tolist()
