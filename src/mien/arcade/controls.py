"""Keys, mouse buttons and gamepads to named actions."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import arcade

from mien.arcade import bindings as stored
from mien.arcade.bindings import Bindings, is_pad, key_name, mouse_name, names_of
from mien.arcade.events import add_filter
from mien.arcade.gamepads import Gamepads, gamepads
from mien.arcade.keyboard import keyboard_of, pressed_in
from mien.errors import MienError, suggest
from mien.saves.files import FilePath
from mien.scene import Input, feed
from mien.scene.input import ASKED
from mien.world import World

log = logging.getLogger("mien")
_ALL = WeakSet["Controls"]()


class Controls:
    """Collects presses while `view` is showing, and feeds them to `Input` a tick at a time.

    `bindings` is like `{"jump": ["space", "mouse left", "pad a"]}`.
    """

    def __init__(
        self, view: arcade.View, bindings: Bindings, camera: arcade.Camera2D | None = None
    ) -> None:
        self._view, self._camera = view, camera
        self._keyboard = keyboard_of(view.window)
        self._names: dict[str, tuple[str, ...]] = {}
        #: Each of these is a set of the names of keys and buttons.
        self._taps: set[str] = set()
        self._buttons: set[str] = set()
        #: Those whose press was for something else, until they are let go.
        self._spent: set[str] = set()
        #: The last press that came while another view was showing.
        self._elsewhere: str | None = None
        self._mouse: tuple[int, int] | None = None
        self._capture: tuple[str, Callable[[str | None], object] | None] | None = None
        self._fed = WeakKeyDictionary[World, _Fed]()
        self._unbound: set[object] = set()
        self._pads: Gamepads | None = None
        for action, given in bindings.items():
            self._bind(action, names_of(action, given))
        view.window.push_handlers(self)
        add_filter(view.window, self._filter)
        _ALL.add(self)

    @property
    def bindings(self) -> dict[str, tuple[str, ...]]:
        """A copy of what each action is bound to now, by name."""
        return dict(self._names)

    @cached_property
    def gamepads(self) -> Gamepads:
        """They are looked for only once something is bound to one, or is being captured."""
        self._pads = gamepads()
        self._pads.listen(self._on_pad_press)
        return self._pads

    @property
    def capturing(self) -> str | None:
        """The action that is waiting for a press."""
        return self._capture and self._capture[0]

    def bind(self, action: str, *controls: int | str) -> None:
        """Bind an action to these keys and buttons, in place of those that it had."""
        self._bind(self._known(action), names_of(action, controls))

    def capture(self, action: str, then: Callable[[str | None], object] | None = None) -> None:
        """Bind an action to the next press, which nothing else gets. Escape cancels.

        A pad's button replaces the action's pad buttons, and anything else replaces the rest.
        `then` is called with the name of what was pressed, or with None.
        """
        self._capture = self._known(action), then
        _ = self.gamepads

    def save(self, path: FilePath) -> None:
        """Write the bindings to a JSON file."""
        stored.write(path, self._names)

    def load(self, path: FilePath) -> None:
        """Take the bindings from such a file. An action that it lacks keeps its own."""
        for action, names in stored.read(path).items():
            if action in self._names:
                self._bind(action, names)
            else:  # a new release of the game may have dropped it
                hint = suggest(action, self._names, or_list=False)
                log.warning(f"{path} binds {action!r:.40}, which the game does not have.{hint}")

    def feed(self, *worlds: World) -> None:
        """Call once before each tick. Every press since the last call counts exactly once."""
        down = self._down()
        strengths = {
            action: strength
            for action, names in self._names.items()
            if (strength := max((down.get(name, 0) for name in names), default=0))
        }
        tapped = {action for action, names in self._names.items() if self._taps.intersection(names)}
        self._taps.clear()
        self._warn_of_unbound()
        fed = {world: self._fed.setdefault(world, _Fed()) for world in worlds}
        has_screen_changed = any(
            last.states != world.states(world.resources)
            for world, last in fed.items()
            if last.tick is not None
        )
        for world, last in fed.items():
            if has_screen_changed and last.tick == world.tick:
                last.withdraw_presses(world)
            last.spent = (last.spent & strengths.keys()) - tapped
            feed(
                {a: it for a, it in strengths.items() if a not in last.spent}, world, pressed=tapped
            )
            last.tick, last.states, last.pressed = world.tick, world.states(world.resources), tapped
        if self._mouse:
            x, y, *_ = self._camera.unproject(self._mouse) if self._camera else self._mouse
            for world in worlds:
                world.resource(Input).pointer = float(x), float(y)

    def forget(self) -> None:
        """Drop the presses so far, such as those made during a pause."""
        self._taps.clear()

    def _known(self, action: str) -> str:
        if action not in self._names:
            hint = suggest(str(action), self._names)
            raise MienError(f"The controls have no action {action!r:.40}.{hint}")
        return action

    def _bind(self, action: str, names: tuple[str, ...]) -> None:
        self._names[action] = names
        if any(map(is_pad, names)):
            _ = self.gamepads

    def _down(self) -> dict[str, float]:
        keys = self._keyboard.down()
        if keys and self._keyboard.is_typing():
            self._spent |= keys
        down = dict.fromkeys(keys | self._buttons, 1.0) | (
            self._pads.strengths() if self._pads else {}
        )
        self._spent &= down.keys()
        return {name: strength for name, strength in down.items() if name not in self._spent}

    def _warn_of_unbound(self) -> None:
        """What was asked before the first feed may have been asked by another game."""
        if self._fed and (unknown := ASKED - self._names.keys() - self._unbound):
            for action in sorted(unknown.difference(*(it.bindings for it in _ALL)), key=str):
                hint = suggest(str(action), self._names)
                log.warning(f"The game asks for the action {action!r}, which nothing binds.{hint}")
            self._unbound |= unknown
        ASKED.clear()

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        if name := pressed_in(event, details):
            self._spent.discard(name)
            self._elsewhere = None if self._view.window.current_view is self._view else name
            if self._capture:
                return self._end_capture(None if name == "escape" else name)
            if event == "on_key_press" and self._keyboard.is_typing():
                self._spent.add(name)
        elif event == "on_mouse_release":
            self._buttons.discard(mouse_name(details[2]))
        elif event == "on_deactivate":
            self._buttons.clear()
        pass_on(event, *details)

    def _end_capture(self, name: str | None) -> None:
        assert self._capture
        (action, then), self._capture = self._capture, None
        if name:
            others = (old for old in self._names[action] if is_pad(old) != is_pad(name))
            self._bind(action, (*others, name))
        if then:
            then(name)

    def _press(self, *names: str) -> None:
        if self._view.window.current_view is not self._view:
            return
        if self._elsewhere in names:  # this is the press that brought the view back
            self._spent.update(names)
        self._taps.update(set(names) - self._spent)

    def _on_pad_press(self, of_any: str, of_this: str) -> None:
        self._spent -= {of_any, of_this}
        if self._capture or self._view.window.current_view is not self._view:
            self._spent |= {of_any, of_this}
        if self._capture:  # an action that belongs to one player's pad stays with one
            is_numbered = any(is_pad(it) and it[3] != " " for it in self._names[self._capture[0]])
            self._end_capture(of_this if is_numbered else of_any)
        self._press(of_any, of_this)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self._press(key_name(symbol))

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._mouse = x, y
        self._buttons.add(mouse_name(button))
        self._press(mouse_name(button))

    def on_mouse_motion(self, x: int, y: int, *rest: int) -> None:
        self._mouse = x, y

    def on_mouse_drag(self, x: int, y: int, *rest: int) -> None:
        self._mouse = x, y


class _Fed:
    """A world as it was at the last feed."""

    def __init__(self) -> None:
        self.tick: int | None = None
        #: Those of its resources, which is where a game keeps its screens.
        self.states: list[str] = []
        self.pressed: set[str] = set()
        #: Actions that it is not to see until they are let go.
        self.spent: set[str] = set()

    def withdraw_presses(self, world: World) -> None:
        """It stood still while they changed the screen, so they were not meant for it."""
        self.spent |= self.pressed
        for action in self.pressed if world.has(world.resources, Input) else ():
            world.resource(Input).take(action)
