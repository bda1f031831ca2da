"""What is legal in a machine but probably not meant."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Literal, NamedTuple

from mien.chart.chart import Chart
from mien.chart.choice import no_history, resolve_targets
from mien.chart.configuration import Configuration
from mien.chart.events import Done
from mien.chart.graph import Edge, Node
from mien.chart.machine import Machine
from mien.chart.plan import entry_below
from mien.chart.validation import can_coexist
from mien.scene import Button, Field, Menu, Next, Say, Tween
from mien.world import GameOver, Pause, despawn


class Finding(NamedTuple):
    """One of `check`'s warnings."""

    kind: Literal["unreachable", "shadowed", "dead end", "hidden", "unheard", "frozen"]
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


def check(machine: Machine) -> list[Finding]:
    """States, transitions, components and buttons that can have no effect, and dead ends."""
    chart = machine.chart
    around = {node: chart.completed([node]) for node in chart.nodes if not node.children}
    shadows = {edge: rival for edge in chart.edges if (rival := _shadow(edge, around))}
    reached = _reachable(chart, set(shadows))
    findings = [
        Finding("unreachable", f"no transition leads to {node.name!r}")
        for node in chart.nodes
        if node not in reached and node.parent in reached
    ]
    findings += [
        Finding("shadowed", f"`{edge.transition}` never fires: `{rival.transition}` comes first")
        for edge, rival in shadows.items()
    ]
    findings += [
        Finding("dead end", f"no transition leaves {leaf.name!r}")
        for leaf, now in around.items()
        if leaf in reached and _is_dead_end(leaf, now, chart)
    ]
    return [*findings, *_hidden(chart), *_unheard(chart), *_frozen(chart)]


def _reachable(chart: Chart, shadowed: set[Edge]) -> set[Node]:
    pending = list(chart.completed(()).active)
    reached = set(pending)
    for node in pending:
        for edge in node.edges:
            if edge.targets and edge not in shadowed:
                now = chart.completed([node])
                move = resolve_targets(edge, now, no_history)
                entered = set(entry_below(move.domain or node, move.targets)) - reached
                reached |= entered
                pending += entered
    return reached


def _shadow(edge: Edge, around: dict[Node, Configuration]) -> Edge | None:
    """A transition that always fires instead, whichever leaf of the source is active."""
    rival = None
    for leaf, now in around.items():
        if edge.source in leaf.lineage() and edge in now.edges:
            chain = [other for other in now.edges if other.source in leaf.lineage()]
            ahead = chain[: chain.index(edge)]
            winners = (o for o in chain if o is not edge and _beats(o, edge, o in ahead, now))
            rival = next(winners, None)
            if rival is None:
                return None
    return rival


def _beats(other: Edge, edge: Edge, is_ahead: bool, now: Configuration) -> bool:
    domain = resolve_targets(other, now, no_history).domain
    leaves_source = bool(domain and domain.contains(edge.source))
    same_source = other.source is edge.source
    if other.is_any and not (leaves_source or (same_source and len(now.leaves) == 1)):
        return False
    if other.is_untriggered:
        tried_first = not is_ahead and (edge.is_untriggered or edge.is_condition) and not edge.hold
        return same_source and leaves_source and not tried_first
    if other.is_timer:
        # A state's clock is never ahead of its parent's, unless it was resumed by itself.
        between = [n for n in edge.source.lineage() if other.source.contains(n)]
        in_step = same_source or (between and not any(node.resumable for node in between))
        if not (in_step and domain and domain.contains(other.source)):
            return False
        soonest = max(edge.delay if isinstance(edge.delay, int) else 0, edge.hold or 0)
        return isinstance(other.delay, int) and (
            other.delay < soonest or (other.delay == soonest and is_ahead and edge.is_timer)
        )
    mine, theirs = edge.transition, other.transition
    return (
        is_ahead
        and not (edge.is_timer or edge.is_untriggered)
        and bool(mine.events) == bool(theirs.events)
        and (same_source or Done not in mine.events)
        and all(issubclass(event, theirs.events) for event in mine.events)
        and all(condition in mine.conditions for condition in theirs.conditions)
        and (other.delay is None or (same_source and _no_later(other.delay, edge.delay)))
        and (other.hold is None or (same_source and _no_later(other.hold, edge.hold)))
        and other.period == 1
    )


def _no_later(one: object, other: object) -> bool:
    return isinstance(one, int) and isinstance(other, int) and one <= other


def _is_dead_end(leaf: Node, now: Configuration, chart: Chart) -> bool:
    has_alternative = any(
        node.parent and not node.parent.parallel and len(node.parent.children) > 1
        for node in leaf.lineage()
    )
    is_end = leaf.state.final and not (leaf.parent and leaf.parent.parent)
    if (
        is_end
        or not has_alternative
        or any(node.state.on_enter is despawn for node in leaf.lineage())
        or any(slot.type is GameOver for node in leaf.lineage() for slot in node.slots)
    ):
        return False
    edges = [e for e in chart.edges if can_coexist(e.source, leaf) and not now.blocker(e)]
    domains = (resolve_targets(edge, now, no_history).domain for edge in edges)
    return not any(domain and domain.contains(leaf) for domain in domains)


def _hidden(chart: Chart) -> Iterator[Finding]:
    for (_, cls), slots in chart.declared.items():
        for one, other in combinations(slots, 2):
            pairs = (sorted((a, b), key=lambda n: n.index) for a in one.nodes for b in other.nodes)
            for first, later in pairs:
                if not first.contains(later) and can_coexist(first, later):
                    yield Finding(
                        "hidden",
                        f"the {cls.__name__} of {later.name!r} hides that of {first.name!r}, "
                        "which is in an earlier region",
                    )


def _unheard(chart: Chart) -> Iterator[Finding]:
    """The events of listed rows. Those of rows that come from data are known only in play."""
    for slot, template in zip(chart.slots, chart.templates):
        if slot.type not in (Menu, Say):
            continue
        menu = slot.packer.unpack(template)
        kinds = [it.kind for it in menu.buttons if isinstance(it, Field)]
        actions = [it.action for it in menu.buttons if isinstance(it, Button)]
        actions.append(menu.back if slot.type is Menu else None if menu.buttons else Next())
        kinds += [type(it) for it in actions if not isinstance(it, str | None)]
        for node, kind in product(slot.nodes, dict.fromkeys(kinds)):
            edges = (it for it in chart.edges if can_coexist(it.source, node))
            if not any(issubclass(kind, edge.transition.events) for edge in edges):
                sends = f"the {slot.type.__name__} of {node.name!r} sends {kind.__name__}"
                yield Finding("unheard", f"{sends}, and no transition there takes it")


def _frozen(chart: Chart) -> Iterator[Finding]:
    pausing = {node for slot in chart.slots if slot.type is Pause for node in slot.nodes}
    for node in (it for slot in chart.slots if slot.type is Tween for it in slot.nodes):
        if not pausing.isdisjoint(node.lineage()):
            yield Finding("frozen", f"the Tween of {node.name!r} never moves, since it has a Pause")
