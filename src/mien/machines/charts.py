"""The machines that a world was given, and a chart for each combination of them in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary, WeakSet

from mien.chart.chart import Chart
from mien.chart.machine import Machine
from mien.chart.state import State


@dataclass(frozen=True)
class Charts:
    machines: Mapping[str, Machine]
    rate: float
    _built: dict[tuple[str, ...], Chart] = field(default_factory=dict)
    #: Earlier versions of reloaded machines, which the game's code may still spawn.
    _superseded: WeakSet[Machine] = field(default_factory=WeakSet)
    #: Their states, which it may still name, as paths.
    _former: WeakKeyDictionary[State, set[str]] = field(default_factory=WeakKeyDictionary)

    def knows(self, machine: Machine) -> bool:
        return self.machines.get(machine.name) is machine or machine in self._superseded

    def get(self, names: Sequence[str]) -> Chart:
        key = tuple(names)
        if key not in self._built:
            definitions = [self.machines[name].definition for name in key]
            self._built[key] = Chart(definitions, self.rate, self._former)
        return self._built[key]

    def replacing(self, machine: Machine) -> "Charts":
        """A copy that has a new version of one machine."""
        old = self.machines[machine.name]
        self._superseded.add(old)
        for node in old.chart.nodes:
            self._former.setdefault(node.state, set()).add(node.path)
        built = {names: chart for names, chart in self._built.items() if old.name not in names}
        return replace(self, machines={**self.machines, old.name: machine}, _built=built)
