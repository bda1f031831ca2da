"""The shortest way out for a box that is inside walls."""

import heapq
from math import inf

from mien.maths import Point, distance, length
from mien.physics.walls import Walls
from mien.terrain.geometry import TOUCH, WALL, Box, Piece, gaps, overlaps

#: How many places to try before settling for a straight way out.
MAX_TRIES = 300


def stuck_in(walls: Walls, x: float, y: float, hw: float, hh: float) -> list[Piece]:
    near = walls.near(x - hw, y - hh, x + hw, y + hh)
    return [piece for piece in near if piece.kind == WALL and overlaps(piece, x, y, hw, hh)]


def way_out(walls: Walls, x: float, y: float, hw: float, hh: float) -> Point:
    if place := room_near(walls, x, y, hw, hh, (-inf, -inf, inf, inf)):
        return place
    exits = [_straight_out(walls, x, y, hw, hh, side) for side in range(4)]
    return min(exits, key=lambda place: distance(place, (x, y)))


def room_near(walls: Walls, x: float, y: float, hw: float, hh: float, within: Box) -> Point | None:
    """A best-first search: from each place, leave the piece that it is in by each of its sides."""
    waiting, tried = [(0.0, 0, x, y)], set[Point]()
    left, bottom, right, top = within
    while waiting and len(tried) < MAX_TRIES:
        _, _, at_x, at_y = heapq.heappop(waiting)
        if (key := (round(at_x, 4), round(at_y, 4))) in tried:
            continue
        tried.add(key)
        if not (pieces := stuck_in(walls, at_x, at_y, hw, hh)):
            return at_x, at_y
        for side, (nx, ny, gap) in enumerate(gaps(pieces[0], at_x, at_y, hw, hh)):
            to_x, to_y = at_x - nx * gap, at_y - ny * gap
            if left - TOUCH <= to_x <= right + TOUCH and bottom - TOUCH <= to_y <= top + TOUCH:
                heapq.heappush(waiting, (length(to_x - x, to_y - y), side, to_x, to_y))
    return None


def _straight_out(walls: Walls, x: float, y: float, hw: float, hh: float, side: int) -> Point:
    """Each turn leaves some pieces behind for good, so it ends."""
    while pieces := stuck_in(walls, x, y, hw, hh):
        nx, ny, gap = min((gaps(each, x, y, hw, hh)[side] for each in pieces), key=lambda g: g[2])
        if (x - nx * gap, y - ny * gap) == (x, y):  # too far out for floats to tell
            break
        x, y = x - nx * gap, y - ny * gap
    return x, y
