"""Hearing a sound or seeing a burst once, though a rollback runs its tick again."""

from collections import deque

from mien.world import Listener, World, internals

#: A rollback may put a blow off by a few ticks. Up to this many, it counts as the same blow.
LATE = 10
#: An undone blow that is more ticks ahead than this is from before the game's clock was set back.
EARLY = 990


class Once(Listener):
    def __init__(self, world: World) -> None:
        self._world = world
        #: The sounds or bursts that have come, and those that a rollback has undone, with ticks.
        self._recent = deque[tuple[int, object]](maxlen=2000)
        self._undone: list[tuple[int, object]] = []
        internals(world).listeners.append(self)

    def close(self) -> None:
        internals(self._world).listeners.remove(self)

    def before_rollback(self, steps: int) -> None:
        while self._recent and self._recent[-1][0] > steps:
            self._undone.insert(0, self._recent.pop())

    def is_new(self, thing: object) -> bool:
        inner = internals(self._world)
        if not inner.match:
            return True
        # `world.steps` goes up only after the systems have run.
        tick = self._world.steps + 1 if inner.is_in_systems else self._world.steps
        self._undone = [(at, it) for at, it in self._undone if tick - LATE <= at <= tick + EARLY]
        self._recent.append((tick, thing))
        earlier = next((each for each in self._undone if each[1] == thing), None)
        if earlier:
            self._undone.remove(earlier)
        return earlier is None
