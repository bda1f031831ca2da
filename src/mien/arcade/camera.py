"""A camera that follows a point, and keeps to the map."""

import math
from collections.abc import Generator
from contextlib import contextmanager
from typing import Self

import arcade
from arcade.camera import generate_orthographic_matrix
from pyglet.math import Mat4

from mien.maths import Point

#: Up and forward, for a camera that has not been turned.
_UPRIGHT = (0, 1, 0), (0, 0, -1)
#: In pixels: any less is a float's rounding error.
_TINY = 1e-6


class FollowCamera(arcade.Camera2D):
    """Stays within `bounds`, a width and height from the origin, and fits any window size.

    With `height`, it zooms so as always to show that much of the world from bottom to top.
    """

    def __init__(self, bounds: Point | None = None, height: float | None = None) -> None:
        super().__init__()
        self.bounds, self.shown_height = bounds, height
        self._window_size: tuple[int, int] | None = None
        #: The offset that the next `follow` adds: see `Sprites.shake`.
        self.shake = self._applied_shake = 0.0, 0.0
        #: How much closer a shake draws the picture, where the map has no room for it to move.
        self._shake_zoom = 1.0
        self._across, self._up = _Axis(), _Axis()
        self.follow(None)

    def follow(self, point: Point | None, focus: Point | None = None) -> None:
        """Call before each draw. With None it stays where it is.

        If it has never moved, it keeps the origin at the bottom left. If `point` trails or leads
        a hero, give his place as `focus`, and he will not tremble.
        """
        data = self.view_data  # arcade's `position` makes a new vector at each call
        (x, y, z), (shake_x, shake_y) = data.position, self._applied_shake
        data.position = x - shake_x, y - shake_y, z
        self.fit_window()
        x, y = self.within_bounds(point or data.position[:2])
        width, height = self.width, self.height
        left, bottom = x - width / 2, y - height / 2
        focus_x, focus_y = focus or point or (left, bottom)
        map_width, map_height = self.bounds or (0, 0)
        pixels_x, pixels_y = self._pixels_a_unit()
        left = self._across.snap(left, focus_x, map_width - width, pixels_x)
        bottom = self._up.snap(bottom, focus_y, map_height - height, pixels_y)
        shake_x, zoom_x = _shaken(self.shake[0], left, width, map_width, pixels_x)
        shake_y, zoom_y = _shaken(self.shake[1], bottom, height, map_height, pixels_y)
        self._applied_shake, self._shake_zoom = (shake_x, shake_y), max(zoom_x, zoom_y)
        data.position = left + width / 2 + shake_x, bottom + height / 2 + shake_y, z

    def way_to_pixel(self, point: Point) -> Point:
        """How far a point of the world is from the real pixel that `follow` counts it as on."""
        (x, y), (across, up) = point, self._pixels_a_unit()
        return _whole(x * across) / across - x, _whole(y * up) / up - y

    def _pixels_a_unit(self) -> Point:
        """Real pixels, across and up. arcade cuts the viewport to a whole number of them."""
        window, zoom = arcade.get_window(), self.view_data.zoom
        density = window.get_pixel_ratio()
        across, up = (int(side * density) / side if side > 1 else 1 for side in window.size)
        return across * zoom, up * zoom

    def use(self) -> None:
        """As arcade's, which works out both matrices and sets the viewport, even if it need not."""
        window, data = arcade.get_window(), self.view_data
        context = window.ctx
        is_usual = (data.up, data.forward) == _UPRIGHT and not (self.render_target or self.scissor)
        if not is_usual or context.viewport != self.viewport.lbwh_int or context.scissor:
            return super().use()
        x, y, z = data.position
        window.current_camera = self
        window.projection = generate_orthographic_matrix(self.projection_data, data.zoom)
        window.view = Mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1)

    @contextmanager
    def activate(self) -> Generator[Self, None, None]:
        """As arcade's, which sets the viewport again on the way out, even if it need not."""
        window = arcade.get_window()
        camera, context = window.current_camera, window.ctx
        matrices = window.projection, window.view
        screen, viewport = context.active_framebuffer, context.viewport
        zoom, closer = self.view_data.zoom, self._shake_zoom
        try:
            if closer != 1:  # only while drawing, so that the game's own zoom is left alone
                self.view_data.zoom, self._shake_zoom = zoom * closer, 1.0
            self.use()
            yield self
        finally:
            if closer != 1:
                self.view_data.zoom, self._shake_zoom = zoom, closer
            is_same = context.active_framebuffer is screen and context.viewport == viewport
            if is_same and camera is window.default_camera and not context.scissor:
                window.current_camera, (window.projection, window.view) = camera, matrices
            else:
                screen.use()
                camera.use()

    def within_bounds(self, centre: Point) -> Point:
        if not self.bounds:
            return centre
        across, up = self.bounds
        return _clamp(centre[0], self.width, across), _clamp(centre[1], self.height, up)

    def fit_window(self) -> None:
        """Adjust to the window's size, keeping the centre and any zoom that the game has set."""
        size, before = arcade.get_window().size, self._window_size
        if size == before or min(size) <= 0:
            return
        zoom = self.zoom / self._usual_zoom(before) if before else 1.0
        is_unmoved = not before or (abs(zoom - 1) < 1e-9 and self.bottom_left.length() < 1e-6)
        self._window_size, centre = size, self.position
        self.match_window()
        self.zoom = zoom * self._usual_zoom(size)
        self.position = (self.width / 2, self.height / 2) if is_unmoved else centre

    def _usual_zoom(self, size: tuple[int, int]) -> float:
        return size[1] / self.shown_height if self.shown_height else 1.0


