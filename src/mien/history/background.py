"""A rewind that can always be on, since the game cannot tell that it is there."""

from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from mien.errors import MienError
from mien.history.rewind import Rewind
from mien.world import Snapshot, World, core_of, engine_of

#: After a snapshot it waits this many times as long, which keeps it under a twentieth of the time.
REST = 24
#: A snapshot as quick as this is a hundredth of its interval, and needs no waiting.
QUICK = 0.001
#: A guess for the first snapshot.
SECONDS_AN_ENTITY = 5e-6


class BackgroundRewind(Rewind):
    """It takes fewer snapshots of a large world, and none while `is_wanted()` is false."""

    def __init__(self, world: World, is_wanted: Callable[[], bool]) -> None:
        self._is_wanted = is_wanted
        self._cost = SECONDS_AN_ENTITY * len(core_of(world).store.entities())
        self._ended_at = perf_counter()
        super().__init__(world)

    def _check_start(self, world: World) -> None:
        """A hook may show a view. Its first snapshot then waits for the end of the tick."""

    def _take_unasked(self) -> None:
        started = perf_counter()
        is_rested = self._cost < QUICK or started - self._ended_at > REST * self._cost
        if is_rested and self._is_wanted():
            with suppress(MienError):  # for what cannot be saved; `back` meets it too, and says so
                self._take()
            self._ended_at = perf_counter()
            self._cost = self._ended_at - started

    def after_reorder(self) -> None:
        """Its snapshots leave sets alone, so when it takes them does not matter."""

    def _snapshot(self) -> Snapshot:
        """Putting sets in order, at moments that depend on the clock, would change the game."""
        engine_of(self._world).require_whole("take a snapshot")
        return Snapshot(engine_of(self._world), reorder=False)
