"""The machines of one kind of entity, side by side as regions, and their cache of plans."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from weakref import WeakValueDictionary

from mien.chart.configuration import Configuration
from mien.chart.definition import Definition
from mien.chart.graph import Edge, Goal, Key, Node, Slot, Target
from mien.chart.plan import Move, Plan, entry_below, exits_of
from mien.chart.state import Return, State, Transition, to_ticks
from mien.errors import MienError, suggest

#: Parallel regions multiply: 12 regions of 4 states have 16 million configurations.
MAX_PLANS = 4096


class Chart:
    def __init__(
        self,
        definitions: Sequence[Definition],
        rate: float,
        former: Mapping[State, Collection[str]] = MappingProxyType({}),
        attached: frozenset[str] = frozenset(),
    ) -> None:
        """`former` has the paths of states from before a reload, which still name them.

        `attached` are the machines that came after the spawn, which can cover its components.
        """
        self.rate, self._former, self.attached = rate, former, attached
        self.names = tuple(definition.root.name for definition in definitions)
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []
        self.timed: list[Edge] = []
        self.slots: list[Slot] = []
        self.templates: list[bytes] = []
        self.declared: dict[Key, list[Slot]] = {}
        self._slots: dict[tuple[int, str | None], Slot] = {}
        self._nodes: dict[State | str, list[Node]] = {}
        self.roots = [self._add_node(d.root, None, d) for d in definitions]
        self.by_path = {node.path: node for node in self.nodes}
        self.children = tuple(sorted({slot.child for slot in self.slots if slot.child}))
        if attached:
            self._mark_covering_slots()
        self.clock_size = len(self.nodes)
        for definition in definitions:
            for transition in definition.transitions:
                self._add_edge(transition, definition)
        self._configurations = WeakValueDictionary[tuple[Node, ...], Configuration]()
        self._by_paths: dict[tuple[str, ...], Configuration] = {}
        self._planned: list[Configuration] = []
        self.empty = self.configuration(())

    def lookup(self, state: State | str) -> Node | None:
        """The one node for a State, its name, or "machine.name"."""
        found = self._nodes.get(state, ())
        if len(found) == 1:
            return found[0]
        paths = [state] if isinstance(state, str) else self._former.get(state, ())
        nodes = [node for path in paths if (node := self.by_path.get(path)) and node.parent]
        return nodes[0] if len(nodes) == 1 else None

    def has(self, state: State | str) -> bool:
        """Whether the chart has this state. A name that fits several states counts."""
        return state in self._nodes or self.lookup(state) is not None

    def find(self, state: State | str) -> Node:
        """As `lookup`, or an error that says why there is none."""
        if not isinstance(state, State | str):
            raise MienError(f"Expected a State or a state's name, not {state!r}.")
        if node := self.lookup(state):
            return node
        owner = " + ".join(self.names)
        if found := self._nodes.get(state):
            paths = " or ".join(repr(node.path) for node in found)
            raise MienError(f"{state!r} is in several machines of {owner}. Write {paths}.")
        if isinstance(state, str):
            names = (node.name for node in self.nodes if node.parent)
            raise MienError(f"{owner} has no state {state!r}.{suggest(state, names)}")
        raise MienError(
            f"{state!r} is not a state of {owner}: it belongs to another machine, or to none. "
            "Pass one of this machine's states, or a name."
        )

    def counterpart(self, slot: Slot) -> Slot | None:
        """The slot that has the type, the child and a state of one in another chart."""
        paths = {node.path for node in slot.nodes}
        slots = self.declared.get(slot.key, ())
        return next((s for s in slots if any(node.path in paths for node in s.nodes)), None)

    def configuration(self, active: Iterable[Node]) -> Configuration:
        nodes = tuple(sorted(active, key=lambda node: node.index))
        found = self._configurations.get(nodes)
        if found is None:
            found = self._configurations[nodes] = Configuration(nodes)
        return found

    def configuration_of(self, paths: tuple[str, ...]) -> Configuration:
        if paths not in self._by_paths:
            if len(self._by_paths) >= MAX_PLANS:
                self._by_paths.clear()
            self._by_paths[paths] = self.configuration(map(self.by_path.__getitem__, paths))
        return self._by_paths[paths]

    def target_of(self, goal: Goal) -> Target | None:
        """None if the goal is in a machine that this chart lacks."""
        (path, how), *defaults = goal
        if path not in self.by_path:
            return None
        default = self.target_of(tuple(defaults)) if defaults else None
        is_deep = how in ("deep", "resume")
        return Target(self.by_path[path], how != "plain", is_deep, how == "resume", default)

    def completed(self, wanted: Iterable[Node]) -> Configuration:
        """A legal configuration with as many of the wanted states as can be active together."""
        targets = tuple(wanted)
        return self.configuration(n for r in self.roots for n in (r, *entry_below(r, targets)))

    def plan(self, before: Configuration, moves: tuple[Move, ...]) -> Plan:
        plan: Plan | None = before.plans.get(moves)
        if plan is None:
            exits = {node for move in moves for node in exits_of(move, before)}
            enters = {n for m in moves if m.domain for n in entry_below(m.domain, m.targets)}
            starting = [m.domain for m in moves if m.domain and m.domain not in before.members]
            enters.update(starting)
            after = self.configuration(enters.union(set(before.active) - exits))
            cause = "attach" if self.attached else "spawn"
            plan = Plan(before, after, moves, exits, enters, cause if starting else "change_state")
            self.keep(before, moves, plan)
        return plan

    def plan_detaching(self, before: Configuration, machine: str) -> Plan:
        plan: Plan | None = before.plans.get(machine)
        if plan is None:
            exits = {node for node in before.active if node.machine == machine}
            after = self.configuration(before.members - exits)
            plan = self.keep(before, machine, Plan(before, after, (), exits, set(), "detach"))
        return plan

    def keep(self, before: Configuration, key: object, plan: Plan) -> Plan:
        if len(self._planned) >= MAX_PLANS:
            for configuration in self._planned:
                configuration.plans.clear()
            self._planned.clear()
        self._planned.append(before)
        before.plans[key] = plan
        return plan

    def _mark_covering_slots(self) -> None:
        """If only attached machines declare a type, the entity may have its own of that type."""
        for (child, _), slots in self.declared.items():
            machines = (node.machine for slot in slots for node in slot.nodes)
            if not child and self.attached.issuperset(machines):
                for slot in slots:
                    slot.covers_own = True

    def _add_node(self, state: State, parent: Node | None, definition: Definition) -> Node:
        node = Node(state, definition.root.name, parent, len(self.nodes))
        self.nodes.append(node)
        if parent:
            self._nodes.setdefault(state, []).append(node)
            self._nodes.setdefault(state.name, []).append(node)
        node.remembered = node.resumable = state.remember
        node.on_enter = definition.signatures.get(id(state.on_enter))
        node.on_exit = definition.signatures.get(id(state.on_exit))
        for declaration in state.declarations:
            slot = self._slots.get(declaration.key)
            if slot is None:
                packer, data = definition.templates[id(declaration.component)]
                slot = Slot(len(self.slots), type(declaration.component), declaration.child, packer)
                self._slots[declaration.key] = slot
                self.slots.append(slot)
                self.templates.append(data)
                self.declared.setdefault(slot.key, []).append(slot)
            slot.nodes.append(node)
            slot.kept |= not declaration.fresh
            node.slots[slot] = declaration.fresh
        node.children = [self._add_node(inner, node, definition) for inner in state.children]
        node.end = len(self.nodes)
        if state.initial:
            node.initial = self._nodes[state.initial][-1]
        return node

    def _add_edge(self, transition: Transition, definition: Definition) -> None:
        machine, signatures = definition.root.name, definition.signatures
        source = self._node(transition.source, machine)
        edge = Edge(transition, source, tuple(self._target(t, machine) for t in transition.targets))
        edge.conditions = tuple(signatures[id(function)] for function in transition.conditions)
        edge.actions = tuple(signatures[id(function)] for function in transition.actions)
        edge.returns = any(target.returns for target in edge.targets)
        if (delay := transition.delay) is not None:
            edge.delay = signatures[id(delay)] if callable(delay) else to_ticks(delay, self.rate)
            if edge.is_timer and edge.delay == 0:
                edge.delay = 1  # every state gets a tick, so timers cannot loop within one
            edge.due_cell = self.clock_size
            self.clock_size += 1
        if transition.hold is not None:
            edge.hold = to_ticks(transition.hold, self.rate)
            edge.held_cell = self.clock_size
            self.clock_size += 1
        if edge.delay is not None or edge.hold is not None:
            edge.index = len(self.timed)
            self.timed.append(edge)
        edge.period = max(1, to_ticks(transition.period or 0, self.rate))
        edge.guarded = bool(edge.conditions) or edge.delay is not None
        is_inward = all(source.contains(t.node) for t in edge.targets) and not transition.reenters
        edge.enters_once = edge.is_condition and is_inward and not edge.is_any
        if edge.enters_once or edge.is_untriggered:
            edge.yields_to = tuple(earlier for earlier in source.edges if earlier.enters_once)
        is_tried_each_tick = edge.period == 1 and (edge.delay is None or edge.hold is None)
        if len(edge.conditions) == 1 and is_tried_each_tick and not edge.yields_to:
            edge.plain_condition = edge.conditions[0]
        source.edges.append(edge)
        self.edges.append(edge)

    def _node(self, state: State | None, machine: str) -> Node:
        nodes = self.roots if state is None else self._nodes[state]
        return next(node for node in nodes if node.machine == machine)

    def _target(self, target: State | Return, machine: str) -> Target:
        if isinstance(target, State):
            return Target(self._node(target, machine))
        node = self._node(target.state, machine)
        node.remembered = True
        node.resumable |= target.resumes
        default = self._target(target.default, machine) if target.default else None
        return Target(node, True, target.deep, target.resumes, default)
