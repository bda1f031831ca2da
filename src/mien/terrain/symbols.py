"""What the symbols of a Grid mean, and the cells of one that is made of text."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mien.checks import is_number
from mien.errors import MienError, brief
from mien.terrain.cells import THIN, Terrain
from mien.terrain.geometry import LADDER, ONE_WAY, WALL, Box, Piece, piece_of

BUILT_IN = "#.-/\\H"
CHEAPEST, DEAREST = 0.1, 100


def check_cost(value: Any, what: str) -> float:
    if isinstance(value, bool) or not (is_number(value) and CHEAPEST <= value <= DEAREST):
        raise MienError(
            f"{what} is {brief(value)}, and must be a number from {CHEAPEST} to {DEAREST}."
        )
    return float(value)


class Legend(NamedTuple):
    """A Grid's own symbols."""

    solid: str
    low: str
    costs: tuple[tuple[str, float], ...]
    floor: str = ""

    @property
    def symbols(self) -> tuple[str, ...]:
        own = *self.solid, *self.low, *dict(self.costs), *self.floor
        return tuple(dict.fromkeys([*BUILT_IN, *own]))

    def check(self) -> None:
        for symbol, cost in self.costs:
            if not (isinstance(symbol, str) and len(symbol) == 1):
                raise MienError(f"A Grid's costs are by symbol, such as '~', not {symbol!r:.40}.")
            if symbol in "#" + self.solid + self.low:
                raise MienError(f"A Grid's {symbol!r} is a wall, so it cannot have a cost.")
            check_cost(cost, f"A Grid's cost for {symbol!r}")
        for symbol in self.solid.replace("#", "") + self.low + self.floor.replace(".", ""):
            if sum(symbol in it for it in (BUILT_IN, self.solid, self.low, self.floor)) > 1:
                raise MienError(f"A Grid's {symbol!r} cannot mean two things. Use another symbol.")

    def cost(self, symbol: str) -> float:
        return dict(self.costs).get(symbol, 1.0)

    def pieces(self, symbol: str, box: Box) -> list[Piece]:
        left, bottom, right, top = box
        if symbol in "#" + self.solid + self.low:
            return [Piece(*box, is_low=symbol in self.low)]
        if symbol == "-":
            return [Piece(left, top - THIN, right, top, (), ONE_WAY)]
        if symbol in "/\\":
            peak = (right if symbol == "/" else left, top)
            return list(filter(None, [piece_of([(left, bottom), (right, bottom), peak], WALL)]))
        return [Piece(*box, (), LADDER)] if symbol == "H" else []


@lru_cache(64)
def from_text(rows: tuple[str, ...], size: float, legend: Legend) -> Terrain:
    symbols = legend.symbols
    for number, text in enumerate(rows, 1):
        if unknown := set(text).difference(symbols):
            raise MienError(
                f"Line {number} of a Grid has {min(unknown)!r}, not one of {' '.join(symbols)}. "
                "Name other symbols in its floor=, solid=, low= or costs=."
            )
        if len(text) != len(rows[0]):
            raise MienError(
                f"Line {number} of a Grid has {len(text)} cells, and line 1 has {len(rows[0])}. "
                "In Python, write a \\ slope twice, or put r before the quote."
            )
    terrain = Terrain(len(rows[0]), len(rows), size, size)
    box, text = terrain.box(0, 0), "".join(reversed(rows))
    cells = [terrain.cell_of(legend.pieces(it, box), box, legend.cost(it)) for it in symbols]
    for plane, values in zip(terrain.planes, zip(*cells)):
        codes = text.translate(dict(zip(map(ord, symbols), map(int, values)))).encode("latin-1")
        plane[:] = np.frombuffer(codes, "u1").reshape(plane.shape)

    def pieces(column: int, row: int) -> Iterator[Piece]:
        yield from legend.pieces(rows[-1 - row][column], terrain.box(column, row))

    terrain.sources.append(pieces)
    return terrain
