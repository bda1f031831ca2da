"""A `Save` to a world's `Contents`, checked in full."""

import random
from contextlib import suppress
from dataclasses import replace

from mien.chart.machine import Start
from mien.codec import copy_of, removed_name
from mien.codec.hints import hints_of
from mien.entity import Entity
from mien.errors import MienError, report, suggest
from mien.machines import Record
from mien.saves.consistency import contested_hosts, misplaced_components
from mien.saves.format import Behaviour, Save
from mien.saves.migration import migrated
from mien.saves.names import SavedNames, TooManyProblems
from mien.saves.records import RecordReader
from mien.saves.registry import TypeRegistry
from mien.saves.values import Values
from mien.world import Contents, Owner, World, internals

_KIND_WORDS = {"str": "text", "int": "an int", "object": "an object", "None": "None"}


class Reader:
    def __init__(self, world: World, save: Save, registry: TypeRegistry) -> None:
        self._charts, self._schema = internals(world).charts, internals(world).schema
        save, self._was_migrated = migrated(save, world, registry)
        self._save, self._registry, self._names = save, registry, SavedNames(registry)
        self._random = world.random
        self._values = Values(save, self._names, world.random)
        resources = None if save.resources.entity is None else Entity(save.resources.entity)
        self._contents = Contents(
            save.tick, save.next_entity, (), set(save.entities), {}, {}, resources, set()
        )
        self._contents.paused_steps = save.paused_steps
        #: For each entity that has machines.
        self._readers: dict[int, RecordReader] = {}

    def read(self) -> Contents:
        problems = self._names.problems
        with suppress(TooManyProblems):
            self._read_world()
            self._read_components()
            self._read_behaviours(self._read_resources())
            self._read_owners()
            self._check_fields()
            if not problems:  # otherwise what follows would only echo them
                self._values.check()
            if not problems:
                self._migrate()
            if not problems:
                found = contested_hosts(self._contents) + misplaced_components(self._contents)
                problems.update(dict.fromkeys(found))
        if problems:
            raise report("Cannot load this save", list(problems))
        self._contents.park(self._random)
        return self._contents

    def _read_world(self) -> None:
        save, contents, mismatch = self._save, self._contents, self._names.mismatch
        if save.rate != self._charts.rate:
            mismatch(f"it has {save.rate:g} ticks a second, and this world {self._charts.rate:g}.")
        if max(save.entities, default=0) >= save.next_entity:
            mismatch(f"it has entity {max(save.entities)}, yet the next id is {save.next_entity}.")
        if contents.resources is not None and contents.resources not in contents.entities:
            mismatch(f"its resources are on entity {contents.resources}, which is not listed.")
        for saved in self._values.decoded({0: save.random}, random.Random).values():
            spare = vars(saved).get("gauss_next", "")
            if vars(saved).keys() == {"gauss_next"} and isinstance(spare, float | None):
                contents.random = saved.getstate()
            else:
                mismatch("its random state is not one that a generator can have.")

    def _read_components(self) -> None:
        contents, mismatch = self._contents, self._names.mismatch
        for name, table in self._save.components.items():
            if cls := self._names.find(name):
                column = contents.columns.setdefault(cls, {})
                if unlisted := table.keys() - contents.entities:
                    mismatch(f"entity {min(unlisted)} has a {name}, but is not listed.")
                elif column and not column.keys().isdisjoint(table):
                    mismatch(f"entity {min(column.keys() & table)} would have two {cls.__name__}.")
                else:
                    column.update(self._values.decoded(table, cls))

    def _read_resources(self) -> list[Start]:
        """Add the resources that are new since the save, and return those that are machines."""
        saved, contents, schema = self._save.resources, self._contents, self._schema
        known = {cls for name in saved.types if (cls := self._names.known_type(name))}
        contents.resource_types = known
        machines = set(saved.machines)
        new_machines = [start for start in schema.machines if start.machine.name not in machines]
        new_components = [value for value in schema.components if type(value) not in known]
        if contents.resources is None and (new_components or new_machines):
            contents.resources = contents.new_entity()
        for value in new_components:
            column = contents.columns.setdefault(type(value), {})
            column.setdefault(contents.resources or 0, copy_of(value))
        return new_machines

    def _read_behaviours(self, new_machines: list[Start]) -> None:
        resources = self._contents.resources
        for saved in self._save.behaviours:
            world_wide = any(resources in state.since for state in saved.states)
            self._read_behaviour(saved, new_machines if world_wide else [])
        if new_machines and resources is not None and resources not in self._readers:
            self._read_behaviour(Behaviour([], []), new_machines, newcomer=resources)

    def _read_behaviour(self, saved: Behaviour, added: list[Start], newcomer: int = 0) -> None:
        """`added` are new machines for its entities. `newcomer` is an entity that had none."""
        known, mismatch = self._charts.machines, self._names.mismatch
        today = [name for name in saved.machines if not removed_name(name)]
        today += [start.machine.name for start in added]
        if unknown := [name for name in today if name not in known]:
            for name in unknown:
                mismatch(
                    f"this world has no machine {name!r}.{suggest(name, known)} "
                    "Give it to World(), or declare it as renamed or removed."
                )
            return
        if len(set(today)) < len(today):
            mismatch(f"an entity has the same machine twice: {', '.join(saved.machines[:20])}.")
            return
        if len({state.name for state in saved.states}) < len(saved.states):
            mismatch(f"it lists a state of {', '.join(saved.machines)} twice.")
            return
        chart = self._charts.get(today, frozenset(saved.attached).intersection(today))
        reader = RecordReader(saved, chart, added, self._names, self._values, self._was_migrated)
        reader.read(self._save.tick, self._save.next_entity)
        if newcomer:
            reader.records[newcomer] = Record()
        if unlisted := reader.records.keys() - self._contents.entities:
            mismatch(f"entity {min(unlisted)} has states, but is not listed.")
        if twice := self._readers.keys() & reader.records.keys():
            mismatch(f"entity {min(twice)} is in two behaviours.")
        self._readers.update(dict.fromkeys(reader.records, reader))

    def _read_owners(self) -> None:
        column = self._contents.columns.get(Owner, {})
        for entity, owner in column.items():
            # A missing field gets a default of the wrong type, and so is refused below.
            by, state = getattr(owner, "entity", None), getattr(owner, "state", 0)
            if (
                type(by) is not int
                or not hasattr(owner, "keep")
                or not isinstance(state, str | None)
            ):
                self._names.mismatch(f"entity {entity}'s Owner is not an entity and a state.")
            elif state and by in self._readers and (node := self._readers[by].node(state)):
                column[entity] = replace(owner, state=node.path)

    def _check_fields(self) -> None:
        """Refuse a value that goes against its annotation, unless the save's `misfits` lists it."""
        noted = self._save.misfits
        if self._save.version == 1:  # which had no such notes
            return
        # A migration may have moved a noted value to any field.
        anywhere = {kind for kinds in noted.values() for kind in kinds if self._was_migrated}
        for cls, name, kinds in self._values.fields.misfits():
            field = f"{self._registry.names.get(cls, cls.__name__)}.{name}"
            if kinds := kinds.difference(anywhere, noted.get(field, ())):
                hint = hints_of(cls)[name]
                self._names.mismatch(
                    f"{field} holds {_KIND_WORDS.get(min(kinds), f'a {min(kinds)}')}, but is "
                    f"annotated {hint.__name__ if isinstance(hint, type) else hint}. "
                    "If the game has changed, convert it in a Migration's upgrade function."
                )

    def _migrate(self) -> None:
        readers = sorted(self._readers.items())
        try:
            lost = self._contents.migrate((e, r.records[e], r.mapping) for e, r in readers)
        except MienError as error:
            self._names.mismatch(str(error))
            return
        for entity, declaration in lost:
            self._readers[entity].note_conflict(declaration)
        while self._contents.edits:  # these components are new, so there is nothing to take back
            self._contents.edits.pop().apply()
