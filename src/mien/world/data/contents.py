"""All that a world holds, as one value.

A save and a snapshot are written from `Contents`. A load, a restore and a reload each build one,
where anything may still fail, and then hand it to `Engine.install`, where nothing can.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

from mien.chart.chart import Chart
from mien.codec import Checksum, Refusal
from mien.entity import Entity
from mien.errors import MienError
from mien.machines import ChartMapping, Charts, MachineState, Outline, Record, displaced, migrate
from mien.machines.templates import Edit
from mien.world.data.owners import Owner, has_left, is_kept
from mien.world.data.rooms import Batch, Group, RoomKey, Rooms, erase


@dataclass
class Contents:
    tick: int
    next_id: int
    #: As `Random.getstate` gives it.
    random: tuple[Any, ...]
    entities: set[int]
    #: Each type's live components, by entity.
    columns: dict[type, dict[int, Any]]
    states: dict[int, MachineState]
    resources: Entity | None
    resource_types: set[type]
    #: The parked entities, which are in none of the above.
    rooms: Rooms = field(default_factory=Rooms)
    paused_steps: int = 0
    #: The entities and machines that a migration has put in a final state, which have to end.
    finished: list[tuple[int, str]] = field(default_factory=list)
    #: Fields to set on live components, once it is certain that these contents will be used.
    edits: list[Edit] = field(default_factory=list)
    #: `(entity, component)` for each live component that a migration has parked.
    parked: list[tuple[int, Any]] = field(default_factory=list)

    def quick_checksum(self) -> int:
        """Covers all that a condition could write to. Compare it only within one process."""
        checksum = Checksum()
        columns = [(list(it), checksum.each(list(it.values()))) for it in self.columns.values()]
        return checksum.of_plain((self.next_id, self.random, sorted(self.entities), columns))

    def new_entity(self) -> Entity:
        self.entities.add(self.next_id)
        self.next_id += 1
        return Entity(self.next_id - 1)

    def charts(self) -> set[Chart]:
        live = {state.chart for state in self.states.values()}
        return live.union(*(batch.charts for batch in self.rooms.all_batches()))

    def unpark(self, random: Random) -> None:
        """Put the parked entities among the others, to be saved or migrated as they are."""
        rooms, self.rooms = self.rooms, Rooms()
        for key in ((owner, path) for owner, paths in rooms.batches.items() for path in paths):
            group = rooms.unpack(key, self.tick, random)
            self.entities.update(group.entities)
            self.states |= group.states
            for cls, column in group.columns.items():
                self.columns.setdefault(cls, {}).update(column)
        if rooms.batches:
            self.columns = {cls: dict(sorted(c.items())) for cls, c in self.columns.items() if c}

    def park(self, random: Random) -> None:
        """Undo `unpark`. Each entity's `Owner` says whether it belongs in a room, and in which."""
        rooms: dict[RoomKey, list[int]] = {}
        owned: dict[int, list[int]] = {}
        for entity, owner in self.columns.get(Owner, {}).items():
            state = self.states.get(owner.entity)
            if state and is_kept(owner, state) and has_left(owner, state):
                key = owner.entity, state.chart.find(owner.state).path
                rooms.setdefault(key, []).append(entity)
            else:
                owned.setdefault(owner.entity, []).append(entity)
        groups: dict[int, Group] = {}
        for key, members in rooms.items():
            for member in members:
                members += owned.pop(member, ())
            groups |= dict.fromkeys(members, Group(self.tick, sorted(members)))
            if key[0] in members or self.resources in members:
                raise MienError(
                    f"Entity {key[0]} would be parked for good, or the resources would."
                )
        self._move_to(groups)
        for key, members in rooms.items():
            self.rooms.add(key, Batch(groups[members[0]], random))

    def _move_to(self, groups: Mapping[int, Group]) -> None:
        if not groups:
            return
        edits = {id(edit.component): edit for edit in self.edits}
        for cls, column in self.columns.items():
            for entity in sorted(column.keys() & groups.keys()):
                component = groups[entity].columns.setdefault(cls, {})[entity] = column.pop(entity)
                if id(component) in edits:
                    edits[id(component)].apply()
        for entity in self.states.keys() & groups.keys():
            groups[entity].states[entity] = self.states.pop(entity)
        self.entities -= groups.keys()

    def follow(self, charts: Charts, random: Random) -> None:
        """Migrate every entity whose chart is not the one in `charts`."""
        mappings: dict[Chart, ChartMapping] = {}
        for chart in self.charts():
            if (new := charts.latest(chart)) is not chart:
                mappings[chart] = ChartMapping(Outline.of(chart), new)
        if mappings:
            self.unpark(random)
            states = (state for _, state in sorted(self.states.items()) if state.chart in mappings)
            owners = self.columns.get(Owner, {}).items()
            kept = {entity: owner for entity, owner in owners if owner.keep}
            records = [(s.entity, s.record(), mappings[s.chart]) for s in states]
            for entity, record, mapping in records:
                self._refuse_guesses(entity, record, mapping)
            self.migrate(records)
            if lost := sorted(kept.keys() - self.entities):
                room = kept[lost[0]].state
                raise MienError(
                    f"This edit would destroy the entities that are kept for {room}: "
                    f"{sum(kept[entity].state == room for entity in lost)} of them. Put that state "
                    "back, despawn them first, or restart the game."
                )
            self.park(random)

    def _refuse_guesses(self, entity: Entity, record: Record, mapping: ChartMapping) -> None:
        """A reload has no Migration, which would say whether a state is renamed or replaced."""
        if (placement := mapping.place(tuple(record.since))).moved:
            raise MienError(mapping.explain_moved(entity, placement))
        state = self.states[entity]
        live = {
            (child, cls): self.columns[cls][state.host(child)]
            for child, cls in state.configuration.live
            if state.host(child) in self.columns.get(cls, ())
        }
        if found := displaced(mapping, record, live):
            old, new = found
            raise MienError(
                f"This edit would lose entity {entity}'s {new.type.__name__} of {old.states[0]}, "
                f"since the {new} would start afresh. To rename or move it, restart the game. "
                "To drop its data, make one edit that takes it out, and then another that adds it."
            )

    def migrate(self, records: Iterable[tuple[int, Record, ChartMapping]]) -> list[tuple[int, int]]:
        """Give each entity its state in a mapping's new chart, and new children in this order.

        Returns each entity and old declaration whose data gave way to another's in a merge.
        """
        lost: list[tuple[int, int]] = []
        spare_children: list[int] = []
        for number, record, mapping in records:
            entity, chart = Entity(number), mapping.new
            placement = mapping.place(tuple(record.since))
            # The common case, a save that the same release wrote, needs no work.
            if (
                not placement.is_unchanged
                or record.history
                or record.covered
                or (*record.children,) != chart.children
            ):
                old_children = record.children
                record = self._migrate_one(entity, record, mapping, lost)
                spare_children += (
                    host
                    for host in old_children.values()
                    if host not in record.children.values()
                    and self.columns.get(Owner, {}).get(host) == Owner(entity)
                )
            if chart.names:
                state = MachineState.from_record(entity, chart, placement.configuration, record)
                self.states[entity] = state
                self.finished += ((entity, name) for name in placement.finished)
        if self.resources in self.states:
            declared = self.states[self.resources].chart.declared
            self.resource_types.update(cls for child, cls in declared if not child)
        self._remove_orphans(spare_children)
        return lost

    def _migrate_one(
        self,
        entity: Entity,
        record: Record,
        mapping: ChartMapping,
        lost: list[tuple[int, int]],
    ) -> Record:
        names = mapping.new.children
        children = {name: record.children.get(name) or self._new_child(entity) for name in names}
        hosts: dict[str | None, Any] = {None: entity}
        hosts.update({**record.children, **children}.items())
        live = {
            (child, cls): self.columns[cls].pop(hosts[child])
            for child, cls in mapping.keys
            if hosts.get(child) in self.columns.get(cls, ())
        }
        try:
            result = migrate(mapping, record, live, self.tick)
        except Refusal as refusal:
            raise refusal.explain("carry over", f" of entity {entity}") from refusal.__cause__
        except MienError as error:
            raise MienError(f"Cannot carry over entity {entity}: {error}") from error
        for (child, cls), edit in result.live.items():
            if hosts[child] in self.entities:
                self.columns.setdefault(cls, {})[hosts[child]] = edit.component
                if edit.fields:
                    self.edits.append(edit)
        # A declaration that was split gives one component's data to several.
        parked = {id(component): component for component in result.parked}
        for edit in result.live.values():
            parked.pop(id(edit.component), None)
        self.parked += ((entity, component) for component in parked.values())
        lost += ((entity, index) for index in result.lost)
        result.record.children = children
        return result.record

    def _new_child(self, owner: Entity) -> Entity:
        child = self.new_entity()
        self.columns.setdefault(Owner, {})[child] = Owner(owner)
        return child

    def _remove_orphans(self, going: list[int]) -> None:
        """Remove `going`, the entities whose owner or its state is gone, and all that they own."""
        owned: dict[int, list[int]] = {}
        for entity, owner in self.columns.get(Owner, {}).items():
            owned.setdefault(owner.entity, []).append(entity)
            state = self.states.get(owner.entity)
            is_over = has_left(owner, state) and not is_kept(owner, state)
            if is_over or owner.entity not in self.entities:
                going.append(entity)
        for entity in going:
            going += owned.pop(entity, ())
            self.entities.discard(entity)
            erase(entity, self.columns, self.states)
        if self.resources not in self.entities:
            self.resources = None
