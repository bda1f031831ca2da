"""Moving living entities to a new version of their machine."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mien.chart.machine import Machine
from mien.chart.plan import leaf_paths
from mien.errors import MienError, log, name_of, suggest
from mien.files.needs import check_reload
from mien.files.reader import read_bytes, read_machine
from mien.files.vocabulary import Modules, Vocabulary
from mien.saves.files import FilePath
from mien.world import Place, Snapshot, World, internals, pairs_in, refuse_shared

#: For this many seconds of play after an edit, any error is put down to it.
SUSPECT_SECONDS = 1


def replace_machine(world: World, machine: Machine) -> None:
    """Swap in a machine for the world's one of the same name, between ticks.

    Entities keep their states, timers and data, and no hooks run. A field takes its new template
    value if it still has the old one and `using` did not set it. On an error nothing changes.
    """
    inner = internals(world)
    inner.prepare_to_read("replace a machine")
    if machine.name not in inner.charts.machines:
        hint = suggest(machine.name, inner.charts.machines)
        raise MienError(f"This world has no machine {machine.name!r} to replace.{hint}")
    charts, contents, before = inner.charts.replacing(machine), inner.contents(), inner.states
    check_reload(inner, charts)
    contents.follow(charts, world.random)
    parked = {Place(entity, at): [(entity, it)] for at, (entity, it) in enumerate(contents.parked)}
    refuse_shared(parked, lambda: pairs_in(contents.columns), world.random)
    for entity in filter(before.__contains__, contents.states):
        now = contents.states[entity].configuration
        active = {node.path for node in now.active}
        if gone := [n for n in before[entity].configuration.leaves if n.path not in active]:
            was, leaves = leaf_paths(gone), leaf_paths(now.leaves)
            log.warning(f"Entity {entity} was in {was}, which is gone. It is now in {leaves}.")
    inner.reload(charts, contents)


class Before(NamedTuple):
    """What an edit can be taken back to."""

    machine: Machine
    steps: int
    #: None if the world held something that cannot be saved.
    snapshot: Snapshot | None


class Reloader:
    """Keeps a world's machine the same as a TOML file. Call `poll` between ticks."""

    def __init__(self, world: World, path: FilePath, modules: Modules) -> None:
        self._world, self._path, self._vocabulary = world, Path(path), Vocabulary(modules)
        self._seen: bytes | None = read_bytes(self._path)
        #: The version that is running.
        self.machine = read_machine(self._path, self._seen, self._vocabulary)
        self._before: Before | None = None
        #: Why the file cannot be used as it stands. The previous machine runs meanwhile.
        self.error: str | None = None
        replace_machine(world, self.machine)  # the file may have changed since it was loaded

    def poll(self) -> bool:
        """Reload the file if it has changed. Returns whether the world now has a new machine."""
        internals(self._world).require_idle("reload a machine")
        seen, self._seen = self._seen, None
        try:
            self._seen = read_bytes(self._path)
            if self._seen == seen:
                return False
            machine = read_machine(self._path, self._seen, self._vocabulary)
            before = Before(self.machine, self._world.steps, None)
            with suppress(MienError):
                before = before._replace(snapshot=self._world.snapshot())
            replace_machine(self._world, machine)
        except MienError as error:
            self._report(str(error))
            return False
        self._before, self.machine, self.error = before, machine, None
        log.info("Reloaded %s.", self._path)
        return True

    def blames(self, error: MienError) -> bool:
        """Whether the file's last edit is the likely cause of an error in play.

        It is if the error came right after the edit, or names something that the edit changed.
        """
        if self._before is None:
            return False
        seconds = (self._world.steps - self._before.steps) * self._world.dt
        changed = _names_in(self._before.machine) ^ _names_in(self.machine)
        return 0 <= seconds <= SUSPECT_SECONDS or not changed.isdisjoint(_words(str(error)))

    def undo(self, error: MienError) -> bool:
        """Take back the last edit, which has led to an error in play. False if there is none.

        The world goes back to the moment of the edit, so that no data it dropped stays lost.
        """
        world, before = self._world, self._before
        if before is None:
            return False
        if before.snapshot is None:
            replace_machine(world, before.machine)
        else:
            inner = internals(world)
            inner.require_idle("take back an edit")
            charts = inner.charts.replacing(before.machine)
            contents = before.snapshot.contents_for(charts, world.random)
            inner.reload(charts, contents, restoring=True)
        self.machine, self._before = before.machine, None
        self._report(f"The last edit to {self._path.name} was taken back. {error}")
        return True

    def _report(self, error: str) -> None:
        if error != self.error:
            log.error("%s", error)
        self.error = error


def _names_in(machine: Machine) -> set[str]:
    """The names of its states, components and functions, and any text in the components."""
    states = [
        (n.name, name_of(n.state.on_enter), name_of(n.state.on_exit)) for n in machine.chart.nodes
    ]
    components = [d.component for node in machine.chart.nodes for d in node.state.declarations]
    return _words(repr([states, components, machine.transitions]))


def _words(text: str) -> set[str]:
    """Without numbers and short words, which any message may have by chance."""
    return set(re.findall(r"\b[^\W\d]\w{2,}", text))
