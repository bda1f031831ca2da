"""Snapshots of the recent past, to go back to."""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from mien.chart.state import check_seconds, to_ticks
from mien.errors import MienError, brief, log
from mien.saves.api import require_idle
from mien.world import Listener, Snapshot, World, internals


class Kept(NamedTuple):
    #: The ticks played until then, which a load does not set back.
    played: int
    #: The tick that had just ended. An `after_tick` function may have loaded another since.
    tick: int
    snapshot: Snapshot
    #: The bytes that dropping it would free.
    size: int


class Rewind(Listener):
    """Keeps the last `seconds` of a world, as a snapshot every `interval`, within `max_bytes`.

    Going back restores what really was. Scrub either way; the next tick drops what lay ahead.
    """

    def __init__(
        self, world: World, seconds: float = 10, interval: float = 0.1, max_bytes: int = 64 * 2**20
    ) -> None:
        self._check_start(world)
        if not isinstance(max_bytes, int | float):
            raise MienError(f"Rewind's max_bytes is a number, not {max_bytes!r:.60}.")
        rate = internals(world).charts.rate
        self._world, self._max_bytes = world, max_bytes
        self._interval = max(1, to_ticks(check_seconds(interval, "Rewind's interval"), rate))
        self._shortest = self._interval
        self._span = to_ticks(check_seconds(seconds, "Rewind's length"), rate)
        self._snapshots: deque[Kept] = deque()
        self._played = self._size = 0
        #: The tick that has just ended, while its `after_tick` functions run.
        self._ended: int | None = None
        self._is_due = False
        #: The snapshot that the world is at, or None once it has moved on.
        self._at: int | None = None
        self._restoring = self._is_taking = self._has_warned = False
        #: When sets were last put in order. Snapshots do that too, so they are timed from then:
        #: a world that goes on from a save, and one that loads it, take theirs at the same ticks.
        self._reordered = 0
        self._take_unasked()
        internals(world).listeners.append(self)

    def _check_start(self, world: World) -> None:
        require_idle(world, "start a Rewind")

    @property
    def ticks(self) -> list[int]:
        """The world's tick at each snapshot, oldest first."""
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
        """Go to the newest snapshot of one of `ticks`."""
        ticks = self.ticks
        if tick not in ticks:
            _check_whole(tick, "go_to")
            nearest = min(ticks, key=lambda other: abs(other - tick))
            raise MienError(
                f"There is no snapshot of tick {brief(tick)}. The nearest is {nearest}."
            )
        played = self._snapshots[len(ticks) - 1 - ticks[::-1].index(tick)].played
        self._keep_present()
        self._restore(next(i for i, kept in enumerate(self._snapshots) if kept.played >= played))

    def close(self) -> None:
        """Stop taking snapshots."""
        if self in internals(self._world).listeners:
            internals(self._world).listeners.remove(self)

    def before_tick(self) -> None:
        if self._at is not None:
            while len(self._snapshots) > self._at + 1:
                self._size -= self._snapshots.pop().size
            self._played, self._at = self._snapshots[-1].played, None
            self._reordered = self._played

    def after_tick(self) -> None:
        self._played += 1
        self._ended = self._world.tick

    def at_rest(self) -> None:
        """Taken any sooner, a snapshot would lack what the `after_tick` functions do."""
        is_due = self._is_due or self._played - max(self._last(), self._reordered) >= self._interval
        try:
            if is_due and self._at is None:
                self._take_unasked()
        finally:
            self._ended = None

    def after_reorder(self) -> None:
        self._reordered = self._played
        is_late = self._played - self._last() >= self._interval  # saves keep putting it off
        if not is_late or self._at is not None or self._is_taking:
            return
        if self._ended is not None:  # more `after_tick` functions may follow
            self._is_due = True
        elif not internals(self._world).busy:
            with suppress(MienError):
                self._take_unasked()

    def _last(self) -> int:
        return self._snapshots[-1].played if self._snapshots else -self._interval

    def after_load(self) -> None:
        if self._restoring:
            return
        self.before_tick()
        self._is_due = True
        if self._ended is None:
            self._played += 1
            with suppress(MienError):  # the load is done by now, and the next tick will say it
                self._take_unasked()

    def after_reload(self) -> None:
        """The past may have states that are gone now."""
        self._at = None
        with suppress(MienError):  # the reload is done by now, and the next snapshot will say it
            self._take()
        while len(self._snapshots) > 1:
            self._size -= self._snapshots.popleft().size

    def _scrub(self, offset: int) -> bool:
        at = self._keep_present()
        index = min(max(at + offset, 0), len(self._snapshots) - 1)
        if index != at:
            self._restore(index)
        return index != at

    def _keep_present(self) -> int:
        """Snapshot the present before leaving it, so that scrubbing can come back to it."""
        require_idle(self._world, "rewind")
        if self._at is None:
            self._take(expire=False)
            self._at = len(self._snapshots) - 1
        return self._at

    def _restore(self, index: int) -> None:
        self._restoring = True
        try:
            self._world.restore(self._snapshots[index].snapshot)
        finally:
            self._restoring = False
        self._at = index

    def _take_unasked(self) -> None:
        self._take()

    def _take(self, expire: bool = True) -> None:
        try:
            self._is_taking = True
            snapshots, snapshot = self._snapshots, self._world.snapshot()
        finally:
            self._is_taking = False
        size = snapshot.size()
        if size > self._max_bytes:
            raise MienError(
                f"One snapshot of this world takes {size:,} bytes. Raise Rewind's max_bytes."
            )
        if snapshots and snapshots[-1].played == self._played:
            self._size -= snapshots.pop().size
        if snapshots:  # the last one no longer shares everything with the world
            last = snapshots.pop()
            snapshots.append(last._replace(size=last.snapshot.size(beside=snapshot)))
            self._size += snapshots[-1].size - last.size
        tick = snapshot.tick if self._ended is None else self._ended
        snapshots.append(Kept(self._played, tick, snapshot, size))
        self._size, self._is_due = self._size + size, False
        while expire and len(snapshots) > 1 and snapshots[1].played <= self._played - self._span:
            self._size -= snapshots.popleft().size
        while self._size > self._max_bytes:
            self._size -= snapshots.popleft().size
            ticks = self._played - snapshots[0].played
            if ticks < self._span and self._size <= self._max_bytes and not self._has_warned:
                self._has_warned, dt = True, self._world.dt
                log.warning(
                    f"Rewind has only {ticks * dt:.1f} of its {self._span * dt:g} seconds, since "
                    f"they fill its {self._max_bytes / 2**20:.3g} MiB. For more, use a Rewind "
                    "with a greater max_bytes or interval."
                )


def _check_whole(number: int, method: str) -> int:
    if not isinstance(number, int):
        raise MienError(f"Rewind.{method}() takes a whole number, not {brief(number)}.")
    return number
