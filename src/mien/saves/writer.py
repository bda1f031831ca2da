"""A world to a `Save`."""

from collections.abc import Mapping, Sequence
from typing import Any

from mien.chart.graph import Slot
from mien.codec import Encoder, Refusal, columns_of, layout_of, plain_rows
from mien.errors import MienError, report
from mien.machines import NEVER, MachineState, Outline
from mien.saves.consistency import misplaced_components
from mien.saves.format import (
    RANDOM,
    VERSION,
    Behaviour,
    Game,
    Left,
    Resources,
    Save,
    SavedDeclaration,
    SavedState,
    SavedTransition,
    Table,
)
from mien.saves.registry import TypeRegistry
from mien.world import Contents, World, core_of, engine_of


class Writer:
    def __init__(self, world: World, registry: TypeRegistry) -> None:
        self._world, self._registry = world, registry
        self.encoder = Encoder(registry.name, outside={RANDOM: world.random})
        self._tables: list[Table] = []
        self._flat: list[tuple[Table, list[int], list[Any], list[Any]]] = []

    def write(self) -> Save:
        core, schema = core_of(self._world), engine_of(self._world).schema
        contents = Contents.of(core)
        if problems := misplaced_components(contents):
            raise report("Cannot save a world whose states were edited through esper", problems)
        named = {self._name(*pair): pair for pair in contents.columns.items()}
        components = {name: self._table(*named[name]) for name in sorted(named)}
        groups: dict[tuple[tuple[str, ...], bool], list[MachineState]] = {}
        for entity, state in sorted(contents.states.items()):
            groups.setdefault((state.chart.names, entity == contents.resources), []).append(state)
        behaviours = [self._behaviour(groups[key]) for key in sorted(groups)]
        self._fill_flat_tables()
        migration, known = schema.migration, self._registry.names
        return Save(
            format="mien",
            version=VERSION,
            game=Game(migration.version, sorted({*migration.renamed, *migration.removed})),
            tick=contents.tick,
            rate=float(core.rate),
            next_entity=contents.next_id,
            resources=Resources(
                contents.resources,
                sorted(known[cls] for cls in contents.resource_types if cls in known),
                [start.machine.name for start in schema.machines],
            ),
            entities=sorted(contents.entities),
            components=components,
            behaviours=behaviours,
            random=self._random(),
            shared=self.encoder.share(self._tables),
        )

    def _random(self) -> Any:
        # Its own encoder: the shared one writes it as a reference to this.
        source = self._world.random
        return Encoder(self._registry.name).component(source, type(source))

    def _name(self, cls: type, column: dict[int, Any]) -> str:
        if not all(issubclass(kind, cls) for kind in set(map(type, column.values()))):
            entity = next(e for e, component in column.items() if not isinstance(component, cls))
            raise MienError(
                f"Cannot save entity {entity}: a component has an esper type_alias that "
                "is not one of its base classes. Make it one."
            )
        try:
            layout_of(type(column[min(column)]))
            return self._registry.name(cls)
        except Refusal as refusal:
            refusal.path = cls.__name__
            raise refusal.explain("save", f" of entity {min(column)}") from refusal.__cause__

    def _table(self, cls: type, column: dict[int, Any]) -> Table:
        values, table = list(column.values()), dict[int, Any]()
        self._tables.append(table)
        fields = columns_of(values, cls)
        if fields and (rows := plain_rows(list(fields.values()), cls)):
            self._flat.append((table, list(column), values, rows))
        else:
            table.update(zip(column, self.encoder.column(column, cls)))
        return table

    def _fill_flat_tables(self) -> None:
        """They hold no object, so by coming last they know whether any other holds them."""
        for table, ids, values, rows in self._flat:
            cls = type(values[0])
            shared = self.encoder.repeats(values, cls)
            table.update(zip(ids, self.encoder.components(values, cls) if shared else rows))

    def _stored(self, slot: Slot, column: Mapping[Any, bytes]) -> Table:
        fields = slot.packer.unpack_columns(column.values())
        if fields and (rows := plain_rows(fields, slot.type)):
            return dict(zip(column, rows))
        values = dict(zip(column, map(slot.packer.unpack, column.values())))
        return self._table(slot.type, values) if values else {}

    def _behaviour(self, group: Sequence[MachineState]) -> Behaviour:
        """Records go by entity, and a save by state, timer and declaration."""
        chart = group[0].chart
        outline = Outline.of(chart)
        states = {path: SavedState(path, parent) for path, parent in outline.states}
        timers = [SavedTransition(t.source or "", t.targets, t.trigger) for t in outline.timers]
        # Their tables hold packed bytes until `_finish`.
        declarations = [SavedDeclaration("", d.states, d.child) for d in outline.declarations]
        children: dict[str, dict[int, int]] = {name: {} for name in chart.children}
        for state in group:
            entity, record = state.entity, state.record()
            for path, tick in record.since.items():
                states[path].since[entity] = tick
            for index, tick in record.due.items():
                timers[index].due[entity] = None if tick == NEVER else tick
            for index, tick in record.held.items():
                timers[index].held[entity] = tick
            for index, data in record.parked.items():
                declarations[index].parked[entity] = data
            for index, data in record.starts.items():
                declarations[index].starting[entity] = data
            for name, host in record.children.items():
                children[name][entity] = host
            for path, past in record.history.items():
                states[path].left[entity] = Left(list(past.leaves), past.elapsed)
                for index, ticks in past.remaining.items():
                    table = timers[index].interrupted.setdefault(path, {})
                    table[entity] = None if ticks == NEVER else ticks
                for index, data in past.fresh.items():
                    declarations[index].interrupted.setdefault(path, {})[entity] = data
        for timer in timers:
            timer.interrupted = dict(sorted(timer.interrupted.items()))
        for slot, declaration in zip(chart.slots, declarations):
            self._finish(slot, declaration)
        return Behaviour(list(chart.names), list(states.values()), declarations, timers, children)

    def _finish(self, slot: Slot, saved: SavedDeclaration) -> None:
        try:
            saved.type = self._registry.name(slot.type)
        except Refusal as refusal:
            refusal.path = slot.type.__name__
            raise refusal.explain("save", f" of {slot.nodes[0]}") from None
        saved.parked = self._stored(slot, saved.parked)
        saved.starting = self._stored(slot, saved.starting)
        interrupted = sorted(saved.interrupted.items())
        saved.interrupted = {path: self._stored(slot, table) for path, table in interrupted}
