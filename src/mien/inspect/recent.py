"""What has lately happened in a world, noted only while someone is looking."""

from collections import deque

from mien.chart.events import Change
from mien.world import Listener, World, internals


class Recent(Listener):
    """Each entity's last transitions and unwanted events. It also turns on system timing."""

    def __init__(self, world: World) -> None:
        self._world, self._inner = world, internals(world)
        self._changes: dict[int, deque[Change]] = {}
        self._ignored: dict[int, deque[tuple[int, str]]] = {}
        self._stop_observing = world.observe(self._on_change)
        self._inner.listeners.append(self)
        self._inner.costs = {}

    def close(self) -> None:
        self._stop_observing()
        self._inner.listeners.remove(self)
        self._inner.costs = None

    def changes(self, entity: int) -> list[Change]:
        """An entity's last transitions, without those that a rewind has put in the future."""
        return [each for each in self._changes.get(entity, ()) if each.tick <= self._world.tick]

    def ignored(self, entity: int) -> list[tuple[int, str]]:
        """The ticks and names of events that no transition took."""
        return [each for each in self._ignored.get(entity, ()) if each[0] <= self._world.tick]

    def _on_change(self, change: Change) -> None:
        if change.cause == "despawn":
            self._changes.pop(change.entity, None)
            self._ignored.pop(change.entity, None)
        else:
            self._changes.setdefault(change.entity, deque(maxlen=5)).append(change)

    def after_ignored(self, entity: int, event: object) -> None:
        if self._world.exists(entity):
            recent = self._ignored.setdefault(entity, deque(maxlen=3))
            recent.append((self._world.tick, type(event).__name__))
