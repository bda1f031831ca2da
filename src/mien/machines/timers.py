"""Which entities have a timer due at which tick. One that waits costs nothing until then."""

from mien.machines.record import NEVER


class TimerQueue:
    """The clock visits every tick, so a dict does a heap's job, and can cancel at once too."""

    def __init__(self, tick: int) -> None:
        self._by_tick: dict[int, set[int]] = {}
        #: Those due by `_tick`. Each stays here until it is moved, so an error loses no timer.
        self._due: set[int] = set()
        self._tick = tick

    def move(self, entity: int, old: int, new: int) -> None:
        """An entity's next due tick has changed. Either may be `NEVER`."""
        if old <= self._tick:
            self._due.discard(entity)
        elif old != NEVER:
            entities = self._by_tick[old]
            entities.discard(entity)
            if not entities:
                del self._by_tick[old]
        if new <= self._tick:
            self._due.add(entity)
        elif new in self._by_tick:
            self._by_tick[new].add(entity)
        elif new != NEVER:
            self._by_tick[new] = {entity}

    def due_by(self, tick: int) -> list[int]:
        self._due = self._due.copy()  # a set that was once large stays slow to go through
        while self._tick < tick:
            self._tick += 1
            self._due.update(self._by_tick.pop(self._tick, ()))
        return sorted(self._due)
