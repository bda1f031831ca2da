"""The straight parts of a path, for a box. `half` is half its width and height."""

from itertools import pairwise
from math import floor

from mien.maths import Point, distance, length
from mien.physics.escape import stuck_in, way_out
from mien.physics.rays import cast_ray, first_wall, time_along
from mien.physics.walls import Walls
from mien.terrain.geometry import TOUCH, WALL, sweep


def is_on_grid(walls: Walls, point: Point) -> bool:
    terrain, (x, y) = walls.terrain, point
    return not walls.grid or (0 <= x <= terrain.width and 0 <= y <= terrain.height)


def is_clear(walls: Walls, a: Point, b: Point, half: Point) -> bool:
    if not walls.has_solids and _is_in_the_open(walls, a, b, half):
        return True
    move = *a, *half, b[0] - a[0], b[1] - a[1]
    if half[0] and cast_ray(walls, *a, *move[4:], ()):  # which stops at the first wall
        return False
    return not any(piece.kind == WALL and sweep(piece, *move) for piece in walls.along(*move))


def _is_in_the_open(walls: Walls, a: Point, b: Point, half: Point) -> bool:
    """The usual case: there is no wall in any cell of the rectangle round the whole move."""
    (x, y), (to_x, to_y), (hw, hh) = a, b, half
    left, right = (x - hw, to_x + hw) if x < to_x else (to_x - hw, x + hw)
    bottom, top = (y - hh, to_y + hh) if y < to_y else (to_y - hh, y + hh)
    width, height = walls.terrain.cell_width, walls.terrain.cell_height
    cells = floor(left / width), floor(right / width), floor(bottom / height), floor(top / height)
    return walls.patterns.boxes(*cells) == ()


def is_quickest(walls: Walls, a: Point, b: Point, half: Point) -> bool:
    """Whether the straight line is sure to be, with no search."""
    return is_clear(walls, a, b, half) and _time(walls, a, b)[1] <= walls.cheapest


def towards(walls: Walls, a: Point, b: Point, half: Point) -> Point:
    """As far as the box gets."""
    move = *a, *half, b[0] - a[0], b[1] - a[1]
    hit = first_wall(walls.along(*move), *move)
    time = max(hit.time, 0) if hit else 1
    return a[0] + move[4] * time, a[1] + move[5] * time


def fit(walls: Walls, point: Point, half: Point) -> Point | None:
    """A point that is close to a wall moves as far out as the box needs."""
    if not stuck_in(walls, *point, *half):
        return point
    if stuck_in(walls, *point, 0, 0):
        return None
    (x, y), place = point, way_out(walls, *point, *half)
    is_near = distance(point, place) <= 2 * length(*half) and is_on_grid(walls, place)
    is_open = is_near and not cast_ray(walls, x, y, place[0] - x, place[1] - y, ())
    return place if is_open and is_clear(walls, point, place, (0, 0)) else None


def pulled_straight(walls: Walls, points: list[Point], half: Point) -> list[Point]:
    """Leaves out each point that the box can go past, no slower and on no worse ground."""
    points = without_repeats(points)
    kept = points[:1]
    for point, following in pairwise(points[1:]):
        if not is_clear(walls, kept[-1], following, half) or _is_slower(
            walls, kept[-1], point, following
        ):
            kept.append(point)
    return [*kept, points[-1]]


def _is_slower(walls: Walls, a: Point, by: Point, b: Point) -> bool:
    if not walls.has_costs:
        return False
    straight, first, second = _time(walls, a, b), _time(walls, a, by), _time(walls, by, b)
    return straight[0] > first[0] + second[0] + TOUCH or straight[1] > max(first[1], second[1])


def _time(walls: Walls, a: Point, b: Point) -> tuple[float, float]:
    """How long a line takes at a speed of 1, and the highest cost on it."""
    if not walls.has_costs:
        return distance(a, b), 1
    return time_along(walls.terrain, a, b)


def without_repeats(points: list[Point]) -> list[Point]:
    return points[:1] + [b for a, b in pairwise(points) if a != b]
