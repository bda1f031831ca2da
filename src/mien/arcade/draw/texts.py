"""What each `Text` says, where, and in what colour, worked out for all of them at once."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress, starmap
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from mien.arcade.draw.flashes import mixed
from mien.arcade.draw.fog import FogLayer
from mien.arcade.draw.projection import NEAR, Projection, place_of
from mien.arcade.text.layout import Layout, Style
from mien.arcade.text.measuring import all_measured, screen_density, style_of
from mien.entity import Entity
from mien.errors import MienError
from mien.scene import Position, Text, Tint
from mien.scene.checks import Color, check_offset, rgba
from mien.scene.labels import MAX_LETTERS, PLACES
from mien.scene.owners import shown_by
from mien.scene.words import Words
from mien.terrain.cells import Array
from mien.world import World, internals

#: In pixels: the gap beside a text on its panel, and the gap over and under it.
PADDING = np.array([8, 4])
MAX_LOOKS = 2048
#: Where in the world some entities are being drawn, given their Positions, as x and y.
DrawnAt = Callable[[Sequence[Entity], Sequence[Position]], tuple[Array, Array]]
Row = tuple[Entity, Text, Position | None]
#: Stands in for the Position of a text that is fixed in the window.
_NOWHERE = Position()
_LOOK = attrgetter("font", "size", "bold", "width", "window", "color", "background")


class Group(NamedTuple):
    """The texts of one layer, as `TextBatch.add_all` takes them, and the boxes behind them."""

    layouts: list[Layout]
    rows: Array
    panels: Array


class _Look(NamedTuple):
    style: Style
    width: float | None
    align: float
    #: Its anchor, its RGBA, and its panel's RGBA, which is NaN if it has no panel.
    numbers: bytes


class _Frame(NamedTuple):
    """All that the picture depends on, for each text that is in or near the window."""

    words: list[str]
    looks: list[_Look]
    #: These two are arrays' bytes, which are quick to compare.
    points: bytes
    is_fixed: bytes
    alphas: list[int]
    flashes: dict[int, Color]


class Texts:
    """A game may set any field of a Text in place, so every field is read in every frame."""

    def __init__(self, world: World) -> None:
        self._world = world
        #: By the fields that they were made from, and for this density.
        self._looks: dict[tuple[Any, ...], _Look] = {}
        self._density = 0.0
        self._frame: _Frame | None = None
        self._groups: dict[int, Group] = {}

    def groups(
        self,
        rows: list[Row],
        flashes: Mapping[Entity, Color],
        project: Projection,
        drawn_at: DrawnAt,
    ) -> dict[int, Group]:
        """By layer: 0 is the world, 1 the window, and each later one has a panel in the window."""
        try:
            frame = self._read(rows, flashes, project, drawn_at)
        except (TypeError, ValueError, KeyError, OverflowError):
            for _, text, _ in rows:
                text.check()
            raise
        if frame != self._frame:
            self._groups = _grouped(frame) if frame.words else {}
            self._frame = frame
        return self._groups

    def _read(
        self,
        rows: list[Row],
        flashes: Mapping[Entity, Color],
        project: Projection,
        drawn_at: DrawnAt,
    ) -> _Frame:
        world = self._world
        rows = [row for row in rows if row[1].size >= 1]  # a tween may grow a text from size 0
        shown = {e: shown_by(world, e, text, text.shows) for e, text, _ in rows if text.shows}
        if parked := {entity for entity, component in shown.items() if component is None}:
            rows = [row for row in rows if row[0] not in parked]
        rows, points, is_fixed = self._near(rows, project, drawn_at)
        translate = Words.of(world).translate
        # As a column of the query, a Tint that fades would rewrite its row at every tick.
        components = internals(world).components
        tints = [components(row[0]).get(Tint) for row in rows]
        lit = {}
        if flashes:
            lit = {n: flashes[row[0]] for n, row in enumerate(rows) if row[0] in flashes}
        return _Frame(
            [
                text.filled_in(shown[entity], translate)
                if text.shows
                else translate(str(text.text))
                for entity, text, _ in rows
            ],
            self._looks_of([row[1] for row in rows]),
            points.tobytes(),
            is_fixed.tobytes(),
            [tint.alpha if tint else 255 for tint in tints],
            {n: color for n, color in lit.items() if rows[n][1].window is None},
        )

    def _near(
        self, rows: list[Row], project: Projection, drawn_at: DrawnAt
    ) -> tuple[list[Row], Array, Array]:
        """Those in or near the window, each one's point there, and whether it is fixed."""
        points = list(starmap(complex, [row[1].offset for row in rows]))
        hosts = [row[0] for row in rows]
        positions = [own if own and text.window is None else _NOWHERE for _, text, own in rows]
        is_fixed = [each is _NOWHERE for each in positions]
        for n in compress(range(len(rows)), is_fixed):
            window = rows[n][1].window
            if window is None and (place := place_of(self._world, hosts[n])):
                hosts[n], positions[n], is_fixed[n] = place.host, place.position, False
            else:
                check_offset(rows[n][1])
                points[n] += project.in_window(*PLACES[window or "center"])
        at, fixed = np.array(points, complex), np.frombuffer(bytes(is_fixed), "?")
        if all(is_fixed):
            return rows, at, fixed
        x, y = drawn_at(hosts, positions)
        at = np.where(fixed, at, project(x + at.real, y + at.imag))
        is_near = fixed | (project.shows(at, NEAR) & FogLayer.of(self._world).shows(x, y))
        return list(compress(rows, is_near.tobytes())), at[is_near], fixed[is_near]

    def _looks_of(self, texts: list[Text]) -> list[_Look]:
        """Checking a look is slow, and most texts share theirs with others."""
        if (density := screen_density()) != self._density or len(self._looks) > MAX_LOOKS:
            self._looks, self._density = {}, density
        try:
            return list(map(self._looks.__getitem__, map(_LOOK, texts)))
        except (KeyError, TypeError):  # one is new, or holds a list
            return list(map(self._look_of, texts))

    def _look_of(self, text: Text) -> _Look:
        key = _LOOK(text)
        try:
            hash(key)
        except TypeError:  # a list could change in place, so it is copied
            key = tuple(it if isinstance(it, Hashable) else tuple(it) for it in key)
        if key not in self._looks:
            self._looks[key] = _new_look(text)
        return self._looks[key]


