"""Sets of a Grid's cells, as bitmaps."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from mien.errors import MienError, brief
from mien.terrain.cells import MAX_CELLS, Array


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class CellSet(Set[tuple[int, int]]):
    """Reads as a frozenset of (column, row). A snapshot shares it, however many cells it has."""

    #: The bits cover a box of cells, row by row from the bottom, and eight columns to a byte.
    first_byte: int = 0
    first_row: int = 0
    bytes_across: int = 1
    bits: bytes = b""

    def __post_load__(self) -> None:
        numbers = self.first_byte, self.first_row, self.bytes_across - 1
        if not (
            all(type(it) is int and 0 <= it < MAX_CELLS for it in numbers)
            and type(self.bits) is bytes
            and len(self.bits) % self.bytes_across == 0
        ):
            raise MienError("its cells are damaged.")

    @staticmethod
    def from_mask(mask: Array, column: int, row: int) -> "CellSet":
        """`mask` has a bool by row and column, starting at that cell."""
        first_byte, padding = divmod(column, 8)
        padded = np.zeros((len(mask), padding + mask.shape[1]), bool)
        padded[:, padding:] = mask
        packed = np.packbits(padded, axis=1)
        return CellSet(first_byte, row, packed.shape[1], packed.tobytes())

    @staticmethod
    def from_pairs(cells: Iterable[Any], columns: int, rows: int) -> "CellSet":
        """Leaves out any that a grid of this size does not have."""
        mask = np.zeros((rows, columns), bool)
        try:
            for column, row in cells:
                if 0 <= index(column) < columns and 0 <= index(row) < rows:
                    mask[row, column] = True
        except (TypeError, ValueError):
            raise MienError(
                f"Cells are a set of (column, row), in whole numbers, not {brief(cells, 60)}."
            ) from None
        return CellSet.from_mask(mask, 0, 0)

    @staticmethod
    def union(sets: "Iterable[CellSet]") -> "CellSet":
        if len(sets := [it for it in sets if it.bits]) <= 1:
            return sets[0] if sets else CellSet()
        left, bottom = min(it.first_byte for it in sets), min(it.first_row for it in sets)
        right = max(it.first_byte + it.bytes_across for it in sets)
        top = max(it.first_row + len(it.packed) for it in sets)
        packed = np.zeros((top - bottom, right - left), "u1")
        for each in sets:
            x, y, part = each.first_byte - left, each.first_row - bottom, each.packed
            packed[y : y + len(part), x : x + each.bytes_across] |= part
        union = CellSet(left, bottom, right - left, packed.tobytes())
        # Often nothing is new, and then the snapshots can go on sharing the old one.
        is_same = sets[0].bytes_across == union.bytes_across and sets[0].bits == union.bits
        return sets[0] if is_same else union

    @property
    def packed(self) -> Array:
        return np.frombuffer(self.bits, "u1").reshape(-1, self.bytes_across)

    def fits(self, columns: int, rows: int) -> bool:
        """Whether its bitmap is no larger than a grid of this size could need."""
        right, top = self.first_byte + self.bytes_across, self.first_row + len(self.packed)
        return 8 * right < columns + 8 and top <= rows

    def has(self, columns: Array, rows: Array) -> Array:
        """`in`, for arrays of whole numbers."""
        x, y = (columns >> 3) - self.first_byte, rows - self.first_row
        is_in_box: Array = (x >= 0) & (x < self.bytes_across) & (y >= 0) & (y < len(self.packed))
        if not self.bits:
            return is_in_box
        byte = self.packed.take(y * self.bytes_across + x, mode="clip")
        return is_in_box & (byte & (128 >> (columns & 7)) != 0)  # type: ignore[no-any-return]

    def __contains__(self, cell: Any) -> bool:
        column, row = cell
        x, y = int(column // 8) - self.first_byte, int(row) - self.first_row
        at = y * self.bytes_across + x
        is_in_box = 0 <= x < self.bytes_across and 0 <= at < len(self.bits)
        is_whole = column % 1 == row % 1 == 0
        return is_in_box and is_whole and bool(self.bits[at] & (128 >> int(column) % 8))

    def __iter__(self) -> Iterator[tuple[int, int]]:
        rows, columns = np.unpackbits(self.packed, axis=1).nonzero()
        return zip((columns + 8 * self.first_byte).tolist(), (rows + self.first_row).tolist())

    def __len__(self) -> int:
        return int.from_bytes(self.bits).bit_count()

    def __repr__(self) -> str:
        return f"<{len(self):,} cells>"

    @classmethod
    def _from_iterable(cls, cells: Iterable[Any]) -> frozenset[Any]:
        """What `|`, `&` and `-` give."""
        return frozenset(cells)
