"""Trying `when` conditions: every entity's, in order of id, at a C loop's speed.

`core.watched` has a row for each active condition: a function, then its arguments. The rows are
brought up to date once a tick, so they hold just the states that the systems saw.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import compress, count, starmap
from operator import call, length_hint
from typing import Any

from mien.chart.graph import Edge
from mien.chart.plan import Plan
from mien.chart.state import Transition
from mien.runtime.agent import UNSET, Agent
from mien.runtime.calls import due, holds, note
from mien.runtime.changes import log
from mien.runtime.core import Core
from mien.runtime.swap import perform
from mien.runtime.triggers import is_open, plan_for, select
from mien.store import exists, fetch

#: Stands in for the rows of an entity that has changed during the tick. Being true, it stops
#: the scan there, and the entity's conditions are then tried one by one.
_CHANGED = (bool, True)
#: Keeps the place of an entity whose conditions are all skipped, as an event may end that.
_SKIPPED = (bool, False)
FLICKERS = 6


class Conditions:
    def __init__(self, core: Core) -> None:
        self._core = core
        #: By entity, for last tick and this: the last two conditions to fire, and how many did.
        self._bounced: dict[int, tuple[Edge, Edge | None, int]] = {}
        self._bouncing: dict[int, tuple[Edge, Edge | None, int]] = {}
        self._warned: set[frozenset[Transition]] = set()

    def refresh(self) -> None:
        core = self._core
        agents, put_all, row = core.agents, core.watched.put_all, self._row
        for entity in core.dirty:
            agent = agents.get(entity)
            if agent and agent.now.watched:
                put_all(entity, [row(agent, edge) for edge in agent.now.polled] or [_SKIPPED])
            else:
                put_all(entity, [])
        core.dirty = set(core.newcomers)

    def scan(self, settle: Callable[[], None]) -> None:
        core = self._core
        self._bounced, self._bouncing = self._bouncing, {}
        changed: set[int] = set()
        try:
            self._set_aside(changed, after=0)
            for ids, rows in zip(core.watched.id_lists, core.watched.row_lists):
                self._scan_page(ids, rows, changed, settle)
        finally:
            core.dirty |= changed

    def _scan_page(
        self, ids: list[int], rows: list[Any], changed: set[int], settle: Callable[[], None]
    ) -> None:
        core = self._core
        places, rest = count(), iter(rows)
        hits = compress(places, starmap(call, rest))
        while True:
            at = None
            try:
                at = next(hits, None)
                if at is None:
                    return
                known = None if rows[at] is _CHANGED else at - bisect_left(ids, ids[at], 0, at)
                self._decide(ids[at], known)
            except Exception as error:
                if at is None:
                    at = len(rows) - length_hint(rest) - 1
                    self._blame(error, ids[at], rows[at], at - bisect_left(ids, ids[at]))
                core.agenda.fail(error)
            for _ in range(at + 1, bisect_right(ids, ids[at], at)):
                next(places), next(rest)
            settle()
            self._set_aside(changed, after=ids[at])

    def _blame(self, error: Exception, entity: int, row: Any, rank: int) -> None:
        if row[0] != self._ask:  # which adds its own note
            edge = self._core.agents[entity].now.polled[rank]
            note(error, edge.conditions[0], entity, edge)

    def _set_aside(self, changed: set[int], after: int) -> None:
        dirty, watched = self._core.dirty, self._core.watched
        while dirty:
            entity = dirty.pop()
            changed.add(entity)
            if entity > after:
                watched.put_all(entity, [_CHANGED] * watched.count(entity))

    def _row(self, agent: Agent, edge: Edge) -> tuple[Any, ...]:
        """The user's own function and components, where it needs nothing else."""
        if edge.plain_condition:
            row: list[Any] = [edge.plain_condition.call]
            for parameter in edge.plain_condition.parameters:
                value = fetch(agent.entity, parameter.types[0]) if parameter.types else agent.entity
                if value is None:
                    break
                row.append(value)
            else:
                return tuple(row)
        return self._ask, agent, edge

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

    def _decide(self, entity: int, known: int | None) -> None:
        """Fire what should, given that condition number `known` is the first that is true."""
        core = self._core
        core.store.activate()
        agent = core.agents.get(entity)
        if agent is None or not exists(entity):
            return
        now = agent.now
        plan: Plan | None
        if known is not None and len(now.leaves) == 1 and not now.holding:
            plan = plan_for(agent, now.polled[known])
        else:
            plan = self._weigh(agent, known)
        if plan is not None:
            edge = plan.edges[0]
            brief = agent.clock[edge.source.index] == core.tick - 1
            perform(core, agent, plan)
            if brief:
                self._count_bounce(entity, edge)

    def _weigh(self, agent: Agent, known: int | None) -> Plan | None:
        core, polled = self._core, agent.now.polled
        answers = (
            {} if known is None else {e: i == known for i, e in enumerate(polled[: known + 1])}
        )
        newcomers = core.newcomers.get(agent.entity, ())

        def enabled(edge: Edge) -> bool:
            if edge not in answers:
                seen = agent.clock[edge.source.index] < core.tick and edge.source not in newcomers
                answers[edge] = seen and self._ask(agent, edge)
            return answers[edge]

        plan = select(agent, polled, enabled)
        for edge in agent.now.holding:  # outranked or not, it has to know if it was unbroken
            enabled(edge)
        return plan if core.alive(agent.entity) else None

    def _count_bounce(self, entity: int, edge: Edge) -> None:
        last, before, bounces = self._bounced.get(entity, (None, None, 0))
        bounces = bounces + 1 if edge is before else 2 if last else 1
        self._bouncing[entity] = edge, last, bounces
        pair = frozenset((edge.transition, (last or edge).transition))
        if bounces >= FLICKERS and len(pair) == 2 and pair not in self._warned:
            self._warned.add(pair)
            log.warning(
                f"Entity {entity} flickers every tick between `{last}` and `{edge}`. "
                "Leave a gap between their thresholds, or add .held()."
            )


def _turn(entity: int, period: int) -> int:
    """Golden-ratio hashing spreads ids evenly, even if they all differ by the period."""
    return (entity * 2654435769 & 0xFFFFFFFF) * period >> 32
