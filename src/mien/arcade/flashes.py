"""How strong each `Flash` and `Shake` is at a moment."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from mien.arcade.quads import SOLID, Array
from mien.entity import Entity
from mien.scene import Flash, Shake
from mien.scene.checks import Color, rgba
from mien.scene.timing import start_of
from mien.world import World


def flashes(world: World, now: float) -> Iterator[tuple[Entity, Color]]:
    """Those that show at a tick, which need not be a whole one, with their colours."""
    for entity, flash in world.query(Flash):
        if (gone := _part_gone(world, entity, flash, now)) < 1:
            red, green, blue, alpha = rgba(flash)
            part = min(max(flash.alpha / 255, 0), 1) * (1 - gone**2)
            yield entity, (red, green, blue, round(alpha * part))


def covered(
    lit: Mapping[int, Color],
    places: Array,
    sizes: Array,
    colors: Array,
    numbers: Array,
    order: Array,
) -> tuple[Array, Array, Array, Array, Array]:
    """Quads as `Quads.write` takes them, with a solid one just over each of the `lit` rows."""
    rows, over = np.array(list(lit)), np.array(list(lit.values()))
    over[:, 3] = over[:, 3] * colors[rows, 3] // 255
    turns = np.empty(len(order), "i8")
    turns[order] = np.arange(len(order))
    return (
        np.concatenate([places, places[rows] + np.array([0, 0, SOLID, 0], "f4")]),
        np.concatenate([sizes, sizes[rows]]),
        np.concatenate([colors, over.astype("u1")]),
        np.concatenate([numbers, numbers[rows]]),
        np.insert(order, turns[rows] + 1, len(order) + np.arange(len(rows))),
    )


def shake(world: World, now: float) -> tuple[float, float]:
    """The strongest one wins, since many small hits should not add up to an earthquake."""
    strength = max(
        (
            abs(each.strength) * (1 - _part_gone(world, entity, each, now)) ** 2
            for entity, each in world.query(Shake)
        ),
        default=0,
    )
    seconds = now * world.dt  # two waves that never fall into step
    return strength * math.sin(seconds * 97), strength * math.cos(seconds * 131)


def _part_gone(world: World, entity: Entity, effect: Flash | Shake, now: float) -> float:
    if effect.seconds is None:
        return 0
    age = max(now - start_of(world, entity, effect), 0) * world.dt
    return min(age / effect.seconds, 1) if effect.seconds else 1
