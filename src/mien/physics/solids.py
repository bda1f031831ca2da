"""Where the Solids are."""

from operator import itemgetter
from typing import Any
from zlib import crc32

from mien import Entity
from mien.checks import HUGE, LARGEST, SMALLEST, explain
from mien.physics.components import Body, Solid
from mien.physics.spatial_hash import Item, SpatialHash
from mien.scene import Position
from mien.terrain.cells import Terrain
from mien.terrain.geometry import ONE_WAY, WALL, Piece

_PART_OF_SUM = itemgetter(6)


def mark_of(*values: object) -> int:
    """As `hash`, which depends on the Python, and so must not reach a component."""
    return crc32(repr(values).encode())


class Solids:
    """Those on one terrain, along with the parts of its map that reach beyond its edge."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        beyond = enumerate(terrain.beyond, -len(terrain.beyond))
        self._beyond = [self._item(number, piece) for number, piece in beyond]
        #: The numbers that each was last read from, and what was made of them.
        self._read: list[tuple[Any, ...]] | None = None
        self._known: dict[Entity, tuple[tuple[Any, ...], Item]] = {}
        self._resting, self._moving = SpatialHash([]), SpatialHash([])
        #: Sums of the cells that block paths.
        self.resting_sum = self.moving_sum = 0

    def __len__(self) -> int:
        return len(self._known)

    def read(self, rows: list[tuple[Entity, Position, Body, Solid]]) -> None:
        """Any may have been changed in place, but only those that have are worked out again."""
        read = [
            (entity, at.x, at.y, body.width, body.height, body.moved_x, body.moved_y, solid.one_way)
            for entity, at, body, solid in rows
        ]
        if read == self._read:
            return
        known, resting, moving = {}, self._beyond.copy(), list[Item]()
        for numbers, row in zip(read, rows):
            found = self._known.get(row[0])
            if found is None or found[0] != numbers:
                found = numbers, self._item(row[0], piece_of(*row))
            known[row[0]] = found
            (moving if numbers[5] or numbers[6] else resting).append(found[1])
        self._read, self._known = read, known
        if resting != self._resting.items:
            self._resting, self.resting_sum = SpatialHash(resting), sum(map(_PART_OF_SUM, resting))
        self._moving, self.moving_sum = SpatialHash(moving), sum(map(_PART_OF_SUM, moving))

    def replace(self, entity: Entity, piece: Piece | None) -> None:
        """Add, move or take out one, and leave the rest as they were read."""
        if entity in self._known:
            self._put(entity, self._known.pop(entity)[1], is_there=False)
        if piece:
            self._known[entity] = (), self._item(entity, piece)
            self._put(entity, self._known[entity][1], is_there=True)

    def _put(self, entity: Entity, item: Item, is_there: bool) -> None:
        self._read = None
        piece, change = item[5], _PART_OF_SUM(item) if is_there else -_PART_OF_SUM(item)
        if piece.dx or piece.dy:
            self._moving.replace(entity, item if is_there else None)
            self.moving_sum += change
        else:
            self._resting.replace(entity, item if is_there else None)
            self.resting_sum += change

    def meeting(self, left: float, bottom: float, right: float, top: float) -> list[Piece]:
        """Those that meet a box, or did before they moved, in order of id."""
        found = self._resting.meeting(left, bottom, right, top)
        if self._moving.items and (moving := self._moving.meeting(left, bottom, right, top)):
            found = sorted(found + moving, key=itemgetter(4))
        return [item[5] for item in found] if found else []

    def _item(self, number: int, piece: Piece) -> Item:
        """One that moves is also found where it was, by what it has to push or carry."""
        left, bottom, right, top, _, kind, _, dx, dy, _ = piece
        columns, rows = self._terrain.cells_under(piece[:4])
        part = mark_of(columns.start, columns.stop, rows.start, rows.stop)
        box = left - max(dx, 0), bottom - max(dy, 0), right - min(dx, 0), top - min(dy, 0)
        return *box, number, piece, part if kind == WALL else 0


def piece_of(entity: Entity, at: Position, body: Body, solid: Solid) -> Piece:
    try:
        x, y, width, height = at.x, at.y, body.width, body.height
        dx, dy = body.moved_x, body.moved_y
        has_size = SMALLEST <= width <= LARGEST and SMALLEST <= height <= LARGEST
        if has_size and abs(x) + abs(y) + abs(dx) + abs(dy) < HUGE:
            hw, hh, kind = width / 2, height / 2, ONE_WAY if solid.one_way else WALL
            return Piece(x - hw, y - hh, x + hw, y + hh, (), kind, entity, dx, dy)
    except (TypeError, OverflowError):
        pass
    raise explain(entity, at, body)
