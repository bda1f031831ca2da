"""Drawing particles. A particle's position is a function of its age, so none is ever stepped."""

import math
import weakref
from collections import deque
from typing import NamedTuple

import numpy as np

from mien.arcade.draw.animations import Animations
from mien.arcade.draw.colors import color_of
from mien.arcade.draw.fog import FogLayer
from mien.arcade.draw.projection import place_of
from mien.arcade.draw.quads import Quads, Textures
from mien.arcade.draw.textures import square
from mien.arcade.once import Once
from mien.entity import Entity
from mien.errors import MienError
from mien.scene import Emitter, TiledMap
from mien.scene.timing import entered_at, start_of
from mien.terrain.cells import Array
from mien.world import Listener, World, internals

#: Of all emitters together. Past this many, the oldest go.
MAX_DRAWN = 200_000
#: The rows of the table of particles.
X, Y, VX, VY, LIFE, SIZE, GRAVITY, ANIMATION, ALPHA = range(9)


class Particles:
    def __init__(self, world: World, animations: Animations, textures: Textures) -> None:
        self._world, self._animations, self._textures = world, animations, textures
        self._quads = Quads(textures)
        self._listener = _Listener(world)
        weakref.finalize(self, self._listener.close)  # the world holds the listener, but not this
        self._clear()

    def __len__(self) -> int:
        return len(self._births)

    def _clear(self) -> None:
        self._births, self._table = np.zeros(0), np.zeros((9, 0), "f4")
        self._colors = np.zeros(0, "u4")
        #: By entity: its emitter's start tick, and the age up to which particles have been made.
        self._progress: dict[Entity, tuple[int, float]] = {}

    def draw(self, tick: float) -> None:
        """Draw the particles as they are at `tick`, which may be fractional."""
        listener, inner = self._listener, internals(self._world)
        if not (len(self) or self._progress or listener.bursts or inner.has_any(Emitter)):
            listener.has_jumped = False
            return listener.lost.clear()
        parked = {entity for entity in listener.lost if inner.rooms.room_of(entity)}
        if listener.has_jumped or not parked.isdisjoint(self._progress):  # a room has been left
            self._clear()
        bursts = [burst for burst in listener.bursts if burst.entity not in parked]
        listener.has_jumped = False
        listener.bursts.clear()
        listener.lost.clear()
        now = tick * self._world.dt
        self._emit(now, bursts)
        if not len(self):
            return
        ages = np.maximum(now - self._births, 0).astype("f4")
        living = ages < self._table[LIFE]
        if not living.all() or len(self) > MAX_DRAWN:
            kept = np.flatnonzero(living)[-MAX_DRAWN:]
            self._births, self._colors = self._births.take(kept), self._colors.take(kept)
            self._table, ages = self._table.take(kept, axis=1), ages.take(kept)
        self._write(ages)
        self._quads.draw()

    def _write(self, ages: Array) -> None:
        table, textures = self._table, self._textures
        animations = table[ANIMATION].astype("i8")
        if self._animations.table["count"].take(animations).max(initial=1) > 1:
            numbers = self._animations.textures_at(animations, ages)
        else:
            numbers = self._animations.first_textures(animations)
        places, sizes = np.zeros((len(ages), 4), "f4"), textures.sizes.take(numbers, axis=0)
        places[:, 0] = table[X] + table[VX] * ages
        places[:, 1] = table[Y] + (table[VY] - table[GRAVITY] * ages / 2) * ages
        places[:, 2] = textures.flags.take(numbers)
        sizes[:, 1] *= table[SIZE] / sizes[:, 0]
        sizes[:, 0] = table[SIZE]
        if (fog := FogLayer.of(self._world)).visible is not None:
            sizes[~fog.shows(places[:, 0], places[:, 1])] = 0
        colors = self._colors.view("u1").reshape(-1, 4)
        colors[:, 3] = table[ALPHA] * (1 - np.square(ages / table[LIFE]))
        self._quads.write(places, sizes, colors, numbers)

    def _emit(self, now: float, bursts: list["Burst"]) -> None:
        world, dt, progress = self._world, self._world.dt, {}
        begun = {(burst.entity, burst.start): burst for burst in bursts}
        batches = [
            self._batch(entity, emitter, start, spot, -emitter.burst, 0)
            for entity, emitter, start, spot in begun.values()
            if spot
        ]
        for entity, emitter in world.query(Emitter):
            start = start_of(world, entity, emitter)
            age = max(now - start * dt, 0)
            last_start, done = self._progress.get(entity, (None, 0.0))
            progress[entity] = start, max(age, done) if last_start == start else age
            if last_start != start:
                done = 0
                if age < emitter.seconds and (entity, start) not in begun:
                    spot = _spot(world, entity, emitter)
                    batches.append(self._batch(entity, emitter, start, spot, -emitter.burst, 0))
            first = math.ceil(max(done, age - emitter.seconds) * emitter.rate)
            end = math.ceil(age * emitter.rate)
            if first < end:
                spot = _spot(world, entity, emitter)
                batches.append(self._batch(entity, emitter, start, spot, first, end))
        self._progress = progress
        if batches:
            self._add(np.array(batches, "f8").T)

    def _batch(
        self,
        entity: Entity,
        emitter: Emitter,
        start: int,
        spot: "Spot | None",
        first: int,
        end: int,
    ) -> tuple[float, ...]:
        """An emitter's particles from `first` up to `end`. A burst's have negative numbers."""
        if spot is None:
            raise MienError(f"Entity {entity}'s Emitter needs a Position, or an owner with one.")
        animation = self._animations.choose(emitter.image or square(), None, False)[0]
        red, green, blue, alpha = color_of(emitter)
        seed = (entity * 7919 + start * 104_729) % 2**31  # two primes, so that seeds seldom meet
        return (
            end - first,
            first,
            seed,
            start * self._world.dt,
            1 / emitter.rate if emitter.rate else 0,
            *spot,
            emitter.spread,
            emitter.speed,
            emitter.seconds,
            emitter.size,
            emitter.gravity,
            animation,
            alpha,
            int.from_bytes((red, green, blue, 0), "little"),
        )

    def _add(self, batches: Array) -> None:
        """`batches` has a column from `_batch` for each. The first row is their counts."""
        count_from_here_on = np.cumsum(batches[0, ::-1])[::-1]
        batches = batches[:, count_from_here_on <= MAX_DRAWN]
        counts = batches[0].astype("i8")
        _, first, seed, start, gap, x, y, aim, spread, speed, life, size, *rest, color = np.repeat(
            batches, counts, axis=1
        )
        index = first + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
        chance = _random_fractions(seed, index)
        angle = np.radians(aim + (chance[0] - 0.5) * spread)
        speed, life, size = np.array([speed, life, size]) * (1 - chance[1:] / 2)
        new = [x, y, speed * np.cos(angle), speed * np.sin(angle), life, size, *rest]
        self._table = np.concatenate([self._table, np.array(new, "f4")], axis=1)
        self._births = np.concatenate([self._births, start + np.maximum(index, 0) * gap])
        self._colors = np.concatenate([self._colors, color.astype("<u4")])