class _Axis:
    """Puts the camera's left or bottom edge on a real pixel, or the picture would shimmer.

    If the edge and the focus were each rounded, the gap between them would flip between two
    pixels. So it is the gap that is rounded.
    """

    def __init__(self) -> None:
        #: At the last frame, in pixels: the edge as asked for and as snapped, and the gap.
        self._exact = self._snapped = self._gap = math.inf

    def snap(self, edge: float, focus: float, room: float, pixels: float) -> float:
        """`room` is how much longer the map is than the view, and `pixels` how many make a unit."""
        edge, focus, room = edge * pixels, focus * pixels, room * pixels
        if abs(focus - edge - self._gap) > 0.6:  # over a half, so that a tie does not flip
            self._gap = _whole(focus - edge)
        snapped, moved = _whole(focus) - self._gap, edge - self._exact
        # The background must not pay for that, by stirring at rest or by stepping backwards.
        is_astray = abs(moved) < _TINY or (snapped - self._snapped) * moved < 0
        if is_astray and abs(self._snapped - edge) < 1.5:
            snapped = self._snapped
        if room > -_TINY:
            last = math.floor(room + _TINY)
            snapped = 0 if edge < _TINY else last if edge > room - _TINY else snapped
            snapped = min(max(snapped, 0), last)
        self._exact, self._snapped = edge, snapped
        return snapped / pixels


def _whole(pixels: float) -> int:
    """Rounds as the quads' shader does."""
    return math.floor(pixels + 0.51)


def _shaken(
    shake: float, edge: float, shown: float, size: float, pixels: float
) -> tuple[float, float]:
    """On one axis: the offset, and the zoom that then keeps the view within a map of this size."""
    if (
        not shake or (size - shown) * pixels < -_TINY
    ):  # there is no map, or its outside shows anyway
        return round(shake * pixels) / pixels, 1.0

    def overshoot(offset: float) -> float:
        return max(-edge - offset, edge + offset + shown - size, 0)

    shake = round(min(max(shake, -shown / 4), shown / 4) * pixels) / pixels
    shake = min(shake, -shake, key=overshoot)  # it bounces off the map's edge
    return shake, shown / (shown - 2 * overshoot(shake))


def _clamp(centre: float, shown: float, size: float) -> float:
    return size / 2 if shown >= size else min(max(centre, shown / 2), size - shown / 2)
