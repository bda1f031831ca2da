"""`Controls`, which turns keys, mouse buttons and gamepads into named actions."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakSet

import arcade

from mien.arcade.input import bindings as binding_files
from mien.arcade.input.bindings import MODIFIERS, Bindings, is_pad, mouse_name, names_of, wheel_name
from mien.arcade.input.event_filters import add_filter
from mien.arcade.input.feeding import Feeder, Presses
from mien.arcade.input.gamepads import Gamepads, gamepads
from mien.arcade.input.keyboard import keyboard_of
from mien.arcade.input.pointer import Pointer
from mien.arcade.input.wheel import Notches, upward
from mien.errors import MienError, log, suggest
from mien.saves.files import FilePath
from mien.scene import Input
from mien.scene.rows import BUTTON_ACTIONS
from mien.world import Actions, World

_ALL = WeakSet["Controls"]()


class Controls:
    """Collects presses while `view` is showing, and feeds them to `Input` a tick at a time.

    `bindings` is like `{"jump": ["space", "mouse left", "pad a"]}`. It feeds that `player`.
    """

    def __init__(
        self,
        view: arcade.View,
        bindings: Bindings,
        camera: arcade.Camera2D | None = None,
        player: int = 1,
    ) -> None:
        self._view, self.player, self._pointer = view, player, Pointer(camera)
        self._keyboard = keyboard_of(view.window)
        self._names: dict[str, tuple[str, ...]] = {}
        #: The keys and buttons pressed since the last tick.
        self._taps: set[str] = set()
        #: Keys and buttons to ignore until they are released, such as a letter typed in a text box.
        self._consumed: set[str] = set()
        #: Those pressed in this frame while the game was paused, or another view was showing.
        self._pressed_while_away: set[str] = set()
        self._is_paused = False
        #: By a key or button that went down as part of a chord, that chord.
        self._chords: dict[str, str] = {}
        self._tapped_actions: set[str] = set()
        #: Is offered each press of a pad's button first, and says whether it has used it.
        self.takes_pad_press: Callable[[str], bool] | None = None
        #: Is called as each feed begins, so that a menu can `tap` an action in time for it.
        self.before_feed: Callable[[], object] | None = None
        #: By key or button: an action for it to press, unless something is bound to it.
        self.fallbacks: dict[str, str] = {}
        self._notches = Notches()
        #: The keys and buttons that cancel a capture.
        self._cancels: tuple[str, ...] = ()
        self._capture: tuple[str, Callable[[str | None], object] | None] | None = None
        self._feeder = Feeder()
        self._warned_of: set[object] = set()
        self._pads: Gamepads | None = None
        for action, given in bindings.items():
            self._bind(action, names_of(action, given))
        self._keyboard.listeners.add(self)
        add_filter(view.window, self._filter)
        _ALL.add(self)

    @property
    def bindings(self) -> dict[str, tuple[str, ...]]:
        """A copy of what each action is bound to now, by name."""
        return dict(self._names)

    @cached_property
    def gamepads(self) -> Gamepads:
        """The pads. The search for them waits until an action is bound to one, or is captured."""
        self._pads = gamepads(_on_pad_press)
        return self._pads

    @property
    def capturing(self) -> str | None:
        """The action that is waiting for a press."""
        return self._capture and self._capture[0]

    def bind(self, action: str, *controls: int | str) -> None:
        """Bind an action to these keys and buttons, in place of those that it had."""
        self._bind(self._check_action(action), names_of(action, controls))

    def capture(
        self,
        action: str,
        then: Callable[[str | None], object] | None = None,
        cancel: str | Iterable[str] = "escape",
    ) -> None:
        """Bind an action to the next press, which nothing else gets, unless that is in `cancel`.

        A pad's button replaces the action's pad buttons, and anything else replaces the rest.
        `then` is called with the name of what was pressed, or with None.
        """
        self._cancels = names_of("cancel", cancel)
        self._capture = self._check_action(action), then
        _ = self.gamepads

    def save(self, path: FilePath) -> None:
        """Write the bindings to a JSON file."""
        binding_files.write(path, self._names)

    def load(self, path: FilePath) -> None:
        """Take the bindings from such a file. An action that it lacks keeps its own."""
        for action, names in binding_files.read(path).items():
            if action in self._names:
                self._bind(action, names)
            else:  # a new release of the game may have dropped it
                hint = suggest(action, self._names, or_list=False)
                log.warning(f"{path} binds {action!r:.40}, which the game does not have.{hint}")

    def feed(self, *worlds: World) -> None:
        """Call once before each tick. Every press since the last call counts exactly once."""
        self.feed_with([], worlds)

    def feed_with(
        self, others: Iterable["Controls"], worlds: Sequence[World], screens: World | None = None
    ) -> None:
        """As `feed`, along with the other players'. The resource of `screens` hears them all."""
        if self.before_feed:
            self.before_feed()
        players = dict(each.take_presses() for each in (self, *others))
        for keys in self._feeder.feed(worlds, players, screens):
            self._warn_of_unbound(keys)

    def tap(self, action: str) -> None:
        """Press an action for one tick, as a menu's button does. It need not be bound."""
        self._tapped_actions.add(action)

    def take_presses(self) -> tuple[int, Presses]:
        down = self._down()
        strengths = {
            action: strength
            for action, names in self._names.items()
            if (strength := max((down.get(name, 0) for name in names), default=0))
        }
        tapped = {action for action, names in self._names.items() if self._taps.intersection(names)}
        for name in self._taps.intersection(self.fallbacks).difference(*self._names.values()):
            self._tapped_actions.add(self.fallbacks[name])
        strengths |= dict.fromkeys(self._tapped_actions, 1.0)
        presses = Presses(strengths, tapped | self._tapped_actions, *self._pointer.take())
        self._taps, self._tapped_actions = set(), set()
        self._is_paused, self._pressed_while_away = False, set()
        return self.player, presses

    def forget(self) -> None:
        """Call at each frame of a pause, so that what is pressed in it never reaches the game.

        The press that ends the pause is dropped too.
        """
        self._is_paused = True
        self._still_away()
        self._pointer.take()
        self._taps, self._tapped_actions = set(), set()

    def _check_action(self, action: str) -> str:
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
            self._consumed |= keys
        down = dict.fromkeys(keys | self._pointer.buttons.keys(), 1.0)
        if self._pads:
            down |= self._pads.strengths()
        self._consumed &= down.keys()
        return {self._chords.get(name, name): down[name] for name in down.keys() - self._consumed}

    def _warn_of_unbound(self, keys: Input) -> None:
        if isinstance(keys.held, Actions) and (asked := keys.held.asked):
            unknown = asked - self._names.keys() - BUTTON_ACTIONS - self._warned_of
            unknown.difference_update(self.fallbacks.values())
            for action in sorted(unknown.difference(*(it.bindings for it in _ALL)), key=str):
                hint = suggest(str(action), self._names)
                log.warning(f"The game asks for the action {action!r}, which nothing binds.{hint}")
            self._warned_of |= unknown
            asked.clear()

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        if event == "on_key_press":
            if self._capture:
                return self._end_capture(self._keyboard.name(details[0]))
            self._before_press(self._keyboard.names(details[0]), self._keyboard.is_typing())
        elif event == "on_mouse_press" or (event == "on_mouse_scroll" and details[3]):
            name = mouse_name(details[2]) if event == "on_mouse_press" else wheel_name(details[3])
            if self._capture:
                return self._end_capture(name)
            self._before_press({name}, is_consumed=False)
        elif event == "on_mouse_release":
            self._pointer.release(mouse_name(details[2]), details[:2])
        elif event == "on_deactivate":
            self._pointer.buttons.clear()
        pass_on(event, *details)
        if event == "on_update" and self._view.window.current_view is not self._view:
            self._still_away()

    def _before_press(self, names: set[str], is_consumed: bool) -> None:
        """The Space that closes a pause menu must not also jump, so it starts as consumed."""
        if self._is_paused or self._view.window.current_view is not self._view:
            self._pressed_while_away |= names
            is_consumed = True
        if is_consumed:
            self._consumed |= names
        else:
            self._consumed -= names

    def _still_away(self) -> None:
        """This frame's presses did not resume the game. So Left, if held, walks once it resumes."""
        self._consumed -= self._pressed_while_away
        self._pressed_while_away.clear()

    def _end_capture(self, name: str | None) -> None:
        assert self._capture
        action, then = self._capture
        self._capture = None
        if name in self._cancels:
            name = None
        if name:
            others = (old for old in self._names[action] if is_pad(old) != is_pad(name))
            self._bind(action, (*others, name))
        if then:
            then(name)

    def _press(self, names: set[str], modifiers: int = 0) -> set[str]:
        """The longest chord that fits takes the key, so Ctrl+S does not also walk down."""
        modifiers |= self._keyboard.modifiers()  # the wheel's event has none
        down = {it for it, bits in MODIFIERS.items() if modifiers & bits}
        chords = [it.split("+") for bound in self._names.values() for it in bound if "+" in it]
        fitting = [parts for parts in chords if parts[-1] in names and down >= {*parts[:-1]}]
        chord = "+".join(sorted(fitting, key=len)[-1]) if fitting else None
        self._chords |= {name: chord or name for name in names}
        taps = {self._chords[name] for name in names - self._consumed}
        self._taps |= taps
        return taps

    def take_pad_press(
        self, any_pad: str, this_pad: str, capturer: "Controls | None", is_taken: bool
    ) -> None:
        self._before_press({any_pad, this_pad}, is_consumed=is_taken or capturer is not None)
        if capturer is self and self._capture:  # one player's action stays with one pad
            bound = self._names[self._capture[0]]
            is_numbered = any(is_pad(it) and not it.startswith("pad ") for it in bound)
            self._end_capture(this_pad if is_numbered and any_pad not in self._cancels else any_pad)
        self._press({any_pad, this_pad})

    def on_key_press(self, symbol: int | None, modifiers: int) -> None:
        self._press(self._keyboard.names(symbol), modifiers)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        name = mouse_name(button)
        taps = self._press({name}, modifiers)
        actions = [action for action, names in self._names.items() if taps.intersection(names)]
        self._pointer.press(name, actions, (x, y))

    def on_mouse_scroll(self, x: int, y: int, across: float, turn: float) -> None:
        self._pointer.at = x, y
        if notches := self._notches.after(upward(turn)):
            self._press({wheel_name(notches)})

    def on_mouse_motion(self, x: int, y: int, *rest: int) -> None:
        self._pointer.at = x, y


def _on_pad_press(any_pad: str, this_pad: str) -> None:
    everyone = list(_ALL)
    capturer = next((each for each in everyone if each.capturing), None)
    is_taken = any(each.takes_pad_press(any_pad) for each in everyone if each.takes_pad_press)
    for each in everyone:
        each.take_pad_press(any_pad, this_pad, capturer, is_taken)
