"""What each cell of a Grid holds, and how that is worked out from rows of text."""

from collections.abc import Sequence
from functools import lru_cache

from mien.errors import MienError
from mien.terrain.geometry import (
    LADDER,
    ONE_WAY,
    TOUCH,
    WALL,
    Box,
    Piece,
    Point,
    clip,
    piece_of,
)

SYMBOLS = "#.-/\\H"
MAX_CELLS = 2**25
#: How much of a cell is wall.
EMPTY, FULL, PARTLY = range(3)
#: How thick a line is taken to be.
THIN = 0.01


class Terrain:
    """Cells are numbered row by row from the bottom, with a border of empty ones all round."""

    def __init__(self, columns: int, rows: int, cell_width: float, cell_height: float) -> None:
        if columns * rows > MAX_CELLS:
            raise MienError(f"A Grid has at most {MAX_CELLS:,} cells, not {columns} by {rows}.")
        self.columns, self.rows, self.stride = columns, rows, columns + 2
        self.cell_width, self.cell_height = float(cell_width), float(cell_height)
        self.width, self.height = columns * self.cell_width, rows * self.cell_height
        self.fill = bytearray(self.stride * (rows + 2))
        #: For the cells that have anything but a full wall.
        self.pieces: dict[int, tuple[Piece, ...]] = {}
        #: Parts of a map that reach beyond its edge.
        self.beyond: list[Piece] = []

    def copy(self) -> "Terrain":
        other = Terrain(self.columns, self.rows, self.cell_width, self.cell_height)
        other.fill, other.pieces, other.beyond = self.fill.copy(), self.pieces.copy(), self.beyond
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

    def symbol(self, column: int, row: int) -> str:
        index = self.index(column, row)
        kinds = {piece.kind for piece in self.pieces.get(index, ())}
        return "#" if self.fill[index] else "H" if LADDER in kinds else "-" if kinds else "."

    def set(self, column: int, row: int, symbol: str) -> None:
        index, (left, bottom, right, top) = self.index(column, row), self.box(column, row)
        self.fill[index] = FULL if symbol == "#" else EMPTY
        self.pieces.pop(index, None)
        if symbol == "-":
            self._put(column, row, Piece(left, top - THIN, right, top, (), ONE_WAY))
        elif symbol == "H":
            self._put(column, row, Piece(left, bottom, right, top, (), LADDER))
        elif symbol in "/\\":
            peak = (right if symbol == "/" else left, top)
            self._put(column, row, piece_of([(left, bottom), (right, bottom), peak], WALL))

    def add(self, corners: Sequence[Point], kind: int) -> None:
        """A convex polygon, cut up by the cells, so that each can be dug on its own."""
        if not (whole := piece_of(corners, kind)):
            return
        corner = min(whole.right, self.width), min(whole.top, self.height)
        inside = max(whole.left, 0), max(whole.bottom, 0), *corner
        if not _is_same(inside, whole):
            self.beyond.append(whole)
        columns, rows = self.cells_under(inside)
        for row in rows:
            for column in columns:
                left, bottom, right, top = box = self.box(column, row)
                if whole.slants:
                    self._put(column, row, piece_of(clip(corners, box), kind))
                else:
                    low = max(left, whole.left), max(bottom, whole.bottom)
                    high = min(right, whole.right), min(top, whole.top)
                    self._put(column, row, Piece(*low, *high, (), kind))

    def _put(self, column: int, row: int, piece: Piece | None) -> None:
        if piece is None:
            return
        index, is_wall = self.index(column, row), piece.kind == WALL
        if is_wall and not piece.slants and _is_same(self.box(column, row), piece):
            self.fill[index] = FULL
        else:
            self.pieces[index] = (*self.pieces.get(index, ()), piece)
            self.fill[index] = self.fill[index] or PARTLY * is_wall


def _is_same(box: Box, piece: Piece) -> bool:
    return all(abs(side - its) < TOUCH for side, its in zip(box, piece[:4]))


@lru_cache(64)
def from_text(rows: tuple[str, ...], size: float) -> Terrain:
    for number, text in enumerate(rows, 1):
        if unknown := set(text).difference(SYMBOLS):
            raise MienError(
                f"Line {number} of a Grid has {min(unknown)!r}, not one of {' '.join(SYMBOLS)}"
            )
        if len(text) != len(rows[0]):
            raise MienError(
                f"Line {number} of a Grid has {len(text)} cells, and line 1 has {len(rows[0])}. "
                "In Python, write a \\ slope twice, or put r before the quote."
            )
    terrain = Terrain(len(rows[0]), len(rows), size, size)
    is_full = bytes(FULL * (code == ord("#")) for code in range(256))
    for row, text in enumerate(reversed(rows)):
        start = terrain.index(0, row)
        terrain.fill[start : start + len(text)] = text.encode().translate(is_full)
        for column, symbol in enumerate(text) if text.strip("#.") else ():
            if symbol not in "#.":
                terrain.set(column, row, symbol)
    return terrain
