"""What each cell of a Grid holds."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mien.errors import MienError
from mien.terrain.geometry import LADDER, TOUCH, WALL, Box, Piece

MAX_CELLS, MAX_COSTS = 2**25, 255
#: How much of a cell is wall.
EMPTY, PARTLY, FULL = range(3)
#: How thick a line is taken to be.
THIN = 0.01
Array = np.ndarray[Any, Any]


class Cell(NamedTuple):
    """A cell's byte in each of a Terrain's arrays."""

    fill: int = EMPTY
    #: The same, leaving out low walls.
    opaque: int = EMPTY
    #: Whether it has anything but a full wall.
    is_mixed: int = False
    cost_id: int = 0


class Terrain:
    """Cells are numbered row by row from the bottom, with a border of empty ones all round.

    A cell takes four bytes. Its pieces are cut only when they are asked for.
    """

    def __init__(self, columns: int, rows: int, cell_width: float, cell_height: float) -> None:
        if columns * rows > MAX_CELLS:
            raise MienError(f"A Grid has at most {MAX_CELLS:,} cells, not {columns} by {rows}.")
        self.columns, self.rows, self.stride = columns, rows, columns + 2
        self.cell_width, self.cell_height = float(cell_width), float(cell_height)
        self.width, self.height = columns * self.cell_width, rows * self.cell_height
        self._keep([bytearray(self.stride * (rows + 2)) for _ in Cell._fields])
        self.costs = [1.0]
        #: Each gives its pieces in a column and a row.
        self.sources: list[Callable[[int, int], Iterable[Piece]]] = []
        self._pieces: dict[int, tuple[Piece, ...]] = {}
        #: Parts of a map that reach beyond its edge.
        self.beyond: list[Piece] = []

    def _keep(self, arrays: list[bytearray]) -> None:
        self.fill, self.opaque, self.is_mixed, self.cost_ids = self._arrays = arrays
        #: The same bytes, as a Cell's fields, each by row and column.
        self.planes = [
            np.frombuffer(it, "u1").reshape(-1, self.stride)[1:-1, 1:-1] for it in arrays
        ]

    def copy(self) -> "Terrain":
        other = copy.copy(self)
        other.costs, other._pieces = self.costs.copy(), self._pieces.copy()  # noqa: SLF001
        other._keep([each.copy() for each in self._arrays])  # noqa: SLF001
        return other

    def index(self, column: int, row: int) -> int:
        return (row + 1) * self.stride + column + 1

    def box(self, column: int, row: int) -> Box:
        width, height = self.cell_width, self.cell_height
        return column * width, row * height, (column + 1) * width, (row + 1) * height

    def cells_under(self, box: Sequence[float]) -> tuple[range, range]:
        """The columns and rows that a box overlaps, whether or not the grid has them."""
        width, height = self.cell_width, self.cell_height
        return (
            range(int((box[0] + TOUCH) // width), int((box[2] - TOUCH) // width) + 1),
            range(int((box[1] + TOUCH) // height), int((box[3] - TOUCH) // height) + 1),
        )

    def pieces(self, index: int) -> tuple[Piece, ...]:
        """All that is in a cell, but for a full wall."""
        if not self.is_mixed[index]:
            return ()
        if index not in self._pieces:
            row, column = divmod(index, self.stride)
            found = (piece for source in self.sources for piece in source(column - 1, row - 1))
            self._pieces[index] = tuple(found)
        return self._pieces[index]

    def cost_at(self, x: float, y: float) -> float:
        if not (0 <= x < self.width and 0 <= y < self.height):
            return 1.0
        index = self.index(int(x // self.cell_width), int(y // self.cell_height))
        return self.costs[self.cost_ids[index]]

    def symbol(self, column: int, row: int) -> str:
        index = self.index(column, row)
        kinds = {piece.kind for piece in self.pieces(index)}
        return "#" if self.fill[index] else "H" if LADDER in kinds else "-" if kinds else "."

    def set(self, column: int, row: int, pieces: Sequence[Piece], cost: float) -> None:
        index, box = self.index(column, row), self.box(column, row)
        for array, byte in zip(self._arrays, self.cell_of(pieces, box, cost)):
            array[index] = byte
        self._pieces[index] = tuple(piece for piece in pieces if not fills(piece, box))

    def cell_of(self, pieces: Sequence[Piece], box: Box, cost: float) -> Cell:
        walls = [
            (FULL if fills(it, box) else PARTLY, it.is_low) for it in pieces if it.kind == WALL
        ]
        return Cell(
            max((code for code, _ in walls), default=EMPTY),
            max((code for code, is_low in walls if not is_low), default=EMPTY),
            not all(fills(piece, box) for piece in pieces),
            self.cost_id(cost),
        )

    def cost_id(self, cost: float) -> int:
        if cost not in self.costs:
            if len(self.costs) == MAX_COSTS:
                raise MienError(f"A Grid has at most {MAX_COSTS} different costs.")
            self.costs.append(float(cost))
        return self.costs.index(cost)


def fills(piece: Piece, box: Box) -> bool:
    """Whether it is a wall that covers just that cell."""
    is_same = all(abs(side - its) < TOUCH for side, its in zip(box, piece[:4]))
    return piece.kind == WALL and not piece.slants and is_same
