"""The usual case of moving: a body with no Gravity that is far from any wall."""

from collections.abc import Iterable
from functools import lru_cache
from math import floor

from mien import Entity
from mien.checks import HUGE, VALUE_ERRORS
from mien.physics.clearance import MOST, PARTS
from mien.physics.components import Body, Gravity
from mien.physics.mover import FEEL, STEP
from mien.physics.walls import Walls
from mien.scene import Position

Row = tuple[Entity, Position, Body, Gravity | None]


def move_freely(bodies: Iterable[Row], walls: Walls, dt: float) -> list[Row]:
    """Move those that nothing can stop, and return the others."""
    terrain, distances, read = walls.terrain, walls.clearance.rows, walls.clearance.read
    has_cells, has_solids, others = terrain.columns > 0, walls.has_solids, []
    right, top = terrain.width, terrain.height
    per_x, per_y = PARTS / terrain.cell_width, PARTS / terrain.cell_height
    margin = terrain.cell_height * STEP + FEEL  # the general case feels this far round a body
    rooms = _rooms(terrain.cell_width, terrain.cell_height, margin)
    for row in bodies:
        at, body = row[1], row[2]  # quicker than unpacking, which visits every part
        width, height = body.width, body.height
        if (
            row[3] is not None
            or (body.wall != 0 or body.on_floor or body.on_ceiling or body.pinned is not None)
            or (body.fit_width != width or body.fit_height != height or body.fit_up != 0.0)
        ):
            others.append(row)
            continue
        try:
            x, y = at.x, at.y
            dx, dy = body.vx * dt + body.dx, body.vy * dt + body.dy
            to_x, to_y = x + dx, y + dy
            if has_cells and x >= 0.0 and x < right and y >= 0.0 and y < top:
                part = floor(y * per_y)
                room = rooms[(distances[part] or read(part))[floor(x * per_x)]]
                room -= 0.5 * (width if width > height else height)
                if not (width and dx < room and dy < room and -dx < room and -dy < room):
                    others.append(row)
                    continue
            elif not (width and to_x * to_x + to_y * to_y < HUGE) or (
                has_cells
                and max(-x, -y, x - right, y - top) < width + height + abs(dx) + abs(dy) + margin
            ):
                others.append(row)
                continue
            if has_solids:
                reach = width + height + abs(dx) + abs(dy) + margin
                if walls.solids(x - reach, y - reach, x + reach, y + reach):
                    others.append(row)
                    continue
        except VALUE_ERRORS:  # the general case explains it
            others.append(row)
            continue
        at.x, at.y = to_x, to_y
        body.moved_x, body.moved_y = to_x - x, to_y - y
        body.dx = body.dy = body.stood_height = 0.0
        body.dropping = False
    return others


@lru_cache(16)
def _rooms(cell_width: float, cell_height: float, margin: float) -> list[float]:
    """For each distance in a `Clearance`, how far a body can reach. It is short, for rounding."""
    part = min(cell_width, cell_height) / PARTS
    return [(count - 0.01) * part - margin for count in range(MOST + 1)]
