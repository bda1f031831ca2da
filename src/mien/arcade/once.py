"""Hearing a sound or seeing a burst once, though a rollback runs its tick again."""

from collections import deque

from mien.world import Listener, World, internals

#: A rollback may put a blow off by a few ticks. Up to this many, it counts as the same blow.
LATE = 10


class Once(Listener):
    def __init__(self, world: World) -> None:
        self._world = world
        #: Each with the tick at which it came.
        self._recent = deque[tuple[int, object]](maxlen=500)
        self._undone: list[tuple[int, object]] = []
        internals(world).listeners.append(self)

    def close(self) -> None:
        internals(self._world).listeners.remove(self)

    def before_rollback(self, tick: int) -> None:
        while self._recent and self._recent[-1][0] > tick:
            self._undone.insert(0, self._recent.pop())

    def is_new(self, thing: object) -> bool:
        inner = internals(self._world)
        if not inner.match:
            return True
        tick = self._world.tick + inner.is_in_systems
        self._undone = [each for each in self._undone if 0 <= each[0] + LATE - tick <= 100 * LATE]
        self._recent.append((tick, thing))
        earlier = next((each for each in self._undone if each[1] == thing), None)
        if earlier:
            self._undone.remove(earlier)
        return earlier is None