def _random_fractions(seed: Array, index: Array) -> Array:
    """Four numbers from 0 to 1 a particle, by SplitMix64, so frame rate cannot change them."""
    mixed = (seed.astype("i8") * 2**32 + index.astype("i8")).view("u8")
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    fractions: Array = mixed.view("u2").reshape(-1, 4).T / 65536
    return fractions


#: x, y and the direction to throw in.
Spot = tuple[float, float, float]


class Burst(NamedTuple):
    entity: Entity
    emitter: Emitter
    #: The tick when the emitter was added.
    start: int
    #: None if the burst was shown before a rollback, and so is not to be shown again.
    spot: Spot | None


def _spot(world: World, entity: Entity, emitter: Emitter) -> Spot | None:
    if (place := place_of(world, entity)) is None:
        return None
    at, offset = place.position, place.turned(*emitter.offset)
    return at.x + offset.real, at.y + offset.imag, place.ahead(emitter.direction)


class _Listener(Listener):
    """Notes bursts as they come, since their entities may be gone by the next frame."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.bursts = deque[Burst](maxlen=1000)
        #: Whether a load or a change of map has made the living particles obsolete.
        self.has_jumped = False
        #: Entities that have lost an emitter since the last frame, perhaps by being parked.
        self.lost = deque[Entity](maxlen=1000)
        self._once = Once(world)
        self._stops = [
            self._once.close,
            world.watch(Emitter, self._added, self._removed),
            world.watch(TiledMap, None, self._map_removed),
        ]
        internals(world).listeners.append(self)

    def close(self) -> None:
        internals(self._world).listeners.remove(self)
        for stop in self._stops:
            stop()

    def after_load(self) -> None:
        self.bursts.clear()
        self.has_jumped = True

    def _removed(self, entity: Entity, emitter: Emitter) -> None:
        self.lost.append(entity)

    def _map_removed(self, entity: Entity, tiles: TiledMap) -> None:
        if not self._world.resimulating:
            self.after_load()

    def _added(self, entity: Entity, emitter: Emitter) -> None:
        world = self._world
        entered = entered_at(world, entity, Emitter)
        is_new = not world.restoring and world.tick in (emitter.since, entered and entered[0])
        if is_new and emitter.burst and (spot := _spot(world, entity, emitter)):
            was_shown = not self._once.is_new(emitter)
            self.bursts.append(Burst(entity, emitter, world.tick, None if was_shown else spot))
