"""Drawing `Text`s, `Bar`s, and a `Flash` of the whole window."""

from collections.abc import Callable

import arcade
import numpy as np

from mien.arcade.draw.bars import Bars, Glide
from mien.arcade.draw.flashes import Lit
from mien.arcade.draw.projection import Projection
from mien.arcade.draw.quads import Quads, Textures
from mien.arcade.draw.texts import DrawnAt, Texts
from mien.arcade.draw.textures import square
from mien.arcade.text.batch import TextBatch
from mien.scene import Bar, Position, Text
from mien.scene.checks import Color
from mien.terrain.cells import Array
from mien.world import World, internals


class Overlay:
    """Draws the labels in the world, then any window flash, then the labels fixed to the window.

    Last come the window's texts that have panels, one by one, so that each hides what is behind.
    """

    def __init__(self, world: World, textures: Textures) -> None:
        self._world, self._textures = world, textures
        self._bars, self._texts = Bars(world), Texts(world)
        #: For the world, for the window, and then one for each panel in the window.
        self._layers = [Layer(textures), Layer(textures)]

    def draw(
        self, lit: Lit, drawn_at: DrawnAt, glide: Glide, between: Callable[[], object]
    ) -> None:
        """Call with the world's camera in use. `between` covers just the labels in the world."""
        inner = internals(self._world)
        if not (lit.window or inner.has_any(Bar, Text)):
            between()
            return
        texts = self._world.query(Text, Position | None)
        window = arcade.get_window()
        project = Projection(window.current_camera)
        for layer in self._layers:
            layer.clear()
        for color in lit.window:
            self._layers[1].add_box(0, 0, window.width, window.height, color)
        if inner.has_any(Bar):
            for layer, boxes in zip(self._layers, self._bars.boxes(lit.labels, project, glide)):
                layer.boxes.append(boxes)
        for number, group in self._texts.groups(texts, lit.labels, project, drawn_at).items():
            while len(self._layers) <= number:
                self._layers.append(Layer(self._textures))
            self._layers[number].boxes.append(group.panels)
            self._layers[number].texts.add_all(group.layouts, group.rows)
        _draw_in_window(self._layers[:1])
        between()
        _draw_in_window(self._layers[1:])


def _draw_in_window(layers: "list[Layer]") -> None:
    if wanted := [layer for layer in layers if not layer.is_empty]:
        with arcade.get_window().default_camera.activate():
            for layer in wanted:
                layer.draw()


class Layer:
    """Boxes, and texts over them."""

    def __init__(self, textures: Textures) -> None:
        self._textures, self._quads = textures, Quads(textures)
        #: Each array has rows of left, bottom, width, height and RGBA.
        self.boxes: list[Array] = []
        self.texts = TextBatch()

    @property
    def is_empty(self) -> bool:
        return not (self.texts or any(map(len, self.boxes)))

    def clear(self) -> None:
        self.boxes.clear()
        self.texts.clear()

    def add_box(
        self, left: float, bottom: float, width: float, height: float, color: Color
    ) -> None:
        self.boxes.append(np.array([(left, bottom, width, height, *color)], "f8"))

    def draw(self) -> None:
        if any(map(len, self.boxes)):
            boxes = np.concatenate(self.boxes)
            places = np.zeros((len(boxes), 4), "f4")
            for axis in (0, 1):
                places[:, axis] = boxes[:, axis] + boxes[:, axis + 2] / 2
            numbers = np.full(len(boxes), self._textures.number(square()))
            self._quads.write(places, np.maximum(boxes[:, 2:4], 0), boxes[:, 4:], numbers)
            self._quads.draw()
        self.texts.draw()
