"""A scrolling column of monospaced lines, parts of which can be clicked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import arcade

from mien.arcade.text.batch import TextBatch
from mien.arcade.text.measuring import measured, style_of

FONT, FONT_SIZE = "Liberation Mono", 9.75
CHARACTER, LINE, MARGIN = 8, 15, 8  # pixels
COLUMNS = 46
WIDTH = COLUMNS * CHARACTER + 2 * MARGIN

Color = tuple[int, int, int]


class Link(NamedTuple):
    start: int
    end: int
    action: Callable[[], object]


class Line(NamedTuple):
    text: str
    color: Color
    links: Sequence[Link] = ()


class Panel:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.rect = arcade.LBWH(0, 0, WIDTH, 0)
        #: The line at the top, which scrolling changes.
        self.first = 0
        self._batch = TextBatch()

    @property
    def _visible_lines(self) -> int:
        return max(0, int((self.rect.height - 2 * MARGIN) // LINE))

    def _lay_out(self, area: arcade.Rect) -> None:
        height = min(area.height, len(self.lines) * LINE + 2 * MARGIN) if self.lines else 0
        self.rect = arcade.LBWH(area.left, area.top - height, WIDTH, height)
        self.first = max(0, min(self.first, len(self.lines) - self._visible_lines))

    def draw(self, area: arcade.Rect) -> None:
        """From the top of `area` down."""
        self._lay_out(area)
        if not self.lines:
            return
        arcade.draw_rect_filled(self.rect, (14, 17, 26, 244))
        if len(self.lines) > self._visible_lines:
            each = self.rect.height / len(self.lines)
            top, right = self.rect.top - self.first * each, self.rect.right
            arcade.draw_lrbt_rectangle_filled(
                right - 4, right, top - self._visible_lines * each, top, (130, 140, 165)
            )
        style = style_of(FONT, FONT_SIZE)
        for row, line in enumerate(self.lines[self.first : self.first + self._visible_lines]):
            left, top = self.rect.left + MARGIN, self._top_of(row)
            self._batch.add(measured(line.text, style), left, top - LINE, color=line.color)
        self._batch.draw()

    def click(self, x: float, y: float) -> None:
        row = int((self.rect.top - MARGIN - y) // LINE)
        column = (x - self.rect.left - MARGIN) // CHARACTER
        if 0 <= row < self._visible_lines and self.first + row < len(self.lines):
            for link in self.lines[self.first + row].links:
                if link.start <= column < link.end:
                    link.action()

    def _top_of(self, row: int) -> float:
        return self.rect.top - MARGIN - row * LINE
