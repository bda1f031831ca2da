"""The first wall on a line or in the way of a box, and the ground that a line crosses."""

from collections.abc import Container, Iterable
from itertools import pairwise
from math import ceil, floor, inf

from mien.maths import Point, length
from mien.physics.walls import Walls
from mien.terrain.cells import FULL, Terrain
from mien.terrain.geometry import NOTHING, TOUCH, WALL, Hit, Piece, sweep


def first_wall(
    pieces: Iterable[Piece], x: float, y: float, hw: float, hh: float, dx: float, dy: float
) -> Hit | None:
    first = None
    for piece in pieces:
        if piece.kind == WALL and (hit := sweep(piece, x, y, hw, hh, dx, dy)):
            first = hit if first is None or hit.time < first.time else first
    return first


def _first_on_ray(pieces: Iterable[Piece], x: float, y: float, dx: float, dy: float) -> Hit | None:
    first = None
    for piece in pieces:
        if piece.kind == WALL and not piece.is_low and (hit := _ray_hit(piece, x, y, dx, dy)):
            first = hit if first is None or hit.time < first.time else first
    return first


def _ray_hit(piece: Piece, x: float, y: float, dx: float, dy: float) -> Hit | None:
    """A piece owns its lower and left edges, as a cell does, so no ray slips between two."""
    if dx and not dy and piece.bottom - TOUCH <= y < piece.top:
        y = min(max(y, piece.bottom + 2 * TOUCH), piece.top - 2 * TOUCH)
    elif dy and not dx and piece.left - TOUCH <= x < piece.right:
        x = min(max(x, piece.left + 2 * TOUCH), piece.right - 2 * TOUCH)
    for nx, ny, d in piece.slants if dx and dy else ():
        if ny < 0 and abs(nx * x + ny * y - d) <= TOUCH and abs(nx * dx + ny * dy) <= TOUCH:
            x, y = x - nx * 4 * TOUCH, y - ny * 4 * TOUCH
    return sweep(piece, x, y, 0, 0, dx, dy)


def cast_ray(
    walls: Walls, x: float, y: float, dx: float, dy: float, ignore: Container[int | None]
) -> Hit | None:
    if -TOUCH < dy < TOUCH:  # it is level but for rounding
        dy = 0
    elif -TOUCH < dx < TOUCH:
        dx = 0
    hit = _walk_cells(walls.terrain, x, y, dx, dy)
    if walls.has_solids:
        left, right = (x, x + dx) if dx > 0 else (x + dx, x)
        bottom, top = (y, y + dy) if dy > 0 else (y + dy, y)
        if solids := walls.solids(left, bottom, right, top):
            other = _first_on_ray((s for s in solids if s.entity not in ignore), x, y, dx, dy)
            return other if other and (not hit or other.time < hit.time) else hit
    return hit


def _walk_cells(terrain: Terrain, x: float, y: float, dx: float, dy: float) -> Hit | None:
    """Amanatides and Woo's traversal. `next_x` and `next_y` say when it meets a grid line."""
    width, height, stride = terrain.cell_width, terrain.cell_height, terrain.stride
    time, end, from_x, from_y = 0.0, 1 - NOTHING, x, y
    right, top = terrain.width, terrain.height
    if not (0 < x < right and 0 < y < top and 0 < x + dx < right and 0 < y + dy < top):
        for start, move, limit in ((x, dx, right), (y, dy, top)):
            if move:
                one, other = -start / move, (limit - start) / move
                time, end = max(time, min(one, other)), min(end, max(one, other) - NOTHING)
            elif not 0 <= start < limit:
                return None
        if time >= end:
            return None
        from_x, from_y = min(max(x + dx * time, 0), right), min(max(y + dy * time, 0), top)

    # A ray that starts on a grid line is in the cell that it goes into.
    if dx < 0:
        column, across = ceil(from_x / width) - 1, -1
        next_x, each_x = (column * width - x) / dx, -width / dx
    else:
        column, across = floor(from_x / width), 1
        next_x, each_x = (((column + 1) * width - x) / dx, width / dx) if dx else (inf, 0)
    if dy < 0:
        row, up = ceil(from_y / height) - 1, -stride
        next_y, each_y = (row * height - y) / dy, -height / dy
    else:
        row, up = floor(from_y / height), stride
        next_y, each_y = (((row + 1) * height - y) / dy, height / dy) if dy else (inf, 0)

    fill, index = terrain.opaque, (row + 1) * stride + column + 1
    while True:
        if fill[index]:
            # Through a corner, y goes first. Only two walls that meet there stop the ray.
            is_corner = time > 0 and next_x - time < NOTHING and fill[index - up + across] != FULL
            if not is_corner and (hit := _in_cell(terrain, index, time, x, y, dx, dy)):
                return hit
        if next_x < next_y - NOTHING:
            time, index = next_x, index + across
            next_x += each_x
        else:
            time, index = next_y, index + up
            next_y += each_y
        if time >= end:
            return None


def time_along(terrain: Terrain, a: Point, b: Point) -> tuple[float, float]:
    """How long a line takes at a speed of 1, and the highest cost of a cell on it."""
    (x, y), dx, dy, parts = a, b[0] - a[0], b[1] - a[1], [0.0, 1.0]
    for start, move, cell, count in (
        (x, dx, terrain.cell_width, terrain.columns),
        (y, dy, terrain.cell_height, terrain.rows),
    ):
        low, high = sorted((start / cell, (start + move) / cell))
        lines = range(max(floor(low) + 1, 0), min(ceil(high), count + 1))
        parts += ((line * cell - start) / move for line in lines)
    time = worst = 0.0
    for begin, end in pairwise(sorted(parts)):
        if end - begin > NOTHING:  # or it only touches a corner
            cost = terrain.cost_at(x + dx * (begin + end) / 2, y + dy * (begin + end) / 2)
            time, worst = time + (end - begin) * cost, max(worst, cost)
    return time * length(dx, dy), worst


def _in_cell(
    terrain: Terrain, index: int, time: float, x: float, y: float, dx: float, dy: float
) -> Hit | None:
    if terrain.opaque[index] != FULL:
        return _first_on_ray(terrain.pieces(index), x, y, dx, dy)
    row, column = divmod(index, terrain.stride)
    piece = Piece(*terrain.box(column - 1, row - 1))
    if dx and abs(x + dx * time - (piece.left if dx > 0 else piece.right)) < NOTHING * 1000:
        return Hit(time, -1.0 if dx > 0 else 1.0, 0.0, piece)
    return Hit(time, 0.0, -1.0 if dy > 0 else 1.0, piece) if time else Hit(-1.0, 0.0, 0.0, piece)
