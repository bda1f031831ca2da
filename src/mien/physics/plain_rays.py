"""The usual case of a line of sight: it is plainly clear, or plainly goes into a full cell."""

from collections.abc import Callable
from math import floor

from mien.physics.walls import Walls
from mien.terrain.cells import EMPTY, FULL

#: A ray that comes this near to a corner, or to being level or upright, is left to `cast_ray`.
MARGIN = 1e-5

#: It takes the x and y of each end, and gives None for a ray that is not plain.
RayTest = Callable[[float, float, float, float], bool | None]


def ray_test(walls: Walls) -> RayTest:
    """A function that says whether `cast_ray` would find a wall, for as long as none changes."""
    terrain = walls.terrain
    width, height = terrain.cell_width, terrain.cell_height
    right, top, fill, stride = terrain.width, terrain.height, terrain.opaque, terrain.stride
    if_no_cell = None if walls.has_solids else False

    def is_blocked(x: float, y: float, to_x: float, to_y: float) -> bool | None:
        """It works in cells. `next_x` and `next_y` say when the ray meets a grid line."""
        if not (0.0 < x < right and 0.0 < y < top and 0.0 < to_x < right and 0.0 < to_y < top):
            return None if terrain.columns else if_no_cell
        dx, dy, x, y = (to_x - x) / width, (to_y - y) / height, x / width, y / height
        index, x, y = (floor(y) + 1) * stride + floor(x) + 1, x % 1.0, y % 1.0
        if dx > MARGIN:
            across, each_x, next_x = 1, 1.0 / dx, (1.0 - x) / dx
        elif dx < -MARGIN:
            across, each_x, next_x = -1, -1.0 / dx, -x / dx
        elif dx:
            return None
        else:
            across, each_x, next_x = 0, 0.0, 2.0
        if dy > MARGIN:
            up, each_y, next_y = stride, 1.0 / dy, (1.0 - y) / dy
        elif dy < -MARGIN:
            up, each_y, next_y = -stride, -1.0 / dy, -y / dy
        elif dy:
            return None
        else:
            up, each_y, next_y = 0, 0.0, 3.0
        time = 0.0
        while fill[index] == EMPTY:
            if next_x < next_y - MARGIN:
                time, index, next_x = next_x, index + across, next_x + each_x
            elif next_y < next_x - MARGIN:
                time, index, next_y = next_y, index + up, next_y + each_y
            else:
                return if_no_cell if next_x > 1.0 + MARGIN else None
            if time > 1.0:
                return if_no_cell
        return True if fill[index] == FULL and MARGIN < time < 1.0 - MARGIN else None

    return is_blocked
