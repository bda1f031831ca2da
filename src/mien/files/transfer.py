"""One entity's states, clock and data, carried from an old chart to a new one."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from mien.chart.chart import Chart
from mien.chart.graph import Edge, Node, Slot
from mien.chart.plan import leaf_paths
from mien.codec import Refusal
from mien.errors import MienError
from mien.files.edits import apply_edit
from mien.files.needs import outside_needs
from mien.runtime.agent import Agent, Visit
from mien.runtime.births import make_child
from mien.runtime.changes import log
from mien.runtime.core import Core
from mien.runtime.deaths import despawn
from mien.store import fetch


class Transfer:
    def __init__(self, core: Core, old: Chart, new: Chart) -> None:
        self._core, self._old, self._new = core, old, new
        self._nodes = {n: new.by_path[n.path] for n in old.nodes if n.path in new.by_path}
        known = _edges_by_name(old)
        self._edges = {known[key]: e for key, e in _edges_by_name(new).items() if key in known}
        self._sources = {slot: self._candidates(slot) for slot in new.slots}
        self._new_needs = sorted(outside_needs(new, core) - outside_needs(old, core), key=str)

    def _candidates(self, slot: Slot) -> list[Slot]:
        """The old slots that a new one stands for: several, if they have become shared."""
        key, paths = (slot.child, slot.type), {node.path for node in slot.nodes}
        olds = self._old.declared.get(key, [])
        has_moved = len(olds) == 1 == len(self._new.declared[key])
        return [old for old in olds if has_moved or any(n.path in paths for n in old.nodes)]

    def _edit(self, old: Agent, source: Slot, slot: Slot, component: object) -> object:
        if old.has_own_start(source):
            return component
        before, after = self._old.templates[source.index], self._new.templates[slot.index]
        return apply_edit(component, slot.packer, before, after)

    def prepare(self, old: Agent) -> Callable[[], None]:
        """Work out the new agent, changing nothing. The function returned puts it in place."""
        chart = self._new
        agent = Agent(old.entity, chart)
        agent.now = chart.completed(self._nodes[n] for n in old.now.active if n in self._nodes)
        self._carry_clock(old, agent)
        agent.left = {
            self._nodes[node]: self._visit(old, self._nodes[node], visit)
            for node, visit in old.left.items()
            if node in self._nodes and self._nodes[node].remembered
        }
        self._check(old)
        try:
            staying = self._carry_data(old, agent)
        except Refusal as refusal:
            raise refusal.explain("park", f" of entity {old.entity}") from refusal.__cause__
        return partial(self._move, old, agent, staying)

    def _check(self, old: Agent) -> None:
        for place, function, types in self._new_needs:
            declared = any((None, cls) in self._old.declared for cls in types)
            if declared or all(fetch(old.entity, cls) is None for cls in types):
                raise MienError(
                    f"{function} in {place} needs {types[0].__name__}, which entity {old.entity} "
                    "would not have there. Declare it in that state."
                )
        for child, cls in self._new.declared.keys() - self._old.declared.keys():
            host = old.children.get(child) if child else old.entity
            if host and (fetch(host, cls) is not None or self._core.declarer(host, cls)):
                raise MienError(
                    f"A state now declares {cls.__name__}, but entity {host} has one of its own. "
                    "Restart the game, and pass it to using() rather than to spawn()."
                )

    def _move(self, old: Agent, agent: Agent, staying: dict[Slot, tuple[Slot, object]]) -> None:
        core, entity = self._core, old.entity
        names = self._new.children
        agent.children = {n: old.children.get(n) or make_child(core, agent) for n in names}
        for name, host in old.children.items():
            if name not in names and host in core.owned.get(entity, ()):
                core.agenda.writes.append((despawn, host, True, None))
        for slot in old.now.live.values():
            self._write(old.host(slot), (slot.type,), ())
        for slot in agent.now.live.values():
            if slot in staying:
                source, component = staying[slot]
                component = self._edit(old, source, slot, component)
            else:
                component = slot.packer.unpack(agent.parked[slot.index] or agent.starts[slot.index])
            agent.parked[slot.index] = None
            self._write(agent.host(slot), (), (component,))
        core.agents[entity] = agent
        if gone := [n for n in old.now.leaves if self._nodes.get(n) not in agent.now.members]:
            was, now = leaf_paths(gone), leaf_paths(agent.now.leaves)
            log.warning(f"Entity {entity} was in {was}, which is gone. It is now in {now}.")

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

    def _carry_data(self, old: Agent, agent: Agent) -> dict[Slot, tuple[Slot, object]]:
        """Fill in the new agent's stored data. Returns what stays live, and its old slot."""
        staying = {}
        for slot, sources in self._sources.items():
            if not sources:
                continue
            source = max(sources, key=lambda s: (old.is_live(s), bool(old.parked[s.index])))
            if old.has_own_start(source):
                agent.set_start(slot, old.starts[source.index])
            data = old.parked[source.index]
            live: object = fetch(old.host(source), slot.type) if old.is_live(source) else None
            if live is not None and agent.is_live(slot):
                staying[slot] = source, live
            elif (data or live is not None) and (slot.kept or slot in agent.now.slots):
                data = data or slot.packer.pack(live, self._core.check_nested)
                agent.parked[slot.index] = self._edit_stored(old, source, slot, data)
        return staying

    def _edit_stored(self, old: Agent, source: Slot, slot: Slot, data: bytes) -> bytes:
        return slot.packer.pack(self._edit(old, source, slot, slot.packer.unpack(data)))

    def _visit(self, old: Agent, state: Node, visit: Visit) -> Visit:
        wanted = [
            self._nodes[n] for leaf in visit.leaves for n in leaf.lineage() if n in self._nodes
        ]
        full = self._new.completed([state, *(node for node in wanted if state.contains(node))])
        times = {self._nodes.get(node): ticks for node, ticks in visit.elapsed.items()}
        refitted = Visit.refitted(full.within(state), times)
        running = {
            edge: ticks
            for before, ticks in visit.remaining.items()
            if (edge := self._edges.get(before))
            and edge.delay is not None
            and edge.source in refitted.elapsed
        }
        fresh = {
            slot: self._edit_stored(old, source, slot, visit.fresh[source])
            for slot, sources in self._sources.items()
            for source in sources
            if source in visit.fresh
        }
        return refitted._replace(remaining={**refitted.remaining, **running}, fresh=fresh)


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
