"""Many rays at once, with numpy. It answers only for those that are plainly clear or blocked."""

import numpy as np

from mien.physics.walls import Walls
from mien.terrain.cells import FULL, Array, Terrain

#: In cells. A ray that comes this near to a corner or an edge is left to `cast_ray`.
MARGIN = 1e-4
#: So is one that crosses more grid lines than this, or is so far out that rounding could matter.
MOST_LINES, FURTHEST = 128, 1e7
#: The most pairs of a ray and a Solid to compare.
MOST_PAIRS = 200_000
_EITHER_SIDE = np.array([[-2 * MARGIN], [2 * MARGIN]])

#: An array of x, and one of y.
Points = tuple[Array, Array]


def sort_rays(walls: Walls, a: Points, b: Points) -> tuple[Array, Array]:
    """Whether each ray is sure to be clear, and whether it is sure to be blocked."""
    if walls.terrain.columns:
        is_clear, is_blocked = _among_cells(walls.terrain, a, b)
    else:
        is_clear, is_blocked = np.ones(len(a[0]), bool), np.zeros(len(a[0]), bool)
    if walls.has_solids:
        is_clear &= _misses_solids(walls, a, b)
    return is_clear, is_blocked


def _among_cells(terrain: Terrain, a: Points, b: Points) -> tuple[Array, Array]:
    """Each ray is followed along its longer axis, `u`, and so rises at most a cell in a cell.

    Every cell that it passes through then lies beside a place where it crosses a grid line of that
    axis, or else holds one of its ends.
    """
    cells, count, stride = np.frombuffer(terrain.opaque, "u1"), len(a[0]), terrain.stride
    # By axis, end and ray. They are in cells, and counted from the Terrain's empty border.
    ends = np.array([a[0], b[0], a[1], b[1]]).reshape(2, 2, count)
    ends = ends / np.array([[[terrain.cell_width]], [[terrain.cell_height]]]) + 1
    limits = np.array([[terrain.columns + 1], [terrain.rows + 1]])
    lengths = abs(ends[:, 1] - ends[:, 0])
    is_steep = lengths[1] > lengths[0]
    (u, to_u), (v, to_v) = np.where(is_steep, ends[::-1], ends)
    last_u, last_v = np.where(is_steep, limits[::-1], limits)
    first = np.minimum(np.maximum(np.ceil(np.minimum(u, to_u) + MARGIN), 1), FURTHEST)
    lines = np.minimum(np.floor(np.maximum(u, to_u) - MARGIN), last_u) - first + 1
    is_easy = (lines <= MOST_LINES) & (abs(ends).max(axis=(0, 1)) < FURTHEST)
    lines = np.where(is_easy & (lines > 0), lines, 0).astype(np.intp)
    slope = (to_v - v) / np.where(lines, to_u - u, 1)

    # One item for each crossing. Only the few that are at a wall or a corner get a closer look.
    stops = lines.cumsum()
    line = np.arange(stops[-1]) + (first - stops + lines).astype(np.intp).repeat(lines)
    height = line * slope.repeat(lines)
    height += (v - u * slope).repeat(lines)
    np.minimum(np.maximum(height, 0.5, out=height), (last_v + 0.5).repeat(lines), out=height)
    along = np.where(is_steep, stride, 1).repeat(lines)
    row = height.astype(np.intp)
    height -= row
    after = line * along + row * (stride + 1 - along)
    most = np.maximum(cells.take(after), cells.take(after - along))
    is_at_corner = (height < MARGIN) | (height > 1 - MARGIN)
    met = (is_at_corner | (most > 0)).nonzero()[0]
    ray = stops.searchsorted(met, "right")
    is_clear, is_blocked = is_easy, np.zeros(count, bool)
    is_clear[ray] = False
    is_blocked[ray[(most[met] == FULL) & ~is_at_corner[met]]] = True

    # An end in or at a wall is rare, so that is left to `cast_ray` too.
    sides = ends.reshape(2, 1, -1) + _EITHER_SIDE
    columns, rows = np.minimum(np.maximum(sides, 0), limits[:, None]).astype(np.intp)
    at_ends = cells.take(rows[:, None] * stride + columns).reshape(8, count)
    return is_clear & ~at_ends.any(axis=0), is_blocked


def _misses_solids(walls: Walls, a: Points, b: Points) -> Array:
    """A ray misses a box if they are apart in x, in y, or at right angles to the ray."""
    ends = np.hstack([a, b])
    solids = walls.solids(*ends.min(axis=1).tolist(), *ends.max(axis=1).tolist())
    if not solids or len(solids) * len(a[0]) > MOST_PAIRS:
        return np.full(len(a[0]), not solids)
    left, bottom, right, top = np.array([solid[:4] for solid in solids], float).T[:, :, None]
    (x, y), (dx, dy) = np.add(a, b) / 2, np.subtract(b, a) / 2
    margin = 1e-3 + 1e-9 * (abs(x) + abs(y) + abs(dx) + abs(dy))
    half_width, half_height = (right - left) / 2 + margin, (top - bottom) / 2 + margin
    x, y = x - (left + right) / 2, y - (bottom + top) / 2
    is_apart = (abs(x) > half_width + abs(dx)) | (abs(y) > half_height + abs(dy))
    is_apart |= abs(x * dy - y * dx) > half_width * abs(dy) + half_height * abs(dx)
    misses: Array = is_apart.all(axis=0)
    return misses
