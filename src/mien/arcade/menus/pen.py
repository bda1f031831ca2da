"""Measuring and drawing the boxes, words and pictures of a menu."""

import arcade
import numpy as np
from arcade import Rect

from mien.arcade.draw.animations import Animations
from mien.arcade.draw.labels import Layer
from mien.arcade.draw.quads import Textures
from mien.arcade.menus.theme import Theme
from mien.arcade.text.layout import Layout, Style
from mien.arcade.text.measuring import measured, style_of

Color = tuple[int, ...]
#: Letters beyond these would be out of the window, and are slow to measure.
_MOST_ON_A_LINE, _MOST_WRAPPED = 300, 2000


class Pen:
    """A `scale` is of the theme's size. Nothing shows until `draw`."""

    def __init__(self, theme: Theme, textures: Textures, art: Animations) -> None:
        self.theme, self._textures, self._art = theme, textures, art
        self._layer = Layer(textures)
        self._pictures: list[tuple[str, Rect, int, float]] = []
        #: By scale and boldness. They last for one frame, in which the density cannot change.
        self._styles: dict[tuple[float, bool], Style] = {}

    def clear(self) -> None:
        self._layer.clear()
        self._pictures.clear()
        self._styles.clear()

    def style(self, scale: float = 1, bold: bool = False) -> Style:
        if (scale, bold) not in self._styles:
            size = max(round(self.theme.size * scale), 1)
            self._styles[scale, bold] = style_of(self.theme.font, size, bold)
        return self._styles[scale, bold]

    def width(self, words: str, scale: float = 1, bold: bool = False) -> float:
        return measured(_one_line(words), self.style(scale, bold)).width

    def line(self, words: str, room: float, scale: float = 1, bold: bool = False) -> Layout:
        """On one line, and cut short if it must be."""
        kept = words = _one_line(words)
        while kept and (width := self.width(words, scale, bold)) > room + 1:
            kept = kept[: max(min(int(len(kept) * room / width), len(kept) - 1), 0)]
            words = f"{kept}…"
        return measured(words, self.style(scale, bold))

    def lines(
        self,
        words: str,
        across: float,
        up: float,
        align: float = 0.5,
        scale: float = 1,
        bold: bool = False,
    ) -> Layout:
        """Wrapped, and cut short only if it is too tall even so."""
        style, words, across = self.style(scale, bold), words[:_MOST_WRAPPED], max(across, 0) + 1
        layout = measured(words, style, across, align)
        count = max(sum(bottom <= up for bottom in layout.line_bottoms), 1)
        while len(layout.line_starts) > count and words:
            words = words[: min(layout.line_starts[count], len(words)) - 1].rstrip()
            layout = measured(f"{words}…", style, across, align)
        return layout

    def fill(self, box: Rect, color: Color) -> None:
        red, green, blue, alpha = (*color, 255)[:4]
        self._layer.add_box(*box.lbwh, (red, green, blue, alpha))

    def panel(self, box: Rect) -> None:
        self.fill(box.resize(box.width + 2, box.height + 2), self.theme.hover)
        self.fill(box, self.theme.panel)

    def write(
        self, layout: Layout, x: float, y: float, anchor: tuple[float, float], color: Color
    ) -> None:
        self._layer.texts.add(layout, x, y, anchor, color)

    def picture(self, image: str, square: Rect, alpha: int = 255, seconds: float = 0) -> None:
        """As large as fits. One that is animated has played for `seconds`."""
        self._pictures.append((image, square, alpha, seconds))

    def draw(self) -> None:
        self._layer.draw()
        for image, square, alpha, seconds in self._pictures:
            animation = np.array(self._art.choose(image, None, False)[:1])
            number = self._art.textures_at(animation, np.array([seconds])).item()
            texture = self._textures.listed[number]
            width, height = (it * square.width / max(texture.size) for it in texture.size)
            place, is_sharp = square.resize(width, height), bool(self._textures.flags[number])
            arcade.draw_texture_rect(texture, place, alpha=alpha, pixelated=is_sharp)


def _one_line(words: str) -> str:
    return words[:_MOST_ON_A_LINE].replace("\n", " ")
