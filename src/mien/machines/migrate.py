"""One entity's record and live components, carried over to a changed chart. Changes nothing."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from mien.chart.graph import Key, Node, Slot
from mien.codec import Packer
from mien.errors import MienError
from mien.machines.mapping import ChartMapping, Placement
from mien.machines.outline import Declared
from mien.machines.record import HistoryRecord, Record
from mien.machines.templates import Edit, TemplateEdit, is_same

T = TypeVar("T")


class Migrated(NamedTuple):
    #: Its `children` are the old ones, since only a world can make more.
    record: Record
    #: The components that are live now. Each may have fields to set when this is committed.
    live: dict[Key, Edit]
    #: The old declarations whose data gave way to another's, when the two were merged.
    lost: list[int]
    #: The components that were live, and have been parked.
    parked: list[object]


def migrate(
    mapping: ChartMapping, record: Record, live: Mapping[Key, object], tick: int
) -> Migrated:
    """`live` has the entity's components of the types that either chart declares."""
    placement = mapping.place(tuple(record.since))
    entry_ticks = {mapping.states.get(path): since for path, since in record.since.items()}
    new = Record(
        since={node.path: entry_ticks.get(node, tick) for node in placement.configuration.active},
        due=_timers(mapping, record.due),
        held=_timers(mapping, record.held),
        buffered=_timers(mapping, record.buffered),
        starts=dict(mapping.starts),
        history={
            node.path: _history(mapping, record, node, past)
            for path, past in record.history.items()
            if (node := mapping.states.get(path)) and node.remembered
        },
        children=record.children,
    )
    # A component that no state accounts for stays as it is, unless a new declaration adopts it.
    result = Migrated(new, {}, [], [])
    live = _carry_own(mapping, placement, record, dict(live), result)
    for key in live.keys() & (mapping.old_keys - placement.was_live.keys()):
        result.live[key] = Edit(live[key], {})

    for slot, sources in mapping.sources.items():
        key, was_live = slot.key, placement.was_live.get(slot.key)
        live_slot = placement.configuration.live.get(key)
        new.starts.update((slot.index, record.starts[s]) for s in sources if s in record.starts)
        # Of merged declarations, the live one wins, and otherwise the first that has data.
        holders = [s for s in sources if s == was_live and key in live]
        holders += [s for s in sources if s in record.parked]
        result.lost.extend(holders[1:])
        adopts = key in live and key not in mapping.old_keys and live_slot in (slot, None)

        source = holders[0] if holders else None
        if adopts or (holders and source == was_live):
            component, data = live[key], None
        elif source is not None:
            component, data = None, record.parked[source]
        elif slot is live_slot and was_live not in sources:
            component, data = None, new.starts.get(slot.index, mapping.new.templates[slot.index])
        else:
            continue

        edit = _template_edit(mapping, record, source, slot)
        if slot is not live_slot:
            if slot.kept or slot in placement.configuration.slots:
                if not data:
                    result.parked.append(component)
                    data = slot.packer.pack(component)
                new.parked[slot.index] = edit.packed(data)
        elif key in result.live:
            raise MienError(f"it has a {slot} that none of its states put there.")
        else:
            result.live[key] = edit.plan(slot.packer.unpack(data) if data else component)
    return result


def displaced(
    mapping: ChartMapping, record: Record, live: Mapping[Key, object]
) -> tuple[Declared, Slot] | None:
    """A declaration that is gone and has data of its own, and a new one that may be its heir."""
    was_live = mapping.place(tuple(record.since)).was_live
    for index, declared in enumerate(mapping.old.declarations):
        heirs = (s for s, old in mapping.sources.items() if s.type is declared.type and not old)
        heir = None if mapping.slots[index] else next(heirs, None)
        if heir is None:
            continue
        stored = [record.parked, *(past.fresh for past in record.history.values())]
        held = [heir.packer.unpack(each[index]) for each in stored if index in each]
        key = declared.child, heir.type
        if was_live.get(key) == index and key in live:
            held.append(live[key])
        template = heir.packer.unpack(mapping.old.templates[index] or b"")
        if index in record.starts or not all(is_same(value, template) for value in held):
            return declared, heir
    return None


def renumber(mapping: ChartMapping, record: Record) -> Record:
    """For a chart that has lost a machine whose states have been left, and has no other change."""

    def slots(data: Mapping[int, bytes]) -> dict[int, bytes]:
        return {slot.index: value for old, value in data.items() for slot in mapping.slots[old]}

    return Record(
        since=record.since,
        due=_timers(mapping, record.due),
        held=_timers(mapping, record.held),
        parked=slots(record.parked),
        starts=slots(record.starts),
        buffered=_timers(mapping, record.buffered),
        covered=record.covered,
        history={
            path: replace(past, remaining=_timers(mapping, past.remaining), fresh=slots(past.fresh))
            for path, past in record.history.items()
            if path in mapping.states
        },
        children={name: record.children[name] for name in mapping.new.children},
    )


def _carry_own(
    mapping: ChartMapping,
    placement: Placement,
    record: Record,
    live: dict[Key, object],
    result: Migrated,
) -> dict[Key, object]:
    """Cover or uncover the entity's own components. Returns the rest of `live`."""
    covered, declared = {}, mapping.new.declared
    for key in live.keys() - placement.was_live.keys():
        if key in declared and declared[key][0].covers_own:
            if slot := placement.configuration.live.get(key):
                result.parked.append(live[key])
                covered[slot.type] = slot.packer.pack(live.pop(key))
            else:
                result.live[key] = Edit(live.pop(key), {})
    for cls, data in record.covered.items():
        key = None, cls
        if key in declared and not declared[key][0].covers_own:
            raise MienError(f"it has its own {cls.__name__}, as well as a {declared[key][0]}.")
        if key in placement.configuration.live:
            covered[cls] = data
        else:
            result.live[key] = Edit(Packer(cls).unpack(data), {})
    result.record.covered = covered
    return live


def _template_edit(
    mapping: ChartMapping, record: Record, source: int | None, slot: Slot
) -> TemplateEdit:
    """Data follows an edit to the template that it came from. Data from `using` came from none."""
    after = mapping.new.templates[slot.index]
    before = None if source is None or source in record.starts else mapping.old.templates[source]
    return TemplateEdit(slot.packer, before or after, after)


def _timers(mapping: ChartMapping, values: Mapping[int, T]) -> dict[int, T]:
    return {
        mapping.timers[old].index: value for old, value in values.items() if old in mapping.timers
    }


def _history(
    mapping: ChartMapping, record: Record, state: Node, past: HistoryRecord
) -> HistoryRecord:
    leaves = [n for path in past.leaves if (n := mapping.nearest[path]) and state.contains(n)]
    inside = mapping.new.completed([state, *leaves]).within(state)
    new = HistoryRecord([node.path for node in inside if not node.children])
    if not state.resumable:
        return new
    elapsed = {mapping.states.get(path): ticks for path, ticks in past.elapsed.items()}
    remaining = _timers(mapping, past.remaining)
    for node in filter(elapsed.__contains__, inside):
        new.elapsed[node.path] = elapsed[node]
        for edge in node.edges:
            if edge.delay is not None and edge.index in remaining:
                new.remaining[edge.index] = remaining[edge.index]
            elif isinstance(edge.delay, int):  # a new timer counts from the state's entry
                new.remaining[edge.index] = edge.delay - elapsed[node]
    for source, data in past.fresh.items():
        for slot in mapping.slots[source]:
            new.fresh[slot.index] = _template_edit(mapping, record, source, slot).packed(data)
    return new
