"""Trying `when` conditions: every entity's, in order of id, in one tight loop.

There is a row for each active condition, with the function and its arguments ready to call. The
store says which entities it has written to, as it does for a query, and their rows are made again
once a tick. So the rows hold just the states that the systems saw.
"""

from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import call
from typing import Any

from msgspec import Struct

from mien.chart.graph import Edge
from mien.chart.plan import Plan
from mien.machines import MachineState
from mien.store import Chunks, Patch
from mien.world.data.world_data import PerWorld, WorldData
from mien.world.operations.triggers import is_open, is_outranked, plan_for, select
from mien.world.transitions.calls import due, holds, note
from mien.world.transitions.changes import Flicker
from mien.world.transitions.transition import perform


class Row(Struct):
    #: Called with `first`, and with `second` too unless that is None.
    test: Callable[..., object]
    first: object
    second: object
    entity: int
    #: None in a placeholder row, whose `test` is `_always` or `_never`.
    edge: Edge | None
    #: How many more rows the entity has.
    later: int


def _always(entity: int) -> bool:
    return True


def _never(entity: int) -> bool:
    return False


class Conditions:
    """The cache of rows, which is an index of the store, and the scan over it."""

    required = frozenset[type]()

    def __init__(self, data: WorldData, settle: Callable[[], None]) -> None:
        """`settle` carries out what a transition has caused."""
        self._data, self._settle = data, settle
        self._flicker = Flicker()
        self._rows = Chunks()
        self._first_rows: dict[int, Row] = {}
        #: Entities that need new rows. A write adds one to `_changed`, and `_invalidate` moves it
        #: to `_stale` once it has disabled the old rows.
        self._changed: set[int] = set()
        self._stale: set[int] = set()
        #: The resources that rows hold as arguments. Replacing one remakes every row, so its type
        #: goes in `_volatile`, and is looked up at each call from then on.
        self._resources: dict[type, object] = {}
        self._volatile: set[type] = set()

    def update_for(self, patch: Patch) -> Callable[[int], None]:
        return self._changed.add

    def drop(self, entity: int) -> None:
        if entity in self._first_rows:
            self._changed.add(entity)
        else:
            self._changed.discard(entity)

    def rebuild(self) -> None:
        self._resources.clear()
        self._changed.update(self._first_rows, self._data.states)

    def reset(self) -> None:
        """Start again with no rows. An interrupted tick may have left them half made."""
        self._rows, self._first_rows = Chunks(), {}
        self.rebuild()

    def refresh(self) -> None:
        """Make new rows for the entities that need them."""
        self._check_resources()
        states, first_rows = self._data.states, self._first_rows
        written = self._stale | self._changed
        for entity in (states.keys() & written) | (first_rows.keys() & written):
            state = states.get(entity)
            row = first_rows.get(entity)
            if row and not row.later and state and len(state.configuration.polled) == 1:
                row.edge = edge = state.configuration.polled[0]  # one row for another, in place
                row.test, row.first, row.second = self._bind(entity, edge)
            elif state and state.configuration.has_conditions:
                rows = self._rows_of(state)
                first_rows[entity] = rows[0]
                self._rows.put_all(entity, rows)
            elif first_rows.pop(entity, None):
                self._rows.put_all(entity, [])
        self._stale.clear()
        self._changed.clear()
        self._changed.update(self._data.just_entered)

    def scan(self) -> None:
        """Fire each entity's first true condition, and carry out all that this causes."""
        self._flicker.next_tick()
        self._invalidate()
        rows = chain.from_iterable(self._rows.row_lists)
        for row in rows:
            try:
                test = row.test  # quicker than calling it as a method
                if not (test(row.first) if row.second is None else test(row.first, row.second)):
                    continue
                edge = row.edge
                if edge and edge.hold is not None and not self._has_held(row.entity, edge, True):
                    continue
            except BaseException as error:
                if row.edge and row.test != self._ask:  # which adds its own note
                    note(error, row.edge.conditions[0], row.entity, row.edge)
                if not isinstance(error, Exception):
                    raise
                self._data.queue.errors.append(error)
            else:
                self._decide(row)
            for _ in range(row.later):
                next(rows)
            self._settle()
            self._invalidate()

    def scan_paused(self, entity: int, machines: Container[str]) -> None:
        """The same, for only these machines of one entity. It needs no rows."""
        if state := self._data.live_state(entity):
            self._changed.add(entity)  # its rows may hold the tick at which a delay was to end
            polled = state.configuration.polled
            try:
                self._choose(
                    state, {it: False for it in polled if it.source.machine not in machines}
                )
            except Exception as error:
                self._data.queue.errors.append(error)
            self._settle()

    def _invalidate(self) -> None:
        """An entity that has changed during the tick has rows that are out of date.

        Its first row becomes one that is always true and has no edge. That stops the scan, which
        then tries the entity's conditions afresh and skips the rest of its rows.
        """
        if self._resources:
            self._check_resources()
        while self._changed:
            entity = self._changed.pop()
            self._stale.add(entity)
            if row := self._first_rows.get(entity):
                row.test, row.first, row.second, row.edge = _always, entity, None, None

    def _check_resources(self) -> None:
        for cls, resource in tuple(self._resources.items()):
            if self._data.resource(cls) is not resource:
                del self._resources[cls]
                self._volatile.add(cls)
                self._changed.update(self._first_rows)

    def _rows_of(self, state: MachineState) -> list[Row]:
        entity, edges = state.entity, state.configuration.polled
        if not edges:  # all are skipped for now, but an event in this very tick may end that
            return [Row(_never, entity, None, entity, None, 0)]
        rows, later = [], len(edges)
        for edge in edges:
            later -= 1
            test, first, second = self._bind(entity, edge)
            rows.append(Row(test, first, second, entity, edge, later))
        return rows

    def _bind(self, entity: int, edge: Edge) -> tuple[Callable[..., object], object, object]:
        """A row's `test`, `first` and `second`: the game's own function if it can, else `_ask`."""
        condition = edge.plain_condition
        if condition is None:
            return self._ask, entity, edge
        held = self._data.store.components(entity)
        values: list[Any] = []
        for parameter in condition.parameters:
            types = parameter.types
            value = held.get(types[0]) if types else entity
            if value is None and len(types) > 1:
                value = next((held[cls] for cls in types if cls in held), None)
            if value is None and (value := self._resource(types)) is None:
                if not (parameter.optional and self._stays_absent(types)):
                    return self._ask, entity, edge
                value = parameter.default
            values.append(value)
        if edge.delay is not None:
            if (tick := self._data.states[entity].due(edge)) is None:  # its function is to be asked
                return self._ask, entity, edge
            return self._ask_from, partial(condition.call, *values), tick
        if edge.hold is not None and self._data.states[entity].held_since(edge) is not None:
            return self._ask_held, partial(condition.call, *values), (entity, edge)
        if len(values) == 1:
            return condition.call, values[0], None
        if len(values) == 2 and values[1] is not None:
            return condition.call, values[0], values[1]
        return call, partial(condition.call, *values), None

    def _resource(self, types: tuple[type, ...]) -> object:
        steady = len(types) == 1 and types[0] not in self._volatile
        if not steady or (resource := self._data.resource(types[0])) is None:
            return None
        return self._resources.setdefault(types[0], resource)

    def _stays_absent(self, types: tuple[type, ...]) -> bool:
        """Whether an optional parameter has no value, until the rows are told otherwise."""
        cls, is_world = types[0], isinstance(self._data.world(), types)
        if len(types) > 1 or cls in self._volatile or is_world or issubclass(cls, PerWorld):
            return False
        return self._resources.setdefault(cls, None) is None

    def _ask(self, entity: int, edge: Edge) -> bool:
        data = self._data
        if edge.period > 1:
            now = data.steps if data.is_paused else data.tick
            if (now + _turn(entity, edge.period)) % edge.period:
                return False
        if not data.alive(entity):
            return False
        is_free = not (edge.yields_to and is_outranked(data, entity, edge))
        if edge.hold is None:
            return is_free and is_open(data, entity, edge)
        long_enough = self._has_held(entity, edge, holds(data, edge, entity, None)) and is_free
        return long_enough and (edge.delay is None or due(data, entity, edge) <= data.tick)

    def _ask_from(self, condition: Callable[[], object], tick: int) -> object:
        """For an edge whose delay is over at that tick."""
        return self._data.tick >= tick and condition()

    def _ask_held(self, condition: Callable[[], object], place: tuple[int, Edge]) -> bool:
        """For a `held` condition that was true last time. Until then, it has a plain row."""
        return bool(condition()) or self._has_held(*place, False)

    def _has_held(self, entity: int, edge: Edge, is_true: bool) -> bool:
        data = self._data
        state = data.states[entity]
        since = state.held_since(edge)
        if is_true == (since is None):  # it has just become true, or false
            since = data.tick - 1 if is_true else None  # true for the tick that just ran
            data.states.put(state.with_held_since(edge, since))
            self._stale.add(entity)
        return since is not None and data.tick - since >= (edge.hold or 0)

    def _decide(self, row: Row) -> None:
        """Fire what should, given the entity's first row that is true."""
        data, edge = self._data, row.edge
        if not data.store.exists(row.entity) or (state := data.states.get(row.entity)) is None:
            return
        configuration = state.configuration
        try:
            if edge is None or (data.undo_guesses and data.undo_guesses()):
                self._choose(state, {})
            elif len(configuration.leaves) == 1 and not configuration.holding:
                self._fire(state, configuration.plans.get(edge) or plan_for(state, edge))
            else:
                tried = configuration.polled[: len(configuration.polled) - row.later]
                self._choose(state, {other: other is edge for other in tried})
        except Exception as error:
            data.queue.errors.append(error)

    def _choose(self, state: MachineState, answers: dict[Edge, bool]) -> None:
        """Choose among all the entity's conditions, asking those that have no answer yet."""
        data, configuration = self._data, state.configuration
        just_entered = data.just_entered.get(state.entity, ())

        def enabled(edge: Edge) -> bool:
            if edge not in answers:
                is_old = data.is_paused or state.since(edge.source) < data.tick
                seen = is_old and edge.source.path not in just_entered
                answers[edge] = seen and self._ask(state.entity, edge)
                if answers[edge] and data.undo_guesses and data.undo_guesses():
                    answers[edge] = self._ask(state.entity, edge)
            return answers[edge]

        plan = select(state, configuration.polled, enabled)
        # A `held` condition is tried even if another has won, since one false tick restarts it.
        for edge in configuration.holding:
            if not plan or edge.source not in plan.exits:
                enabled(edge)
        try:
            if plan and data.alive(state.entity):
                self._fire(state, plan)
        except Exception:  # no state was left, so the other `held` conditions count too
            for edge in configuration.holding:
                with suppress(Exception):
                    enabled(edge)
            raise

    def _fire(self, state: MachineState, plan: Plan) -> None:
        edge = plan.edges[0]
        perform(self._data, state.entity, plan)
        if state.since(edge.source) == self._data.tick - 1 and not self._data.is_paused:
            self._flicker.count(state.entity, edge)


def _turn(entity: int, period: int) -> int:
    """An entity's offset in an `every` period. Fibonacci hashing spreads ids of any stride."""
    return (entity * 2654435769 & 0xFFFFFFFF) * period >> 32
