"""Someone who works a view by its window's events, and reads its menus."""

import arcade
from pyglet import gl

from mien.scene import choose


class Pad:
    name = "a pad"

    def open(self): ...
    def push_handlers(self, *_): ...
    def remove_handlers(self, *_): ...


def draw_unseen(view):
    """All of `on_draw` runs, but no pixel is filled, which is most of software GL's time."""
    gl.glEnable(gl.GL_RASTERIZER_DISCARD)
    try:
        view.on_draw()
    finally:
        gl.glDisable(gl.GL_RASTERIZER_DISCARD)


class Player:
    """With `looks`, the window has the picture after each thing that it does."""

    def __init__(self, window, view, looks=False):
        self.window, self.view, self._looks = window, view, looks
        #: Called at each frame, as for the other end of a match.
        self.meanwhile = lambda: None
        self.wait()

    def wait(self, frames=2):
        if self.window.current_view is not self.view:
            self.window.show_view(self.view)
        for _ in range(frames):
            self.meanwhile()
            self.view.on_update(1 / 60)
        self.view.on_draw() if self._looks else draw_unseen(self.view)

    def event(self, *details):
        self.wait(0)
        self.window.dispatch_event(*details)
        self.window.dispatch_events()

    def hold(self, name, frames):
        self.event("on_key_press", getattr(arcade.key, name.upper()), 0)
        self.wait(frames)
        self.event("on_key_release", getattr(arcade.key, name.upper()), 0)
        self.wait()

    def tap(self, *names):
        for name in names:
            self.hold(name, 1)

    def type(self, text):
        self.event("on_text", text)
        self.wait()

    def pad(self, button):
        pads = self.view.controls.gamepads
        pads.on_connect(pad := Pad())
        pads.on_button_press(pad, button)
        self.wait()
        pads.on_disconnect(pad)
        self.wait()

    def pick(self, label):
        choose(self.view.screens, label)
        self.wait()

    @property
    def page(self):
        self.wait(0)
        return next((pane.page for pane in reversed(self.view._panes.live)), None)

    def sees(self):
        """The title and the labels of the menu in front."""
        page = self.page
        return [page.title, *(row.label for row in page.rows)] if page else []

    def value(self, label):
        return next(row.value for row in self.page.rows if row.label == label)
