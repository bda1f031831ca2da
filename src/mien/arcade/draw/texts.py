"""What each `Text` says, where, and in what colour, worked out for all of them at once."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from mien.arcade.draw.flashes import mixed
from mien.arcade.draw.projection import NEAR, Projection, place_of
from mien.arcade.text.layout import Layout, Style
from mien.arcade.text.measuring import measured, screen_density, style_of
from mien.entity import Entity
from mien.errors import MienError
from mien.scene import Position, Text, Tint
from mien.scene.checks import Color, rgba
from mien.scene.labels import MAX_LETTERS, PLACES
from mien.scene.owners import shown_by
from mien.scene.words import Words
from mien.terrain.cells import Array
from mien.world import World

#: Where in the world some entities are being drawn, given their Positions, as x and y.
DrawnAt = Callable[[Sequence[Entity], Sequence[Position]], tuple[Array, Array]]
_Row = tuple[Entity, Text, Tint | None, Position | None]
#: Stands in for the Position of a text that is fixed in the window.
_NOWHERE = Position()


class Placed(NamedTuple):
    """The texts that are in or near the window, in the order of their entities."""

    layouts: list[Layout]
    #: As `TextBatch.add_all` takes them.
    rows: Array
    #: The RGBA of each one's panel. NaN for a text that has none.
    panels: Array
    is_fixed: Array


class _Look(NamedTuple):
    style: Style
    width: float | None
    align: float
    #: Its anchor, its RGBA, and its panel's RGBA.
    numbers: bytes


class Texts:
    """A game may set any field of a Text in place, so every field is read in every frame."""

    def __init__(self, world: World) -> None:
        self._world = world
        #: Those of the last frame, by the fields that they were made from.
        self._looks: dict[tuple[Any, ...], _Look] = {}

    def place(
        self, flashes: Mapping[Entity, Color], project: Projection, drawn_at: DrawnAt
    ) -> Placed | None:
        rows = self._world.query(Text, Tint | None, Position | None)
        try:
            return self._place(rows, flashes, project, drawn_at)
        except (TypeError, ValueError, KeyError, OverflowError):
            for _, text, _, _ in rows:
                text.check()
            raise

    def _place(
        self,
        rows: list[_Row],
        flashes: Mapping[Entity, Color],
        project: Projection,
        drawn_at: DrawnAt,
    ) -> Placed | None:
        world = self._world
        rows = [row for row in rows if row[1].size >= 1]  # a tween may grow a text from size 0
        shown = {e: shown_by(world, e, text, text.shows) for e, text, _, _ in rows if text.shows}
        if parked := {entity for entity, component in shown.items() if component is None}:
            rows = [row for row in rows if row[0] not in parked]
        if not rows:
            return None
        at, is_fixed = self._points(rows, project, drawn_at)
        is_near = is_fixed | project.shows(at, NEAR)
        if not is_near.all():
            rows = list(compress(rows, is_near.tolist()))
            at, is_fixed = at[is_near], is_fixed[is_near]
        if not rows:
            return None

        translate = Words.of(world).translate
        words = [text.filled_in(shown.get(entity), translate) for entity, text, _, _ in rows]
        if len(longest := max(words, key=len)) > MAX_LETTERS:
            raise MienError(f"A Text has at most {MAX_LETTERS:,} letters: {longest!r:.40}...")
        looks = self._looks_of(rows)
        layouts = [measured(each, it.style, it.width, it.align) for each, it in zip(words, looks)]

        numbers = np.empty((len(rows), 12))
        numbers[:, 0], numbers[:, 1] = at.real, at.imag
        numbers[:, 2:] = np.frombuffer(b"".join([it.numbers for it in looks])).reshape(-1, 10)
        if flashes:
            _flash(numbers, rows, flashes)
        alphas = np.array([tint.alpha if tint else 255 for _, _, tint, _ in rows])
        numbers[:, 7::4] = np.floor(numbers[:, 7::4] * alphas[:, None] / 255)
        if "" in words:
            numbers[[not each for each in words], 8:] = np.nan
        return Placed(layouts, numbers[:, :8], numbers[:, 8:], is_fixed)

    def _points(
        self, rows: list[_Row], project: Projection, drawn_at: DrawnAt
    ) -> tuple[Array, Array]:
        """Each one's point in the window, and whether it is fixed there."""
        at = np.array([complex(*text.offset) for _, text, _, _ in rows])
        hosts = [row[0] for row in rows]
        positions = [own if own and text.window is None else _NOWHERE for _, text, _, own in rows]
        fixed = []
        for n in [n for n, each in enumerate(positions) if each is _NOWHERE]:
            window = rows[n][1].window
            if window is None and (place := place_of(self._world, hosts[n])):
                hosts[n], positions[n] = place.host, place.position
            else:
                fixed.append(n)
                at[n] += project.in_window(*PLACES[window or "center"])
        is_fixed = np.zeros(len(rows), "?")
        is_fixed[fixed] = True
        if len(fixed) < len(rows):
            x, y = drawn_at(hosts, positions)
            at = np.where(is_fixed, at, project(x + at.real, y + at.imag))
        return at, is_fixed

    def _looks_of(self, rows: list[_Row]) -> list[_Look]:
        """Checking a look is slow, and most texts share theirs with others."""
        density = screen_density()
        keys = [  # `tuple` copies any list, which could change in place
            (
                tuple(text.font) if isinstance(text.font, list) else text.font,
                round(text.size),
                text.bold,
                text.width,
                text.window,
                tuple(text.color),
                None if text.background is None else tuple(text.background),
                density,
            )
            for _, text, _, _ in rows
        ]
        old, examples = self._looks, dict(zip(keys, rows))
        self._looks = {key: old.get(key) or _look_of(row[1]) for key, row in examples.items()}
        return list(map(self._looks.__getitem__, keys))


def _look_of(text: Text) -> _Look:
    text.check()
    anchor = PLACES[text.window or "center"]
    panel = (np.nan,) * 4 if text.background is None else rgba(text, "background")
    numbers = np.array([*anchor, *rgba(text), *panel], "f8").tobytes()
    style = style_of(text.font, round(text.size), bool(text.bold))
    return _Look(style, text.width and round(text.width), anchor[0], numbers)


def _flash(numbers: Array, rows: list[_Row], flashes: Mapping[Entity, Color]) -> None:
    for row, (entity, text, _, _) in zip(numbers, rows):
        if entity in flashes and text.window is None:
            row[4:8] = mixed(row[4:8].tolist(), flashes[entity])
            if text.background is not None:
                row[8:] = mixed(row[8:].tolist(), flashes[entity])
