"""The machines that a world was given, and a chart for each combination of them in use."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

from mien.chart.chart import Chart
from mien.chart.machine import Machine
from mien.chart.state import State
from mien.machines.mapping import ChartMapping
from mien.machines.outline import Outline

#: How many unused charts and mappings to cache. Machines such as poison and haste, attached in any
#: order, make endless combinations.
MAX_SPARE = 128
#: Machines in order, and those of them that were attached.
Combination = tuple[tuple[str, ...], frozenset[str]]


class Past(NamedTuple):
    """What carries over a reload."""

    #: The charts that have no reloaded machine in them.
    charts: dict[Combination, Chart]
    #: Earlier versions of reloaded machines, which the game's code may still spawn.
    machines: WeakSet[Machine]
    #: The paths of those machines' states, which the game's code may still name.
    states: WeakKeyDictionary[State, set[str]]


class Charts:
    def __init__(
        self, machines: Mapping[str, Machine], rate: float, past: Past | None = None
    ) -> None:
        self.machines, self.rate = machines, rate
        self._past = past or Past({}, WeakSet(), WeakKeyDictionary())
        self._in_use = WeakValueDictionary[Combination, Chart](self._past.charts)
        self._recent = lru_cache(MAX_SPARE)(self._find_or_build)
        #: From one combination of these machines to another.
        self.mapping = lru_cache(MAX_SPARE)(_mapping)

    def knows(self, machine: Machine) -> bool:
        return self.machines.get(machine.name) is machine or machine in self._past.machines

    def has_state(self, state: State | str) -> bool:
        """Whether any of the machines has it."""
        is_former = isinstance(state, State) and state in self._past.states
        return is_former or any(machine.chart.lookup(state) for machine in self.machines.values())

    def get(self, names: Sequence[str], attached: frozenset[str] = frozenset()) -> Chart:
        return self._recent(tuple(names), attached)

    def latest(self, chart: Chart) -> Chart:
        """The chart of today's versions of the same machines."""
        return self.get(chart.names, chart.attached)

    def replacing(self, machine: Machine) -> "Charts":
        """A copy that has a new version of one machine."""
        old = self.machines[machine.name]
        self._past.machines.add(old)
        for node in old.chart.nodes:
            self._past.states.setdefault(node.state, set()).add(node.path)
        kept = {key: chart for key, chart in self._in_use.items() if old.name not in chart.names}
        return Charts(
            {**self.machines, old.name: machine}, self.rate, self._past._replace(charts=kept)
        )

    def _find_or_build(self, names: tuple[str, ...], attached: frozenset[str]) -> Chart:
        chart = self._in_use.get((names, attached))
        if chart is None:
            definitions = [self.machines[name].definition for name in names]
            chart = Chart(definitions, self.rate, self._past.states, attached)
            self._in_use[names, attached] = chart
        return chart


def _mapping(old: Chart, new: Chart) -> ChartMapping:
    return ChartMapping(Outline.of(old), new)
