"""A camera that follows a point, and keeps to the map."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Self

import arcade
from arcade.camera import generate_orthographic_matrix
from pyglet.math import Mat4

from mien.maths import Point

#: Up and forward, for a camera that has not been turned.
_UPRIGHT = (0, 1, 0), (0, 0, -1)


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
        self.follow(None)

    def follow(self, point: Point | None) -> None:
        """Call before each draw. With None it stays where it is.

        If it has never moved, it keeps the origin at the bottom left.
        """
        data = self.view_data  # arcade's `position` makes a new vector at each call
        (x, y, z), (shake_x, shake_y) = data.position, self._applied_shake
        data.position = x - shake_x, y - shake_y, z
        self.fit_window()
        x, y = self.within_bounds(point or data.position[:2])
        # Snap the corner to a real pixel of the screen, or the picture would blur and shimmer.
        across, up = self.width / 2, self.height / 2
        pixels = data.zoom * arcade.get_window().get_pixel_ratio()
        shake_x, shake_y = self.shake
        shake_x, shake_y = round(shake_x * pixels) / pixels, round(shake_y * pixels) / pixels
        self._applied_shake = shake_x, shake_y
        data.position = (
            round((x - across) * pixels) / pixels + across + shake_x,
            round((y - up) * pixels) / pixels + up + shake_y,
            z,
        )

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
        try:
            self.use()
            yield self
        finally:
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
        """After a resize, it keeps its centre, and any zoom that the game has set."""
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


def _clamp(centre: float, shown: float, size: float) -> float:
    return size / 2 if shown >= size else min(max(centre, shown / 2), size - shown / 2)
