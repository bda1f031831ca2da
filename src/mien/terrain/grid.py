"""The walls of a level, as a component."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Protocol

from mien.checks import is_point, is_size
from mien.errors import MienError
from mien.terrain.cells import Terrain
from mien.terrain.symbols import Legend, from_text


class Map(Protocol):
    """A `TiledMap`, as far as a Grid needs it."""

    def terrain(self, names: tuple[str, ...]) -> Terrain: ...


@dataclass(slots=True)
class Grid:
    """A resource: the walls. `rows` are text, top first, and the bottom left corner is at (0, 0).

    `#` is solid, `.` empty, `-` a one-way platform, `/` and `\\` slopes, and `H` a ladder. Outside
    is empty, but no path goes there. `tiles.grid(...)` makes one from a Tiled map.

    >>> walls = Grid(["#..", "###"], size=32)
    >>> walls.cell((40, 40))
    (1, 1)
    >>> walls.get(0, 1), walls.get(1, 1)
    ('#', '.')
    """

    rows: Sequence[str] = field(repr=False)
    size: float = 32
    _: KW_ONLY
    #: By symbol: how many times as long such a cell takes to cross, as in `{"=": 0.5, "~": 3}`.
    costs: dict[str, float] = field(default_factory=dict)
    #: More symbols that stand for walls, such as "TX".
    solid: str = ""
    #: Symbols for low walls, such as water. They stop bodies and paths, but not sight.
    low: str = ""
    #: More symbols for empty cells, to decorate them or to mark where things start.
    #: One that has no art is drawn as `.` is.
    floor: str = ""
    #: The `TiledMap` that it was made from, if any.
    map: Map | None = None
    #: The layers of that map that have the walls.
    layers: tuple[str, ...] = ()
    #: What `set` has done, the newest last, and how many times it has been called.
    edits: dict[tuple[int, int], str] = field(default_factory=dict, repr=False)
    revision: int = field(default=0, repr=False, compare=False)

    def __post_init__(self) -> None:
        rows = self.rows.split() if isinstance(self.rows, str) else self.rows
        self.rows = tuple(rows) if isinstance(rows, Sequence) else (rows,)
        self.costs = dict(legend_of(self).costs)  # its own, since several may be given one dict
        terrain_of(self)

    def __post_load__(self) -> None:
        terrain_of(self)
        for cell, symbol in self.edits.items():
            is_cell = len(cell) == 2 and all(type(it) is int and it >= 0 for it in cell)
            if not is_cell or symbol not in legend_of(self).symbols:
                raise MienError(f"its edit of {cell!r:.40} to {symbol!r:.20} is damaged.")

    def cell(self, point: tuple[float, float]) -> tuple[int, int]:
        """The column and row that a point is in. Row 0 is the bottom."""
        if not is_point(point):
            raise MienError(f"Grid.cell takes a tuple of two finite numbers, not {point!r:.60}.")
        terrain = terrain_of(self)
        return int(point[0] // terrain.cell_width), int(point[1] // terrain.cell_height)

    def centre(self, column: int, row: int) -> tuple[float, float]:
        """The point in the middle of a cell."""
        if not is_point((column, row)):
            raise MienError(f"Grid.centre takes a column and a row, not {(column, row)!r:.60}.")
        terrain = terrain_of(self)
        return (column + 0.5) * terrain.cell_width, (row + 0.5) * terrain.cell_height

    def find(self, symbol: str) -> list[tuple[float, float]]:
        """The middle of each cell that has this symbol, in the order in which the text is read."""
        self._check_symbol(symbol)
        if self.map:
            raise MienError("Grid.find is for a Grid of text. On a map, place objects in Tiled.")
        cells = {
            (match.start(), len(self.rows) - 1 - line)
            for line, text in enumerate(self.rows)
            for match in re.finditer(re.escape(symbol), text)
        }
        cells = (cells - self.edits.keys()) | {at for at, it in self.edits.items() if it == symbol}
        return [self.centre(*at) for at in sorted(cells, key=lambda at: (-at[1], at[0]))]

    def get(self, column: int, row: int) -> str:
        """A cell's symbol. A map's cell is `#` if it has any wall in it, and outside is `.`."""
        if not self._has(column, row):
            return "."
        column, row = int(column), int(row)
        if (column, row) in self.edits:
            return self.edits[column, row]
        return terrain_of(self).symbol(column, row) if self.map else self.rows[-1 - row][column]

    def set(self, column: int, row: int, symbol: str) -> None:
        """Dig or build. A save holds what was set."""
        self._check_symbol(symbol)
        if not self._has(column, row):
            terrain = terrain_of(self)
            raise MienError(
                f"This Grid has {terrain.columns} columns and {terrain.rows} rows, counted from 0, "
                f"so no cell ({column!r:.20}, {row!r:.20}). grid.cell(point) gives a point's."
            )
        self.edits.pop(key := (int(column), int(row)), None)
        self.edits[key] = symbol
        self.revision += 1

    def _check_symbol(self, symbol: str) -> None:
        if symbol not in (symbols := legend_of(self).symbols):
            raise MienError(f"A Grid's cell is one of {' '.join(symbols)}, not {symbol!r:.40}.")

    def _has(self, column: int, row: int) -> bool:
        terrain = terrain_of(self)
        return column in range(terrain.columns) and row in range(terrain.rows)


def legend_of(grid: Grid) -> Legend:
    if not (
        isinstance(grid.costs, Mapping)
        and all(isinstance(it, str) for it in (grid.solid, grid.low, grid.floor))
    ):
        raise MienError('A Grid takes its own symbols as in costs={"~": 3}, solid="T" and low="W".')
    legend = Legend(grid.solid, grid.low, tuple(grid.costs.items()), grid.floor)
    legend.check()
    return legend


def terrain_of(grid: Grid) -> Terrain:
    """As it is before any edit. All grids from one source share it."""
    if grid.map:
        if not grid.layers or not all(isinstance(name, str) for name in grid.layers):
            raise MienError('Name the layers that have the walls, as in tiles.grid("Walls").')
        return grid.map.terrain(tuple(grid.layers))
    if not is_size(grid.size):
        raise MienError(f"A Grid's size is that of a cell, above 0, not {grid.size!r:.40}.")
    legend = legend_of(grid)
    try:
        return from_text(tuple(grid.rows), grid.size, legend)
    except (TypeError, IndexError, AttributeError):
        raise MienError(
            f'A Grid takes rows of text, such as ["#.#", "###"], not {grid.rows!r:.60}.'
        ) from None
