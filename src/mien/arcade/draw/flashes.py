"""How strong each `Flash` and `Shake` is at a moment, and what each `Flash` covers."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mien.arcade.draw.colors import color_of
from mien.arcade.draw.quads import SOLID
from mien.entity import Entity
from mien.scene import Bar, Flash, Position, Shake, Sprite, Text
from mien.scene.checks import Color
from mien.scene.owners import with_owners
from mien.scene.timing import start_of
from mien.terrain.cells import Array
from mien.world import World, internals


@dataclass
class Lit:
    """The colours that flashes put over things in one frame."""

    window: list[Color] = field(default_factory=list)
    sprites: dict[Entity, Color] = field(default_factory=dict)
    labels: dict[Entity, Color] = field(default_factory=dict)
    #: The entities whose Flash has nothing to cover.
    unseen: list[Entity] = field(default_factory=list)


def lit_at(world: World, now: float) -> Lit:
    """`now` is in ticks, and may be fractional. Of two flashes on a sprite, the stronger shows."""
    lit, inner = Lit(), internals(world)
    if not inner.has_any(Flash):
        return lit
    for entity, flash, color in _active_flashes(world, now):
        is_lone_sprite = Sprite in inner.components(entity) and not inner.owned_by(entity)
        if is_lone_sprite and not flash.window:  # the usual case, which needs no search
            _cover(lit.sprites, entity, color)
            continue
        chain = list(with_owners(world, entity))
        if flash.window or not any(world.has(e, Position) or world.has(e, Sprite) for e in chain):
            lit.window.append(color)
            continue
        sprites, labels = _nearest_drawn(world, chain)
        for each in sprites or labels:
            _cover(lit.sprites if sprites else lit.labels, each, color)
        if not (sprites or labels):
            lit.unseen.append(entity)
    return lit


def _cover(colors: dict[Entity, Color], entity: Entity, color: Color) -> None:
    if entity in colors:
        color = max(color, colors[entity], key=lambda it: (it[3], it))
    colors[entity] = color


def _nearest_drawn(world: World, chain: list[Entity]) -> tuple[list[Entity], list[Entity]]:
    """The sprites and labels drawn at the first entity in `chain` that has any, children too."""
    inner = internals(world)
    for first in chain:
        family = [first]
        for member in family:
            owned = map(Entity, inner.owned_by(member))
            family += (e for e in owned if e != first and not world.has(e, Position))
        sprites = [e for e in family if world.has(e, Sprite)]
        labels = [e for e in family if _has_label_in_world(inner.components(e))]
        if sprites or labels or world.has(first, Position):
            break
    return sprites, labels


def _has_label_in_world(held: Mapping[type, Any]) -> bool:
    return any(kind in held and held[kind].window is None for kind in (Text, Bar))


def _active_flashes(world: World, now: float) -> Iterator[tuple[Entity, Flash, Color]]:
    for entity, flash in world.query(Flash):
        if (progress := _progress(world, entity, flash, now)) < 1:
            red, green, blue, alpha = color_of(flash)
            part = min(max(flash.alpha / 255, 0), 1) * (1 - progress**2)
            yield entity, flash, (red, green, blue, round(alpha * part))


def mixed(color: Color, flash: Color | None) -> Color:
    """A colour with a flash over it."""
    if flash is None:
        return color
    red, green, blue = (round(a + (b - a) * flash[3] / 255) for a, b in zip(color[:3], flash))
    return red, green, blue, color[3]


def covered(
    lit: Mapping[int, Color],
    places: Array,
    sizes: Array,
    colors: Array,
    numbers: Array,
    order: Array,
) -> tuple[Array, Array, Array, Array, Array]:
    """Quads as `Quads.write` takes them, with a solid one just over each of the `lit` rows."""
    rows, count = np.fromiter(lit, "i8"), len(order)
    over = np.frombuffer(bytearray().join(map(bytes, lit.values())), "u1").reshape(-1, 4)
    over[:, 3] = over[:, 3].astype("u2") * colors[rows, 3] // 255
    # Each row is followed by its solid quad, or else by -1, which is then left out.
    covers, pairs = np.full(count, -1), np.empty(2 * count, "i8")
    covers[rows] = np.arange(count, count + len(rows))
    pairs[::2], pairs[1::2] = order, covers.take(order)
    return (
        np.concatenate([places, places.take(rows, axis=0) + np.array([0, 0, SOLID, 0], "f4")]),
        np.concatenate([sizes, sizes.take(rows, axis=0)]),
        np.concatenate([colors, over]),
        np.concatenate([numbers, numbers[rows]]),
        pairs[pairs >= 0],
    )


def shake(world: World, now: float) -> tuple[float, float]:
    """The strongest one wins, since many small hits should not add up to an earthquake."""
    if not (shakes := world.query(Shake)):
        return 0.0, 0.0
    strength = max(
        abs(each.strength) * (1 - _progress(world, entity, each, now)) ** 2
        for entity, each in shakes
    )
    seconds = now * world.dt  # two waves that never fall into step
    return strength * math.sin(seconds * 97), strength * math.cos(seconds * 131)


def _progress(world: World, entity: Entity, effect: Flash | Shake, now: float) -> float:
    if effect.seconds is None:
        return 0
    age = max(now - start_of(world, entity, effect), 0) * world.dt
    return min(age / effect.seconds, 1) if effect.seconds else 1
