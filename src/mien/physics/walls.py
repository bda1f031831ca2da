"""All that blocks in one world, kept in step with its Grid and its Solids."""

from collections.abc import Collection
from copy import copy
from itertools import islice
from math import floor
from typing import Any
from zlib import crc32

from mien import Derived, Entity, World
from mien.errors import log
from mien.physics.clearance import Clearance
from mien.physics.components import Body, Solid
from mien.physics.corners import Corners
from mien.physics.patterns import Patterns
from mien.physics.solids import Solids, mark_of, piece_of
from mien.scene import Position
from mien.terrain.cells import FULL, THIN, Terrain
from mien.terrain.geometry import LADDER, LADDER_TOP, TOUCH, Piece
from mien.terrain.grid import Grid, legend_of, terrain_of
from mien.terrain.symbols import Legend

#: First and last column, and first and last row.
Cells = tuple[int, int, int, int]
#: The most blocks of cells to remember the pieces of, and the most cells in one.
MAX_REMEMBERED, MAX_BLOCK = 20_000, 100
_NO_GRID, _NO_LEGEND = Terrain(0, 0, 32, 32), Legend("", "", ())


class Walls(Derived):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.grid: Grid | None = None
        #: The Grid as it was last read.
        self._read: tuple[Any, ...] = ()
        self._revision = self._solid_count = 0
        self._pieces: dict[Cells, list[Piece]] = {}
        #: Go up whenever a path may have changed; the second not for Solids that are moving.
        self.changes = self.resting_changes = 0
        self._writes = self.writes_to(Position, Body, Solid)
        self._start(_NO_GRID)
        world.watch(Grid, self._add_grid, self._remove_grid)
        world.watch(Solid, lambda *_: self._count(1), lambda *_: self._count(-1))

    @property
    def checksum(self) -> int:
        return (self.resting_checksum + self._solids.moving_sum) % 2**31

    @property
    def resting_checksum(self) -> int:
        return (self._sum + self._solids.resting_sum) % 2**31

    def refresh(self) -> None:
        grid, written = self.grid, self._writes.take()
        if grid is None:
            if self._original is not _NO_GRID:
                self._start(_NO_GRID)
        elif (
            grid.revision != self._revision
            or not self._read
            or (written is None and self._read != _source(grid))
        ):
            self._read_grid(grid)
        if written is None or not self._has_read_solids:
            self.read_solids()
        elif written and (self._solid_count or self.has_solids):
            self.read_solids(written)

    def _count(self, more: int) -> None:
        self._solid_count += more

    def _add_grid(self, entity: Entity, grid: Grid) -> None:
        if entity == self.world.resources:
            self.grid, self._read = grid, ()
        else:
            log.warning(f"Entity {entity}'s Grid does nothing. List it in World(resources=...).")

    def _remove_grid(self, entity: Entity, grid: Grid) -> None:
        if grid is self.grid:
            self.grid = None

    def _start(self, original: Terrain, legend: Legend = _NO_LEGEND) -> None:
        self._original = original
        self._use(original)
        self._legend, costs = legend, [*original.costs, *dict(legend.costs).values()]
        self.cheapest, self.has_costs = min(costs), min(costs) != max(costs)
        #: The edits that `terrain` has, and a sum of its cells.
        self._edits: dict[tuple[int, int], str] = {}
        cells = crc32(original.cost_ids, crc32(original.fill))
        self._sum = cells + mark_of(original.width, original.height, [*map(float, costs)])
        self._solids, self.has_solids, self._has_read_solids = Solids(original), False, False
        self.solids = self._solids.meeting
        self._forget()

    def _use(self, terrain: Terrain) -> None:
        self.terrain, self.patterns = terrain, Patterns(terrain)
        self.clearance, self.corners = Clearance(terrain), Corners(terrain)

    def _forget(self) -> None:
        self._pieces.clear()
        self.changes += 1
        self.resting_changes += 1

    def _read_grid(self, grid: Grid) -> None:
        source, count = _source(grid), grid.revision - self._revision
        if source == self._read and count > 0:
            edits = dict(islice(reversed(grid.edits.items()), count))
        else:  # as after a load
            original, legend, edits = terrain_of(grid), legend_of(grid), grid.edits
            is_same = original is self._original and legend == self._legend
            if not (is_same and self._edits.keys() <= edits.keys()):
                self._start(original, legend)
        self._read, self._revision = source, grid.revision
        if changed := edits.items() - self._edits.items():
            if self.terrain is self._original:
                self._use(self.terrain.copy())
            for cell, symbol in changed:
                self._edit(*cell, symbol)
            self._forget()

    def _edit(self, column: int, row: int, symbol: str) -> None:
        if was := self._edits.get((column, row)):
            self._sum -= mark_of(column, row, was)
        self._edits[column, row] = symbol
        self._sum += mark_of(column, row, symbol)
        if column < self.terrain.columns and row < self.terrain.rows:  # the map may have shrunk
            pieces = self._legend.pieces(symbol, self.terrain.box(column, row))
            self.terrain.set(column, row, pieces, self._legend.cost(symbol))
            self.patterns.forget(row)
            self.clearance.forget(row)
            self.corners.mark(column, row)

    def read_solids(self, only: Collection[Entity] | None = None) -> None:
        solids, world = self._solids, self.world
        resting, moving = solids.resting_sum, solids.moving_sum
        self._has_read_solids = False  # in case a bad number stops it
        if only is not None:
            for entity in sorted(only):
                solids.replace(entity, _piece_if_solid(world, entity))
        elif self._solid_count or self.has_solids or self.terrain.beyond:
            solids.read(world.query(Position, Body, Solid))
        self._has_read_solids, self.has_solids = True, bool(solids or self.terrain.beyond)
        self.changes += resting + moving != solids.resting_sum + solids.moving_sum
        self.resting_changes += resting != solids.resting_sum

    def near(self, left: float, bottom: float, right: float, top: float) -> list[Piece]:
        """The pieces that may meet a box."""
        width, height = self.terrain.cell_width, self.terrain.cell_height
        cells = (
            floor(left / width),
            floor(right / width),
            floor(bottom / height),
            floor(top / height),
        )
        if (found := self._pieces.get(cells)) is None:
            found, (first, last, low, high) = [], cells
            for row in range(max(low, 0), min(high + 1, self.terrain.rows)):
                self._add_row(found, row, first, last)
            if len(self._pieces) >= MAX_REMEMBERED:
                self._pieces.clear()
            if (last - first + 1) * (high - low + 1) <= MAX_BLOCK:
                self._pieces[cells] = found
        return found + self.solids(left, bottom, right, top) if self.has_solids else found

    def along(self, x: float, y: float, hw: float, hh: float, dx: float, dy: float) -> list[Piece]:
        """The pieces that a box may meet as it moves. A long diagonal is taken row by row."""
        width, height = self.terrain.cell_width, self.terrain.cell_height
        left, right = (x - hw, x + dx + hw) if dx > 0 else (x + dx - hw, x + hw)
        bottom, top = (y - hh, y + dy + hh) if dy > 0 else (y + dy - hh, y + hh)
        if abs(dx) < width or abs(dy) < height:
            return self.near(left, bottom, right, top)
        found = self.solids(left, bottom, right, top) if self.has_solids else []
        slope, rows, is_empty = dx / dy, self.terrain.rows, self.patterns.is_empty
        for row in range(max(int(bottom // height), 0), min(int(top // height) + 1, rows)):
            one = x + (row * height - hh - y) * slope
            other = one + (height + 2 * hh) * slope
            low, high = (one - hw, other + hw) if one < other else (other - hw, one + hw)
            first = floor((low if low > left else left) / width)
            last = floor((high if high < right else right) / width)
            if not is_empty(row, first, last):
                self._add_row(found, row, first, last)
        return found

    def _add_row(self, found: list[Piece], row: int, first: int, last: int) -> None:
        """Full cells that are side by side make one piece."""
        terrain = self.terrain
        if last < 0 or first >= terrain.columns:
            return
        fill, width, height = terrain.fill, terrain.cell_width, terrain.cell_height
        zero = (row + 1) * terrain.stride + 1
        start, end = zero + max(first, 0), zero + min(last + 1, terrain.columns)
        stop = start
        while (at := fill.find(FULL, stop, end)) >= 0:
            stop = at + 1
            while stop < end and fill[stop] == FULL:
                stop += 1
            left, right = (at - zero) * width, (stop - zero) * width
            found.append(Piece(left, row * height, right, (row + 1) * height))
        index = start - 1
        while (index := terrain.is_mixed.find(1, index + 1, end)) >= 0:
            for piece in terrain.pieces(index):
                found.append(piece)
                above = terrain.pieces(index + terrain.stride)
                if piece.kind == LADDER and not _goes_on(piece, above):
                    found.append(piece._replace(bottom=piece.top - THIN, kind=LADDER_TOP))


def _piece_if_solid(world: World, entity: Entity) -> Piece | None:
    if (solid := world.try_get(entity, Solid)) is None:
        return None
    at, body = world.try_get(entity, Position), world.try_get(entity, Body)
    return piece_of(entity, at, body, solid) if at and body else None


def _source(grid: Grid) -> tuple[Any, ...]:
    legend = grid.solid, grid.low, grid.floor, copy(grid.costs)
    return grid.rows, grid.size, grid.map, grid.layers, legend


def _goes_on(ladder: Piece, above: Collection[Piece]) -> bool:
    return any(piece.kind == LADDER and piece.bottom <= ladder.top + TOUCH for piece in above)
