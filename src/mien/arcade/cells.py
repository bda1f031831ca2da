"""Drawing a `Grid` of text, whose symbols are names in the view's art."""

from itertools import product

import arcade
import numpy as np

from mien.arcade.art import Animations, Art
from mien.arcade.quads import Quads, Textures
from mien.physics import Grid

SYMBOLS = "#.-/\\H"
#: The cells near the camera are written in blocks of this many a side, so that it is seldom done.
BLOCK = 16


class Cells:
    def __init__(self, art: Art, pixelated: bool | None) -> None:
        self._textures = Textures(pixelated)
        own = {symbol: art[symbol] for symbol in SYMBOLS if symbol in art}
        self._animations, self._quads = Animations(own, self._textures), Quads(self._textures)
        self._chosen = {symbol: self._animations.choose(symbol, None, False)[0] for symbol in own}
        self._written: object = None
        self._cells = np.zeros((0, 3), "i8")

    def shows(self, grid: Grid) -> bool:
        return bool(self._chosen) and grid.map is None

    def draw(self, grid: Grid, camera: arcade.Camera2D, seconds: float) -> None:
        reach, sides = (
            np.hypot(camera.width, camera.height) / 2,
            (len(grid.rows[0]), len(grid.rows)),
        )
        blocks = [
            [int((at + d) / grid.size // BLOCK) for d in (-reach, reach)] for at in camera.position
        ]
        has_changed = (wanted := (grid.rows, dict(grid.edits), blocks)) != self._written
        if has_changed:
            spans = (
                range(max(a * BLOCK, 0), min((b + 1) * BLOCK, n))
                for (a, b), n in zip(blocks, sides)
            )
            cells = [(*cell, self._chosen.get(grid.get(*cell), -1)) for cell in product(*spans)]
            self._cells = np.array([it for it in cells if it[2] >= 0], "i8").reshape(-1, 3)
            self._written = wanted
        if has_changed or self._animations.table["count"].max() > 1:
            count = len(self._cells)
            numbers = self._animations.textures_at(self._cells[:, 2], np.full(count, seconds))
            flags = self._textures.flags.take(numbers)
            places = np.column_stack([self._cells[:, :2] + 0.5, flags, np.zeros(count)])
            self._quads.write(places, np.ones((count, 2)), np.full((count, 4), 255), numbers)
        self._quads.draw(scale=grid.size, snap=False)
