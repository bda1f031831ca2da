"""Gamepads, which may be plugged in and out at any time."""

import math
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any

import pyglet

from mien.errors import log
from mien.world import HALF_WAY

#: A stick is pressed at `HALF_WAY` and released a little lower, so that it cannot flicker.
RELEASE_BELOW = 0.45


class Gamepads:
    """How far each button, trigger and stick is pressed. pyglet calls the `on_` methods."""

    def __init__(self, on_press: Callable[[str, str], None]) -> None:
        """`on_press` is given both names of each press, such as "pad a" and "pad2 a"."""
        #: The part of a stick's or a trigger's travel that counts as nothing, since they drift.
        self.dead_zone = 0.2
        #: By pyglet's controller. A pad takes the lowest number that is free.
        self.numbers: dict[Any, int] = {}
        self._values: dict[tuple[int, str], float] = {}
        self._pressed: set[tuple[int, str]] = set()
        self._on_press = on_press
        self._manager: Any = None

    def strengths(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for (number, part), value in self._values.items():
            if (number, part) in self._pressed:
                value = max(value, HALF_WAY)
            found[f"pad{number} {part}"] = value
            found[f"pad {part}"] = max(value, found.get(f"pad {part}", 0))
        return found

    def start(self) -> None:
        if pyglet.options.headless:  # pyglet.input cannot be imported then
            return
        try:
            self._manager = pyglet.input.ControllerManager()
        except OSError as error:  # as in a container, which has no input devices
            log.info(f"There can be no gamepads: {error}")
            return
        self._manager.push_handlers(self)
        for controller in self._manager.get_controllers():
            self.on_connect(controller)

    def on_connect(self, controller: Any) -> None:
        if controller in self.numbers:
            return
        try:
            controller.open()
        except Exception as error:  # pyglet raises a different class on each platform
            log.warning(f"Cannot open the gamepad {controller.name}: {error}")
            return
        self.numbers[controller] = next(n for n in count(1) if n not in self.numbers.values())
        controller.push_handlers(self)

    def on_disconnect(self, controller: Any) -> None:
        if controller in self.numbers:
            for _, part in [key for key in self._values if key[0] == self.numbers[controller]]:
                self._set(controller, part, 0)
            del self.numbers[controller]
            controller.remove_handlers(self)

    def on_button_press(self, controller: Any, button: str) -> None:
        self._set(controller, button, 1)

    def on_button_release(self, controller: Any, button: str) -> None:
        self._set(controller, button, 0)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._set(controller, trigger, self._past_dead_zone(value))

    def on_dpad_motion(self, controller: Any, vector: tuple[float, float]) -> None:
        self._set_directions(controller, "dpad", *vector)

    def on_stick_motion(self, controller: Any, stick: str, vector: tuple[float, float]) -> None:
        """The dead zone is round, so that a stick can point at any angle."""
        (x, y), length = vector, math.hypot(*vector)
        scale = self._past_dead_zone(length) / (length or 1)
        self._set_directions(controller, stick, x * scale, y * scale)

    def _past_dead_zone(self, value: float) -> float:
        if value > self.dead_zone:
            return min((value - self.dead_zone) / (1 - self.dead_zone), 1)
        return 0

    def _set_directions(self, controller: Any, part: str, x: float, y: float) -> None:
        for direction, value in {"left": -x, "right": x, "down": -y, "up": y}.items():
            self._set(controller, f"{part} {direction}", value)

    def _set(self, controller: Any, part: str, value: float) -> None:
        key = self.numbers[controller], part
        # Rounded, or a resting thumb would put a new value in a replay at each tick.
        value = round(value, 2)
        if value > 0:
            self._values[key] = value
        else:
            self._values.pop(key, None)
        if value < RELEASE_BELOW:
            self._pressed.discard(key)
        elif value >= HALF_WAY and key not in self._pressed:
            self._pressed.add(key)
            self._on_press(f"pad {part}", f"pad{key[0]} {part}")


@cache
def gamepads(on_press: Callable[[str, str], None]) -> Gamepads:
    """One for the process, since a pad can be opened only once."""
    pads = Gamepads(on_press)
    pads.start()
    return pads
