"""A camera that follows a point."""

import arcade


class FollowCamera(arcade.Camera2D):
    """Stays within `bounds`, a width and height from the origin, and fits any window size.

    With `height`, it zooms so as always to show that much of the world from bottom to top.
    """

    def __init__(
        self, bounds: tuple[float, float] | None = None, height: float | None = None
    ) -> None:
        super().__init__()
        self.bounds, self._shown_height = bounds, height
        self._window_size: tuple[int, int] | None = None
        #: The offset that the next `follow` adds: see `Sprites.shake`.
        self.shake = self._applied_shake = 0.0, 0.0
        self.follow(None)

    def follow(self, point: tuple[float, float] | None) -> None:
        """Call before each draw. With None it stays where it is, or if it has never followed
        anything, keeps the origin at the bottom left."""
        window = arcade.get_window()
        self.position = (
            self.position[0] - self._applied_shake[0],
            self.position[1] - self._applied_shake[1],
        )
        if window.size != self._window_size and min(window.size) > 0:
            corner = self.bottom_left if self._window_size else (0, 0)
            self._window_size = window.size
            self.match_window()
            self.zoom = window.height / self._shown_height if self._shown_height else 1.0
            self.position = corner[0] + self.width / 2, corner[1] + self.height / 2
        x, y = point or self.position
        if self.bounds:
            x, y = _clamp(x, self.width, self.bounds[0]), _clamp(y, self.height, self.bounds[1])
        # Snap the corner to a whole screen pixel, or the picture would blur and shimmer.
        across, up, zoom = self.width / 2, self.height / 2, self.zoom
        self._applied_shake = round(self.shake[0] * zoom) / zoom, round(self.shake[1] * zoom) / zoom
        self.position = (
            round((x - across) * zoom) / zoom + across + self._applied_shake[0],
            round((y - up) * zoom) / zoom + up + self._applied_shake[1],
        )


def _clamp(centre: float, shown: float, size: float) -> float:
    return size / 2 if shown >= size else min(max(centre, shown / 2), size - shown / 2)
