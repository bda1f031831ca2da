"""Snapshots of the recent past, to go back to."""

import zlib
from collections import deque
from contextlib import suppress

from mien.chart.state import check_seconds, to_ticks
from mien.errors import MienError
from mien.runtime.changes import Tap
from mien.runtime.world import World
from mien.saves.api import loads, require_idle, snapshot


class Rewind(Tap):
    """Keeps the last `seconds` of a world, as a snapshot every `interval`, within `max_bytes`.

    Going back restores what really was. Scrub either way; the next tick drops what lay ahead.
    """

    def __init__(
        self, world: World, seconds: float = 10, interval: float = 0.1, max_bytes: int = 64 * 2**20
    ) -> None:
        require_idle(world, "start a Rewind")
        if not isinstance(max_bytes, int | float):
            raise MienError(f"Rewind's max_bytes is a number, not {max_bytes!r:.60}.")
        rate = world._core.rate
        self._world, self._max_bytes = world, max_bytes
        self._interval = max(1, to_ticks(check_seconds(interval, "Rewind's interval"), rate))
        self._span = to_ticks(check_seconds(seconds, "Rewind's length"), rate)
        #: Each has the ticks played until then, which a load does not set back, and the world's.
        self._snapshots: deque[tuple[int, int, bytes]] = deque()
        self._played = self._size = 0
        #: The snapshot that the world is at, or None once it has moved on.
        self._at: int | None = None
        self._restoring = False
        self._take()
        world._core.taps.append(self)

    @property
    def ticks(self) -> list[int]:
        """The world's tick at each snapshot, oldest first."""
        return [tick for _, tick, _ in self._snapshots]

    @property
    def size(self) -> int:
        """Bytes of snapshots held."""
        return self._size

    def back(self, count: int = 1) -> bool:
        """Go back this many snapshots, or to the oldest. False if it was there already."""
        return self._scrub(-count)

    def forward(self, count: int = 1) -> bool:
        """Undo `back`. False if it was at the newest snapshot already."""
        return self._scrub(count)

    def go_to(self, tick: int) -> None:
        """Go to the newest snapshot of one of `ticks`."""
        ticks = self.ticks
        if tick not in ticks:
            nearest = min(ticks, key=lambda other: abs(other - tick))
            raise MienError(f"There is no snapshot of tick {tick}. The nearest is {nearest}.")
        played = self._snapshots[len(ticks) - 1 - ticks[::-1].index(tick)][0]
        self._keep_present()
        self._restore(next(i for i, kept in enumerate(self._snapshots) if kept[0] >= played))

    def close(self) -> None:
        """Stop taking snapshots."""
        if self in self._world._core.taps:
            self._world._core.taps.remove(self)

    def before_tick(self) -> None:
        if self._at is not None:
            while len(self._snapshots) > self._at + 1:
                self._size -= len(self._snapshots.pop()[2])
            self._played, self._at = self._snapshots[-1][0], None

    def after_tick(self) -> None:
        self._played += 1
        if self._played - self._snapshots[-1][0] >= self._interval:
            self._take()

    def after_load(self) -> None:
        if not self._restoring:
            self.before_tick()
            self._played += 1
            self._take()

    def after_reload(self) -> None:
        """The past may have states that are gone now."""
        self._at = None
        with suppress(MienError):  # the reload is done by now, and the next snapshot will say it
            self._take()
        while len(self._snapshots) > 1:
            self._size -= len(self._snapshots.popleft()[2])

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
            loads(self._world, zlib.decompress(self._snapshots[index][2]))
        finally:
            self._restoring = False
        self._at = index

    def _take(self, expire: bool = True) -> None:
        snapshots = self._snapshots
        data = zlib.compress(snapshot(self._world), 1)
        if len(data) > self._max_bytes:
            raise MienError(
                f"One snapshot of this world takes {len(data):,} bytes. Raise Rewind's max_bytes."
            )
        if snapshots and snapshots[-1][0] == self._played:
            self._size -= len(snapshots.pop()[2])
        snapshots.append((self._played, self._world.tick, data))
        self._size += len(data)
        while self._size > self._max_bytes or (
            expire and len(snapshots) > 1 and snapshots[1][0] <= self._played - self._span
        ):
            self._size -= len(snapshots.popleft()[2])
