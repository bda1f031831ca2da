"""A set of active states, and all that follows from it. Shared by the entities that are in it."""

from typing import Any

from mien.chart.events import Done
from mien.chart.graph import Edge, Key, Node, Slot


class Configuration:
    def __init__(self, active: tuple[Node, ...]) -> None:
        #: In declaration order, so each state comes after its ancestors and earlier regions.
        self.active = active
        self.members = frozenset(active)
        self.leaves = tuple(node for node in active if not node.children)
        self.slots = {slot for node in active for slot in node.slots}
        #: Of several declarations of one type, the last is live.
        self.live: dict[Key, Slot] = {slot.key: slot for node in active for slot in node.slots}
        self.inner_first = sorted(active, key=lambda node: (node.end, -node.index))
        roots_first = sorted(self.inner_first, key=lambda node: node.parent is not None)
        self.by_priority = tuple(edge for node in roots_first for edge in node.edges)
        #: The transitions that could fire, highest priority first.
        self.edges = tuple(edge for edge in self.by_priority if not self.blocker(edge))
        self.timers = tuple(edge for edge in self.edges if edge.is_timer)
        # A pass-through that an error stopped is tried again, like a condition that is true.
        self.polled = tuple(
            edge
            for edge in self.edges
            if edge.is_condition or (edge.is_untriggered and not _leads_inside(edge))
        )
        #: Whether it has conditions, counting those that are skipped for now.
        self.has_conditions = bool(self.polled) or any(
            e.is_condition for n in active for e in n.edges
        )
        #: Every edge that has a delay, whether or not it could fire now.
        self.delayed = tuple(e for node in active for e in node.edges if e.delay is not None)
        self.buffers = any(edge.transition.buffers for edge in self.delayed)
        self.holding = tuple(edge for edge in self.polled if edge.hold is not None)
        self.by_event: dict[type, tuple[Edge, ...]] = {}
        self.plans: dict[object, Any] = {}

    def listeners(self, event: type) -> tuple[Edge, ...]:
        if event not in self.by_event:
            self.by_event[event] = tuple(
                edge
                for edge in self.edges
                if issubclass(event, edge.transition.events) and event is not Done
            )
        return self.by_event[event]

    def has_finished(self, state: Node) -> bool:
        """Whether an active state, or a machine's root, has reached its final children."""
        if state.parallel and state.children:
            return all(child.state.final or self.has_finished(child) for child in state.children)
        return any(child.state.final and child in self.members for child in state.children)

    def within(self, state: Node) -> list[Node]:
        """An active state and its active descendants."""
        return [node for node in self.active if node is state or state.contains(node)]

    def anchor(self, target: Node) -> Node:
        """The deepest active state above `target`, which a jump to it stays inside."""
        return next(node for node in target.lineage() if node in self.members)

    def blocker(self, edge: Edge) -> Node | None:
        """The active state because of which an edge is skipped: its target or an earlier ANY's."""
        if not edge.is_any:
            return edge.targets[0].node if edge.has_arrived(self.members) else None
        target = edge.targets[0].node
        if target in self.members:
            return target
        domain = self.anchor(target)
        for earlier in edge.source.edges[: edge.source.edges.index(edge)]:
            guarded = earlier.targets[0].node
            if guarded in self.members and domain.contains(guarded):
                return guarded
        return None


def _leads_inside(edge: Edge) -> bool:
    return all(
        edge.source.contains(target.node) or (target.returns and target.node.contains(edge.source))
        for target in edge.targets
    )
