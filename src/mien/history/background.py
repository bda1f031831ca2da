"""A rewind that can always be on, as the inspector's is."""

from collections.abc import Callable
from functools import partial

from mien.errors import MienError
from mien.history.rewind import Rewind
from mien.world import Snapshot, World, internals

#: A world with 3,000 objects that can change gets a snapshot every 10 ticks.
OBJECTS_A_TICK = 300


class BackgroundRewind(Rewind):
    """It takes fewer snapshots of a large world, and none while `is_wanted()` is false.

    The interval goes by a count of objects, and not by how long a snapshot takes. A snapshot
    reorders sets, so it has to come at the same tick on every computer.
    """

    def __init__(self, world: World, is_wanted: Callable[[], bool]) -> None:
        self._is_wanted, self._count_objects = is_wanted, partial(_count_objects, world)
        self._objects = 0
        super().__init__(world)
        self._objects = self._count_objects()

    def after_reorder(self) -> None:
        if not self._is_taking:
            self._objects = self._count_objects()
        super().after_reorder()

    def after_load(self) -> None:
        self._objects = self._count_objects()
        super().after_load()

    def _append(self, snapshot: Snapshot) -> None:
        self._objects = snapshot.count_objects()
        super()._append(snapshot)

    def _check_start(self, world: World) -> None:
        """It may start during a tick, as when a hook shows a view. Its first snapshot waits."""

    def _interval(self) -> int:
        return max(super()._interval(), self._objects // OBJECTS_A_TICK)

    def _take_scheduled(self) -> None:
        if self._is_wanted():
            try:
                super()._take_scheduled()
            except MienError:  # a world that cannot be saved plays on, and `back` says why
                self._wait_an_interval()


def _count_objects(world: World) -> int:
    """Not by `world.snapshot`, which would put sets in order."""
    inner = internals(world)
    try:
        return Snapshot(inner.contents(), world.random, inner.charts.rate).count_objects()
    except MienError:
        return sum(map(len, inner.contents().columns.values()))
