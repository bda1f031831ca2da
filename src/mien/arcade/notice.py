"""A banner across the window, for a file's error or a match that is waiting."""

import arcade

from mien.arcade.text.batch import TextBatch
from mien.arcade.text.fonts import DEFAULT_FONT
from mien.arcade.text.measuring import measured, style_of


class Notice:
    def __init__(self) -> None:
        self._batch = TextBatch()
        #: What it last said.
        self.text = ""

    def draw(self, text: str, color: tuple[int, int, int, int], size: int = 13) -> None:
        """Call with the window's own camera in use. It draws nothing for an empty text."""
        if not text:
            return
        self.text, window = text, arcade.get_window()
        layout = measured(text, style_of(DEFAULT_FONT, size), max(window.width - 80, 1))
        top = window.height - min(120, window.height // 12)  # clear of a menu in a small window
        box = arcade.LRBT(24, window.width - 24, top - layout.height - 14, top + 14)
        arcade.draw_rect_filled(box, color)
        self._batch.add(layout, 40, top, anchor=(0, 1))
        self._batch.draw()
