"""What a record's names and numbers stand for. A chart has an outline, and so does a save."""

from typing import NamedTuple

from mien.chart.chart import Chart
from mien.chart.graph import Node
from mien.chart.sequence import NumberedStep


class Declared(NamedTuple):
    child: str | None
    #: None if a save's type is no longer there.
    type: type | None
    states: list[str]
    #: Those of `states` that a Migration says no longer declare it.
    dropped: tuple[str, ...] = ()


class Timer(NamedTuple):
    """A transition that has `.after` or `.held`."""

    #: None if a Migration says that it is gone.
    source: str | None
    targets: list[str]
    trigger: str


class Outline(NamedTuple):
    #: Each state's path and its parent's, outer first.
    states: list[tuple[str, str | None]]
    declarations: list[Declared]
    timers: list[Timer]
    #: By path, for each step of a sequence that goes by its number: the names of its hooks. None
    #: in a save from before format 3.
    steps: dict[str, str | None]
    #: By declaration. A save has none, so a load applies no edit to a template.
    templates: list[bytes] | None = None

    @classmethod
    def of(cls, chart: Chart) -> "Outline":
        return cls(
            [(node.path, node.parent.path if node.parent else None) for node in chart.nodes],
            [Declared(s.child, s.type, sorted(n.path for n in s.nodes)) for s in chart.slots],
            [
                Timer(e.source.path, sorted(t.node.path for t in e.targets), e.transition.trigger)
                for e in chart.timed
            ],
            {node.path: _hooks(node) for node in chart.nodes if type(node.state) is NumberedStep},
            chart.templates,
        )

    def steps_of(self, machine: str, with_hooks: bool) -> list[object]:
        """What tells a sequence's steps apart, leaving out the times and values that get tuned."""
        return [
            (
                path,
                {d[:2] for d in self.declarations if path in d.states and path not in d.dropped},
                any(timer.source == path for timer in self.timers),
                with_hooks and self.steps.get(path),
            )
            for path, parent in self.states
            if parent == machine
        ]


def _hooks(node: Node) -> str:
    return ", ".join(hook.name if hook else "-" for hook in (node.on_enter, node.on_exit))
