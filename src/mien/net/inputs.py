"""One player's inputs, tick by tick."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from msgspec.structs import replace

from mien.net.packets import fits
from mien.world import HALF_WAY, Choice, PlayerInput

T = TypeVar("T")
#: How many presses, clicks or drags are kept while the session waits. More would come as a burst.
MOST_KEPT = 8


class InputQueue:
    def __init__(self, delay: int) -> None:
        """The ticks before `delay` start with empty inputs, since no input can arrive for them."""
        #: The inputs of all ticks before this one are known.
        self.known = delay
        #: What the last known input continues as.
        self._guess = PlayerInput()
        self._inputs = dict.fromkeys(range(delay), self._guess)
        #: The same, but only those that do more than continue the one before.
        self._changes: dict[int, PlayerInput] = {}

    def at(self, tick: int) -> PlayerInput:
        """A tick's input. If that is not known, a guess that the last known one continues."""
        return self._inputs[tick] if tick < self.known else self._guess

    def add(self, new: PlayerInput | None) -> None:
        """One that equals the guess is not sent, so all use the guess: 0.0 and -0.0 are equal."""
        if new is None or new == self._guess:
            self._inputs[self.known] = self._guess
        else:
            self._inputs[self.known] = self._changes[self.known] = new
            self._guess = new.continued()
        self.known += 1

    def since(self, first: int) -> list[PlayerInput | None]:
        """The inputs to put in a packet. One that only continues the one before is None."""
        return list(map(self._changes.get, range(first, self.known)))

    def extend(self, first: int, sent: list[PlayerInput | None], limit: int) -> None:
        """Add a packet's inputs, from the first that is not yet known up to the tick `limit`."""
        if first > self.known:  # they would leave a gap
            return
        for new in sent[self.known - first : max(limit - first, 0)]:
            self.add(new)

    def forget_before(self, tick: int) -> None:
        for old in range(self.known - len(self._inputs), min(tick, self.known)):
            del self._inputs[old]
            self._changes.pop(old, None)


class Unsent:
    """What this computer's player has done since their last input, as not every step makes one."""

    def __init__(self) -> None:
        #: The last step's input.
        self._last = PlayerInput()
        #: The same, with the presses, clicks and drags of the earlier steps added.
        self._all = PlayerInput()

    def keep(self, now: PlayerInput, sent: PlayerInput) -> None:
        """Add this step's input, leaving out whatever has already gone out in `sent`."""
        pressed: Collection[str] = now.pressed
        if not pressed and now.held != self._last.held:
            pressed = sorted(_down(now) - _down(self._last) - _down(sent))
        if not (pressed or _has_events(now) or _has_events(self._all)):
            self._last = self._all = now
            return
        merged = PlayerInput(
            now.held,
            now.pointer,
            _merge(self._all.pressed, pressed, sent.pressed),
            _merge(self._all.clicks, now.clicks, sent.clicks),
            _merge(self._all.drags, now.drags, sent.drags),
        )
        self._last, self._all = now, merged

    def take(self, before: PlayerInput, choices: list[Choice]) -> PlayerInput:
        """The input that follows `before`. It takes the first of `choices`, if that fits."""
        taken = self._take(before)
        if choices and fits(with_choice := replace(taken, choice=choices[0][1:])):
            del choices[0]
            return with_choice
        return taken

    def _take(self, before: PlayerInput) -> PlayerInput:
        now, kept = self._last, self._all
        self._all = PlayerInput()
        if not (_has_events(now) or _has_events(kept)):
            return now
        # `feed` works presses out from what is held only if it is given none. So to add a kept
        # press, all the others must be named too.
        implied = set(now.pressed) or _down(now) - _down(before)
        if implied.issuperset(kept.pressed):
            pressed = now.pressed
        else:
            pressed = tuple(sorted(implied.union(kept.pressed)))
        merged = PlayerInput(now.held, now.pointer, pressed, kept.clicks, kept.drags)
        return merged if fits(merged) else now


def _has_events(given: PlayerInput) -> bool:
    return bool(given.pressed or given.clicks or given.drags)


def _down(given: PlayerInput) -> set[str]:
    return {name for name, strength in given.held.items() if strength >= HALF_WAY}


def _merge(kept: tuple[T, ...], now: Iterable[T], sent: tuple[T, ...]) -> tuple[T, ...]:
    new = [each for each in now if each not in sent]
    return *(each for each in kept[-MOST_KEPT:] if each not in new), *new
