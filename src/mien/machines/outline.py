"""What a record's names and numbers stand for. A chart has an outline, and so does a save."""

from typing import NamedTuple

from mien.chart.chart import Chart


class Declared(NamedTuple):
    child: str | None
    #: None if a save's type is no longer there.
    type: type | None
    states: list[str]
    #: Those of `states` that a Migration says no longer declare it.
    dropped: tuple[str, ...] = ()


class Timed(NamedTuple):
    """A transition that has `.after` or `.held`."""

    #: None if a Migration says that it is gone.
    source: str | None
    targets: list[str]
    trigger: str


class Outline(NamedTuple):
    #: Each state's path and its parent's, outer first.
    states: list[tuple[str, str | None]]
    declarations: list[Declared]
    timers: list[Timed]
    #: By declaration. A save has none, so a load applies no edit to a template.
    templates: list[bytes] | None = None

    @classmethod
    def of(cls, chart: Chart) -> "Outline":
        return cls(
            [(node.path, node.parent.path if node.parent else None) for node in chart.nodes],
            [Declared(s.child, s.type, sorted(n.path for n in s.nodes)) for s in chart.slots],
            [
                Timed(e.source.path, sorted(t.node.path for t in e.targets), e.transition.trigger)
                for e in chart.timed
            ],
            chart.templates,
        )
