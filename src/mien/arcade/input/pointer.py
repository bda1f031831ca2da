"""Where the mouse is, and where its buttons went down and came up."""

import arcade

from mien.arcade.input.feeding import Mouse
from mien.maths import Point
from mien.world import Click, Drag


class Pointer:
    """Each point is kept in the world and in the window, since the camera may move on."""

    def __init__(self, camera: arcade.Camera2D | None) -> None:
        self._camera = camera
        #: In the window.
        self.at: Point | None = None
        #: By the button that is down: its actions, and where it went down.
        self.buttons: dict[str, tuple[list[str], tuple[Point, Point]]] = {}
        self._mice = Mouse(), Mouse()

    def press(self, button: str, actions: list[str], at: Point) -> None:
        self.at = at
        points = self._points(at)
        self.buttons[button] = actions, points
        for mouse, point in zip(self._mice, points):
            mouse.clicks += (Click(action, point) for action in actions)

    def release(self, button: str, at: Point) -> None:
        if button in self.buttons:
            self.at = at
            actions, starts = self.buttons.pop(button)
            for mouse, start, end in zip(self._mice, starts, self._points(at)):
                mouse.drags += (Drag(action, start, end) for action in actions)

    def take(self) -> tuple[Mouse, Mouse]:
        """What the mouse has done since the last call."""
        mice, self._mice = self._mice, (Mouse(), Mouse())
        if self.at:
            for mouse, point in zip(mice, self._points(self.at)):
                mouse.pointer = point
        return mice

    def _points(self, at: Point) -> tuple[Point, Point]:
        x, y, *_ = self._camera.unproject(at) if self._camera else at
        return (x, y), at
