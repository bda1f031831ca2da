"""Counting transitions."""

from mien.chart.events import Change
from mien.chart.machine import Machine
from mien.world import World, internals


class Coverage:
    """Which transitions have fired, over any number of worlds."""

    def __init__(self) -> None:
        self._machines: dict[Machine, None] = {}
        #: By place and text rather than by object, which a reload replaces.
        self._fired: set[tuple[int, str]] = set()

    def watch(self, world: World) -> World:
        """Count this world's transitions from now on. Returns the world."""
        inner = internals(world)
        self._machines.update(dict.fromkeys(inner.charts.machines.values()))

        def count(change: Change) -> None:
            for name in change.machines:
                for place, transition in enumerate(inner.charts.machines[name].transitions):
                    if transition in change.transitions:
                        self._fired.add((place, f"{name}: {transition}"))

        world.observe(count)
        return world

    def missed(self, *machines: Machine) -> list[str]:
        """The transitions that never fired, of these machines or else of all that were seen."""
        declared = dict.fromkeys(
            (place, f"{machine.name}: {transition}")
            for machine in machines or self._machines
            for place, transition in enumerate(machine.transitions)
        )
        return [text for place, text in declared if (place, text) not in self._fired]
