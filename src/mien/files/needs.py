"""Whether a new version of a machine suits the entities that are already running it."""

from collections.abc import Iterator

from mien.chart.chart import Chart
from mien.chart.events import Change
from mien.chart.graph import Node
from mien.chart.signature import Parameter, Signature
from mien.chart.validation import can_coexist
from mien.errors import MienError
from mien.machines import Charts
from mien.world import Derived, Internals, World

Need = tuple[str, str, tuple[type, ...]]


def check_reload(inner: Internals, charts: Charts) -> None:
    """Refuse new charts that leave a function without a component, or overwrite an entity's own."""
    needs: dict[Chart, list[Need]] = {}
    for entity, state in sorted(inner.states.items()):
        old, new = state.chart, charts.latest(state.chart)
        if old is new:
            continue
        if old not in needs:
            needs[old] = sorted(_outside_needs(new, inner) - _outside_needs(old, inner), key=str)
        for place, function, types in needs[old]:
            declared = any((None, cls) in old.declared for cls in types)
            if declared or inner.components(entity).keys().isdisjoint(types):
                raise MienError(
                    f"{function} in {place} needs {types[0].__name__}, which entity {entity} "
                    "would not have there. Declare it in that state."
                )
        for child, cls in new.declared.keys() - old.declared.keys():
            host = state.children.get(child) if child else entity
            if not host or not inner.alive(host) or new.declared[child, cls][0].covers_own:
                continue
            if cls in inner.components(host) or inner.states.declarer(host, cls):
                raise MienError(
                    f"A state now declares {cls.__name__}, but entity {host} has one of its own. "
                    "Restart the game, and pass it to using() rather than to spawn()."
                )


def _outside_needs(chart: Chart, inner: Internals) -> set[Need]:
    """What only the entity's own components can supply: the place, the function and the types."""
    return {
        (node.path, function.name, parameter.types)
        for node, function, events, holders in _uses(chart)
        for parameter in function.parameters
        if not _is_met(parameter, events, inner)
        and not any(
            holders is None or any(can_coexist(n, holder) for n in slot.nodes for holder in holders)
            for cls in parameter.types
            for slot in chart.declared.get((None, cls), ())
        )
    }


def _uses(chart: Chart) -> Iterator[tuple[Node, Signature, tuple[type, ...], list[Node] | None]]:
    """Each function: its state, itself, the events it may get, and a hook's active state."""
    every_event = tuple(event for edge in chart.edges for event in edge.transition.events)
    for node in chart.nodes:
        for hook in filter(None, (node.on_enter, node.on_exit)):
            yield node, hook, every_event, [node]
        for edge in node.edges:
            delay = [edge.delay] if isinstance(edge.delay, Signature) else []
            for function in (*edge.conditions, *edge.actions, *delay):
                yield node, function, edge.transition.events, None


def _is_met(parameter: Parameter, events: tuple[type, ...], inner: Internals) -> bool:
    types = parameter.types
    return (
        parameter.optional
        or not types
        or Change in types
        or issubclass(World, types)
        or issubclass(types[0], Derived)
        or not inner.resource_types.isdisjoint(types)
        or parameter.takes_any(events)
    )
