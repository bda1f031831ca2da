"""The straight parts of a path, for a box. `half` is half its width and height."""

from itertools import pairwise

from mien.maths import Point, distance, length
from mien.physics.clearance import PARTS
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
    """The usual case: the box never comes near a wall.

    This is sphere tracing: it goes on by as far as the nearest wall is, again and again.
    """
    terrain, rows, read = walls.terrain, walls.clearance.rows, walls.clearance.read
    if not terrain.columns:
        return True
    (x, y), (to_x, to_y), right, top = a, b, terrain.width, terrain.height
    if not (0 <= x < right and 0 <= y < top and 0 <= to_x < right and 0 <= to_y < top):
        return False
    # From here on, all is counted in the parts of cells that a Clearance has.
    per_x, per_y = PARTS / terrain.cell_width, PARTS / terrain.cell_height
    x, y, dx, dy = x * per_x, y * per_y, (to_x - x) * per_x, (to_y - y) * per_y
    size, far = max(half[0] * per_x, half[1] * per_y) + 0.01, max(abs(dx), abs(dy), 1.0)
    time = 0.0
    while time < 1.0:
        row = int(y + dy * time)
        room = (rows[row] or read(row))[int(x + dx * time)] - size
        if room < 0.25:  # or it might creep along a wall for a long time
            return False
        time += room / far
    return True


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
