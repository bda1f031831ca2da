"""The machine states of a whole world, and what is derived from them."""

from collections.abc import Iterable

from mien.chart.graph import Slot
from mien.machines.record import NEVER
from mien.machines.state import MachineState
from mien.machines.timers import TimerQueue


class StateTable(dict[int, MachineState]):
    """By entity. Read it as a dict, and write only with `add`, `put` and `delete`."""

    def __init__(self, states: Iterable[MachineState], tick: int) -> None:
        self.timers = TimerQueue(tick)
        #: By child entity: whose child it is, and under which name.
        self._bindings: dict[int, list[tuple[int, str]]] = {}
        for state in states:
            self.add(state)

    def add(self, state: MachineState) -> None:
        self[state.entity] = state
        if state.next_due != NEVER:
            self.timers.move(state.entity, NEVER, state.next_due)
        for name, host in state.children.items():
            self._bindings.setdefault(host, []).append((state.entity, name))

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
            self._bindings[host].remove((entity, name))
            if not self._bindings[host]:
                del self._bindings[host]
        return state

    def is_child(self, entity: int) -> bool:
        return entity in self._bindings

    def bound_with(self, entity: int) -> list[int]:
        """Its children, and the entities whose child it is."""
        children = self[entity].children.values() if entity in self else ()
        return [*children, *(owner for owner, _ in self._bindings.get(entity, ()))]

    def declarer(self, entity: int, cls: type) -> tuple[MachineState, list[Slot]] | None:
        """Whose states put this type on the entity, which may be its child, and by which slots."""
        own = [(entity, None)] if entity in self else []
        for owner, child in (*own, *self._bindings.get(entity, ())):
            if slots := self[owner].chart.declared.get((child, cls)):
                return self[owner], slots
        return None
