"""Drawing `Text`s, `Bar`s, and a `Flash` of the whole window."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import arcade
import numpy as np
import pyglet
from PIL import ImageFont

from mien.arcade.draw.bars import Bars, Glide
from mien.arcade.draw.flashes import Lit, mixed
from mien.arcade.draw.projection import NEAR, Projection, place_of
from mien.arcade.draw.quads import Quads, Textures
from mien.arcade.draw.textures import square
from mien.entity import Entity
from mien.errors import MienError
from mien.scene import Bar, Position, Text, Tint
from mien.scene.checks import Color, rgba
from mien.scene.images import resource_path
from mien.scene.labels import MAX_LETTERS, PLACES
from mien.scene.owners import shown_by
from mien.terrain.cells import Array
from mien.world import World

#: In pixels: the gap round a text on its panel.
PADDING = 8
DrawnAt = Callable[[Entity, Position], tuple[float, float]]
_CENTER = PLACES["center"]


class Overlay:
    """Draws the labels in the world, then any window flash, then the labels fixed to the window.

    Last come the window's texts that have panels, one by one, so that each hides what is behind.
    """

    def __init__(self, world: World, textures: Textures) -> None:
        self._world, self._bars = world, Bars(world)
        self._layers = Layer(textures), Layer(textures)
        self._textures, self._panels = textures, dict[Entity, Layer]()
        self._labels: dict[Entity, Label] = {}

    def draw(
        self, lit: Lit, drawn_at: DrawnAt, glide: Glide, between: Callable[[], object]
    ) -> None:
        """Call with the world's camera in use. `between` covers just the labels in the world."""
        bars, texts = self._world.query(Bar), self._world.query(Text, Tint | None)
        if not (bars or texts or lit.window or self._labels):
            between()
            return
        window = arcade.get_window()
        project = Projection(window.current_camera)
        for layer in (*self._layers, *self._panels.values()):
            layer.boxes.clear()
        for color in lit.window:
            self._layers[1].add_box(0, 0, window.width, window.height, color, 255)
        for layer, boxes in zip(self._layers, self._bars.boxes(lit.labels, project, glide)):
            layer.boxes.append(boxes)
        unused, self._labels = self._labels, {}
        try:
            for entity, text, tint in texts:
                if _is_legible(text) and (found := self._locate(entity, text, project, drawn_at)):
                    label = self._labels[entity] = (
                        unused.pop(entity) if entity in unused else Label()
                    )
                    flash = None if text.window else lit.labels.get(entity)
                    label.show(text, tint.alpha if tint else 255, flash, *found)
        finally:
            for label in unused.values():
                label.delete()
        self._panels = {e: self._panels[e] for e in self._labels if e in self._panels}
        with window.default_camera.activate():
            self._layers[0].draw()
        between()
        with window.default_camera.activate():
            for layer in (self._layers[1], *self._panels.values()):
                layer.draw()

    def _locate(
        self, entity: Entity, label: Text, project: Projection, drawn_at: DrawnAt
    ) -> "tuple[Layer, complex, tuple[float, float], object] | None":
        """A text's layer, its point in the window, its anchor, and the component that it shows."""
        world = self._world
        shown = label.shows and shown_by(world, entity, label, label.shows)
        if label.shows and shown is None:
            return None
        try:
            offset = complex(*label.offset)
            if label.window is None and (place := place_of(world, entity)):
                at = complex(*drawn_at(place.host, place.position)) + offset
                point = project(at.real, at.imag)
                return (
                    (self._layers[0], point, _CENTER, shown) if project.shows(point, NEAR) else None
                )
            across, up = PLACES[label.window or "center"]
            layer = self._layers[1]
            if label.background is not None:
                layer = self._panels[entity] = self._panels.get(entity) or Layer(self._textures)
            return layer, project.in_window(across, up) + offset, (across, up), shown
        except (TypeError, KeyError):
            label.check()
            raise


