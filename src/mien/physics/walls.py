"""All that blocks in one world, kept in step with its Grid and its Solids."""

import logging
from collections.abc import Collection
from itertools import islice
from math import floor
from operator import itemgetter
from typing import Any
from zlib import crc32

from mien import Derived, Entity, World
from mien.physics.checks import HUGE, LARGEST, SMALLEST, bad_number
from mien.physics.components import Body, Solid
from mien.physics.geometry import LADDER, LADDER_TOP, ONE_WAY, TOUCH, WALL, Piece
from mien.physics.grid import Grid, terrain_of
from mien.physics.patterns import Patterns
from mien.physics.spatial_hash import Item, SpatialHash
from mien.physics.terrain import FULL, THIN, Terrain
from mien.scene import Position

log = logging.getLogger("mien")
#: First and last column, and first and last row.
Cells = tuple[int, int, int, int]
#: The most blocks of cells to remember the pieces of, and the most cells in one.
MAX_REMEMBERED, MAX_BLOCK = 20_000, 100
_NO_GRID = Terrain(0, 0, 32, 32)


class Walls(Derived):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.terrain = self._original = _NO_GRID
        self.grid: Grid | None = None
        #: The Grid as it was last read, and the edits that `terrain` has.
        self._read: tuple[Any, ...] = ()
        self._revision, self._edits = 0, dict[tuple[int, int], str]()
        self._pieces: dict[Cells, list[Piece]] = {}
        self.patterns = Patterns(_NO_GRID)
        self._solid_count, self._version = 0, -1
        self._resting = self._moving = SpatialHash([])
        self.has_solids = False
        #: The terrain whose cells their sums go by.
        self._summed = _NO_GRID
        #: Sums of what blocks paths: the cells, the Solids at rest, and those that move.
        self._sums = [0, 0, 0]
        #: Goes up whenever a path may have changed.
        self.changes = 0
        world.watch(Grid, self._add_grid, self._remove_grid)
        world.watch(Solid, lambda *_: self._count(1), lambda *_: self._count(-1))

    @property
    def checksum(self) -> int:
        return sum(self._sums) % 2**31

    def refresh(self) -> None:
        grid = self.grid
        if grid and (grid.revision != self._revision or not self._read):
            self._read_grid(grid)
        if self._version != (version := self.version):
            if grid and self._read != (grid.rows, grid.size, grid.map, grid.layers):
                self._read_grid(grid)
            elif not grid and self._original is not _NO_GRID:
                self._start(_NO_GRID)
            if self._solid_count or self.has_solids or self.terrain.beyond:
                self.read_solids()
            self._version = version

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

    def _start(self, original: Terrain) -> None:
        self.terrain = self._original = original
        self.patterns = Patterns(original)
        self._edits, self._sums[0] = {}, crc32(original.fill)
        self._forget()

    def _forget(self) -> None:
        self._pieces.clear()
        self.changes += 1

    def _read_grid(self, grid: Grid) -> None:
        source, count = (
            (grid.rows, grid.size, grid.map, grid.layers),
            grid.revision - self._revision,
        )
        if source == self._read and count > 0:
            edits = dict(islice(reversed(grid.edits.items()), count))
        else:  # as after a load
            original, edits = terrain_of(grid), grid.edits
            if original is not self._original or not self._edits.keys() <= edits.keys():
                self._start(original)
        self._read, self._revision = source, grid.revision
        if changed := edits.items() - self._edits.items():
            if self.terrain is self._original:
                self.terrain = self.terrain.copy()
                self.patterns = Patterns(self.terrain)
            for cell, symbol in changed:
                self._edit(*cell, symbol)
            self._forget()

    def _edit(self, column: int, row: int, symbol: str) -> None:
        if was := self._edits.get((column, row)):
            self._sums[0] -= hash((column, row, ord(was)))
        self._edits[column, row] = symbol
        self._sums[0] += hash((column, row, ord(symbol)))
        if column < self.terrain.columns and row < self.terrain.rows:  # the map may have shrunk
            self.terrain.set(column, row, symbol)
            self.patterns.forget(row)

    def read_solids(self) -> None:
        beyond = enumerate(self.terrain.beyond, -len(self.terrain.beyond))
        resting: list[Item] = [(*piece[:4], number, piece) for number, piece in beyond]
        moving: list[Item] = []
        for entity, at, body, solid in self.world.query(Position, Body, Solid):
            piece = _piece_of(entity, at, body, solid)
            left, bottom, right, top, _, _, _, dx, dy = piece
            if dx or dy:  # it is also found where it was, by what it has to push or carry
                low = left - max(dx, 0), bottom - max(dy, 0)
                moving.append((*low, right - min(dx, 0), top - min(dy, 0), entity, piece))
            else:
                resting.append((left, bottom, right, top, entity, piece))
        before = self._sums[1:]
        if resting != self._resting.items or self._summed is not self._original:
            self._resting, self._sums[1] = SpatialHash(resting), self._sum(resting)
        if moving != self._moving.items or self._summed is not self._original:
            self._moving, self._sums[2] = SpatialHash(moving), self._sum(moving)
        self.has_solids, self._summed = bool(resting or moving), self._original
        self.changes += sum(before) != sum(self._sums[1:])

    def _sum(self, solids: list[Item]) -> int:
        blocks = (self.terrain.cells_under(item[5][:4]) for item in solids if item[5].kind == WALL)
        # Halves, since Python gives -1 and -2 one hash.
        return sum(
            hash((c.start + 0.5, c.stop + 0.5, r.start + 0.5, r.stop + 0.5)) for c, r in blocks
        )

    def solids(self, left: float, bottom: float, right: float, top: float) -> list[Piece]:
        """Those that meet a box, or did before they moved, in order of id."""
        found = self._resting.meeting(left, bottom, right, top)
        if self._moving.items and (moving := self._moving.meeting(left, bottom, right, top)):
            found = sorted(found + moving, key=itemgetter(4))
        return [item[5] for item in found] if found else []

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
        slope, rows = dx / dy, self.terrain.rows
        for row in range(max(int(bottom // height), 0), min(int(top // height) + 1, rows)):
            one = x + (row * height - hh - y) * slope
            other = one + (height + 2 * hh) * slope
            low, high = (one - hw, other + hw) if one < other else (other - hw, one + hw)
            self._add_row(
                found, row, floor(max(low, left) / width), floor(min(high, right) / width)
            )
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
        for index in (
            filter(terrain.pieces.__contains__, range(start, end)) if terrain.pieces else ()
        ):
            for piece in terrain.pieces[index]:
                found.append(piece)
                above = terrain.pieces.get(index + terrain.stride, ())
                if piece.kind == LADDER and not _goes_on(piece, above):
                    found.append(piece._replace(bottom=piece.top - THIN, kind=LADDER_TOP))


def _goes_on(ladder: Piece, above: Collection[Piece]) -> bool:
    return any(piece.kind == LADDER and piece.bottom <= ladder.top + TOUCH for piece in above)


def _piece_of(entity: Entity, at: Position, body: Body, solid: Solid) -> Piece:
    try:
        x, y, width, height, dx, dy = (
            at.x,
            at.y,
            body.width,
            body.height,
            body.moved_x,
            body.moved_y,
        )
        has_size = SMALLEST <= width <= LARGEST and SMALLEST <= height <= LARGEST
        if has_size and abs(x) + abs(y) + abs(dx) + abs(dy) < HUGE:
            hw, hh, kind = width / 2, height / 2, ONE_WAY if solid.one_way else WALL
            return Piece(x - hw, y - hh, x + hw, y + hh, (), kind, entity, dx, dy)
    except TypeError:
        pass
    raise bad_number(entity, at, body)
