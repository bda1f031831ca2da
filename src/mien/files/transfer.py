"""One entity's states, clock and data, carried from an old chart to a new one."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from mien.chart.chart import Chart
from mien.chart.graph import Edge, Node, Slot
from mien.codec import Packer, Refusal, layout_of
from mien.errors import MienError
from mien.runtime.agent import Agent, Visit
from mien.runtime.births import make_child
from mien.runtime.changes import log
from mien.runtime.core import Core
from mien.store import fetch


class Transfer:
    def __init__(self, core: Core, old: Chart, new: Chart) -> None:
        self._core, self._old, self._new = core, old, new
        self._nodes = {n: new.by_path[n.path] for n in old.nodes if n.path in new.by_path}
        known = _edges_by_name(old)
        self._edges = {known[key]: e for key, e in _edges_by_name(new).items() if key in known}
        #: Where each new slot's data comes from.
        self._sources = {slot: source for slot in new.slots if (source := self._source(slot))}
        self._edits = {slot: self._edit(source, slot) for slot, source in self._sources.items()}

    def _source(self, slot: Slot) -> Slot | None:
        key = slot.child, slot.type
        olds = self._old.declared.get(key, ())
        moved = olds[0] if len(olds) == 1 == len(self._new.declared[key]) else None
        return self._old.counterpart(slot) or moved

    def _edit(self, source: Slot, slot: Slot) -> Callable[[Any], Any]:
        """A function that gives a component the edited values, in place if it is mutable."""
        before, after = self._old.templates[source.index], self._new.templates[slot.index]
        layout, packer = layout_of(slot.type), slot.packer

        def edit(component: Any) -> Any:
            if before == after:
                return component
            old, new = packer.unpack(before), packer.unpack(after)
            if layout.is_named_tuple:
                parts = (n if _same(c, o) else c for c, o, n in zip(component, old, new))
                return tuple.__new__(slot.type, parts)
            if layout.native or layout.codec or layout.is_enum:
                return new if _same(component, old) else component
            was, held = layout.attributes(old), layout.attributes(component)
            if layout.immutable:
                component = packer.unpack(packer.pack(component))
            for name, value in layout.attributes(new).items():
                if name not in held or (name in was and _same(held[name], was[name])):
                    layout.assign(component, name, value)
            return component

        return edit

    def prepare(self, old: Agent) -> Callable[[], None]:
        """Work out the new agent, changing nothing. The function returned puts it in place."""
        core, chart = self._core, self._new
        agent = Agent(old.entity, chart)
        agent.now = chart.completed(self._nodes[n] for n in old.now.active if n in self._nodes)
        self._carry_clock(old, agent)
        agent.left = {
            self._nodes[node]: self._visit(old, self._nodes[node], visit)
            for node, visit in old.left.items()
            if node in self._nodes and self._nodes[node].remembered
        }
        try:
            staying = self._carry_data(old, agent)
        except Refusal as refusal:
            raise refusal.explain("park", f" of entity {old.entity}") from refusal.__cause__

        def move() -> None:
            agent.children = {
                n: old.children.get(n) or make_child(core, agent) for n in chart.children
            }
            for slot in old.now.live.values():
                self._write(old.host(slot), (slot.type,), ())
            for slot in agent.now.live.values():
                component = staying.get(slot)
                if component is None:
                    component = slot.packer.unpack(
                        agent.parked[slot.index] or agent.starts[slot.index]
                    )
                elif not agent.has_own_start(slot):
                    component = self._edits[slot](component)
                agent.parked[slot.index] = None
                self._write(agent.host(slot), (), (component,))
            core.agents[old.entity] = agent
            if gone := [
                n.path for n in old.now.leaves if self._nodes.get(n) not in agent.now.members
            ]:
                now = ", ".join(node.path for node in agent.now.leaves)
                log.warning(
                    f"Entity {old.entity} was in {', '.join(gone)}, which is gone. "
                    f"It is now in {now}."
                )

        return move

    def _write(self, host: int, removed: tuple[type, ...], added: tuple[object, ...]) -> None:
        store = self._core.store
        if self._core.alive(host):
            store.change(host, store.patch(removed, tuple(map(type, added))), added)

    def _carry_clock(self, old: Agent, agent: Agent) -> None:
        since = {self._nodes.get(node): old.clock[node.index] for node in old.now.active}
        for node in agent.now.active:
            agent.clock[node.index] = since.get(node, self._core.tick)
        for edge in agent.now.delayed:
            if isinstance(edge.delay, int):
                agent.clock[edge.due_cell] = agent.clock[edge.source.index] + edge.delay
        for before in old.now.delayed:
            if (after := self._edges.get(before)) and after.delay is not None:
                agent.clock[after.due_cell] = old.clock[before.due_cell]
        for before in old.now.holding:
            if (after := self._edges.get(before)) and after.hold is not None:
                agent.clock[after.held_cell] = old.clock[before.held_cell]

    def _carry_data(self, old: Agent, agent: Agent) -> dict[Slot, object]:
        """Fill in the new agent's stored data, and return the components that stay live."""
        staying: dict[Slot, object] = {}
        for slot, source in self._sources.items():
            if old.has_own_start(source):
                agent.set_start(slot, old.starts[source.index])
            data = old.parked[source.index]
            live = fetch(old.host(source), slot.type) if old.is_live(source) else None
            if live is not None and agent.is_live(slot):
                staying[slot] = live
            elif (data or live is not None) and (slot.kept or slot in agent.now.slots):
                data = data or slot.packer.pack(live, self._core.check_nested)
                agent.parked[slot.index] = self._edited(old, slot, data)
        for child, cls in self._new.declared.keys() - self._old.declared.keys():
            host = old.children.get(child) if child else old.entity
            if host is not None and (
                fetch(host, cls) is not None or self._core.declarer(host, cls)
            ):
                raise MienError(
                    f"A state now declares {cls.__name__}, but entity {host} has one of its own. "
                    "Restart the game, and pass it to using() rather than to spawn()."
                )
        return staying

    def _edited(self, old: Agent, slot: Slot, data: bytes) -> bytes:
        if old.has_own_start(self._sources[slot]):
            return data
        return slot.packer.pack(self._edits[slot](slot.packer.unpack(data)))

    def _visit(self, old: Agent, state: Node, visit: Visit) -> Visit:
        wanted = [
            self._nodes[n] for leaf in visit.leaves for n in leaf.lineage() if n in self._nodes
        ]
        full = self._new.completed([state, *(node for node in wanted if state.contains(node))])
        inside = [node for node in full.active if node is state or state.contains(node)]
        times = {self._nodes.get(node): ticks for node, ticks in visit.elapsed.items()}
        elapsed = {node: times[node] for node in inside if node in times}
        kept = {self._edges.get(edge): ticks for edge, ticks in visit.remaining.items()}
        remaining = {}
        for edge in (edge for node in elapsed for edge in node.edges if edge.delay is not None):
            if edge in kept:
                remaining[edge] = kept[edge]
            elif isinstance(edge.delay, int):
                remaining[edge] = edge.delay - elapsed[edge.source]
        fresh = {
            slot: self._edited(old, slot, visit.fresh[source])
            for slot, source in self._sources.items()
            if source in visit.fresh
        }
        return Visit(tuple(node for node in inside if not node.children), elapsed, remaining, fresh)


def _edges_by_name(chart: Chart) -> dict[object, Edge]:
    """By all but their times, so that editing a time leaves a running timer alone."""
    seen: Counter[object] = Counter()
    found: dict[object, Edge] = {}
    for edge in chart.edges:
        conditions = tuple(condition.name for condition in edge.conditions)
        name = edge.source.path, edge.transition.route, edge.transition.events, conditions
        seen[name] += 1
        found[name, seen[name]] = edge
    return found


def _same(one: object, other: object) -> bool:
    """Equal, also where the class has no `__eq__` or an unusual one."""
    if type(one) in (int, float) and type(other) in (int, float) and one == other:
        return True
    try:
        return type(one) is type(other) and Packer(type(one)).pack(one) == Packer(type(one)).pack(
            other
        )
    except Refusal:
        return one is other
