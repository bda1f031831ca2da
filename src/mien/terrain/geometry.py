"""Convex pieces of wall, and when a moving box meets one. These are pure functions."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mien.entity import Entity
from mien.maths import Point, length

#: Left, bottom, right and top.
Box = tuple[float, float, float, float]
#: The side of a line where `nx * x + ny * y <= d`. Its normal (nx, ny) has length 1.
Plane = tuple[float, float, float]

#: Things that overlap by no more than this only touch, so rounding never catches a box on a seam.
TOUCH = 1e-6
#: A move shorter than this is none.
NOTHING = 1e-9
WALL, ONE_WAY, LADDER, LADDER_TOP = range(4)


class Piece(NamedTuple):
    """A convex polygon: the box round it, less what its slanting edges cut off."""

    left: float
    bottom: float
    right: float
    top: float
    slants: tuple[Plane, ...] = ()
    kind: int = WALL
    #: For a Solid: whose it is, and how far it has just moved.
    entity: Entity | None = None
    dx: float = 0.0
    dy: float = 0.0
    #: A wall that rays pass over.
    is_low: bool = False

    def shifted(self, dx: float, dy: float) -> "Piece":
        slants = tuple((nx, ny, d + nx * dx + ny * dy) for nx, ny, d in self.slants)
        left, bottom, right, top = self[:4]
        return Piece(left + dx, bottom + dy, right + dx, top + dy, slants, *self[5:])


class Hit(NamedTuple):
    #: The part of the move that comes before it. Negative if the box starts inside the piece.
    time: float
    nx: float
    ny: float
    piece: Piece


def gaps(piece: Piece, x: float, y: float, hw: float, hh: float) -> list[Plane]:
    """For each side of a piece: its normal, and how far outside it a box is.

    `hw` and `hh` are half the box's width and height. The box overlaps the piece if no gap is
    positive, by the separating axis theorem.
    """
    found = [
        (0.0, 1.0, y - hh - piece.top),
        (0.0, -1.0, piece.bottom - y - hh),
        (1.0, 0.0, x - hw - piece.right),
        (-1.0, 0.0, piece.left - x - hw),
    ]
    for nx, ny, d in piece.slants:
        found.append((nx, ny, nx * x + ny * y - abs(nx) * hw - abs(ny) * hh - d))
    return found


def overlaps(piece: Piece, x: float, y: float, hw: float, hh: float) -> bool:
    if x + hw - TOUCH <= piece.left or x - hw + TOUCH >= piece.right:
        return False
    if y + hh - TOUCH <= piece.bottom or y - hh + TOUCH >= piece.top:
        return False
    return not piece.slants or all(gap < -TOUCH for _, _, gap in gaps(piece, x, y, hw, hh))


def sweep(
    piece: Piece, x: float, y: float, hw: float, hh: float, dx: float, dy: float
) -> Hit | None:
    """When a box that moves by (dx, dy) first overlaps a piece. This is Cyrus-Beck clipping."""
    enter, leave, normal, is_inside = -math.inf, 1.0, (0.0, 0.0), True
    for nx, ny, gap in gaps(piece, x, y, hw, hh):
        approach = -nx * dx - ny * dy
        if approach > NOTHING / 10:
            if gap > approach - NOTHING / 10:
                return None
            is_inside = is_inside and gap < -TOUCH
            # At the tip of a slope two sides are met at once, and the slope counts.
            if gap / approach > enter - (TOUCH / approach if nx and ny else 0):
                enter, normal = gap / approach, (nx, ny)
        elif gap >= -TOUCH:
            return None
        elif approach < 0:
            leave = min(leave, (gap + TOUCH) / approach)
    if is_inside:
        return Hit(-1.0, 0.0, 0.0, piece)
    return Hit(max(enter, 0.0), *normal, piece) if enter < leave else None


def piece_of(corners: Sequence[Point], kind: int) -> Piece | None:
    """From a convex polygon that goes anticlockwise. None if there is next to nothing of it."""
    edges = list(pairwise([*corners, *corners[:1]]))
    xs, ys = [x for x, _ in corners], [y for _, y in corners]
    area = math.fsum((a[0] + b[0] - 2 * xs[0]) * (b[1] - a[1]) for a, b in edges) / 2
    if area < TOUCH / 10:
        return None
    slants = []
    for (x, y), (to_x, to_y) in edges:
        if abs(to_x - x) > TOUCH and abs(to_y - y) > TOUCH:
            side = length(to_x - x, to_y - y)
            nx, ny = (to_y - y) / side, (x - to_x) / side
            slants.append((nx, ny, nx * x + ny * y))
    return Piece(min(xs), min(ys), max(xs), max(ys), tuple(slants), kind)


def trapezoids(polygon: Sequence[Point]) -> Iterator[list[Point]]:
    """Any polygon as convex ones, by cutting it from top to bottom at each corner.

    Each goes anticlockwise from its bottom left.
    """
    edges = [sorted(edge) for edge in pairwise([*polygon, *polygon[:1]])]
    for left, right in pairwise(sorted({x for x, _ in polygon})):
        crossing = [(a, b) for a, b in edges if a[0] <= left and b[0] >= right]
        heights = sorted(((_height(*e, left), _height(*e, right)) for e in crossing), key=math.fsum)
        for low, high in zip(heights[::2], heights[1::2]):
            yield [(left, low[0]), (right, low[1]), (right, high[1]), (left, high[0])]


def _height(a: Point, b: Point, x: float) -> float:
    return b[1] if x == b[0] else a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0])


def clip(corners: Sequence[Point], box: Box) -> list[Point]:
    """The part of a convex polygon that is in a box. This is Sutherland-Hodgman clipping."""
    kept = list(corners)
    for axis, limit, side in zip((0, 1, 0, 1), box, (1, 1, -1, -1)):
        edges, kept = pairwise([*kept, *kept[:1]]), []
        for a, b in edges:
            depth, next_depth = (a[axis] - limit) * side, (b[axis] - limit) * side
            if depth >= 0:
                kept.append(a)
            if depth * next_depth < 0:
                other = a[1 - axis] + (b[1 - axis] - a[1 - axis]) * depth / (depth - next_depth)
                kept.append((other, limit) if axis else (limit, other))
    return kept
