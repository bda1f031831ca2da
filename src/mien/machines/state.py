"""One entity's place in its machines: states, timers, parked data, history and children."""

from collections.abc import Container, Iterable, Mapping, Sequence
from sys import getsizeof
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mien.chart.chart import Chart
from mien.chart.configuration import Configuration
from mien.chart.graph import Edge, Node, Slot
from mien.chart.machine import Start
from mien.chart.plan import Plan
from mien.codec.packing import holds_only_constants
from mien.entity import Entity
from mien.machines.record import NEVER, HistoryRecord, Record

#: In the clock, for a delay that has yet to be asked for, or a `held` that has not begun.
_UNSET = -(2**62)
#: The live components of an entity, under None, and of each of its children.
Live = Mapping[str | None, Mapping[type, object]]
_NO_HISTORY: Mapping[str, HistoryRecord] = {}
_NO_CHILDREN: Mapping[str, Entity] = {}
_NO_DATA: Mapping[Any, bytes] = {}


class MachineState(Struct, frozen=True, eq=False, weakref=True):
    """A machine state never changes: a method that would change it returns a new one.

    So a transition that fails has nothing to undo, and a snapshot has nothing to copy.
    """

    entity: Entity
    chart: Chart
    configuration: Configuration
    children: Mapping[str, Entity]
    #: The tick of its first timer.
    next_due: int
    #: Ticks, by `Node.index`, `Edge.due_cell` and `Edge.held_cell`. Stale where inactive.
    _clock: list[int]
    #: By slot: stored data, or None if it is live or has yet to start.
    _parked: list[bytes | None]
    #: By slot: the starting value. The chart's own list, unless `using` gave others.
    _starts: list[bytes]
    _history: Mapping[str, HistoryRecord]
    #: As in a `Record`.
    _buffered: Mapping[int, bytes]
    _covered: Mapping[type, bytes]

    @classmethod
    def from_record(
        cls, entity: Entity, chart: Chart, configuration: Configuration, record: Record
    ) -> "MachineState":
        """Timers that the record lacks start. Those of inactive states are ignored."""
        clock = [_UNSET] * chart.clock_size
        for node in configuration.active:
            clock[node.index] = record.since[node.path]
        for edge in configuration.delayed:
            if edge.index in record.due:
                clock[edge.due_cell] = record.due[edge.index]
            elif isinstance(edge.delay, int):
                clock[edge.due_cell] = clock[edge.source.index] + edge.delay
        for edge in configuration.holding:
            clock[edge.held_cell] = record.held.get(edge.index, _UNSET)
        parked: list[bytes | None] = [None] * len(chart.slots)
        for index, data in record.parked.items():
            if chart.slots[index].kept or chart.slots[index] in configuration.slots:
                parked[index] = data
        starts = chart.templates.copy() if record.starts else chart.templates
        for index, data in record.starts.items():
            starts[index] = data
        children, history = record.children or _NO_CHILDREN, record.history or _NO_HISTORY
        buffered, due = _NO_DATA, _next_due(configuration, clock)
        if record.buffered:
            buffered = {
                i: event
                for i, event in record.buffered.items()
                if chart.timed[i].transition.buffers
                and chart.timed[i].source in configuration.members
            }
            due = _next_due(configuration, clock, map(chart.timed.__getitem__, buffered))
        covered = record.covered or _NO_DATA
        return cls(
            entity,
            chart,
            configuration,
            children,
            due,
            clock,
            parked,
            starts,
            history,
            buffered,
            covered,
        )

    @classmethod
    def before_start(
        cls, entity: Entity, chart: Chart, starts: Mapping[int, bytes], children: dict[str, Entity]
    ) -> "MachineState":
        """In no state yet, as at a spawn. It is what `from_record` gives, but quicker."""
        values = chart.templates
        if starts:
            values = [starts.get(index, template) for index, template in enumerate(values)]
        return cls(
            entity,
            chart,
            chart.empty,
            children or _NO_CHILDREN,
            NEVER,
            [_UNSET] * chart.clock_size,
            [None] * len(chart.slots),
            values,
            _NO_HISTORY,
            _NO_DATA,
            _NO_DATA,
        )

    def record(self) -> Record:
        clock, configuration = self._clock, self.configuration
        record = Record(
            buffered=self._buffered,
            covered=self._covered,
            history=self._history,
            children=self.children,
        )
        for node in configuration.active:
            record.since[node.path] = clock[node.index]
        for edge in configuration.delayed:
            if clock[edge.due_cell] != _UNSET:
                record.due[edge.index] = clock[edge.due_cell]
        for edge in configuration.holding:
            if clock[edge.held_cell] != _UNSET:
                record.held[edge.index] = clock[edge.held_cell]
        for index, data in enumerate(self._parked):
            if data:
                record.parked[index] = data
        if self._starts is not self.chart.templates:
            for index, (data, template) in enumerate(zip(self._starts, self.chart.templates)):
                if data is not template:
                    record.starts[index] = data
        return record

    def host(self, child: str | None) -> Entity:
        """The entity that holds a child's components, or with no name, its own."""
        return self.children[child] if child else self.entity

    def is_live(self, slot: Slot) -> bool:
        return self.configuration.live.get(slot.key) is slot

    def since(self, node: Node) -> int:
        """The tick when an active state was entered."""
        return self._clock[node.index]

    def due(self, edge: Edge) -> int | None:
        """The tick when an active delay is over. None if its function has yet to be asked."""
        tick = self._clock[edge.due_cell]
        return None if tick == _UNSET else tick

    def held_since(self, edge: Edge) -> int | None:
        tick = self._clock[edge.held_cell]
        return None if tick == _UNSET else tick

    def buffered(self) -> dict[Edge, bytes]:
        """The events that wait for a transition's delay to be over, packed."""
        return {self.chart.timed[index]: event for index, event in sorted(self._buffered.items())}

    def has_buffered_since(self, earlier: "MachineState") -> bool:
        return self._buffered is not earlier.record().buffered

    def recall(self, node: Node) -> Sequence[Node] | None:
        """The leaves that were active inside a state when it was last left."""
        past = self._history.get(node.path)
        return [self.chart.by_path[path] for path in past.leaves] if past else None

    def stored(self, slot: Slot, state: Node | None = None) -> bytes:
        """What a slot that is not live would come back as: in `state`, if several declare it."""
        if not slot.kept and slot not in self.configuration.slots:
            holders = [state] if state else slot.nodes
            for node in (outer for holder in holders for outer in holder.lineage()):
                past = self._history.get(node.path)
                if past and slot.index in past.fresh and node not in self.configuration.members:
                    return past.fresh[slot.index]
        return self._parked[slot.index] or self._starts[slot.index]

    def has_flat(self, slot: Slot) -> bool:
        """Whether a slot has parked data, with no object inside it that can change."""
        return holds_only_constants(self._parked[slot.index])

    def size(self) -> int:
        """Roughly the bytes that it takes."""
        parts = self, self._clock, self._parked, *filter(None, self._parked)
        return sum(map(getsizeof, parts))

    def with_due(self, edge: Edge, tick: int) -> "MachineState":
        clock = self._clock.copy()
        clock[edge.due_cell] = tick
        return self._with(clock, self._buffered)

    def with_held_since(self, edge: Edge, tick: int | None) -> "MachineState":
        clock = self._clock.copy()
        clock[edge.held_cell] = _UNSET if tick is None else tick
        return replace(self, _clock=clock)

    def with_buffered(self, edge: Edge, event: bytes | None) -> "MachineState":
        buffered = {index: data for index, data in self._buffered.items() if index != edge.index}
        return self._with(self._clock, {**buffered, edge.index: event} if event else buffered)

    def later_by(self, ticks: int) -> "MachineState":
        """The same, for an entity whose clock has stood still for this long."""
        clock = [cell if cell in (_UNSET, NEVER) else cell + ticks for cell in self._clock]
        return self._with(clock, self._buffered)

    def after_paused_step(self, machines: Container[str], tick: int) -> "MachineState":
        """The world's tick stands still, so these machines' timers come a tick nearer to it."""
        clock = self._delays_moved(machines, tick, -1)
        for edge in self.configuration.holding:
            if edge.source.machine in machines and clock[edge.held_cell] != _UNSET:
                clock[edge.held_cell] -= 1
        return self._with(clock, self._buffered)

    def before_pause(self, machines: Container[str], tick: int) -> "MachineState":
        """The tick in which these machines began a pause is not to count for their timers."""
        return self._with(self._delays_moved(machines, tick, 1), self._buffered)

    def _delays_moved(self, machines: Container[str], tick: int, by: int) -> list[int]:
        clock = self._clock.copy()
        for edge in self.configuration.delayed:
            if edge.source.machine in machines and tick < clock[edge.due_cell] < NEVER:
                clock[edge.due_cell] += by
        return clock

    def after(self, plan: Plan, tick: int, live: Live) -> tuple["MachineState", list[object]]:
        """The state after a transition, and a new component for each of `plan.arriving`.

        The list ends with any of the entity's own components that the transition uncovers.
        """
        clock, parked, history = self._clock.copy(), self._parked.copy(), self._history
        covered, uncovered = self._covered, None
        for slot in plan.parking:
            if slot.type in live[slot.child]:  # unless it was removed straight from esper
                parked[slot.index] = slot.packer.pack(live[slot.child][slot.type])
        for cell, ticks in plan.stamps:
            clock[cell] = tick + ticks
        if not plan.is_simple:
            for node in plan.remembered:
                history = {**history, node.path: self._leave(node, tick, live)}
            _reset(plan, clock, parked)
            for node in plan.resumed:
                self._resume(history[node.path], plan, tick, clock, parked)
            if plan.covering or plan.uncovering:
                covered, uncovered = self._cover(plan, live[None])
        arriving = []
        for slot in plan.arriving:
            arriving.append(slot.packer.unpack(parked[slot.index] or self._starts[slot.index]))
            parked[slot.index] = None
        after = MachineState(
            self.entity,
            self.chart,
            plan.after,
            self.children,
            _next_due(plan.after, clock) if plan.after.timers else NEVER,
            clock,
            parked,
            self._starts,
            history,
            _NO_DATA,
            covered,
        )
        if self._buffered:
            waiting = (
                e for e in self.buffered() if e.source not in plan.exits and e not in plan.edges
            )
            for edge in waiting:
                after = after.with_buffered(edge, self._buffered[edge.index])
        return after, (arriving + uncovered if uncovered else arriving)

    def _cover(
        self, plan: Plan, live: Mapping[type, object]
    ) -> tuple[Mapping[type, bytes], list[object]]:
        covered = dict(self._covered)
        for slot in plan.covering:
            if slot.type in live:
                covered[slot.type] = slot.packer.pack(live[slot.type])
        back = [s.packer.unpack(covered.pop(s.type)) for s in plan.uncovering if s.type in covered]
        return covered or _NO_DATA, back

    def _with(self, clock: list[int], buffered: Mapping[int, bytes]) -> "MachineState":
        due = _next_due(self.configuration, clock, map(self.chart.timed.__getitem__, buffered))
        return replace(self, _clock=clock, _buffered=buffered or _NO_DATA, next_due=due)

    def _leave(self, state: Node, tick: int, live: Live) -> HistoryRecord:
        inside = self.configuration.within(state)
        past = HistoryRecord([node.path for node in inside if not node.children])
        if not state.resumable:
            return past
        for node in inside:
            past.elapsed[node.path] = tick - self.since(node)
            for edge in node.edges:
                if edge.delay is not None and (due := self.due(edge)) is not None:
                    past.remaining[edge.index] = NEVER if due == NEVER else due - tick
            for slot in (slot for slot, is_fresh in node.slots.items() if is_fresh):
                if not self.is_live(slot):
                    past.fresh[slot.index] = self.stored(slot)
                elif slot.type in live[slot.child]:
                    past.fresh[slot.index] = slot.packer.pack(live[slot.child][slot.type])
        return past

    def _resume(
        self,
        past: HistoryRecord,
        plan: Plan,
        tick: int,
        clock: list[int],
        parked: list[bytes | None],
    ) -> None:
        chart = self.chart
        for path, ticks in past.elapsed.items():
            clock[chart.by_path[path].index] = tick - ticks
        for index, ticks in past.remaining.items():
            edge = chart.timed[index]
            least = 1 if edge.is_timer else 0  # a state gets a tick before its timer fires
            clock[edge.due_cell] = NEVER if ticks == NEVER else tick + max(ticks, least)
        for index, data in past.fresh.items():
            if chart.slots[index] in plan.restarted:
                parked[index] = data


def own_starts(chart: Chart, starts: Iterable[Start]) -> dict[int, bytes]:
    """The values that were given to `using`, by their slots in a chart of those machines."""
    return {
        slot.index: data
        for start in starts
        for index, data in start.values.items()
        if (slot := chart.counterpart(start.machine.chart.slots[index]))
    }


def _next_due(configuration: Configuration, clock: list[int], buffered: Iterable[Edge] = ()) -> int:
    """A delay that has yet to be asked for counts as long overdue, which gets it asked."""
    due = NEVER
    edges = (*configuration.timers, *buffered) if buffered else configuration.timers
    for edge in edges:
        if clock[edge.due_cell] < due:
            due = clock[edge.due_cell]
    return due


def _reset(plan: Plan, clock: list[int], parked: list[bytes | None]) -> None:
    for slot in plan.forgotten:
        parked[slot.index] = None
    for edge in plan.spent:
        clock[edge.due_cell] = NEVER
    for edge in plan.asked:
        clock[edge.due_cell] = _UNSET
    for edge in plan.unheld:
        clock[edge.held_cell] = _UNSET
