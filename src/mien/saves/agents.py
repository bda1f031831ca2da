"""The agents of one saved behaviour, fitted to today's machines."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from mien.chart.configuration import Configuration
from mien.chart.graph import Edge, Node, Slot
from mien.chart.machine import Start
from mien.entity import Entity
from mien.runtime.agent import NEVER, Agent, Visit
from mien.runtime.owner import Owner
from mien.saves.format import Left, Table
from mien.saves.matching import Matching
from mien.saves.stage import Stage


class AgentReader:
    def __init__(self, stage: Stage, matching: Matching, new_machines: list[Start]) -> None:
        self._stage, self._match, self._new_machines = stage, matching, new_machines
        self._saved, self._chart = matching.saved, matching.chart
        self._mismatch = stage.names.mismatch
        self._agents: dict[int, Agent] = {}

    def read(self, also: Collection[int] = ()) -> dict[int, Agent]:
        """`also` are entities that get the new machines, though the save has none for them."""
        groups = self._read_states(also)
        self._read_children()
        self._read_visits()
        self._read_timers()
        self._read_stored()
        for active, agents in groups:
            self._settle_components(active, agents)
        return self._agents

    def _read_states(self, also: Collection[int]) -> list[tuple[list[str], list[Agent]]]:
        """Make the agents, in groups that were in the same states."""
        states, chart, tick = self._saved.states, self._chart, self._stage.tick
        places: defaultdict[int, list[int]] = defaultdict(list, {entity: [] for entity in also})
        for index, state in enumerate(states):
            for entity in state.since:
                places[entity].append(index)
            if max(state.since.values(), default=0) > tick:
                self._mismatch(f"an entity entered {state.name} after the save's own tick.")
        if not self._stage.alive.issuperset(places):
            self._mismatch(
                f"entity {min(places.keys() - self._stage.alive)} has states, but is not listed."
            )
        grouped: dict[tuple[int, ...], list[int]] = {}
        for entity in sorted(places):  # an editor may have sorted the keys as text
            grouped.setdefault(tuple(places[entity]), []).append(entity)
        first = [chart.by_path[start.first] for start in self._new_machines if start.first]
        groups = []
        for indexes, entities in grouped.items():
            active = [states[index].name for index in indexes]
            now = self._match.configuration(active, entities[0], first)
            agents = [Agent(Entity(entity), chart) for entity in entities]
            self._start_clocks(agents, now, indexes)
            self._agents.update(zip(entities, agents))
            groups.append((active, agents))
        for start in self._new_machines:
            for agent in self._agents.values():
                agent.start_with(start)
        return groups

    def _start_clocks(
        self, agents: list[Agent], now: Configuration, indexes: tuple[int, ...]
    ) -> None:
        """A state that is new begins now, and a timer that is new counts from its state."""
        states = [self._saved.states[index] for index in indexes]
        since = {self._match.node(state.name): state.since for state in states}
        for agent in agents:
            agent.now = now
        for node in now.active:
            at, table, tick = node.index, since.get(node), self._stage.tick
            for agent in agents:
                agent.clock[at] = table[agent.entity] if table else tick
        for edge in now.delayed:
            if isinstance(edge.delay, int):
                for agent in agents:
                    agent.clock[edge.due_cell] = agent.clock[edge.source.index] + edge.delay

    def _agent(self, entity: int, what: str) -> Agent | None:
        if entity not in self._agents:
            self._mismatch(f"entity {entity} has {what}, but is in no state of that machine.")
        return self._agents.get(entity)

    def _read_children(self) -> None:
        stage = self._stage
        for agent in self._agents.values() if self._chart.children else ():
            children: dict[str, Entity] = {}
            for name in self._chart.children:
                host = self._saved.children.get(name, {}).get(agent.entity)
                if name not in self._saved.children:
                    host = stage.new_entity()
                    stage.columns.setdefault(Owner, {})[host] = Owner(agent.entity)
                elif not host or host >= stage.next_entity:
                    self._mismatch(f"entity {agent.entity} has no valid child {name!r}.")
                children[name] = Entity(host or 0)
            agent.children = children

    def _read_visits(self) -> None:
        for state in self._saved.states:
            node = self._match.node(state.name) if state.left else None
            for entity, left in state.left.items() if node and node.remembered else ():
                agent = self._agent(entity, f"a history of {state.name}")
                if agent and node:
                    agent.left = {**agent.left, node: self._visit(node, left, entity)}

    def _visit(self, state: Node, left: Left, entity: int) -> Visit:
        nodes = [node for name in left.leaves if (node := self._match.node(name))]
        inside = self._chart.completed([state, *nodes]).within(state)
        if not set(inside).issuperset(nodes) and not self._match.rearranged:
            self._mismatch(f"entity {entity}'s history of {state} is not a possible one.")
        times = {self._match.node(name): ticks for name, ticks in left.elapsed.items()}
        if max(times.values(), default=0) > self._stage.tick:
            self._mismatch(f"entity {entity} spent longer in {state} than the world has run.")
        return Visit.refitted(inside, times)

    def _visit_of(self, entity: int, path: str) -> Any:
        agent, node = self._agent(entity, f"a visit to {path}"), self._match.node(path)
        return agent.left.get(node) if agent and node and node.resumable else None

    def _read_timers(self) -> None:
        for saved, edge in zip(self._saved.transitions, self._match.edges):
            if edge is None:
                continue
            if edge.delay is not None:
                self._set_cells(edge, edge.due_cell, saved.due)
                for path, table in saved.interrupted.items():
                    for entity, ticks in table.items():
                        if (visit := self._visit_of(entity, path)) and edge.source in visit.elapsed:
                            visit.remaining[edge] = NEVER if ticks is None else ticks
            if edge.hold is not None:
                self._set_cells(edge, edge.held_cell, saved.held)

    def _set_cells(self, edge: Edge, cell: int, table: Table) -> None:
        for entity, tick in table.items():
            agent = self._agents.get(entity)
            if agent and edge.source in agent.now.members:
                agent.clock[cell] = NEVER if tick is None else tick
            elif not (agent and self._match.rearranged):
                self._mismatch(f"entity {entity} has a timer of {edge.source}, but is not in it.")

    def _read_stored(self) -> None:
        for saved, slots in zip(self._saved.declarations, self._match.slots):
            if not slots:
                continue
            at = slots[0].index if len(slots) == 1 and slots[0].kept else None
            for entity, data in self._stage.packed(saved.parked, slots[0]):
                agent = self._agents.get(entity)
                if agent and at is not None and agent.parked[at] is None:
                    agent.parked[at] = data  # what `_park` comes to, unless the game has changed
                elif agent := self._agent(entity, "parked data"):
                    for slot in slots:
                        self._park(agent, slot, data)
            for entity, data in self._stage.packed(saved.starting, slots[0]):
                if agent := self._agent(entity, f"a starting {saved.type}"):
                    for slot in slots:
                        agent.set_start(slot, data)
            for path, table in saved.interrupted.items():
                for entity, data in self._stage.packed(table, slots[0]):
                    if visit := self._visit_of(entity, path):
                        visit.fresh.update(dict.fromkeys(slots, data))

    def _park(self, agent: Agent, slot: Slot, data: bytes) -> None:
        if agent.parked[slot.index] is not None:
            self._conflict(slot)
        if slot.kept or slot in agent.now.slots:
            agent.parked[slot.index] = data

    def _conflict(self, slot: Slot) -> None:
        self._mismatch(
            f"an entity has two saved values for its {slot}. If two declarations have become "
            f"one, declare one of them as removed: '{slot.nodes[0]}.{slot.type.__name__}'."
        )

    def _settle_components(self, active: list[str], agents: list[Agent]) -> None:
        """Park, restore or drop whatever was live in the save and is not today, or the reverse."""
        order = {name: place for place, name in enumerate(active)}
        was_live: dict[tuple[str | None, type], tuple[int, list[Slot]]] = {}
        declared = set()
        for saved, cls, slots in zip(
            self._saved.declarations, self._match.types, self._match.slots
        ):
            place = max((order.get(name, -1) for name in saved.states), default=-1)
            cls = cls or self._stage.names.known_type(saved.type)
            declared.add((saved.child, cls))
            if cls and place > was_live.get((saved.child, cls), (-1,))[0]:
                was_live[saved.child, cls] = place, slots
        now = agents[0].now
        for key in {**was_live, **self._chart.declared}:
            live = now.live.get(key)
            if key in was_live and live in was_live[key][1]:
                if live and any(agent.parked[live.index] for agent in agents):
                    self._conflict(live)
            elif key in was_live:
                self._exchange(agents, key, was_live[key][1], live)
            elif key not in declared:  # an ordinary component until now, if it was there at all
                self._exchange(agents, key, [live] if live else self._chart.declared[key], live)
            elif live:
                self._restore(agents, live)

    def _exchange(
        self,
        agents: list[Agent],
        key: tuple[str | None, type],
        homes: list[Slot],
        live: Slot | None,
    ) -> None:
        child, cls = key
        column = self._stage.columns.get(cls, {})
        for agent in agents:
            host = self._saved.children.get(child, {}).get(agent.entity) if child else agent.entity
            component = column.pop(host or 0, None)
            for slot in homes if component is not None else ():
                self._park(agent, slot, slot.packer.pack(component))
        if live:
            self._restore(agents, live)

    def _restore(self, agents: list[Agent], slot: Slot) -> None:
        column = self._stage.columns.setdefault(slot.type, {})
        for agent in agents:
            host = agent.host(slot)
            if host in column:
                self._mismatch(
                    f"entity {host} has a {slot} that none of its saved states declares."
                )
            elif host in self._stage.alive:
                column[host] = slot.packer.unpack(
                    agent.parked[slot.index] or agent.starts[slot.index]
                )
                agent.parked[slot.index] = None
