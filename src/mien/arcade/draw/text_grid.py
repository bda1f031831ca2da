"""Drawing a `Grid` of text, whose symbols are names in the view's art."""

import math

import arcade
import numpy as np

from mien.arcade.draw.animations import Animations, Art, is_symbol
from mien.arcade.draw.quads import Quads, Textures
from mien.terrain.cells import Array
from mien.terrain.grid import Grid, legend_of

#: The area in view is rounded out to this many cells, so that scrolling seldom rebuilds the quads.
BLOCK = 16


class TextGrid:
    def __init__(self, art: Art, pixelated: bool | None) -> None:
        self._textures = Textures(pixelated)
        own = {name: art[name] for name in art if is_symbol(name)}
        self._animations, self._quads = Animations(own, self._textures), Quads(self._textures)
        self._symbols = frozenset(own)
        #: The last legend that `shows` saw, and whether there is art for any of it.
        self._legend: object = None
        self._has_art = False
        self._written: object = None
        self._cells = np.zeros((0, 3), "i8")

    def shows(self, grid: Grid) -> bool:
        if grid.map is not None:
            return False
        if (grid.solid, grid.low, grid.floor, grid.costs) != self._legend:
            self._has_art = not self._symbols.isdisjoint(legend_of(grid).symbols)
            self._legend = grid.solid, grid.low, grid.floor, dict(grid.costs)
        return self._has_art

    def draw(self, grid: Grid, camera: arcade.Camera2D, seconds: float) -> None:
        reach = math.hypot(camera.width, camera.height) / 2
        (x, y), size = camera.position, grid.size
        columns = _near(x / size, reach / size, len(grid.rows[0]))
        rows = _near(y / size, reach / size, len(grid.rows))
        has_changed = (grid.rows, grid.floor, grid.edits, columns, rows) != self._written
        if has_changed:
            self._written = grid.rows, grid.floor, dict(grid.edits), columns, rows
            self._cells = self._cells_in(grid, columns, rows)
        if has_changed or self._animations.moving:
            count = len(self._cells)
            numbers = self._animations.textures_at(self._cells[:, 2], np.full(count, seconds))
            flags = self._textures.flags.take(numbers)
            places = np.column_stack([self._cells[:, :2] + 0.5, flags, np.zeros(count)])
            self._quads.write(places, np.ones((count, 2)), np.full((count, 4), 255), numbers)
        self._quads.draw(scale=grid.size, snap=False)

    def _cells_in(self, grid: Grid, columns: range, rows: range) -> Array:
        """The column, row and animation of each picture, from back to front."""
        text = "".join(grid.rows[-1 - row][columns.start : columns.stop] for row in rows)
        codes = np.frombuffer(bytearray(text, "utf-32-le"), "<u4").reshape(len(rows), len(columns))
        for (column, row), symbol in grid.edits.items():
            if column in columns and row in rows:
                codes[row - rows.start, column - columns.start] = ord(symbol)
        for symbol in set(grid.floor) - self._symbols:
            codes[codes == ord(symbol)] = ord(".")
        parts = [np.zeros((0, 3), "i8")]
        for symbol in sorted(self._symbols.intersection(legend_of(grid).symbols)):
            up, across = np.nonzero(codes == ord(symbol))
            cells = across + columns.start, up + rows.start
            for animation in self._animations.stack(symbol):
                parts.append(np.column_stack([*cells, np.full(len(up), animation)]))
        return np.concatenate(parts)


def _near(middle: float, reach: float, count: int) -> range:
    first, last = int((middle - reach) // BLOCK), int((middle + reach) // BLOCK)
    return range(max(first * BLOCK, 0), max(min((last + 1) * BLOCK, count), 0))
