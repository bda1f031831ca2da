"""The machine states of a whole world, and what is derived from them."""

from collections.abc import Iterable

from mien.chart.graph import Slot
from mien.machines.record import NEVER
from mien.machines.state import MachineState


class TimerQueue:
    """Which entities have a timer due at which tick. A timer that waits costs nothing.

    The clock visits every tick, so a dict by tick does a heap's job, and can also cancel a timer.
    """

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


class StateTable(dict[int, MachineState]):
    """By entity. Read it as a dict, and write only with `add`, `put` and `delete`."""

    def __init__(self, states: Iterable[MachineState], tick: int) -> None:
        self.timers = TimerQueue(tick)
        #: By child entity: whose child it is, and under which name.
        self.bindings: dict[int, list[tuple[int, str]]] = {}
        for state in states:
            self.add(state)

    def add(self, state: MachineState) -> None:
        self[state.entity] = state
        if state.next_due != NEVER:
            self.timers.move(state.entity, NEVER, state.next_due)
        for name, host in state.children.items():
            self.bindings.setdefault(host, []).append((state.entity, name))

    def put(self, state: MachineState) -> None:
        """Replace an entity's state with a later one of the same chart."""
        entity = state.entity
        was_due = self[entity].next_due
        self[entity] = state
        if state.next_due != was_due:
            self.timers.move(entity, was_due, state.next_due)

    def delete(self, entity: int) -> MachineState:
        state = self.pop(entity)
        self.timers.move(entity, state.next_due, NEVER)
        for name, host in state.children.items():
            self.bindings[host].remove((entity, name))
            if not self.bindings[host]:
                del self.bindings[host]
        return state

    def is_child(self, entity: int) -> bool:
        return entity in self.bindings

    def bound_with(self, entity: int) -> list[int]:
        """Its children, and the entities whose child it is."""
        children = self[entity].children.values() if entity in self else ()
        return [*children, *(owner for owner, _ in self.bindings.get(entity, ()))]

    def declarer(self, entity: int, cls: type) -> tuple[MachineState, list[Slot]] | None:
        """Whose states put this type on the entity, which may be its child, and by which slots."""
        state = self.get(entity)
        if state and (slots := state.chart.declared.get((None, cls))):
            return state, slots
        for owner, child in self.bindings.get(entity, ()):
            if slots := self[owner].chart.declared.get((child, cls)):
                return self[owner], slots
        return None
