"""The mouse's wheel, made the same on every system and on a touchpad."""

import math
from time import monotonic

import pyglet

#: After this many seconds at rest, the wheel starts a new turn.
REST = 0.3


def upward(turn: float) -> float:
    """Positive for the gesture that scrolls other programs up. On macOS, pyglet negates that."""
    return -turn if pyglet.compat_platform == "darwin" else turn


class Notches:
    """Adds up the parts of a notch that a touchpad sends.

    A notch counts as it begins, since a Mac sends only a tenth for one slow click of a wheel.
    """

    def __init__(self) -> None:
        #: The part of a notch that has been counted and has yet to come, and its direction.
        self._ahead, self._sign = 0.0, 0
        self._moved_at = 0.0

    def after(self, up: float) -> int:
        """How many notches this movement begins, with its sign."""
        if not up:
            return 0
        sign, now = 1 if up > 0 else -1, monotonic()
        if sign != self._sign or now - self._moved_at > REST:
            self._ahead = 0
        count = math.ceil(round(abs(up) - self._ahead, 6))
        self._ahead += count - abs(up)
        self._sign, self._moved_at = sign, now
        return sign * count
