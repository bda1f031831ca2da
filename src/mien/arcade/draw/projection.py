"""Where a component is in the world, and where a point of the world is in the window."""

import cmath
import math
from typing import Any, NamedTuple, overload

import arcade

from mien.entity import Entity
from mien.scene import Facing, Heading, Position
from mien.scene.checks import check_numbers
from mien.scene.owners import with_owners
from mien.terrain.cells import Array
from mien.world import World, internals

#: In pixels: the gap between the window's edge and the labels that are fixed there.
MARGIN = 16
#: A label further than this many pixels outside the window is not drawn.
NEAR = 600


class Place(NamedTuple):
    #: The entity whose Position it is: itself, or an owner.
    host: Entity
    position: Position
    #: Degrees anticlockwise, if it has a Heading; or else 1 or -1 from its Facing.
    heading: float | None
    side: int

    def turned(self, x: float, y: float) -> complex:
        """An offset, rotated by the Heading or else mirrored by the Facing."""
        if self.heading is None:
            return complex(x * self.side, y)
        return complex(x, y) * cmath.rect(1, math.radians(self.heading))

    def ahead(self, degrees: float = 0) -> float:
        """A direction in degrees, rotated or mirrored in the same way."""
        if self.heading is None:
            return degrees if self.side > 0 else 180 - degrees
        return degrees + self.heading


def place_of(world: World, entity: Entity) -> Place | None:
    heading: Any = None
    facing: Any = None
    for host in with_owners(world, entity):
        held = internals(world).components(host)
        heading, facing = heading or held.get(Heading), facing or held.get(Facing)
        if Position in held:
            check_numbers(held[Position], "x", "y")
            if heading:
                check_numbers(heading, "degrees")
            side = -1 if facing and facing.direction < 0 else 1
            return Place(host, held[Position], heading and heading.degrees, side)
    return None


class Projection:
    """A camera's `project`, made many times quicker for a swarm. Points are complex numbers.

    Each method takes arrays as well as single numbers.
    """

    def __init__(self, camera: arcade.camera.Projector | None) -> None:
        corners = (0, 0), (1, 0), (0, 1)
        origin, right, up = (complex(*(camera.project(it) if camera else it)) for it in corners)
        self._origin, self._right, self._up = origin, right - origin, up - origin
        if camera:  # or a label half way between two pixels would flip with each rounding error
            self._origin += 0.001 + 0.001j
        self.zoom = abs(self._right)
        self._width, self._height = arcade.get_window().size

    @overload
    def __call__(self, x: float, y: float) -> complex: ...
    @overload
    def __call__(self, x: Array, y: Array) -> Array: ...
    def __call__(self, x: Any, y: Any) -> Any:
        return self._origin + x * self._right + y * self._up

    def in_window(self, across: Any, up: Any) -> Any:
        """The point that is so far across and up the window, from 0 to 1, within its margin."""
        x = MARGIN + across * (self._width - 2 * MARGIN)
        return x + 1j * (MARGIN + up * (self._height - 2 * MARGIN))

    @overload
    def shows(self, point: complex, margin: float = 0) -> bool: ...
    @overload
    def shows(self, point: Array, margin: float = 0) -> Array: ...
    def shows(self, point: Any, margin: float = 0) -> Any:
        """Whether a projected point is within `margin` pixels of the window."""
        x, y = point.real, point.imag
        right, top = self._width + margin, self._height + margin
        return (-margin <= x) & (x <= right) & (-margin <= y) & (y <= top)


def in_view(context: arcade.ArcadeContext) -> tuple[float, float, float, float]:
    """The middle of the box round what the camera shows, and half its width and height."""
    projection, view = context.projection_matrix, context.view_matrix
    a, b, c, d = (view[n] * projection[5 * (n & 1)] for n in (0, 1, 4, 5))
    x, y = (view[12 + n] * projection[5 * n] + projection[12 + n] for n in (0, 1))
    scale = a * d - b * c
    across, up = (abs(d) + abs(c)) / abs(scale), (abs(b) + abs(a)) / abs(scale)
    return (c * y - d * x) / scale, (b * x - a * y) / scale, across, up
