"""A world to a `Save`."""

from collections.abc import Mapping, Sequence
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import Any

from mien.chart.chart import Chart
from mien.chart.graph import Edge, Slot
from mien.codec import Encoder, Refusal, columns_of, plain_rows
from mien.errors import MienError, report
from mien.runtime.agent import NEVER, UNSET, Agent
from mien.runtime.world import World
from mien.saves.catalogue import Catalogue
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
from mien.store import components_of, fetch


class Writer:
    def __init__(self, world: World, catalogue: Catalogue) -> None:
        self._world, self._catalogue = world, catalogue
        self.encoder = Encoder(catalogue.name, outside={RANDOM: world.random})
        self._tables: list[Table] = []
        self._flat: list[tuple[Table, list[int], list[Any], list[Any]]] = []

    def write(self) -> Save:
        core, release = self._world._core, self._world._release
        entities = core.store.entities()
        columns = self._columns(entities)
        agents = [core.agents[entity] for entity in sorted(core.agents)]
        if problems := misplaced_components(agents, columns, set(entities)):
            raise report("Cannot save a world whose states were edited through esper", problems)
        named = {self._name(cls, column): (cls, column) for cls, column in columns.items()}
        components = {name: self._table(*named[name]) for name in sorted(named)}
        groups: dict[tuple[tuple[str, ...], bool], list[Agent]] = {}
        for agent in agents:
            groups.setdefault((agent.chart.names, agent.entity == core.resources), []).append(agent)
        behaviours = [self._behaviour(groups[key]) for key in sorted(groups)]
        self._fill_flat_tables()
        migration, known = release.migration, self._catalogue.names
        return Save(
            format="mien",
            version=VERSION,
            game=Game(migration.version, sorted({*migration.renamed, *migration.removed})),
            tick=core.tick,
            rate=float(core.rate),
            next_entity=core.store.next_id(),
            resources=Resources(
                core.resources,
                sorted(known[cls] for cls in core.resource_types if cls in known),
                [start.machine.name for start in release.machines],
            ),
            entities=entities,
            components=components,
            behaviours=behaviours,
            random=self._random(),
            shared=self.encoder.share(self._tables),
        )

    def _random(self) -> Any:
        # Its own encoder: the shared one writes it as a reference to this.
        source = self._world.random
        return Encoder(self._catalogue.name).component(source, type(source))

    def _columns(self, entities: list[int]) -> dict[type, dict[int, Any]]:
        """Each type's components by entity, under the type that esper files them under."""
        store = self._world._core.store
        held = list(map(components_of, entities))
        kinds = set(map(type, chain.from_iterable(held)))
        columns = {cls: store.column(cls) for cls in kinds}
        if sum(map(len, columns.values())) != sum(map(len, held)):  # esper's `type_alias`
            aliases = {base for cls in kinds for base in cls.__mro__}
            columns = {cls: store.column(cls) for cls in aliases}
            for entity, components in zip(entities, held):
                filed = list(map(fetch, repeat(entity), aliases))
                if sum(found is not None for found in filed) != len(components):
                    raise MienError(
                        f"Cannot save entity {entity}: a component has an esper type_alias that "
                        "is not one of its base classes. Make it one."
                    )
        return {cls: column for cls, column in columns.items() if column}

    def _name(self, cls: type, column: dict[int, Any]) -> str:
        try:
            Encoder(self._catalogue.name).component(column[min(column)], cls)
            return self._catalogue.name(cls)
        except Refusal as refusal:
            refusal.path = refusal.path or cls.__name__
            raise refusal.explain("save", f" of entity {min(column)}") from refusal.__cause__

    def _table(self, cls: type, column: dict[int, Any]) -> Table:
        ids = sorted(column)
        values, table = list(map(column.__getitem__, ids)), dict[int, Any]()
        self._tables.append(table)
        fields = columns_of(values, cls)
        if fields and (rows := plain_rows(list(fields.values()), cls)):
            self._flat.append((table, ids, values, rows))
            return table
        try:
            table.update(zip(ids, self.encoder.components(values, cls)))
        except Refusal as refusal:
            culprit = next((e for e in ids if self._is_refused(column[e], cls)), ids[0])
            raise refusal.explain("save", f" of entity {culprit}") from refusal.__cause__
        return table

    def _fill_flat_tables(self) -> None:
        """They hold no object, so by coming last they know whether any other holds them."""
        for table, ids, values, rows in self._flat:
            cls = type(values[0])
            shared = self.encoder.repeats(values, cls)
            table.update(zip(ids, self.encoder.components(values, cls) if shared else rows))

    def _is_refused(self, value: object, cls: type) -> bool:
        try:
            Encoder(self._catalogue.name).component(value, cls)
        except Refusal:
            return True
        return False

    def _stored(self, slot: Slot, column: Mapping[Any, bytes]) -> Table:
        fields = slot.packer.unpack_columns(column.values())
        if fields and (rows := plain_rows(fields, slot.type)):
            return dict(zip(column, rows))
        values = dict(zip(column, map(slot.packer.unpack, column.values())))
        return self._table(slot.type, values) if values else {}

    def _behaviour(self, agents: Sequence[Agent]) -> Behaviour:
        chart = agents[0].chart
        states = [
            SavedState(n.path, n.parent.path if n.parent else None, {}, {}) for n in chart.nodes
        ]
        timed = {
            e: _transition(e) for e in chart.edges if e.delay is not None or e.hold is not None
        }
        children: dict[str, dict[int, int]] = {name: {} for name in chart.children}
        for agent in agents:
            entity, clock, now = agent.entity, agent.clock, agent.now
            for node in now.active:
                states[node.index].since[entity] = clock[node.index]
            for edge in now.delayed:
                if (due := clock[edge.due_cell]) != UNSET:
                    timed[edge].due[entity] = None if due == NEVER else due
            for edge in now.holding:
                if clock[edge.held_cell] != UNSET:
                    timed[edge].held[entity] = clock[edge.held_cell]
            if agent.children:
                for name, host in agent.children.items():
                    children[name][entity] = host
            if agent.left:
                _add_visits(agent, states, timed)
        for saved in timed.values():
            saved.interrupted = dict(sorted(saved.interrupted.items()))
        declarations = self._declarations(chart, agents)
        return Behaviour(list(chart.names), states, declarations, list(timed.values()), children)

    def _declarations(self, chart: Chart, agents: Sequence[Agent]) -> list[SavedDeclaration]:
        own_starts = [agent for agent in agents if agent.starts is not chart.templates]
        fresh: dict[Slot, dict[str, dict[int, bytes]]] = {slot: {} for slot in chart.slots}
        for agent in agents:
            for node, visit in agent.left.items() if agent.left else ():
                for slot, data in visit.fresh.items():
                    fresh[slot].setdefault(node.path, {})[agent.entity] = data
        entities, shelves = [a.entity for a in agents], [a.parked for a in agents]
        declarations = []
        for slot in chart.slots:
            at = slot.index
            try:
                name = self._catalogue.name(slot.type)
            except Refusal as refusal:
                refusal.path = slot.type.__name__
                raise refusal.explain("save", f" of {slot.nodes[0]}") from None
            stored = list(map(itemgetter(at), shelves))
            parked = dict(compress(zip(entities, stored), stored))
            starting = {a.entity: a.starts[at] for a in own_starts if a.has_own_start(slot)}
            declarations.append(
                SavedDeclaration(
                    name,
                    sorted(node.path for node in slot.nodes),
                    slot.child,
                    self._stored(slot, parked),
                    self._stored(slot, starting),
                    {path: self._stored(slot, fresh[slot][path]) for path in sorted(fresh[slot])},
                )
            )
        return declarations


def _transition(edge: Edge) -> SavedTransition:
    targets = sorted(target.node.path for target in edge.targets)
    return SavedTransition(edge.source.path, targets, edge.transition.trigger, {}, {}, {})


def _add_visits(agent: Agent, states: list[SavedState], timed: dict[Edge, SavedTransition]) -> None:
    for node, visit in agent.left.items():
        states[node.index].left[agent.entity] = Left(
            [leaf.path for leaf in visit.leaves],
            {inner.path: ticks for inner, ticks in visit.elapsed.items()},
        )
        for edge, ticks in visit.remaining.items():
            table = timed[edge].interrupted.setdefault(node.path, {})
            table[agent.entity] = None if ticks == NEVER else ticks
