"""Running a world ahead of its inputs, and again when a guess proves wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from weakref import ref

from mien.errors import MienError
from mien.net.inputs import InputQueue
from mien.world import Match, PlayerInput, Snapshot, World, feed_all, internals


class Tick(NamedTuple):
    inputs: list[PlayerInput]
    after: Snapshot
    has_deferred: bool


class Rollback:
    """Ticks are counted from the start of the match, since a game may set its own clock back."""

    def __init__(self, world: World, queues: Sequence[InputQueue], owner: object) -> None:
        self._world, self._queues, self._inner = world, queues, internals(world)
        if self._inner.match:
            raise MienError("This world is in a match already. Close that session first.")
        self._owner = ref(owner)
        start = world.snapshot()
        for listener in tuple(self._inner.listeners):
            listener.before_match()
        self.match = self._inner.match = Match(start, end_if_dropped=self._end_if_dropped)
        #: How many ticks the world has had. A rollback lowers it.
        self.tick = 0
        #: The last true tick. It and all before it were run with every player's real input.
        self.confirmed = 0
        #: The highest that `tick` has been.
        self.furthest = 0
        #: By number. Tick 0 is the world as the match found it.
        self.ticks = {0: Tick([], start, False)}
        #: A tick that cannot be guessed, since it has raised, or called `after_tick`.
        self._waits_at: int | None = None
        #: Stays set if a tick that was no guess raises, so that `end` undoes the half-run tick.
        self._is_in_tick = False
        #: How many rollbacks there have been, and how many ticks they have undone.
        self.count = self.undone = 0

    @property
    def known(self) -> int:
        """How many ticks have every player's input."""
        return min(queue.known for queue in self._queues)

    @property
    def figures(self) -> str:
        return f"{self.count} rollbacks of {self.undone / (self.count or 1):.1f} ticks"

    def checksum(self, tick: int) -> int:
        return self.ticks[tick].after.checksum % 2**32

    def last_checksums(self, most: int) -> list[int]:
        """The checksums of the newest true ticks, oldest first."""
        ticks = range(self.confirmed - most + 1, self.confirmed + 1)
        return [self.checksum(tick) for tick in ticks if tick in self.ticks]

    def run_to(self, end: int) -> None:
        """Mend any wrong guess, and go on as far towards the tick `end` as it can."""
        with self._stepping():
            while self.confirmed < min(self.known, self.tick):
                if self.ticks[self.confirmed + 1].inputs == self._inputs_at(self.confirmed):
                    self._confirm()
                else:
                    self.count += 1
                    self.undone += self.tick - self.confirmed
                    self._go_back(self.confirmed)
            while self.tick < end and (self.tick < self.known or self._waits_at != self.tick):
                self._run_tick()
                if self.confirmed < min(self.known, self.tick):
                    self._confirm()

    def end(self) -> None:
        """Give the world back, as it was after the last true tick."""
        if self._inner.match is self.match:
            try:
                if self.tick != self.confirmed or self._is_in_tick:
                    with self._stepping():
                        self._go_back(self.confirmed)
            finally:
                self._inner.match = None
                for listener in tuple(self._inner.listeners):
                    listener.after_match()

    def _end_if_dropped(self) -> None:
        if self._owner() is None:
            self.end()

    def forget_before(self, tick: int) -> None:
        while (oldest := next(iter(self.ticks))) < tick:
            del self.ticks[oldest]

    def _inputs_at(self, tick: int) -> list[PlayerInput]:
        return [queue.at(tick) for queue in self._queues]

    def _run_tick(self) -> None:
        match, inputs = self.match, self._inputs_at(self.tick)
        match.is_guess = self.tick >= self.known
        match.has_deferred = False
        match.is_resimulating = self.tick < self.furthest
        self._is_in_tick = True
        try:
            feed_all(inputs, self._world)
            self._world.step()
            after = None if match.is_guess and match.has_deferred else self._world.snapshot()
        except (Exception, SystemExit):
            if not match.is_guess:
                raise
            after = None
        self._is_in_tick = False
        if after is None:
            self._waits_at = self.tick
            return self._go_back(self.tick)
        self.tick += 1
        self.ticks[self.tick] = Tick(inputs, after, match.has_deferred)
        self.furthest = max(self.furthest, self.tick)

    def _confirm(self) -> None:
        self.confirmed += 1
        self.match.last_true_world = self.ticks[self.confirmed].after
        for listener in self.match.hidden:
            listener.after_true_tick(*self.ticks[self.confirmed])

    def _go_back(self, tick: int) -> None:
        self.tick = tick
        self.match.is_resimulating = True
        self.match.has_deferred = False
        self.match.restores += 1
        for listener in tuple(self._inner.listeners):
            listener.before_rollback(self.ticks[tick].after.tick)
        self._world.restore(self.ticks[tick].after)

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        """Sets aside the listeners that must not see guesses, such as a Recorder."""
        listeners, match = self._inner.listeners, self.match
        match.hidden = [each for each in listeners if not each.sees_guesses]
        listeners[:] = [each for each in listeners if each.sees_guesses]
        match.is_stepping = True
        try:
            yield
        finally:
            listeners += match.hidden
            match.hidden = []
            match.is_stepping = match.is_guess = match.is_resimulating = False
