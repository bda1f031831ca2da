"""The player's input as plain data, which a save and a replay can hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Input:
    """A resource with the named actions of this tick. A view, a bot or a test feeds it."""

    held: frozenset[str] = frozenset()
    #: Those that went down, and up, since the last tick.
    pressed: frozenset[str] = frozenset()
    released: frozenset[str] = frozenset()
    #: The mouse, in world coordinates.
    pointer: tuple[float, float] = (0.0, 0.0)
    #: How many ticks a press waits to be taken, and how many each has left.
    patience: int = 8
    waiting: dict[str, int] = field(default_factory=dict)

    def feed(self, held: Iterable[str], tapped: Iterable[str] = ()) -> None:
        """Call once before each tick. `tapped` went down since the last, even if up again."""
        now, taps = frozenset(held), frozenset(tapped)
        self.pressed = taps | (now - self.held)
        self.released = (self.held | taps) - now
        self.held = now
        self.waiting = {action: left - 1 for action, left in self.waiting.items() if left > 1}
        self.waiting.update(dict.fromkeys(sorted(self.pressed), self.patience))

    def buffered(self, action: str) -> bool:
        """Whether it was pressed just now or a moment ago, and has not been taken."""
        return action in self.waiting

    def take(self, action: str) -> bool:
        """As `buffered`, and use the press up."""
        return self.waiting.pop(action, None) is not None

    def axis(self, negative: str, positive: str) -> int:
        """-1, 0 or 1, from two held actions."""
        return (positive in self.held) - (negative in self.held)
