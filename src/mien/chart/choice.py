"""Which transitions fire and where they lead: the selection half of the W3C SCXML algorithm."""

from collections.abc import Callable, Sequence

from mien.chart.configuration import Configuration
from mien.chart.graph import Edge, Node, Target
from mien.chart.plan import Move

#: Gives the leaves that were active inside a state when it was last left, if it has been.
Recall = Callable[[Node], Sequence[Node] | None]


def no_history(node: Node) -> None:
    """The `Recall` of an entity that has left no state yet."""


def choose(
    configuration: Configuration,
    edges: Sequence[Edge],
    enabled: Callable[[Edge], bool],
    history: Recall,
) -> tuple[Move, ...]:
    """The moves to make together, from `edges` in priority order. Asks `enabled` at most once."""
    jumps: list[Move] = []
    by_source: dict[Node, list[Edge]] = {}
    for edge in edges:
        if not edge.is_any:
            by_source.setdefault(edge.source, []).append(edge)
        else:
            move = resolve_targets(edge, configuration, history)
            if not any(conflict(move, other) for other in jumps) and enabled(edge):
                jumps.append(move)

    moves: list[Move] = []
    answers: dict[Node, Edge | None] = {}
    for leaf in configuration.leaves:
        if any(jump.domain and jump.domain.contains(leaf) for jump in jumps):
            continue
        for node in leaf.lineage():
            if node not in answers:
                found = answers[node] = next(filter(enabled, by_source.get(node, ())), None)
                if found:
                    _admit(resolve_targets(found, configuration, history), jumps, moves)
            if answers[node]:
                break
    return (*jumps, *moves)


def _admit(move: Move, jumps: list[Move], moves: list[Move]) -> None:
    """Of two moves that leave the same state, a descendant's wins, or else the earlier."""
    if any(conflict(move, jump) for jump in jumps):
        return
    rivals = [other for other in moves if conflict(move, other)]
    if all(
        rival.edge and move.edge and rival.edge.source.contains(move.edge.source)
        for rival in rivals
    ):
        moves[:] = [*(other for other in moves if other not in rivals), move]


def conflict(one: Move, other: Move) -> bool:
    a, b = one.domain, other.domain
    return bool(a and b and (a is b or a.contains(b) or b.contains(a)))


def resolve_targets(edge: Edge, configuration: Configuration, history: Recall) -> Move:
    """Where an edge leads from here, with history looked up."""
    if not edge.targets:
        return Move(edge, None, ())
    domain = _domain(edge, configuration, history)

    def recall(node: Node) -> Sequence[Node] | None:
        if node in configuration.members and domain.contains(node):  # this very move records it
            return tuple(
                leaf for leaf in configuration.leaves if leaf is node or node.contains(leaf)
            )
        return history(node)

    chosen = [_or_default(target, recall) for target in edge.targets]
    targets = tuple(node for target in chosen for node in _resolve(target, recall))
    resumed = tuple(t.node for t in chosen if t.resumes and recall(t.node))
    return Move(edge, domain, targets, resumed)


def jump_to(target: Target, configuration: Configuration, history: Recall) -> Move:
    """Where `change_state` leads, given a target that is not active."""
    chosen = _or_default(target, history)
    resumed = (chosen.node,) if chosen.resumes and history(chosen.node) else ()
    return Move(None, configuration.anchor(target.node), tuple(_resolve(chosen, history)), resumed)


def _domain(edge: Edge, configuration: Configuration, history: Recall) -> Node:
    """The state that the transition stays inside."""
    source = edge.source
    if edge.is_any:
        return configuration.anchor(edge.targets[0].node)

    ends: list[Node] = []
    for target in edge.targets:
        if target.returns and target.node.contains(source):
            chosen = _or_default(target, history)
            ends += (chosen.node,) if chosen.resumes else _resolve(chosen, history)
        else:
            ends.append(target.node)
    if not edge.transition.reenters and all(map(source.contains, ends)):
        return source
    return next(
        node
        for node in source.lineage()
        if node is not source and not node.parallel and all(map(node.contains, ends))
    )


def _or_default(target: Target, recall: Recall) -> Target:
    while target.default and recall(target.node) is None:
        target = target.default
    return target


def _resolve(target: Target, recall: Recall) -> Sequence[Node]:
    target = _or_default(target, recall)
    node = target.node
    if not target.returns or not node.children:
        return (node,)
    if (leaves := recall(node)) is None:
        if node.initial:
            return (node.initial,)
        return node.children if node.parallel else node.children[:1]
    if target.deep:
        return leaves
    return [c for c in node.children if any(c is leaf or c.contains(leaf) for leaf in leaves)]
