"""One saved behaviour, checked and turned into a record for each entity and a chart mapping."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from mien.chart.chart import Chart
from mien.chart.graph import Node
from mien.chart.machine import Start
from mien.chart.sequence import NumberedStep
from mien.codec import ANY_PACKER, Packer, removed_name
from mien.entity import Entity
from mien.errors import suggest
from mien.machines import NEVER, ChartMapping, Declared, HistoryRecord, Outline, Record, Timer
from mien.saves.format import Behaviour, SavedDeclaration, SavedTransition, timer_name
from mien.saves.names import SavedNames
from mien.saves.values import Values


class RecordReader:
    """It notes a problem only where the save has data. A state that nobody is in may be gone."""

    def __init__(
        self,
        saved: Behaviour,
        chart: Chart,
        added: list[Start],
        names: SavedNames,
        values: Values,
        was_migrated: bool,
    ) -> None:
        self._saved, self._names, self._mismatch = saved, names, names.mismatch
        self._values = values
        self._paths = {state.name for state in saved.states}
        self._unknown: set[str] = set()
        outline = Outline(
            [(state.name, state.parent) for state in saved.states],
            list(map(self._declared, saved.declarations)),
            list(map(_timer, saved.transitions)),
            # A Migration that names a sequence's steps has said where they went.
            {
                state.name: state.hooks
                for state in saved.states
                if type(getattr(chart.by_path.get(state.name), "state", None)) is NumberedStep
                and state.parent not in saved.migrated
            },
            [values.template(each.template, each.type) for each in saved.declarations],
        )
        self.mapping = ChartMapping(outline, chart, added)
        #: Whether nothing has changed since the save, so that a missing active state is damage.
        self._is_strict = self.mapping.has_same_states and not was_migrated
        records: defaultdict[int, Record] = defaultdict(Record)
        for state in saved.states:
            for entity, since in state.since.items():
                records[entity].since[state.name] = since
        self.records = dict(records)

    def read(self, tick: int, next_id: int) -> None:
        """Fill in `records`."""
        self._read_children(next_id)
        self._read_history(tick)
        self._read_timers(self._values)
        self._read_data(self._values)
        self._read_covered(self._values)
        self._check_states(tick)

    def node(self, saved: str) -> Node | None:
        """Today's node for a saved state. None if it was removed, or is unknown (a problem)."""
        node = self.mapping.states.get(saved)
        if saved not in self._paths:
            self._mismatch(f"the save uses a state {saved!r} that it does not list.")
        elif not node and not removed_name(saved) and saved not in self._unknown:
            self._unknown.add(saved)
            self._mismatch(
                f"there is no state {saved!r}.{suggest(saved, self.mapping.new.by_path)} "
                f"Declare {saved!r} as renamed or removed."
            )
        return node

    def note_conflict(self, declaration: int) -> None:
        saved, slot = self._saved.declarations[declaration], self.mapping.slots[declaration][0]
        self._mismatch(
            f"an entity has two saved values for its {slot}. If two declarations have become "
            f"one, declare one of them as removed: '{saved.states[0]}.{saved.type}'."
        )

    def _declared(self, saved: SavedDeclaration) -> Declared:
        cls = self._names.known_type(saved.type)
        return Declared(
            saved.child, cls, saved.states, saved.states if saved.homes is None else saved.homes
        )

    def _each(self, table: Mapping[int, Any], what: str) -> Iterator[tuple[Record, Any]]:
        if strangers := table.keys() - self.records.keys():
            self._mismatch(
                f"entity {min(strangers)} has {what}, but is in no state of that machine."
            )
            return iter(())
        return zip(map(self.records.__getitem__, table), table.values())

    def _check_states(self, tick: int) -> None:
        mapping = self.mapping
        for state in self._saved.states:
            if state.since:
                self.node(state.name)
            if max(state.since.values(), default=0) > tick:
                self._mismatch(f"an entity entered {state.name} after the save's own tick.")
        groups: dict[tuple[str, ...], list[int]] = {}
        for entity, record in self.records.items():
            groups.setdefault(tuple(record.since), []).append(entity)
        parents = dict(mapping.old.states)
        for active, entities in groups.items():
            placement = mapping.place(active)
            # The active states that have children must be just the parents of the others.
            outer = set(active).intersection(parents.values())
            has_gap = self._is_strict and outer != {parents[s] for s in active} - {None}
            if has_gap or not placement.is_whole:
                self._mismatch(
                    f"entity {min(entities)} is in {', '.join(active[:20])}, which is not a "
                    "possible combination of states."
                )
            if placement.moved:
                self._mismatch(mapping.explain_moved(min(entities), placement))
            for index in placement.was_live.values():
                parked = self._saved.declarations[index].parked
                if mapping.slots[index] and not parked.keys().isdisjoint(entities):
                    self.note_conflict(index)

    def _read_children(self, next_id: int) -> None:
        if not self._saved.children:
            return
        for entity, record in self.records.items():
            children = record.children = {}
            for name, table in sorted(self._saved.children.items()):
                if 0 < table.get(entity, 0) < next_id:
                    children[name] = Entity(table[entity])
                elif name in self.mapping.new.children:
                    self._mismatch(f"entity {entity} has no valid child {name!r}.")

    def _read_history(self, tick: int) -> None:
        for state in self._saved.states:
            node = self.node(state.name) if state.left else None
            if not node or not node.remembered:
                continue
            for record, left in self._each(state.left, f"a history of {state.name}"):
                record.history = {
                    **record.history,
                    state.name: HistoryRecord(left.leaves, left.elapsed),
                }
            for entity, left in state.left.items():
                leaves = [leaf for name in left.leaves if (leaf := self.node(name))]
                inside = self.mapping.new.completed([node, *leaves]).within(node)
                if self._is_strict and not set(inside).issuperset(leaves):
                    self._mismatch(f"entity {entity}'s history of {node} is not a possible one.")
                if any(self.node(name) and ticks > tick for name, ticks in left.elapsed.items()):
                    self._mismatch(
                        f"entity {entity} spent longer in {node} than the world has run."
                    )

    def _interrupted(
        self, path: str, table: Mapping[int, Any]
    ) -> Iterator[tuple[HistoryRecord, Any]]:
        self.node(path)
        for record, value in self._each(table, f"a visit to {path}"):
            if path in record.history:
                yield record.history[path], value

    def _read_timers(self, values: Values) -> None:
        for index, saved in enumerate(self._saved.transitions):
            if index not in self.mapping.timers:
                self._check_lost_timer(saved)
                continue
            for entity in saved.due.keys() | saved.held.keys():
                if entity not in self.records or saved.source not in self.records[entity].since:
                    self._mismatch(
                        f"entity {entity} has a timer of {saved.source}, but is not in it."
                    )
            for record, tick in self._each(saved.due, "a timer"):
                record.due[index] = NEVER if tick is None else tick
            for record, tick in self._each(saved.held, "a timer"):
                record.held[index] = tick
            for record, event in self._each(values.packed(saved.buffered, ANY_PACKER), "an event"):
                record.buffered = {**record.buffered, index: event}
            for path, table in saved.interrupted.items():
                for past, ticks in self._interrupted(path, table):
                    past.remaining[index] = NEVER if ticks is None else ticks

    def _check_lost_timer(self, saved: SavedTransition) -> None:
        tables: list[Any] = [saved.due, saved.held, *saved.interrupted.values()]
        running = any(ticks is not None for table in tables for ticks in table.values())
        declared = any(map(removed_name, (saved.trigger, *saved.targets)))
        if running and saved.source in self.mapping.states and not declared:
            edges = set(self.mapping.states[saved.source].edges) - {*self.mapping.timers.values()}
            has_twin = any(edge.transition.trigger == saved.trigger for edge in edges)
            fate = "cannot be told apart from another" if has_twin else "is gone"
            self._mismatch(
                f"the save has a timer for a transition ({saved.trigger}) that {fate}. "
                f"Declare {timer_name(saved)!r} as removed."
            )

    def _read_data(self, values: Values) -> None:
        occupied = {state.name for state in self._saved.states if state.since}
        for index, saved in enumerate(self._saved.declarations):
            if not (slots := self.mapping.slots[index]):
                has_data = saved.parked or saved.starting or saved.interrupted
                if has_data or occupied.intersection(saved.states):
                    self._check_lost_data(saved)
                continue
            packer = slots[0].packer
            for record, data in self._each(values.packed(saved.parked, packer), "parked data"):
                record.parked[index] = data
            starting = values.packed(saved.starting, packer)
            for record, data in self._each(starting, f"a starting {saved.type}"):
                record.starts[index] = data
            for path, table in saved.interrupted.items():
                for past, data in self._interrupted(path, values.packed(table, packer)):
                    past.fresh[index] = data

    def _read_covered(self, values: Values) -> None:
        for name, table in self._saved.covered.items():
            if cls := self._names.find(name):
                packed = values.packed(table, Packer(cls))
                for record, data in self._each(packed, f"its own {name}"):
                    record.covered = {**record.covered, cls: data}

    def _check_lost_data(self, saved: SavedDeclaration) -> None:
        homes = saved.states if saved.homes is None else saved.homes
        if not (cls := self._names.find(saved.type)) or len(homes) < len(saved.states):
            return  # it has been declared as removed
        for moved_to in set(homes).difference(saved.states):
            if not removed_name(moved_to):
                self._mismatch(f"a {saved.type} is moved to {moved_to}, which declares none.")
        nodes = [self.node(it) for it in homes if it in saved.states and not removed_name(it)]
        if nodes and all(nodes):  # otherwise the state's own mismatch says it all
            slots = self.mapping.new.declared.get((saved.child, cls), ())
            heirs = [f"'{s.nodes[0]}.{saved.type}'" for s in slots if not self.mapping.sources[s]]
            or_move = f", or as renamed to {' or '.join(heirs)}" if heirs else ""
            self._mismatch(
                f"{homes[0]} no longer declares {saved.type}, which the save has data for. "
                f"Declare '{homes[0]}.{saved.type}' as removed{or_move}."
            )


def _timer(saved: SavedTransition) -> Timer:
    source = None if removed_name(saved.trigger) else saved.source
    return Timer(source, tuple(saved.targets), saved.trigger, saved.code)
