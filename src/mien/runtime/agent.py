"""One entity's place in its machines."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mien.chart.chart import Chart
from mien.chart.graph import Edge, Node, Slot
from mien.chart.machine import Start
from mien.entity import Entity

#: Clock values that are not ticks: a timer that has fired, and a delay yet to be asked for or a
#: `held` that has not begun.
NEVER, UNSET = 2**62, -(2**62)


class Visit(NamedTuple):
    """A state as it was last left. History needs only `leaves`; `resume()` needs it all."""

    leaves: tuple[Node, ...]
    elapsed: Mapping[Node, int]
    remaining: Mapping[Edge, int]
    fresh: Mapping[Slot, bytes]

    @classmethod
    def refitted(cls, inside: Sequence[Node], times: Mapping[Node | None, int]) -> "Visit":
        """From a save or an older chart: fixed timers count from `times`, and no data is fresh."""
        elapsed = {node: times[node] for node in inside if node in times}
        remaining = {
            edge: edge.delay - ticks
            for node, ticks in elapsed.items()
            for edge in node.edges
            if isinstance(edge.delay, int)
        }
        return cls(tuple(node for node in inside if not node.children), elapsed, remaining, {})


_NO_VISITS: Mapping[Node, Visit] = {}
_NO_CHILDREN: Mapping[str, Entity] = {}


class Agent:
    __slots__ = ("alarm", "chart", "children", "clock", "entity", "left", "now", "parked", "starts")

    def __init__(self, entity: Entity, chart: Chart) -> None:
        self.entity, self.chart = entity, chart
        self.now = chart.empty
        #: By slot: stored data, or None if it is live or has yet to start.
        self.parked: list[bytes | None] = [None] * len(chart.slots)
        #: By slot: the starting value. The chart's own list, unless `using` gave others.
        self.starts = chart.templates
        #: Ticks, by `Node.index`, `Edge.due_cell` and `Edge.held_cell`. Stale where inactive.
        self.clock = [UNSET] * chart.clock_size
        #: The tick at which the calendar wakes it.
        self.alarm = NEVER
        self.left = _NO_VISITS
        self.children = _NO_CHILDREN

    def host(self, slot: Slot) -> Entity:
        """The entity that holds a slot's component while it is live."""
        return self.children[slot.child] if slot.child else self.entity

    def is_live(self, slot: Slot) -> bool:
        return self.now.live.get((slot.child, slot.type)) is slot

    def has_own_start(self, slot: Slot) -> bool:
        return self.starts[slot.index] is not self.chart.templates[slot.index]

    def set_start(self, slot: Slot, data: bytes) -> None:
        if self.starts is self.chart.templates:
            self.starts = self.starts.copy()
        self.starts[slot.index] = data

    def start_with(self, start: Start) -> None:
        for index, data in start.values.items():
            if slot := self.chart.counterpart(start.machine.chart.slots[index]):
                self.set_start(slot, data)

    def stored(self, slot: Slot, state: Node | None = None) -> bytes:
        """What a slot that is not live would come back as: in `state`, if several declare it."""
        if not slot.kept and slot not in self.now.slots:
            holders = [state] if state else slot.nodes
            for node in (outer for holder in holders for outer in holder.lineage()):
                visit = self.left.get(node)
                if visit and slot in visit.fresh and node not in self.now.members:
                    return visit.fresh[slot]
        return self.parked[slot.index] or self.starts[slot.index]
