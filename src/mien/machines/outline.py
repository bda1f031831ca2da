"""What a record's names and numbers stand for. A chart has an outline, and so does a save."""

from collections.abc import Sequence
from typing import NamedTuple

from mien.chart.chart import Chart
from mien.chart.graph import Node, Slot
from mien.chart.sequence import NumberedStep
from mien.machines.timers import Timer, timers_of


class Declared(NamedTuple):
    child: str | None
    #: None if a save's type is no longer there.
    type: type | None
    #: The states that declared it.
    states: list[str]
    #: The states that should declare it now. They are the same, unless a Migration has moved it.
    homes: list[str]


class Outline(NamedTuple):
    #: Each state's path and its parent's, outer first.
    states: list[tuple[str, str | None]]
    declarations: list[Declared]
    timers: list[Timer]
    #: By path, for each step of a sequence that goes by its number: the names of its hooks. None
    #: in a save from before format 3.
    steps: dict[str, str | None]
    #: By declaration. None where a save does not say, as before format 4.
    templates: Sequence[bytes | None]

    @classmethod
    def of(cls, chart: Chart) -> "Outline":
        return cls(
            [(node.path, node.parent.path if node.parent else None) for node in chart.nodes],
            list(map(_declared, chart.slots)),
            timers_of(chart),
            {node.path: _hooks(node) for node in chart.nodes if type(node.state) is NumberedStep},
            chart.templates,
        )

    def steps_of(self, machine: str, with_hooks: bool) -> list[object]:
        """What tells a sequence's steps apart, leaving out the times and values that get tuned."""
        return [
            (
                path,
                {(d.child, d.type) for d in self.declarations if path in d.homes},
                any(timer.source == path for timer in self.timers),
                with_hooks and self.steps.get(path),
            )
            for path, parent in self.states
            if parent == machine
        ]


def _declared(slot: Slot) -> Declared:
    paths = sorted(node.path for node in slot.nodes)
    return Declared(slot.child, slot.type, paths, paths)


def _hooks(node: Node) -> str:
    return ", ".join(hook.name if hook else "-" for hook in (node.on_enter, node.on_exit))
