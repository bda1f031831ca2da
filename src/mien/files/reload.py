"""Moving living entities to a new version of their machine."""

import os
from pathlib import Path

from mien.chart.chart import Chart
from mien.chart.machine import Machine
from mien.errors import MienError, suggest
from mien.files.reader import read_bytes, read_machine
from mien.files.transfer import Transfer
from mien.files.vocabulary import Modules, Vocabulary
from mien.runtime.changes import log
from mien.runtime.world import World


def replace_machine(world: World, machine: Machine) -> None:
    """Swap in a machine for the world's one of the same name, between ticks.

    Entities keep their states, timers and data, and no hooks run. A field takes its new template
    value if it still has the old one and `using` did not set it. On an error nothing changes.
    """
    core, engine = world._core, world._engine
    engine.require_idle("replace a machine")
    if machine.name not in core.machines:
        hint = suggest(machine.name, core.machines)
        raise MienError(f"This world has no machine {machine.name!r} to replace.{hint}")
    engine.sync()
    machines = {**core.machines, machine.name: machine}
    charts = {
        names: Chart([machines[name].definition for name in names], core.rate, core.former)
        for names in core.charts
        if machine.name in names
    }
    transfers = {names: Transfer(core, core.charts[names], new) for names, new in charts.items()}
    moves = [
        transfers[agent.chart.names].prepare(agent)
        for _, agent in sorted(core.agents.items())
        if agent.chart.names in transfers
    ]
    core.superseded.add(core.machines[machine.name])
    for node in core.machines[machine.name].chart.nodes:
        core.former.setdefault(node.state, set()).add(node.path)
    core.machines = machines
    core.charts.update(charts)
    for move in moves:
        move()
    if core.resources in core.agents:
        core.resource_types.update(
            cls for child, cls in core.agents[core.resources].chart.declared if not child
        )
    world._release.catalogue = None
    engine.install(core.agents)
    engine.work_off()  # what lasted for a removed state goes
    for tap in tuple(core.taps):
        tap.after_reload()


class Reloader:
    """Keeps a world's machine the same as a TOML file. Call `poll` between ticks."""

    def __init__(self, world: World, path: str | os.PathLike[str], modules: Modules) -> None:
        self._world, self._path, self._vocabulary = world, Path(path), Vocabulary(modules)
        self._seen: bytes | None = read_bytes(self._path)
        #: The version that is running.
        self.machine = read_machine(self._path, self._seen, self._vocabulary)
        self._previous: Machine | None = None
        #: Why the file cannot be used as it stands. The previous machine runs meanwhile.
        self.error: str | None = None
        replace_machine(world, self.machine)  # the file may have changed since it was loaded

    def poll(self) -> bool:
        """Reload the file if it has changed. Returns whether the world now has a new machine."""
        self._world._engine.require_idle("reload a machine")
        seen, self._seen = self._seen, None
        try:
            self._seen = read_bytes(self._path)
            if self._seen == seen:
                return False
            machine = read_machine(self._path, self._seen, self._vocabulary)
            replace_machine(self._world, machine)
        except MienError as error:
            self._report(str(error))
            return False
        self._previous, self.machine, self.error = self.machine, machine, None
        log.info("Reloaded %s.", self._path)
        return True

    def undo(self, error: MienError) -> bool:
        """Take back the last edit, which has led to an error in play. False if there is none."""
        if self._previous is None:
            return False
        self.machine, self._previous = self._previous, None
        replace_machine(self._world, self.machine)
        self._report(f"The last edit to {self._path.name} was taken back. {error}")
        return True

    def _report(self, error: str) -> None:
        if error != self.error:
            log.error("%s", error)
        self.error = error
