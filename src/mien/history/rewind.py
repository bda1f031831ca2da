"""Snapshots of the recent past, to go back to."""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from mien.chart.state import check_seconds, to_ticks
from mien.errors import MienError, brief, log
from mien.saves.api import require_idle
from mien.world import Listener, Snapshot, World, internals


class Kept(NamedTuple):
    #: The steps played until then. Unlike `world.steps`, this goes on rising across a load.
    played: int
    #: The step that had just ended. The snapshot's own differs if that step loaded the next level.
    tick: int
    snapshot: Snapshot
    #: The bytes that dropping it would free.
    size: int
    #: Its bytes with all that it shares.
    whole_size: int


class Rewind(Listener):
    """Keeps the last `seconds` of a world, as a snapshot every `interval`, within `max_bytes`.

    You can go `back` and `forward` through them. Once the world is stepped again, the snapshots
    that lay ahead are dropped.
    """

    sees_guesses = False

    def __init__(
        self, world: World, seconds: float = 10, interval: float = 0.1, max_bytes: int = 64 * 2**20
    ) -> None:
        self._check_start(world)
        if not isinstance(max_bytes, int | float):
            raise MienError(f"Rewind's max_bytes is a number, not {max_bytes!r:.60}.")
        rate = internals(world).charts.rate
        self._world, self._max_bytes = world, max_bytes
        self._every = max(1, to_ticks(check_seconds(interval, "Rewind's interval"), rate))
        self._span = to_ticks(check_seconds(seconds, "Rewind's length"), rate)
        self._snapshots: deque[Kept] = deque()
        self._played = self._size = 0
        #: The tick that has just ended, while its `after_tick` functions run.
        self._ending_tick: int | None = None
        #: What `_played` was at the last save or snapshot. The next snapshot is timed from then,
        #: because it reorders sets: a world that was saved and a world that loads the save must
        #: both do that at the same ticks, or their futures would differ.
        self._timed_from = 0
        #: Whether to take a snapshot when the tick ends, whatever the interval says.
        self._is_due = False
        #: The index of the snapshot that the world is at, or None once it has moved on.
        self._at: int | None = None
        #: Set during this Rewind's own restores and snapshots, which the world reports to it just
        #: as it reports the game's.
        self._going_to: int | None = None
        self._is_taking = False
        self._has_warned = False
        self._take_scheduled()
        internals(world).listeners.append(self)

    @property
    def ticks(self) -> list[int]:
        """`world.steps` at each snapshot, oldest first. With no `Pause`, that is its tick."""
        return [kept.tick for kept in self._snapshots]

    @property
    def size(self) -> int:
        """Bytes of snapshots held."""
        return self._size

    def back(self, count: int = 1) -> bool:
        """Go back this many snapshots, or to the oldest. False if it was there already."""
        return self._scrub(-_check_whole(count, "back"))

    def forward(self, count: int = 1) -> bool:
        """Undo `back`. False if it was at the newest snapshot already."""
        return self._scrub(_check_whole(count, "forward"))

    def go_to(self, tick: int) -> None:
        """Go to the snapshot of a tick that is in `ticks`. Of several, it takes the newest."""
        ticks = self.ticks
        if tick not in ticks:
            _check_whole(tick, "go_to")
            nearest = min(ticks, key=lambda other: abs(other - tick))
            raise MienError(
                f"There is no snapshot of tick {brief(tick)}. The nearest is {nearest}."
            )
        played = next(kept.played for kept in reversed(self._snapshots) if kept.tick == tick)
        self._keep_present()
        self._restore(next(i for i, kept in enumerate(self._snapshots) if kept.played >= played))

    def clear(self) -> None:
        """Forget the past, so that `back` can go no further than now."""
        self._at = None
        with suppress(MienError):  # if the world cannot be copied, the next snapshot will raise
            self._take()
        while len(self._snapshots) > 1:
            self._drop_oldest()

    def close(self) -> None:
        """Stop taking snapshots."""
        if self in internals(self._world).listeners:
            internals(self._world).listeners.remove(self)

    def before_tick(self) -> None:
        self._drop_future()

    def after_tick(self) -> None:
        self._played += 1
        self._ending_tick = self._world.steps

    def at_rest(self) -> None:
        """A snapshot waits until now, so that it has what the `after_tick` functions did."""
        waited = self._played - max(self._last_taken(), self._timed_from)
        try:
            if (self._is_due or waited >= self._interval()) and self._at is None:
                self._take_scheduled()
        finally:
            self._ending_tick = None

    def after_reorder(self) -> None:
        """A save puts the next snapshot off. A game that saves at every tick must still get one."""
        self._timed_from = self._played
        is_late = self._played - self._last_taken() >= self._interval()
        if not is_late or self._at is not None or self._is_taking:
            return
        if self._ending_tick is not None:  # more `after_tick` functions may follow
            self._is_due = True
        elif not internals(self._world).busy:
            with suppress(MienError):
                self._take_scheduled()

    def after_load(self) -> None:
        if self._going_to is not None:
            self._at = self._going_to
            return
        self._drop_future()
        self._is_due = True
        if self._ending_tick is None:
            self._played += 1
            with suppress(MienError):  # the load has succeeded, so leave the error to the next tick
                self._take_scheduled()

    def after_match(self) -> None:
        self.clear()

    def after_reload(self) -> None:
        """The past may have states that the new machines lack."""
        self.clear()

    # `BackgroundRewind` overrides these three, and `_append`.

    def _check_start(self, world: World) -> None:
        require_idle(world, "start a Rewind")

    def _interval(self) -> int:
        """The ticks between snapshots."""
        return self._every

    def _take_scheduled(self) -> None:
        self._take()

    def _wait_an_interval(self) -> None:
        self._timed_from, self._is_due = self._played, False

    def _last_taken(self) -> int:
        return self._snapshots[-1].played if self._snapshots else -self._interval()

    def _scrub(self, offset: int) -> bool:
        at = self._keep_present()
        index = min(max(at + offset, 0), len(self._snapshots) - 1)
        if index != at:
            self._restore(index)
        return index != at

    def _keep_present(self) -> int:
        """Snapshot the present before leaving it, so that scrubbing can come back to it."""
        require_idle(self._world, "rewind")
        internals(self._world).require_free("rewind")
        if self._at is None:
            self._take(expire=False)
            self._at = len(self._snapshots) - 1
        return self._at

    def _restore(self, index: int) -> None:
        """`after_load` sets `_at`, since a watcher may raise when the world has already changed."""
        self._going_to = index
        try:
            self._world.restore(self._snapshots[index].snapshot)
        finally:
            self._going_to = None

    def _take(self, expire: bool = True) -> None:
        try:
            self._is_taking = True
            snapshot = self._world.snapshot()
        finally:
            self._is_taking = False
        self._append(snapshot)
        self._is_due = False
        kept, start = self._snapshots, self._played - self._span
        while expire and len(kept) > 1 and kept[1].played <= start:
            self._drop_oldest()
        self._fit_max_bytes()

    def _append(self, snapshot: Snapshot) -> None:
        kept = self._snapshots
        # It shares much with the last, so it is quicker to measure only what has changed.
        size, last = 0, kept[-1] if kept else None
        if last:
            only_in_last = last.snapshot.size(beside=snapshot)
            size = last.whole_size - only_in_last
        size += snapshot.size(beside=last.snapshot if last else None)
        if size > self._max_bytes:
            raise MienError(
                f"One snapshot of this world takes {size:,} bytes. Raise Rewind's max_bytes."
            )
        if last and last.played == self._played:
            self._drop_newest()
            return self._append(snapshot)
        if last:  # what two snapshots share is counted for the newer, which is dropped later
            kept[-1] = last._replace(size=only_in_last)
            self._size += only_in_last - last.size
        tick = snapshot.steps if self._ending_tick is None else self._ending_tick
        kept.append(Kept(self._played, tick, snapshot, size, size))
        self._size += size

    def _fit_max_bytes(self) -> None:
        if self._size <= self._max_bytes:
            return
        while self._size > self._max_bytes:
            self._drop_oldest()
        ticks = self._played - self._snapshots[0].played
        if ticks < self._span and not self._has_warned:
            self._has_warned = True
            dt = self._world.dt
            log.warning(
                f"Rewind has only {ticks * dt:.1f} of its {self._span * dt:g} seconds, since "
                f"they fill its {self._max_bytes / 2**20:.3g} MiB. For more, use a Rewind "
                "with a greater max_bytes or interval."
            )

    def _drop_future(self) -> None:
        """Play goes on from the snapshot that the world is at."""
        if self._at is not None:
            while len(self._snapshots) > self._at + 1:
                self._drop_newest()
            self._played = self._timed_from = self._snapshots[-1].played
            self._at = None

    def _drop_oldest(self) -> None:
        self._size -= self._snapshots.popleft().size

    def _drop_newest(self) -> None:
        self._size -= self._snapshots.pop().size


def _check_whole(number: int, method: str) -> int:
    if not isinstance(number, int):
        raise MienError(f"Rewind.{method}() takes a whole number, not {brief(number)}.")
    return number
