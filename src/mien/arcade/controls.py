"""Keys and mouse buttons to named actions."""

from collections.abc import Iterable, Mapping

import arcade
from pyglet.window.key import KeyStateHandler

from mien.errors import MienError
from mien.scene import Input, feed
from mien.world import World

Bindings = Mapping[str, int | Iterable[int]]


class Controls:
    """Collects presses while `view` is showing, and feeds them to `Input` a tick at a time.

    `bindings` is like `{"jump": [arcade.key.SPACE, arcade.MOUSE_BUTTON_LEFT]}`.
    """

    def __init__(
        self, view: arcade.View, bindings: Bindings, camera: arcade.Camera2D | None = None
    ) -> None:
        self._view, self._camera = view, camera
        self._codes: dict[str, set[int]] = {}
        for action, given in bindings.items():
            self._codes[action] = set(given) if isinstance(given, Iterable) else {given}
            if not all(isinstance(code, int) for code in self._codes[action]):
                raise MienError(
                    f"Bind {action!r} to values such as arcade.key.SPACE, not {given!r}."
                )
        self._taps: set[int] = set()
        self._buttons: set[int] = set()
        self._mouse: tuple[int, int] | None = None
        # The window's record of held keys stays right while another view is showing.
        self._keyboard = view.window.keyboard or KeyStateHandler()
        if view.window.keyboard is None:
            view.window.push_handlers(self._keyboard)
        view.window.push_handlers(self)

    def feed(self, *worlds: World) -> None:
        """Call once before each tick. Every press since the last call counts exactly once."""
        actions = self._codes.items()
        held = [a for a, codes in actions if any(self._is_down(code) for code in codes)]
        tapped = [action for action, codes in actions if codes & self._taps]
        self._taps.clear()
        feed(held, *worlds, pressed=tapped)
        if self._mouse:
            x, y, *_ = self._camera.unproject(self._mouse) if self._camera else self._mouse
            for world in worlds:
                world.resource(Input).pointer = float(x), float(y)

    def forget(self) -> None:
        """Drop the presses so far, such as those made during a pause."""
        self._taps.clear()

    def _is_down(self, code: int) -> bool:
        return code in self._buttons or self._keyboard[code]

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if self._view.window.current_view is self._view:
            self._taps.add(symbol)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._mouse = x, y
        self._buttons.add(button)
        self.on_key_press(button, modifiers)  # no key has a button's code

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._buttons.discard(button)

    def on_mouse_motion(self, x: int, y: int, *rest: int) -> None:
        self._mouse = x, y

    def on_mouse_drag(self, x: int, y: int, *rest: int) -> None:
        self._mouse = x, y

    def on_deactivate(self) -> None:
        self._buttons.clear()
