"""Trying `when` conditions: every entity's, in order of id, in one tight loop.

`core.watched` has a row for each active condition: a function, and its one or two arguments. The
rows are brought up to date once a tick, so they hold just the states that the systems saw.
"""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import call, length_hint
from typing import Any

from mien.chart.graph import Edge
from mien.chart.plan import Plan
from mien.runtime.agent import UNSET, Agent
from mien.runtime.calls import due, holds, note
from mien.runtime.core import Core
from mien.runtime.flicker import Flicker
from mien.runtime.swap import perform
from mien.runtime.triggers import is_open, plan_for, select
from mien.store import fetch

Row = tuple[Callable[..., object], object, object]

#: Stands in for the rows of an entity that has changed during the tick. Being true, it stops
#: the scan there, and the entity's conditions are then tried one by one.
_CHANGED: Row = (bool, True, None)
#: Keeps the place of an entity whose conditions are all skipped, as an event may end that.
_SKIPPED: Row = (bool, False, None)


class Conditions:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._flicker = Flicker()
        self._asker = self._ask
        self.restart()

    def restart(self) -> None:
        self._core.watched.fill([], [])
        #: The resources that rows hold, and the types that get replaced, which no row may hold.
        self._resources: dict[type, object] = {}
        self._volatile: set[type] = set()

    def refresh(self) -> None:
        core = self._core
        self._check_resources()
        agents, put_all = core.agents, core.watched.put_all
        for entity in core.dirty:
            rows = []
            if (agent := agents.get(entity)) and agent.now.watched:
                for edge in agent.now.polled:
                    rows.append(self._row(agent, edge))
                put_all(entity, rows or [_SKIPPED])
            else:
                put_all(entity, rows)
        core.dirty = set(core.newcomers)

    def scan(self, settle: Callable[[], None]) -> None:
        core = self._core
        self._flicker.next_tick()
        changed: set[int] = set()
        try:
            self._set_aside(changed, after=0)
            for ids, rows in zip(core.watched.id_lists, core.watched.row_lists):
                self._scan_page(ids, rows, changed, settle)
        finally:
            core.dirty |= changed

    def _scan_page(
        self, ids: list[int], rows: list[Row], changed: set[int], settle: Callable[[], None]
    ) -> None:
        rest, last = iter(rows), len(rows) - 1
        while True:
            at = -1
            try:
                for function, first, second in rest:
                    if function(first) if second is None else function(first, second):
                        break
                else:
                    return
                at = last - length_hint(rest)
                self._decide(ids, at, known=rows[at] is not _CHANGED)
            except Exception as error:
                if at < 0:
                    at = last - length_hint(rest)
                    self._blame(error, ids, at, rows[at])
                self._core.agenda.fail(error)
            entity = ids[at]
            while at < last and ids[at + 1] == entity:
                at += 1
                next(rest)
            settle()
            self._set_aside(changed, entity)

    def _blame(self, error: Exception, ids: list[int], at: int, row: Row) -> None:
        if row[0] is not self._asker:  # which adds its own note
            edge = self._core.agents[ids[at]].now.polled[at - bisect_left(ids, ids[at])]
            note(error, edge.conditions[0], ids[at], edge)

    def _set_aside(self, changed: set[int], after: int) -> None:
        if self._resources:
            self._check_resources()
        dirty = self._core.dirty
        while dirty:
            entity = dirty.pop()
            changed.add(entity)
            if entity > after:
                watched = self._core.watched
                watched.put_all(entity, [_CHANGED] * watched.count(entity))

    def _check_resources(self) -> None:
        core = self._core
        core.store.activate()
        for cls, resource in tuple(self._resources.items()):
            if core.resource(cls) is not resource:
                del self._resources[cls]
                self._volatile.add(cls)
                core.dirty.update(core.agents)

    def _row(self, agent: Agent, edge: Edge) -> Row:
        """The user's own function and its arguments, where nothing else has a say."""
        condition = edge.plain_condition
        if condition is None:
            return self._asker, agent, edge
        values: list[Any] = []
        for parameter in condition.parameters:
            types = parameter.types
            value: object = fetch(agent.entity, types[0]) if types else agent.entity
            if value is None and (value := self._resource(types)) is None:
                return self._asker, agent, edge
            values.append(value)
        if len(values) == 1:
            return condition.call, values[0], None
        if len(values) == 2:
            return condition.call, values[0], values[1]
        return call, partial(condition.call, *values), None

    def _resource(self, types: tuple[type, ...]) -> object:
        steady = len(types) == 1 and types[0] not in self._volatile
        if not steady or (resource := self._core.resource(types[0])) is None:
            return None
        return self._resources.setdefault(types[0], resource)

    def _ask(self, agent: Agent, edge: Edge) -> bool:
        core, entity = self._core, agent.entity
        if edge.period > 1 and (core.tick + _turn(entity, edge.period)) % edge.period:
            return False
        if not core.alive(entity):
            return False
        if edge.hold is None:
            return is_open(core, agent, edge)
        clock = agent.clock
        if not holds(core, edge, entity, None):
            clock[edge.held_cell] = UNSET
            return False
        if clock[edge.held_cell] == UNSET:
            clock[edge.held_cell] = core.tick - 1  # it was true for the tick that just ran
        long_enough = core.tick - clock[edge.held_cell] >= edge.hold
        return long_enough and (edge.delay is None or due(core, agent, edge) <= core.tick)

    def _decide(self, ids: list[int], at: int, known: bool) -> None:
        """Fire what should. If `known`, the row `at` is the entity's first that is true."""
        core, entity = self._core, ids[at]
        agent = core.agents.get(entity)
        if agent is None or not core.store.exists(entity):
            return
        now = agent.now
        rank = 0 if len(now.polled) == 1 else at - bisect_left(ids, entity, 0, at)
        if known and len(now.leaves) == 1 and not now.holding:
            edge = now.polled[rank]
            self._fire(agent, now.plans.get(edge) or plan_for(agent, edge))
        else:
            self._weigh(
                agent, {e: i == rank for i, e in enumerate(now.polled[: rank + 1]) if known}
            )

    def _weigh(self, agent: Agent, answers: dict[Edge, bool]) -> None:
        core, now = self._core, agent.now
        newcomers = core.newcomers.get(agent.entity, ())

        def enabled(edge: Edge) -> bool:
            if edge not in answers:
                seen = agent.clock[edge.source.index] < core.tick and edge.source not in newcomers
                answers[edge] = seen and self._ask(agent, edge)
            return answers[edge]

        plan = select(agent, now.polled, enabled)
        # Outranked or not, a `held` whose state stays has to know if it was unbroken.
        for edge in now.holding:
            if not plan or edge.source not in plan.exits:
                enabled(edge)
        try:
            if plan and core.alive(agent.entity):
                self._fire(agent, plan)
        except Exception:  # so every state stays
            for edge in now.holding:
                with suppress(Exception):
                    enabled(edge)
            raise

    def _fire(self, agent: Agent, plan: Plan) -> None:
        edge = plan.edges[0]
        brief = agent.clock[edge.source.index] == self._core.tick - 1
        perform(self._core, agent, plan)
        if brief:
            self._flicker.count(agent.entity, edge)


def _turn(entity: int, period: int) -> int:
    """Golden-ratio hashing spreads ids evenly, even if they all differ by the period."""
    return (entity * 2654435769 & 0xFFFFFFFF) * period >> 32
