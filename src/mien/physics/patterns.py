"""The walls round a body, found by how its cells are filled rather than by where they are.

A level has few different patterns, so there is little to remember however large it is.
"""

import numpy as np

from mien.terrain.cells import FULL, Terrain
from mien.terrain.geometry import Box

#: The most cells along one side of a pattern, and the most patterns to remember.
MAX_SIDE, MAX_PATTERNS = 12, 20_000


class Patterns:
    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        #: Each row as a number in base 4: 1 for a full cell, and 2 for one with pieces.
        self._rows: list[int] = [0] * terrain.rows
        self._boxes: dict[tuple[int, int], tuple[Box, ...] | None] = {}

    def forget(self, row: int) -> None:
        self._rows[row] = 0

    def boxes(self, first: int, last: int, low: int, high: int) -> tuple[Box, ...] | None:
        """The walls in these columns and rows, from their corner. None if any has pieces."""
        rows, columns = self._rows, last - first + 1
        if last < 0 or high < 0 or first >= self._terrain.columns or low >= len(rows):
            return ()
        if columns > MAX_SIDE or high - low >= MAX_SIDE:
            return None
        pattern, shift, mask = 0, 2 * (first + MAX_SIDE), (1 << 2 * columns) - 1
        while high >= low:
            pattern <<= 2 * columns
            if 0 <= high < len(rows):
                pattern |= (rows[high] or self._read(high)) >> shift & mask
            high -= 1
        if not pattern:
            return ()
        try:
            return self._boxes[columns, pattern]
        except KeyError:
            if len(self._boxes) >= MAX_PATTERNS:
                self._boxes.clear()
            boxes = self._boxes[columns, pattern] = self._boxes_of(columns, pattern)
            return boxes

    def is_empty(self, row: int, first: int, last: int) -> bool:
        """Whether these cells of a row of the grid have nothing at all in them."""
        if first < 0 or not first <= last < self._terrain.columns:
            first, last = max(first, 0), min(last, self._terrain.columns - 1)
            if last < first:
                return True
        cells = (self._rows[row] or self._read(row)) >> 2 * (first + MAX_SIDE)
        return not cells & (4 << 2 * (last - first)) - 1

    def _read(self, row: int) -> int:
        """With room for a pattern that starts left of the grid. The 1 marks it as read."""
        terrain = self._terrain
        fill, _, is_mixed, _ = (plane[row] for plane in terrain.planes)
        digits = (np.where(is_mixed, 2, fill == FULL) + ord("0")).astype("u1").tobytes()
        number = self._rows[row] = int(digits[::-1], 4) << 2 * MAX_SIDE | 1
        return number

    def _boxes_of(self, columns: int, pattern: int) -> tuple[Box, ...] | None:
        width, height = self._terrain.cell_width, self._terrain.cell_height
        boxes: list[Box] = []
        for cell in range((pattern.bit_length() + 1) // 2):
            row, column = divmod(cell, columns)
            left, bottom, digit = column * width, row * height, pattern >> 2 * cell & 3
            if digit == 2:
                return None
            if digit and boxes and boxes[-1][1:3] == (bottom, left):  # it goes on from the last
                left = boxes.pop()[0]
            boxes += [(left, bottom, (column + 1) * width, (row + 1) * height)] * digit
        return tuple(boxes)
