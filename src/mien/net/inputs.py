"""One player's inputs, tick by tick."""

from mien.world import PlayerInput


class InputQueue:
    def __init__(self, delay: int) -> None:
        """Before `delay`, nothing is held."""
        #: The inputs of all ticks before this one are known.
        self.known = delay
        self._inputs = {tick: PlayerInput() for tick in range(-1, delay)}

    def at(self, tick: int) -> PlayerInput:
        """Or if it is not known, a guess that it goes on as it was."""
        return self._inputs[tick] if tick < self.known else self._inputs[self.known - 1].continued()

    def add(self, new: PlayerInput) -> None:
        self._inputs[self.known] = new
        self.known += 1

    def since(self, first: int) -> list[PlayerInput | None]:
        """For a packet. Each that only continues the one before is None."""
        inputs = self._inputs
        return [
            None if inputs[tick] == inputs[tick - 1].continued() else inputs[tick]
            for tick in range(first, self.known)
        ]

    def extend(self, first: int, sent: list[PlayerInput | None], limit: int) -> None:
        """From a packet, which may repeat what is known, up to the tick `limit`."""
        for new in sent[self.known - first : max(limit - first, 0)] if first <= self.known else ():
            self.add(new or self.at(self.known))

    def forget_before(self, tick: int) -> None:
        """It keeps one more, which the next may continue."""
        while (oldest := next(iter(self._inputs))) < tick - 1:
            del self._inputs[oldest]
