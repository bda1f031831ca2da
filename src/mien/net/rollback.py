"""Running a world ahead of its inputs, and again when a guess proves wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mien.errors import MienError
from mien.net.inputs import InputQueue
from mien.world import Listener, Match, PlayerInput, Snapshot, World, feed_all, internals


class Tick(NamedTuple):
    inputs: list[PlayerInput]
    after: Snapshot
    has_deferred: bool


class Rollback:
    """Ticks are counted from the start of the match, since a game may set its own clock back."""

    def __init__(self, world: World, queues: Sequence[InputQueue]) -> None:
        self._world, self._queues, self._inner = world, queues, internals(world)
        if self._inner.match:
            raise MienError("This world is in a match already. Close that session first.")
        start = world.snapshot()
        for listener in tuple(self._inner.listeners):
            listener.before_match()
        self.match = self._inner.match = Match(start)
        #: How many ticks the world has had, how many of those are true, and the most it has had.
        self.tick = self.true = self.furthest = 0
        #: By how many had been run after each.
        self.ticks = {0: Tick([], start, False)}
        #: A tick that cannot be guessed, since it has raised, or called `after_tick`.
        self._waits_at: int | None = None
        #: How many rollbacks there have been, and how many ticks they have undone.
        self.count = self.undone = 0

    @property
    def known(self) -> int:
        return min(queue.known for queue in self._queues)

    def run_to(self, end: int) -> None:
        """Mend any wrong guess, and go on as far towards the tick `end` as it can."""
        with self._stepping() as hidden:
            while self.true < min(self.known, self.tick):
                if self.ticks[self.true + 1].inputs == self._inputs_at(self.true):
                    self._confirm(hidden)
                else:
                    self.count, self.undone = self.count + 1, self.undone + self.tick - self.true
                    self._go_back(self.true)
            while self.tick < end and (self.tick < self.known or self._waits_at != self.tick):
                self._run_tick()
                if self.true < min(self.known, self.tick):
                    self._confirm(hidden)

    def end(self) -> None:
        """Give the world back, as it was after the last true tick."""
        if self._inner.match is self.match:
            if self.tick != self.true:
                with self._stepping():
                    self._go_back(self.true)
            self._inner.match = None
            for listener in tuple(self._inner.listeners):
                listener.after_match()

    def forget_before(self, tick: int) -> None:
        while (oldest := next(iter(self.ticks))) < tick:
            del self.ticks[oldest]

    def _inputs_at(self, tick: int) -> list[PlayerInput]:
        return [queue.at(tick) for queue in self._queues]

    def _run_tick(self) -> None:
        match, inputs = self.match, self._inputs_at(self.tick)
        match.is_guess, match.has_deferred = self.tick >= self.known, False
        match.is_resimulating = self.tick < self.furthest
        try:
            feed_all(inputs, self._world)
            self._world.step()
            after = None if match.is_guess and match.has_deferred else self._world.snapshot()
        except (Exception, SystemExit):
            if not match.is_guess:
                raise
            after = None
        if after is None:
            self._waits_at = self.tick
            return self._go_back(self.tick)
        self.tick += 1
        self.ticks[self.tick] = Tick(inputs, after, match.has_deferred)
        self.furthest = max(self.furthest, self.tick)

    def _confirm(self, hidden: list[Listener]) -> None:
        self.true += 1
        self.match.true = self.ticks[self.true].after
        for listener in hidden:
            listener.after_true_tick(*self.ticks[self.true])

    def _go_back(self, tick: int) -> None:
        self.tick, self.match.is_resimulating, self.match.has_deferred = tick, True, False
        self.match.restores += 1
        for listener in tuple(self._inner.listeners):
            listener.before_rollback(self.ticks[tick].after.tick)
        self._world.restore(self.ticks[tick].after)

    @contextmanager
    def _stepping(self) -> Iterator[list[Listener]]:
        """Those that must not see guesses, as a Recorder must not, are set aside meanwhile."""
        listeners, match = self._inner.listeners, self.match
        hidden = [each for each in listeners if not each.sees_guesses]
        listeners[:], match.is_stepping = [each for each in listeners if each.sees_guesses], True
        try:
            yield hidden
        finally:
            listeners += hidden
            match.is_stepping = match.is_guess = match.is_resimulating = False
