"""Whether a reloaded machine's functions can still be given what they ask for."""

from collections.abc import Iterator

from mien.chart.chart import Chart
from mien.chart.graph import Node
from mien.chart.signature import Parameter, Signature
from mien.chart.validation import can_coexist
from mien.runtime.core import Core

Need = tuple[str, str, tuple[type, ...]]


def outside_needs(chart: Chart, core: Core) -> set[Need]:
    """What only the entity's own components can supply: the place, the function and the types."""
    return {
        (node.path, function.name, parameter.types)
        for node, function, events, holders in _uses(chart)
        for parameter in function.parameters
        if not _is_met(parameter, events, core)
        and not any(
            holders is None or any(can_coexist(n, holder) for n in slot.nodes for holder in holders)
            for cls in parameter.types
            for slot in chart.declared.get((None, cls), ())
        )
    }


def _uses(chart: Chart) -> Iterator[tuple[Node, Signature, tuple[type, ...], list[Node] | None]]:
    """With the events that each may get, and for a hook, the state that is active as it runs."""
    every_event = tuple(event for edge in chart.edges for event in edge.transition.events)
    for node in chart.nodes:
        for hook in filter(None, (node.on_enter, node.on_exit)):
            yield node, hook, every_event, [node]
        for edge in node.edges:
            delay = [edge.delay] if isinstance(edge.delay, Signature) else []
            for function in (*edge.conditions, *edge.actions, *delay):
                yield node, function, edge.transition.events, None


def _is_met(parameter: Parameter, events: tuple[type, ...], core: Core) -> bool:
    types = parameter.types
    return (
        parameter.optional
        or not types
        or isinstance(core.world(), types)
        or not core.resource_types.isdisjoint(types)
        or parameter.takes_any(events)
    )