def _new_look(text: Text) -> _Look:
    text.check()
    anchor = PLACES[text.window or "center"]
    panel = (np.nan,) * 4 if text.background is None else rgba(text, "background")
    numbers = np.array([*anchor, *rgba(text), *panel], "f8").tobytes()
    style = style_of(text.font, round(text.size), bool(text.bold))
    return _Look(style, text.width and round(text.width), anchor[0], numbers)


def _grouped(frame: _Frame) -> dict[int, Group]:
    words, count = frame.words, len(frame.words)
    if max(map(len, words)) > MAX_LETTERS:
        longest = max(words, key=len)
        raise MienError(f"A Text has at most {MAX_LETTERS:,} letters: {longest!r:.40}...")
    # Not `zip(*looks)`, whose iterator for each would set off the cycle collector in every frame.
    styles, widths, aligns, numbers = (map(itemgetter(n), frame.looks) for n in range(4))
    layouts = all_measured(words, styles, widths, aligns)

    table = np.empty((count, 12))
    table[:, :2] = np.frombuffer(frame.points).reshape(-1, 2)
    table[:, 2:] = np.frombuffer(b"".join(numbers)).reshape(-1, 10)
    rows, colors, panels = table[:, :8], table[:, 4:8], table[:, 8:]
    has_panel = ~np.isnan(panels[:, 0])
    if "" in words:
        has_panel &= [bool(each) for each in words]
    for n, flash in frame.flashes.items():
        colors[n] = mixed(colors[n].tolist(), flash)
        if has_panel[n]:
            panels[n] = mixed(panels[n].tolist(), flash)
    alphas = np.fromiter(frame.alphas, "f8", count)
    for each in colors, panels:
        each[:, 3] = np.floor(each[:, 3] * alphas / 255)

    is_fixed = np.frombuffer(frame.is_fixed, "?")
    is_alone = is_fixed & has_panel
    layers = is_fixed + is_alone * is_alone.cumsum()
    groups = {}
    for layer in np.flatnonzero(np.bincount(layers)).tolist():
        is_in = layers == layer
        boxes = _boxes(layouts, table, is_in & has_panel)
        groups[layer] = Group(
            list(compress(layouts, is_in.tobytes())), rows.compress(is_in, 0), boxes
        )
    return groups


def _boxes(layouts: list[Layout], table: Array, is_wanted: Array) -> Array:
    """Some texts' panels, as left, bottom, width, height and RGBA."""
    if not is_wanted.any():
        return np.zeros((0, 8))
    points, anchors, _, colors = np.split(table[is_wanted], [2, 4, 8], axis=1)
    sizes = np.array([(it.width, it.height) for it in compress(layouts, is_wanted.tolist())])
    corners = np.rint(points) - np.rint(anchors * sizes) - PADDING
    return np.hstack([corners, sizes + 2 * PADDING, colors])
