"""A world to a `Save`."""

from collections.abc import Generator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, TypeVar

from mien.chart.graph import Slot
from mien.codec import (
    ANY_PACKER,
    Encoder,
    FieldValues,
    columns_of,
    explaining,
    is_asset,
    layout_of,
    plain_rows,
)
from mien.errors import MienError, report
from mien.machines import NEVER, MachineState, Outline
from mien.saves.consistency import misplaced_components
from mien.saves.format import (
    RANDOM,
    VERSION,
    Behaviour,
    Left,
    Resources,
    Save,
    SavedDeclaration,
    SavedState,
    SavedTransition,
    Table,
    Value,
)
from mien.saves.migration import game_of
from mien.saves.registry import TypeRegistry, UnknownType
from mien.world import Contents, World, internals

T = TypeVar("T")
#: Work that can be spread over ticks. After each step it yields how many entities that covered.
Steps = Generator[int, None, T]


def finish(steps: Steps[T]) -> T:
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        result: T = stop.value
        return result


def encoded(value: object, encoder: Encoder) -> Value:
    root = {"": encoder.value(value)}
    shared = encoder.share([root])
    return root[""], shared


def _type_name(registry: TypeRegistry, unknown: set[type] | None, cls: type) -> str:
    """A class that has none is added to `unknown`. With None, it raises."""
    try:
        return registry.name(cls)
    except UnknownType:
        if unknown is None:
            raise
        unknown.add(cls)
        return f"{cls.__module__}.{cls.__qualname__}"


