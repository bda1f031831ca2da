"""Where bodies have been during a tick, so that an Area notices one that passes right through."""

from bisect import bisect_left
from itertools import accumulate, pairwise

from mien import Derived, Entity
from mien.maths import Point, distance
from mien.physics.components import Body
from mien.terrain.geometry import TOUCH, Box, Piece, sweep

#: With no trail, it went straight. With no Body, it stood still.
Motion = tuple[Body | None, list[Point] | None]


class Trails(Derived, dict[Entity, list[Point]]):
    """For each body that went far in this tick, which need not be in a straight line."""


def covered(
    x: float, y: float, hw: float, hh: float, body: Body | None, trail: list[Point] | None
) -> Box:
    """The box round all that a box has covered in this tick. It is given where it ended."""
    left = bottom = right = top = 0.0
    if trail:
        (end_x, end_y), (xs, ys) = trail[-1], zip(*trail)
        left, right, bottom, top = (
            end_x - min(xs),
            max(xs) - end_x,
            end_y - min(ys),
            max(ys) - end_y,
        )
    elif body:
        dx, dy = body.moved_x, body.moved_y
        left, right = (dx, 0.0) if dx > 0 else (0.0, -dx)
        bottom, top = (dy, 0.0) if dy > 0 else (0.0, -dy)
    return x - hw - left, y - hh - bottom, x + hw + right, y + hh + top


def meeting_time(box: Box, x: float, y: float, point: Motion, boxes: Motion) -> float | None:
    """When in this tick a point was first in a box. Both are given where they ended."""
    (body, trail), (its_body, its_trail) = point, boxes
    if trail or its_trail:
        return _along_trails(box, x, y, point, boxes)
    from_x, from_y = (x - body.moved_x, y - body.moved_y) if body else (x, y)
    if its_body:
        from_x, from_y = from_x + its_body.moved_x, from_y + its_body.moved_y
    return _entry(box, from_x, from_y, x, y)


def _entry(box: Box, x: float, y: float, to_x: float, to_y: float) -> float | None:
    """The part of a straight move that comes before a point is in the box."""
    left, bottom, right, top = box
    is_beside = (x < left and to_x < left) or (x > right and to_x > right)
    if is_beside or (y < bottom and to_y < bottom) or (y > top and to_y > top):
        return None
    hit = sweep(Piece(*box), x, y, -TOUCH, -TOUCH, to_x - x, to_y - y)
    return max(hit.time, 0) if hit else None


def _along_trails(box: Box, x: float, y: float, point: Motion, boxes: Motion) -> float | None:
    own, other = _timed(*point), _timed(*boxes)
    times = sorted({*own[0], *other[0]})
    pairs = ((_place(*own, time), _place(*other, time)) for time in times)
    places = [(x + a[0] - b[0], y + a[1] - b[1]) for a, b in pairs]
    for (start, end), (a, b) in zip(pairwise(times), pairwise(places)):
        if (part := _entry(box, *a, *b)) is not None:
            return start + part * (end - start)
    return None


def _timed(body: Body | None, trail: list[Point] | None) -> tuple[list[float], list[Point]]:
    """Times from 0 to 1, and where it was at each, counted from where it ended."""
    if not trail:
        return [0, 1], [(-body.moved_x, -body.moved_y) if body else (0, 0), (0, 0)]
    end_x, end_y = trail[-1]
    places = [*((x - end_x, y - end_y) for x, y in dict.fromkeys(trail[:-1])), (0, 0)]
    lengths = list(accumulate(map(distance, places, places[1:]), initial=0.0))
    return [length / lengths[-1] for length in lengths], places


def _place(times: list[float], places: list[Point], time: float) -> Point:
    at = bisect_left(times, time)
    if times[at] == time:
        return places[at]
    part = (time - times[at - 1]) / (times[at] - times[at - 1])
    (x, y), (to_x, to_y) = places[at - 1 : at + 1]
    return x + (to_x - x) * part, y + (to_y - y) * part
