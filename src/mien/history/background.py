"""A rewind that can always be on, as the inspector's is."""

from collections.abc import Callable

from mien.codec import layout_of, reachable
from mien.errors import MienError
from mien.history.rewind import Rewind
from mien.world import World, internals, pairs_in

#: A large world waits a tick for every so many objects that it has.
OBJECTS_A_TICK = 300


class BackgroundRewind(Rewind):
    """It takes fewer snapshots of a large world, and none while `is_wanted()` is false.

    A snapshot puts sets in order, so its time has to follow from the world, and not from a clock.
    """

    def __init__(self, world: World, is_wanted: Callable[[], bool]) -> None:
        self._is_wanted = is_wanted
        super().__init__(world)
        self._set_interval()

    def _check_start(self, world: World) -> None:
        """A hook may show a view. Its first snapshot then waits for the end of the tick."""

    def _take_unasked(self) -> None:
        if self._is_wanted():
            try:
                self._take()
            except MienError:  # for what cannot be saved; `back` meets it too, and says so
                self._reordered = self._played
                self._is_due = False

    def after_reorder(self) -> None:
        self._set_interval()
        super().after_reorder()

    def after_load(self) -> None:
        self._set_interval()
        super().after_load()

    def _set_interval(self) -> None:
        columns = internals(self._world).contents().columns
        objects = reachable(component for _, component in pairs_in(columns)).values()
        count = sum(layout_of(type(each)).can_change for each in objects)
        self._interval = max(self._shortest, count // OBJECTS_A_TICK)
