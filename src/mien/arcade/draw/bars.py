"""The boxes that `Bar`s are drawn as, worked out for all of them at once."""

import weakref
from collections.abc import Callable, Mapping
from itertools import compress
from operator import is_not
from typing import Any

import numpy as np

from mien.arcade.draw.flashes import mixed
from mien.arcade.draw.fog import FogLayer
from mien.arcade.draw.projection import NEAR, Projection, place_of
from mien.checks import HUGE
from mien.entity import Entity
from mien.scene import Bar, Position, Tint
from mien.scene.checks import Color, check_numbers, check_offset, rgba
from mien.scene.labels import PLACES
from mien.scene.owners import shown_by
from mien.terrain.cells import Array
from mien.world import Owner, World, internals

#: Where in the world some Positions are being drawn, as x and y.
Glide = Callable[[tuple[Position, ...]], tuple[Array, Array]]
#: Stands in for the Position of a bar that is fixed in the window.
_NOWHERE = Position()
_PLAIN = float, int


class Bars:
    """A game may set any field of a Bar in place, so every field is read in every frame."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._rows: list[tuple[Entity, Bar, Tint | None, Position | None]] = []
        #: What the columns were made from. It is emptied when a bar may have another Position.
        self._looks: list[tuple[Any, ...]] = []
        self._columns, self._is_fixed = np.zeros((0, 0)), np.zeros(0, "?")
        self._positions: tuple[Position, ...] = ()
        self._is_watching = False

    def boxes(
        self, flashes: Mapping[Entity, Color], project: Projection, glide: Glide
    ) -> tuple[Array, Array]:
        """Those in the world and those in the window, as left, bottom, width, height and RGBA."""
        rows = self._world.query(Bar, Tint | None, Position | None)
        # A query's row is replaced when a component in it is.
        if len(rows) != len(self._rows) or any(map(is_not, rows, self._rows)):
            self._rows = rows
            self._looks.clear()
        if not self._rows:
            return np.zeros((0, 8)), np.zeros((0, 8))
        self._update_columns()
        offset_x, offset_y, width, height, across, up, has_background = self._columns[:7]
        x, y = glide(self._positions)
        is_fixed = self._is_fixed
        fixed_at = project.in_window(across, up) + (offset_x + 1j * offset_y)
        at = np.where(is_fixed, fixed_at, project(x + offset_x, y + offset_y))
        is_near = is_fixed | (project.shows(at, NEAR) & FogLayer.of(self._world).shows(x, y))
        fractions = np.full(len(at), np.nan)
        fractions[is_near] = self._fractions(is_near.tobytes())

        left, bottom = np.rint(at.real - across * width), np.rint(at.imag - up * height)
        boxes = np.empty((len(at), 2, 8))
        background, fill = boxes[:, 0].T, boxes[:, 1].T
        background[:4] = left - 1, bottom - 1, width + 2, height + 2
        fill[:4] = left, bottom, width * fractions, height
        background[4:], fill[4:] = self._columns[7:11], self._columns[11:]
        if flashes:
            for row, (entity, bar, _, _) in enumerate(self._rows):
                if entity in flashes and bar.window is None:
                    for box in boxes[row]:
                        box[4:] = mixed(box[4:].tolist(), flashes[entity])
        is_seen = ~np.isnan(fractions)
        is_drawn = np.stack([is_seen & (has_background > 0), is_seen], axis=1).ravel()
        listed, is_fixed = boxes.reshape(-1, 8), is_fixed.repeat(2)
        return listed.compress(is_drawn & ~is_fixed, 0), listed.compress(is_drawn & is_fixed, 0)

    def _fractions(self, is_wanted: bytes) -> list[float]:
        """How full each wanted bar is, or NaN while the component that it shows is parked."""
        world, components, fractions = self._world, internals(self._world).components, []
        value: Any
        most: Any
        for entity, bar, _, _ in compress(self._rows, is_wanted):
            shown, value, most = None, bar.value, bar.most
            if bar.shows is not None:
                shown = components(entity).get(bar.shows)
                if shown is None and (shown := shown_by(world, entity, bar, bar.shows)) is None:
                    fractions.append(np.nan)
                    continue
                if type(value) is str and value[:1] != "_":
                    value = getattr(shown, value, None)
                if type(most) is str and most[:1] != "_":
                    most = getattr(shown, most, None)
            # Plain numbers that are in range need none of the checks in `Bar.fraction`.
            is_plain = type(value) in _PLAIN and type(most) in _PLAIN and 0 < value <= most < HUGE
            fractions.append(value / most if is_plain else bar.fraction(shown))
        return fractions

    def _update_columns(self) -> None:
        try:
            looks = [  # `tuple` copies any list, which could change in place
                (
                    bar.window,
                    bar.width,
                    bar.height,
                    tuple(bar.offset),
                    tuple(bar.color),
                    None if bar.background is None else tuple(bar.background),
                    tint.alpha if tint else 255,
                )
                for _, bar, tint, _ in self._rows
            ]
            if looks == self._looks:
                return
            # Checking a look is slow, and most bars share theirs with others.
            examples = dict(zip(looks, self._rows))
            table = [_numbers(bar, look[-1]) for look, (_, bar, _, _) in examples.items()]
        except (TypeError, KeyError):
            for _, bar, _, _ in self._rows:
                bar.check()
            raise
        places = {look: place for place, look in enumerate(examples)}
        self._columns = np.array(table, "f8").T.take([places[look] for look in looks], axis=1)
        self._positions = tuple(
            (own or self._owners_position(entity)) if bar.window is None else _NOWHERE
            for entity, bar, _, own in self._rows
        )
        self._is_fixed = np.array([each is _NOWHERE for each in self._positions])
        self._looks[:] = looks

    def _owners_position(self, entity: Entity) -> Position:
        if not self._is_watching:  # watching slows every spawn, so start only now
            self._is_watching, looks = True, self._looks

            def forget(*_: object) -> None:  # the world holds this, so it must not hold `self`
                looks.clear()

            for kind in (Position, Owner):
                weakref.finalize(self, self._world.watch(kind, forget, forget))
        return place.position if (place := place_of(self._world, entity)) else _NOWHERE


def _numbers(bar: Bar, alpha: int) -> list[float]:
    """A bar's offset, size and anchor, whether it has a background, and its two colours."""
    check_offset(bar)
    check_numbers(bar, "width", "height")  # a tween may take these below 0
    has_background = bar.background is not None
    numbers = [*bar.offset, bar.width, bar.height, *PLACES[bar.window or "center"], has_background]
    for *rgb, own in (rgba(bar, "background" if has_background else "color"), rgba(bar)):
        numbers += *rgb, own * alpha // 255
    return numbers
