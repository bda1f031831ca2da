"""Crates, which are Solids with Gravity. They move from the bottom up, so that a stack holds."""

from collections.abc import Generator

from mien import Entity
from mien.physics.components import Body, Gravity, Solid
from mien.physics.solids import piece_of
from mien.physics.walls import Walls
from mien.scene import Position
from mien.terrain.geometry import TOUCH, Piece

Crate = tuple[Entity, Position, Body, Gravity, Solid]


def in_turn(crates: list[Crate], walls: Walls) -> Generator[tuple[Entity, Position, Body, Gravity]]:
    """Gives each to be moved, while `walls` has the Solids as that one finds them."""
    as_read, moved = walls.solids, dict[Entity | None, Piece]()
    #: One with no pull, as in a game seen from above, stands on nothing.
    waiting: set[Entity | None] = {entity for entity, _, _, gravity, _ in crates if gravity.pull}
    #: The furthest that any has gone from where `as_read` has it.
    across = up = 0.0

    def solids(left: float, bottom: float, right: float, top: float) -> list[Piece]:
        near = as_read(left - across, bottom - up, right + across, top + up)
        return [
            moved.get(piece.entity, piece)
            for piece in near
            # One that stands on it gives way in its own turn.
            if piece.entity != entity and not (piece.entity in waiting and piece.bottom >= head)
        ]

    walls.solids = solids
    try:
        for entity, at, body, gravity, solid in sorted(crates, key=_foot):
            x, y, head = at.x, at.y, at.y + body.height / 2 - TOUCH
            yield entity, at, body, gravity
            waiting.discard(entity)
            moved[entity] = piece_of(entity, at, body, solid)
            across, up = max(across, abs(at.x - x)), max(up, abs(at.y - y))
    finally:
        walls.solids = as_read


def _foot(crate: Crate) -> tuple[float, float]:
    _, at, body, _, _ = crate
    return at.y - body.height / 2, at.x
