"""Many rays at once, with numpy. It answers only for those that are plainly clear or blocked."""

import numpy as np

from mien.physics.walls import Walls
from mien.terrain.cells import FULL, Array

#: In cells. A ray that comes this near to a corner or an edge is left to `cast_ray`.
MARGIN = 1e-4
#: So is one that crosses more grid lines than this, or is so far out that rounding could matter.
MOST_LINES, FURTHEST = 128, 1e7
#: The most pairs of a ray and a Solid to compare.
MOST_PAIRS = 200_000
#: How many bits of a fixed-point number are its fraction.
_BITS = 24
_EITHER_SIDE = np.array([[-2 * MARGIN], [2 * MARGIN]])

#: An array of x, and one of y.
Points = tuple[Array, Array]


def sort_rays(walls: Walls, a: Points, b: Points) -> tuple[Array, Array]:
    """Whether each ray is sure to be clear, and whether it is sure to be blocked."""
    if walls.terrain.columns:
        is_clear, is_blocked = _among_cells(walls, a, b)
    else:
        is_clear, is_blocked = np.ones(len(a[0]), bool), np.zeros(len(a[0]), bool)
    if walls.has_solids:
        is_clear &= _misses_solids(walls, a, b)
    return is_clear, is_blocked


def _among_cells(walls: Walls, a: Points, b: Points) -> tuple[Array, Array]:
    """Each ray is followed along its longer axis, `u`, and so rises at most a cell in a cell.

    Every cell that it passes through then lies beside a place where it crosses a grid line of that
    axis, or else holds one of its ends.
    """
    terrain, count = walls.terrain, len(a[0])
    cells, stride = np.frombuffer(terrain.opaque, "u1"), terrain.stride
    # By axis, end and ray. They are in cells, and counted from the Terrain's empty border.
    ends = np.array([a[0], b[0], a[1], b[1]]).reshape(2, 2, count)
    ends = ends / np.array([[[terrain.cell_width]], [[terrain.cell_height]]]) + 1
    is_near = abs(ends).max(axis=(0, 1)) < FURTHEST
    ends *= is_near
    lengths = abs(ends[:, 1] - ends[:, 0])
    is_steep = lengths[1] > lengths[0]
    (u, to_u), (v, to_v) = np.where(is_steep, ends[::-1], ends)
    last_u = np.where(is_steep, terrain.rows + 1, terrain.columns + 1)
    last_v = terrain.rows + terrain.columns + 2 - last_u
    first = np.maximum(np.ceil(np.minimum(u, to_u) + MARGIN), 1)
    lines = np.minimum(np.floor(np.maximum(u, to_u) - MARGIN), last_u) - first + 1
    is_clear, is_blocked = is_near & (lines <= MOST_LINES), np.zeros(count, bool)
    lines = np.where(is_clear & (lines > 0), lines, 0).astype(np.intp)
    slope = (to_v - v) / np.where(lines, to_u - u, 1)
    v += (first - u) * slope

    # Only the few crossings whose nearest corner is by a wall get a closer look.
    start = first * (last_v + 1) + v + np.where(is_steep, 0.5, walls.corners.count + 0.5)
    ray, step = _flagged(walls.corners.flags, start, last_v + 1 + slope, lines)
    height = np.minimum(np.maximum(v[ray] + step * slope[ray], 0.5), last_v[ray] + 0.5)
    along, row = np.where(is_steep[ray], stride, 1), height.astype(np.intp)
    after = (first[ray].astype(np.intp) + step) * along + row * (stride + 1 - along)
    most = np.maximum(cells.take(after), cells.take(after - along))
    is_at_corner = abs(height - row - 0.5) > 0.5 - MARGIN
    is_clear[ray[is_at_corner | (most > 0)]] = False
    is_blocked[ray[(most == FULL) & ~is_at_corner]] = True

    # An end in or at a wall is rare, so that is left to `cast_ray` too.
    ray = is_clear.nonzero()[0]
    sides = ends.take(ray, axis=2).reshape(2, 1, -1) + _EITHER_SIDE
    limits = np.array([[[terrain.columns + 1]], [[terrain.rows + 1]]])
    columns, rows = np.minimum(np.maximum(sides, 0), limits).astype(np.intp)
    at_ends = cells.take(rows[:, None] * stride + columns).reshape(8, len(ray))
    is_clear[ray] = ~at_ends.any(axis=0)
    return is_clear, is_blocked


def _flagged(flags: Array, start: Array, step: Array, counts: Array) -> tuple[Array, Array]:
    """Each ray takes even steps through `flags`. Returns the ray and the step for each that is set.

    In fixed point, one running sum gives every place. A ray that is off the grid strays among
    other flags, which does no harm.
    """
    ray = counts.nonzero()[0]
    start, step = (np.array([start[ray], step[ray]]) * 2**_BITS).astype(np.int64)
    counts = counts[ray]
    stops = counts.cumsum()
    firsts = stops - counts
    start[1:] -= (start + step * (counts - 1))[:-1]  # from the end of the ray before
    places = step.repeat(counts)
    places[firsts] = start
    places.cumsum(out=places)
    places >>= _BITS
    found = flags.take(places, mode="clip").nonzero()[0]
    number = stops.searchsorted(found, "right")
    return ray[number], found - firsts[number]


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
