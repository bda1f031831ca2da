import arcade
import pyglet
import pytest
from arcade import key

from mien.arcade import WorldView
from players import draw_unseen


class Pad(pyglet.event.EventDispatcher):
    name, event_types = "simulated", ("on_button_press", "on_button_release")

    def open(self):
        pass


class Player:
    """Works a view. Each thing that it does takes a frame."""

    def __init__(self, window):
        self.window = window

    def show(self, world, **options):
        self.view = WorldView(world, **options)
        self.window.show_view(self.view)
        self.wait()
        return self.view

    def wait(self, frames=1):
        for _ in range(frames):
            self.view.on_update(1 / 60)
        draw_unseen(self.view)

    def picture(self):
        self.view.on_draw()
        return arcade.get_image()

    def send(self, event, *details, frames=1):
        self.window.dispatch_event(f"on_{event}", *details)
        self.window.dispatch_events()
        self.wait(frames)

    def tap(self, names, frames=1, modifiers=0):
        """A letter's key types it too, as a real one does."""
        for name in names.split():
            symbol = getattr(key, name.upper())
            self.send("key_press", symbol, modifiers, frames=0)
            if len(name) == 1 and not modifiers:
                self.send("text", name, frames=0)
            self.wait(frames)
            self.send("key_release", symbol, modifiers, frames=0)

    def click(self, x, y):
        self.send("mouse_press", x, y, 1, 0)
        self.send("mouse_release", x, y, 1, 0)

    def pad(self, button):
        self.view.controls.gamepads.on_connect(pad := Pad())
        pad.dispatch_event("on_button_press", pad, button)
        self.wait()
        self.view.controls.gamepads.on_disconnect(pad)

    @property
    def panes(self):
        return self.view._menus._refresh()

    @property
    def pane(self):
        return self.panes[-1]


@pytest.fixture
def player(window):
    return Player(window)


@pytest.fixture
def resize(window, monkeypatch):
    def resize(width, height):
        monkeypatch.setattr(window, "_width", width)
        monkeypatch.setattr(window, "_height", height)

    return resize