class Writer:
    def __init__(
        self, world: World, contents: Contents, registry: TypeRegistry, is_strict: bool = False
    ) -> None:
        """With `is_strict`, it raises at the first unknown class. Without, it lists them all."""
        self._world, self._registry = world, registry
        self._contents = contents
        self._unknown: set[type] = set()
        # A method would make a cycle with the encoder. The contents, which may be a copy of the
        # whole world, would then be left to the garbage collector, and it would stall a frame.
        self._type_name = partial(_type_name, registry, None if is_strict else self._unknown)
        self._fields = FieldValues()
        self.encoder = Encoder(
            self._type_name, outside={RANDOM: world.random}, fields=self._fields, is_portable=True
        )
        self._tables: list[Table] = []
        #: The tables whose fields are all plain, each with its entities, components and rows.
        self._flat: list[tuple[Table, list[int], list[Any], list[Any]]] = []

    def write(self) -> Steps[Save]:
        inner, schema = internals(self._world), internals(self._world).schema
        contents = self._contents
        contents.unpark(self._world.random)
        if problems := misplaced_components(contents):
            raise report("Cannot save a world whose states were edited through esper", problems)
        named = {self._name(*pair): pair for pair in contents.columns.items()}
        components = {}
        for name in sorted(named):
            components[name] = self._table(*named[name])
            yield len(named[name][1])
        groups: dict[tuple[object, ...], list[MachineState]] = {}
        for entity, state in sorted(contents.states.items()):
            key = state.chart.names, entity == contents.resources, *sorted(state.chart.attached)
            groups.setdefault(key, []).append(state)
        behaviours = [self._behaviour(groups[key]) for key in sorted(groups)]
        self._fill_flat_tables()
        shared, known = self.encoder.share(self._tables), self._registry.names
        self._refuse_unknown()
        yield len(contents.entities)
        misfits = {f"{known[cls]}.{name}": sorted(k) for cls, name, k in self._fields.misfits()}
        return Save(
            format="mien",
            version=VERSION,
            game=game_of(schema.migrations[-1]),
            tick=contents.tick,
            paused_steps=contents.paused_steps,
            rate=float(inner.charts.rate),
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
            shared=shared,
            misfits=dict(sorted(misfits.items())),
        )

    def _refuse_unknown(self) -> None:
        if len(self._unknown) == 1:  # write again, for an error that names the entity and field
            finish(Writer(self._world, self._contents, self._registry, is_strict=True).write())
        if self._unknown:
            names = sorted(f"{cls.__module__}.{cls.__qualname__}" for cls in self._unknown)
            raise MienError(
                f"Cannot save: a new process would not know these {len(names)} classes. Add them, "
                "their modules or their package to World(types=[...]).\n- " + "\n- ".join(names)
            )

    def _rows(self, fields: Sequence[Sequence[Any]] | None, cls: type) -> list[Any] | None:
        """The quick way to write components whose fields are all plain."""
        if not fields or not (rows := plain_rows(fields, cls, self._type_name)):
            return None
        for name, column in zip(layout_of(cls).names, fields):
            self._fields[cls, name] += column
        return rows

    def _random(self) -> Any:
        # `self.encoder` would write only {"$ref": "random"}.
        source = Random()
        source.setstate(self._contents.random)
        return Encoder(self._registry.name).component(source, Random)

    def _name(self, cls: type, column: dict[int, Any]) -> str:
        if not all(issubclass(kind, cls) for kind in set(map(type, column.values()))):
            entity = next(e for e, component in column.items() if not isinstance(component, cls))
            raise MienError(
                f"Cannot save entity {entity}: a component has an esper type_alias that "
                "is not one of its base classes. Make it one."
            )
        with explaining("save", f" of entity {min(column)}", cls.__name__):
            first = column[min(column)]
            if not is_asset(first):
                layout_of(type(first))  # which refuses a class that cannot be saved
            return self._type_name(cls)

    def _table(self, cls: type, column: dict[int, Any]) -> Table:
        values = list(column.values())
        table: Table = {}
        self._tables.append(table)
        fields = columns_of(values, cls)
        if fields and (rows := self._rows(list(fields.values()), cls)):
            self._flat.append((table, list(column), values, rows))
        else:
            table.update(zip(column, self.encoder.column(column, cls)))
        return table

    def _fill_flat_tables(self) -> None:
        """These come last, when it is known whether another component holds one of theirs."""
        for table, ids, values, rows in self._flat:
            cls = type(values[0])
            shared = self.encoder.repeats(values, cls)
            table.update(zip(ids, self.encoder.components(values, cls) if shared else rows))

    def _stored(self, slot: Slot, column: Mapping[Any, bytes]) -> Table:
        if not column:
            return {}
        if rows := self._rows(slot.packer.unpack_columns(column.values()), slot.type):
            return dict(zip(column, rows))
        return self._table(slot.type, dict(zip(column, map(slot.packer.unpack, column.values()))))

    def _behaviour(self, group: Sequence[MachineState]) -> Behaviour:
        """Regroups the entities' records by state, timer and declaration, as a save has them."""
        chart = group[0].chart
        outline = Outline.of(chart)
        states = {
            path: SavedState(path, parent, hooks=outline.steps.get(path))
            for path, parent in outline.states
        }
        timers = [
            SavedTransition(t.source or "", list(t.targets), t.trigger, code=t.code)
            for t in outline.timers
        ]
        # Their tables hold packed bytes until `_finish`.
        declarations = [SavedDeclaration("", d.states, d.child) for d in outline.declarations]
        children: dict[str, dict[int, int]] = {name: {} for name in chart.children}
        covered: dict[type, dict[int, bytes]] = {}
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
            for index, data in record.buffered.items():
                timers[index].buffered[entity] = ANY_PACKER.unpack(data)
            for cls, data in record.covered.items():
                covered.setdefault(cls, {})[entity] = data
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
            if timer.buffered:
                timer.buffered = self._table(object, timer.buffered)
            timer.interrupted = dict(sorted(timer.interrupted.items()))
        for slot, template, declaration in zip(chart.slots, chart.templates, declarations):
            self._finish(slot, template, declaration)
        behaviour = Behaviour(list(chart.names), [*states.values()], declarations, timers, children)
        behaviour.attached = sorted(chart.attached)
        for cls in sorted(covered, key=self._type_name):
            slot = chart.declared[None, cls][0]
            behaviour.covered[self._type_name(cls)] = self._stored(slot, covered[cls])
        return behaviour

    def _finish(self, slot: Slot, template: bytes, saved: SavedDeclaration) -> None:
        with explaining("save", f" of {slot.nodes[0]}", slot.type.__name__):
            saved.type = self._type_name(slot.type)
        with explaining("save", f" of {slot.nodes[0]}"):
            saved.template = encoded(
                slot.packer.unpack(template), Encoder(self._type_name, is_portable=True)
            )
        saved.parked = self._stored(slot, saved.parked)
        saved.starting = self._stored(slot, saved.starting)
        interrupted = sorted(saved.interrupted.items())
        saved.interrupted = {path: self._stored(slot, table) for path, table in interrupted}
