"""Running a world ahead of its inputs, and again when a guess proves wrong.

Only some ticks have a snapshot. The others are reached by running on from the one before. A
snapshot puts sets in order, so all players take theirs at the same ticks, and any other is undone.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from weakref import ref

from mien.net.inputs import InputQueue
from mien.world import Listener, Match, PlayerInput, Snapshot, World, feed_all, internals

#: In ticks. With fewer snapshots, a step would cost less and a rollback more.
SNAPSHOT_EVERY = 8
CHECKSUM_EVERY = 8 * SNAPSHOT_EVERY


class Tick(NamedTuple):
    inputs: list[PlayerInput]
    after: Snapshot | None
    #: Whether an `after_tick` function changed the world. If so, there is an `after`.
    was_edited: bool


class Rollback(Listener):
    """Ticks are counted from the start of the match, since a game may set its own clock back."""

    def __init__(
        self, world: World, start: Snapshot, queues: Sequence[InputQueue], owner: object
    ) -> None:
        """`start` is of the world as it is now."""
        self._world, self._queues, self._inner = world, queues, internals(world)
        self._owner = ref(owner)
        for listener in tuple(self._inner.listeners):
            listener.before_match()
        self.match = self._inner.match = Match(start, end_if_dropped=self._end_if_dropped)
        self._inner.listeners.append(self)
        #: How many ticks the world has had. A rollback lowers it.
        self.tick = 0
        #: The last true tick. It and all before it were run with every player's real input.
        self.confirmed = 0
        #: The highest that `tick` has been.
        self.furthest = 0
        #: By number. Tick 0 is the world as the match found it.
        self.ticks = {0: Tick([], start, False)}
        #: Those of the true ticks that players compare, by number.
        self.checksums: dict[int, int] = {}
        #: A tick that cannot be guessed, since it has raised, or called `after_tick`.
        self._waits_at: int | None = None
        #: Stays set if a tick that was no guess raises, so that `end` undoes the half-run tick.
        self._is_in_tick = False
        #: Whether something that the other players may not have done, such as a save, may have
        #: changed the order of the world's sets since its last tick.
        self._is_disturbed = False
        #: The world's `_summary` before the `after_tick` functions of the tick that is being run.
        self._unedited: tuple[int, int] | None = None
        #: Starts the game again, once every player has asked for a rematch.
        self.restart: Callable[[], object] = lambda: None
        #: Set when a true tick closes the session, so that no other is run.
        self.is_closing = False
        #: How many rollbacks there have been, and how many ticks they have undone.
        self.count = self.undone = 0

    @property
    def known(self) -> int:
        """How many ticks have every player's input."""
        return min([queue.known for queue in self._queues])

    @property
    def figures(self) -> str:
        return f"{self.count} rollbacks of {self.undone / (self.count or 1):.1f} ticks"

    def last_checksums(self, most: int) -> list[int]:
        """The newest that it still has, oldest first."""
        return list(self.checksums.values())[-most:]

    def run_to(self, end: int) -> None:
        """Mend any wrong guess, and go on as far towards the tick `end` as it can."""
        known = self.known
        self._start_stepping()
        try:
            while self.confirmed < known and self.confirmed < self.tick:
                if self.ticks[self.confirmed + 1].inputs == self._inputs_at(self.confirmed):
                    self._confirm()
                else:
                    self.count += 1
                    self.undone += self.tick - self.confirmed
                    self._go_back(self.confirmed)
            while self.tick < end and (self.tick < known or self._waits_at != self.tick):
                if self.is_closing:
                    break
                if self._is_out_of_order():
                    self._go_back(self.tick)
                self._run_tick(is_guess=self.tick >= known)
                if self.confirmed < known and self.confirmed < self.tick:
                    self._confirm()
        finally:
            self._stop_stepping()

    def go_to_true_tick(self) -> bool:
        """Undo the guesses, until the next `run_to`. False if there were none."""
        if self.tick == self.confirmed:
            return False
        self._start_stepping()
        try:
            self._go_back(self.confirmed)
        finally:
            self._stop_stepping()
        return True

    @property
    def rematches(self) -> list[int]:
        """How many each player had asked for by the last true tick."""
        return self._asked(self.confirmed)

    def _asked(self, tick: int) -> list[int]:
        return [each.rematches for each in self.ticks[tick].inputs] or [0] * len(self._queues)

    def disown_after(self, tick: int) -> None:
        """Make the match end at an earlier true tick, which has a snapshot."""
        self.confirmed = tick
        self.checksums = {at: it for at, it in self.checksums.items() if at <= tick}
        self.match.true_inputs = []

    def end(self) -> None:
        """Give the world back, as it was after the last true tick."""
        if self._inner.match is not self.match:
            return
        self._start_stepping()
        try:
            if self.tick != self.confirmed or self._is_in_tick or self._is_out_of_order():
                self._go_back(self.confirmed)
        except BaseException:  # a tick that ran once has failed the second time
            self.disown_after(self._last_snapshot(self.confirmed)[0])
            self._go_back(self.confirmed)
            raise
        finally:
            hidden = self.match.hidden
            self._stop_stepping()
            self._inner.match = None
            self._inner.listeners.remove(self)
            for listener in hidden:
                listener.after_true_ticks(self.match.true_inputs, None, False)
            for listener in tuple(self._inner.listeners):
                listener.after_match()

    def _end_if_dropped(self) -> None:
        if self._owner() is None:
            self.end()

    def forget_before(self, tick: int) -> None:
        """The oldest tick that it keeps is one that players compare, so it has a snapshot."""
        tick -= tick % CHECKSUM_EVERY
        while (oldest := next(iter(self.ticks))) < tick:
            del self.ticks[oldest]
            self.checksums.pop(oldest, None)

    def after_tick(self) -> None:
        if self.match.has_deferred and not self.match.is_guess:
            self._unedited = _summary(self._world.snapshot())

    def after_reorder(self) -> None:
        self._is_disturbed = True

    def _is_out_of_order(self) -> bool:
        """Putting sets in order a second time changes nothing."""
        return self._is_disturbed and self.ticks[self.tick].after is None

    def _inputs_at(self, tick: int) -> list[PlayerInput]:
        return [queue.at(tick) for queue in self._queues]

    def _run_tick(self, is_guess: bool) -> None:
        self._is_in_tick = True
        try:
            ran = self._try_tick(is_guess)
        except (Exception, SystemExit):
            if not is_guess:
                raise
            ran = None
        self._is_in_tick = False
        if ran is None:
            self._waits_at = self.tick
            return self._go_back(self.tick)
        self.tick += 1
        self.ticks[self.tick] = ran
        self.furthest = max(self.furthest, self.tick)

    def _try_tick(self, is_guess: bool) -> Tick | None:
        """None if it has to wait until it is true."""
        inputs = self._inputs_at(self.tick)
        self._step(inputs, is_guess)
        if inputs[0].rematches and min(it.rematches for it in inputs) > min(self._asked(self.tick)):
            return None if is_guess else self._restarted(inputs)
        is_due = (self.tick + 1) % SNAPSHOT_EVERY == 0
        if not self.match.has_deferred:
            return Tick(inputs, self._world.snapshot() if is_due else None, False)
        if is_guess:
            return None
        # A function that changes nothing, as when it saves a score, may run on one computer only.
        after = self._world.snapshot()
        was_edited = _summary(after) != self._unedited
        return Tick(inputs, after if is_due or was_edited else None, was_edited)

    def _restarted(self, inputs: list[PlayerInput]) -> Tick:
        self.match.has_deferred = True  # so that a restore counts as a load, and no rollback
        self.restart()
        return Tick(inputs, self._world.snapshot(), True)

    def _step(self, inputs: list[PlayerInput], is_guess: bool) -> None:
        match = self.match
        match.is_guess, match.is_resimulating = is_guess, self.tick < self.furthest
        match.has_deferred = self._is_disturbed = False
        feed_all(inputs, self._world)
        self._world.step()

    def _confirm(self) -> None:
        self.confirmed += 1
        match, (inputs, after, was_edited) = self.match, self.ticks[self.confirmed]
        match.true_inputs.append(inputs)
        if after is None:
            return
        if self.confirmed % CHECKSUM_EVERY == 0:
            self.checksums[self.confirmed] = after.checksum % 2**32
        since, match.true_inputs, match.last_true_world = match.true_inputs, [], after
        for listener in match.hidden:
            listener.after_true_ticks(since, after, was_edited)

    def _last_snapshot(self, tick: int) -> tuple[int, Snapshot]:
        while (snapshot := self.ticks[tick].after) is None:
            tick -= 1
        return tick, snapshot

    def _go_back(self, tick: int) -> None:
        self.tick, snapshot = self._last_snapshot(tick)
        self.match.is_resimulating = True
        self.match.has_deferred = False
        self.match.restores += 1
        for listener in tuple(self._inner.listeners):
            listener.before_rollback(snapshot.steps)
        self._world.restore(snapshot)
        self._is_in_tick = True
        while self.tick < tick:  # as guesses, so that no `after_tick` function runs again
            self._step(self.ticks[self.tick + 1].inputs, is_guess=True)
            self.tick += 1
        self._is_in_tick = False

    def _start_stepping(self) -> None:
        """Sets aside the listeners that must not see guesses, such as a Recorder."""
        listeners, match = self._inner.listeners, self.match
        match.hidden = [each for each in listeners if not each.sees_guesses]
        for each in match.hidden:
            listeners.remove(each)
        match.is_stepping = True

    def _stop_stepping(self) -> None:
        match = self.match
        self._inner.listeners += match.hidden
        match.hidden = []
        match.is_stepping = match.is_guess = match.is_resimulating = False


def _summary(snapshot: Snapshot) -> tuple[int, int]:
    """A checksum alone is the same whether two equal lists are one object or two."""
    return snapshot.checksum, snapshot.count_objects()
