"""Drawing a `Grid` of text, whose symbols are names in the view's art."""

import arcade
import numpy as np

from mien.arcade.draw.animations import Animations, Art
from mien.arcade.draw.quads import Array, Quads, Textures
from mien.physics import Grid

SYMBOLS = "#.-/\\H"
#: The area in view is rounded out to this many cells, so that scrolling seldom rebuilds the quads.
BLOCK = 16


class TextGrid:
    def __init__(self, art: Art, pixelated: bool | None) -> None:
        self._textures = Textures(pixelated)
        own = {symbol: art[symbol] for symbol in SYMBOLS if symbol in art}
        self._animations, self._quads = Animations(own, self._textures), Quads(self._textures)
        #: By a symbol's byte: its animation, or -1.
        self._chosen, self._has_art = np.full(256, -1), bool(own)
        for symbol in own:
            self._chosen[ord(symbol)] = self._animations.choose(symbol, None, False)[0]
        self._written: object = None
        self._cells = np.zeros((0, 3), "i8")

    def shows(self, grid: Grid) -> bool:
        return self._has_art and grid.map is None

    def draw(self, grid: Grid, camera: arcade.Camera2D, seconds: float) -> None:
        reach = np.hypot(camera.width, camera.height) / 2
        counts = len(grid.rows[0]), len(grid.rows)
        columns, rows = (
            _near(at / grid.size, reach / grid.size, count)
            for at, count in zip(camera.position, counts)
        )
        if has_changed := (grid.rows, grid.edits, columns, rows) != self._written:
            self._written = grid.rows, dict(grid.edits), columns, rows
            self._cells = self._cells_in(grid, columns, rows)
        if has_changed or self._animations.table["count"].max() > 1:
            count = len(self._cells)
            numbers = self._animations.textures_at(self._cells[:, 2], np.full(count, seconds))
            flags = self._textures.flags.take(numbers)
            places = np.column_stack([self._cells[:, :2] + 0.5, flags, np.zeros(count)])
            self._quads.write(places, np.ones((count, 2)), np.full((count, 4), 255), numbers)
        self._quads.draw(scale=grid.size, snap=False)

    def _cells_in(self, grid: Grid, columns: range, rows: range) -> Array:
        """The column, row and animation of each cell that has art."""
        text = "".join(grid.rows[-1 - row][columns.start : columns.stop] for row in rows)
        chosen = self._chosen[np.frombuffer(text.encode(), "u1")].reshape(len(rows), len(columns))
        for (column, row), symbol in grid.edits.items():
            if column in columns and row in rows:
                chosen[row - rows.start, column - columns.start] = self._chosen[ord(symbol)]
        up, across = np.nonzero(chosen >= 0)
        return np.column_stack([across + columns.start, up + rows.start, chosen[up, across]])


def _near(middle: float, reach: float, count: int) -> range:
    first, last = (int((middle + side * reach) // BLOCK) for side in (-1, 1))
    return range(max(first * BLOCK, 0), max(min((last + 1) * BLOCK, count), 0))