class Layer:
    def __init__(self, textures: Textures) -> None:
        self._textures, self._quads = textures, Quads(textures)
        #: Each array has rows of left, bottom, width, height and RGBA.
        self.boxes: list[Array] = []
        self.batch: Any = None

    def add_box(
        self, left: float, bottom: float, width: float, height: float, color: Color, alpha: int
    ) -> None:
        box = left, bottom, width, height, *color[:3], color[3] * alpha // 255
        self.boxes.append(np.array([box], "f8"))

    def draw(self) -> None:
        if any(map(len, self.boxes)):
            boxes = np.concatenate(self.boxes)
            places = np.zeros((len(boxes), 4), "f4")
            for axis in (0, 1):
                places[:, axis] = boxes[:, axis] + boxes[:, axis + 2] / 2
            numbers = np.full(len(boxes), self._textures.number(square()))
            self._quads.write(places, np.maximum(boxes[:, 2:4], 0), boxes[:, 4:], numbers)
            self._quads.draw()
        if self.batch:
            self.batch.draw()


class Label:
    """Laying text out is slow, so this touches only what has changed."""

    def __init__(self) -> None:
        self._label: Any = None
        self._style: object = None
        self._words: object = None
        self._color: object = None
        self._position: object = None

    def show(
        self,
        text: Text,
        alpha: int,
        flash: Color | None,
        layer: Layer,
        at: complex,
        anchor: tuple[float, float],
        shown: object,
    ) -> None:
        words = text.filled_in(shown)
        style = text.font, round(text.size), text.bold, text.width, "\n" in words, layer, anchor
        if words != self._words and len(words) > MAX_LETTERS:
            raise MienError(f"A Text has at most {MAX_LETTERS:,} letters: {words!r:.40}...")
        if style != self._style:
            self.delete()
            self._label = _new_label(text, words, layer, anchor)
            self._style, self._words, self._color, self._position = style, words, None, None
        label = self._label
        if words != self._words:
            label.text = self._words = words
        if (color := (text.color, alpha, flash)) != self._color:
            red, green, blue, own = mixed(rgba(text), flash)
            label.color, self._color = (red, green, blue, own * alpha // 255), color
        if (position := (round(at.real), round(at.imag), 0)) != self._position:
            label.position = self._position = position
        if text.background is not None and words:
            width, height = label.content_width + 2 * PADDING, label.content_height + PADDING
            left = position[0] - anchor[0] * label.content_width - PADDING
            bottom = position[1] - anchor[1] * label.content_height - PADDING / 2
            panel = mixed(rgba(text, "background"), flash)
            layer.add_box(left, bottom, width, height, panel, alpha)

    def delete(self) -> None:
        if self._label is not None:
            self._label.delete()
        self._label = self._style = None


def _is_legible(text: Text) -> bool:
    """A tween may grow a text from size 0."""
    if not isinstance(text.size, int | float):
        text.check()
    return text.size >= 1


def _new_label(text: Text, words: str, layer: Layer, anchor: tuple[float, float]) -> Any:
    text.check()
    layer.batch = layer.batch or pyglet.graphics.Batch()
    side: Any = ("left", "center", "right")[int(2 * anchor[0])]
    level: Any = ("bottom", "center", "top")[int(2 * anchor[1])]
    has_lines = text.width is not None or "\n" in words
    return pyglet.text.Label(
        words,
        # pyglet aligns lines only within a width, so lines that never wrap get a very great one.
        width=round(text.width or 20_000) if has_lines else None,
        anchor_x=side,
        anchor_y=level,
        multiline=has_lines,
        font_name=_family(os.fspath(text.font)),
        font_size=round(text.size),
        weight="bold" if text.bold else "normal",
        align=side,
        batch=layer.batch,
    )


@lru_cache(4096)
def width_of(words: str, font: str, size: int, bold: bool) -> int:
    weight = "bold" if bold else "normal"
    label = pyglet.text.Label(words, font_name=_family(font), font_size=size, weight=weight)
    width: int = label.content_width
    label.delete()
    return width


@cache
def _family(font: str) -> str:
    """Load a font, and return its family. Given a missing one, pyglet would just use another."""
    if font.startswith("Liberation"):
        arcade.resources.load_liberation_fonts()
    if Path(font).suffix.lower() in (".ttf", ".otf", ".ttc"):
        try:
            family = ImageFont.truetype(resource_path(font)).getname()[0]
            arcade.load_font(resource_path(font))
        except OSError as error:
            raise MienError(f"Cannot load the font {font!r}: {error}.") from None
        return str(family)
    if not pyglet.font.have_font(font):
        raise MienError(
            f"There is no font called {font!r} on this computer. "
            "Ship its file with the game, and give the Text that path."
        )
    return font
