"""A `Save` to a world: staged and checked in full, and only then put in place."""

import random
from contextlib import suppress

from mien.chart.machine import Start
from mien.codec import copy_of
from mien.entity import Entity
from mien.errors import report, suggest
from mien.runtime.owner import Owner
from mien.runtime.world import World
from mien.saves.agents import AgentReader
from mien.saves.catalogue import Catalogue
from mien.saves.consistency import misplaced_components
from mien.saves.format import Behaviour, Save
from mien.saves.matching import Matching
from mien.saves.renames import Renames, TooManyProblems
from mien.saves.stage import Stage


class Reader:
    def __init__(self, world: World, save: Save, catalogue: Catalogue) -> None:
        self._world, self._core, self._save = world, world._core, save
        self._names = Renames(catalogue, world._release.migration, set(save.game.migrated))
        self._stage = Stage(save, self._names, world.random)
        self._matchings: dict[int, Matching] = {}

    def check(self) -> None:
        stage, problems = self._stage, self._names.problems
        with suppress(TooManyProblems):
            self._read_world()
            self._read_components()
            self._read_behaviours(self._read_resources())
            self._read_owners()
            if not problems:  # otherwise these would only echo them
                self._check_hosts()
                found = misplaced_components(stage.agents.values(), stage.columns, stage.alive)
                problems.update(dict.fromkeys(found))
        if problems:
            raise report("Cannot load this save", list(problems))

    def commit(self) -> None:
        core, stage = self._core, self._stage
        core.store.replace_all(sorted(stage.alive), stage.columns.items(), stage.next_entity)
        core.tick = stage.tick
        core.random.setstate(stage.random.getstate())
        core.resources = None if stage.resources is None else Entity(stage.resources)
        core.resource_types = stage.resource_types
        self._world._engine.install(stage.agents)
        for tap in tuple(core.taps):
            tap.after_load()

    def _read_world(self) -> None:
        save, stage, mismatch = self._save, self._stage, self._names.mismatch
        if save.rate != self._core.rate:
            mismatch(f"it has {save.rate:g} ticks a second, and this world {self._core.rate:g}.")
        if max(save.entities, default=0) >= save.next_entity:
            mismatch(f"it has entity {max(save.entities)}, yet the next id is {save.next_entity}.")
        if stage.resources is not None and stage.resources not in stage.alive:
            mismatch(f"its resources are on entity {stage.resources}, which is not listed.")
        for saved in stage.decoded({0: save.random}, random.Random).values():
            spare = vars(saved).get("gauss_next", "")
            if vars(saved).keys() == {"gauss_next"} and isinstance(spare, float | None):
                stage.random.setstate(saved.getstate())
            else:
                mismatch("its random state is not one that a generator can have.")

    def _read_components(self) -> None:
        stage, mismatch = self._stage, self._names.mismatch
        for name, table in self._save.components.items():
            if cls := self._names.component_type(name):
                column = stage.columns.setdefault(cls, {})
                if not stage.alive.issuperset(table):
                    mismatch(
                        f"entity {min(table.keys() - stage.alive)} has a {name}, but is not listed."
                    )
                elif column and not column.keys().isdisjoint(table):
                    mismatch(f"entity {min(column.keys() & table)} would have two {cls.__name__}.")
                else:
                    column.update(stage.decoded(table, cls))

    def _read_resources(self) -> list[Start]:
        """Add the resources that the save is too old to know of; return such machines."""
        saved, stage, release = self._save.resources, self._stage, self._world._release
        known = {cls for name in saved.types if (cls := self._names.known_type(name))}
        stage.resource_types = known | release.resource_types
        machines = {self._machine(name) for name in saved.machines}
        new_machines = [start for start in release.machines if start.machine.name not in machines]
        new_components = [value for value in release.components if type(value) not in known]
        if stage.resources is None and (new_components or new_machines):
            stage.resources = stage.new_entity()
        for value in new_components:
            stage.columns.setdefault(type(value), {}).setdefault(
                stage.resources or 0, copy_of(value)
            )
        return new_machines

    def _machine(self, saved: str) -> str | None:
        return self._names.follow(saved, self._core.machines.__contains__)

    def _read_behaviours(self, new_machines: list[Start]) -> None:
        resources = self._stage.resources
        for saved in self._save.behaviours:
            world_wide = any(resources in state.since for state in saved.states)
            self._read_behaviour(saved, new_machines if world_wide else [], [])
        if new_machines and resources is not None and resources not in self._matchings:
            self._read_behaviour(Behaviour([], []), new_machines, [resources])

    def _read_behaviour(self, saved: Behaviour, new_machines: list[Start], also: list[int]) -> None:
        core, mismatch = self._core, self._names.mismatch
        machines = {name: self._machine(name) for name in saved.machines}
        today = [name for name in machines.values() if name is not None]
        today += [start.machine.name for start in new_machines]
        if unknown := [name for name in today if name not in core.machines]:
            for name in unknown:
                mismatch(
                    f"this world has no machine {name!r}.{suggest(name, core.machines)} "
                    "Give it to World(), or declare it as renamed or removed."
                )
            return
        if len(set(today)) < len(today) or len(machines) < len(saved.machines):
            mismatch(f"an entity has the same machine twice: {', '.join(saved.machines[:20])}.")
            return
        if len({state.name for state in saved.states}) < len(saved.states):
            mismatch(f"it lists a state of {', '.join(saved.machines)} twice.")
            return
        matching = Matching(saved, machines, core.chart(today), self._names)
        agents = AgentReader(self._stage, matching, new_machines).read(also)
        if not self._matchings.keys().isdisjoint(agents):
            mismatch(f"entity {min(self._matchings.keys() & agents)} is in two behaviours.")
        self._matchings.update(dict.fromkeys(agents, matching))
        if today:
            self._stage.agents.update(agents)

    def _read_owners(self) -> None:
        column = self._stage.columns.get(Owner, {})
        for entity, owner in column.items():
            by, state = getattr(owner, "entity", None), getattr(owner, "state", 0)
            if type(by) is not int or not isinstance(state, str | None):
                self._names.mismatch(f"entity {entity}'s Owner is not an entity and a state.")
            elif state and by in self._matchings and (node := self._matchings[by].node(state)):
                column[entity] = Owner(Entity(by), node.path)

    def _check_hosts(self) -> None:
        agents = self._stage.agents
        taken: set[tuple[int, type]] = set()
        for agent in agents.values():
            for child, cls in agent.chart.declared if agent.children else ():
                if child and (host := agent.children[child]) in self._stage.alive:
                    own = host in agents and (None, cls) in agents[host].chart.declared
                    if own or (host, cls) in taken:
                        self._names.mismatch(f"two machines put a {cls.__name__} on entity {host}.")
                    taken.add((host, cls))
