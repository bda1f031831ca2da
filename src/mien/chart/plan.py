"""What a transition exits, enters, parks and restores. Pure, and shared by all entities."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mien.chart.configuration import Configuration
from mien.chart.graph import Edge, Node, Slot


class Move(NamedTuple):
    """One transition with its ends resolved. A spawn or `change_state` has no edge."""

    edge: Edge | None
    #: Everything active below it is exited. A reaction has none.
    domain: Node | None
    targets: tuple[Node, ...]
    resumed: tuple[Node, ...] = ()


def exits_of(move: Move, configuration: Configuration) -> list[Node]:
    return [node for node in configuration.active if move.domain and move.domain.contains(node)]


def entry_below(domain: Node, targets: Iterable[Node]) -> Iterator[Node]:
    """The states to enter under `domain`: those on the way to a target, else the initial ones."""
    wanted = {node for target in targets for node in target.lineage()}
    pending = [domain]
    while pending:
        node = pending.pop()
        if node is not domain:
            yield node
        if node.initial and wanted.isdisjoint(node.children):
            wanted.update(node.initial.lineage())
        chosen = [inner for inner in node.children if inner in wanted] or node.children
        pending += node.children if node.parallel else chosen[:1]


class Plan:
    """The difference between two configurations, laid out for a transition to walk through."""

    def __init__(
        self,
        before: Configuration,
        after: Configuration,
        moves: tuple[Move, ...],
        exits: set[Node],
        enters: set[Node],
        cause: str,
    ) -> None:
        """`cause` is the method of the World that is behind it, if it has no edges."""
        self.before, self.after, self.cause = before, after, cause
        #: The machine that it takes away, whose exit hooks have run, and whose data is dropped.
        self.detached = next(iter(exits)).machine if cause == "detach" else None
        self.edges = tuple(move.edge for move in moves if move.edge)
        self.exits = tuple(node for node in reversed(before.active) if node in exits)
        self.enters = tuple(node for node in after.active if node in enters)
        self.resumed = tuple(node for move in moves for node in move.resumed)
        self.remembered = tuple(
            node for node in self.exits if node.remembered and not self.detached
        )
        #: The paths of the pass-through states that it enters, and of those that it finishes.
        self.passing = frozenset(n.path for n in enters if any(e.is_untriggered for e in n.edges))
        self.finished = self._finished_paths()
        self._plan_components(exits, enters)
        self._plan_clock(exits)
        self._plan_calls()
        resets = self.forgotten, self.spent, self.asked, self.unheld
        #: Whether it only parks, restores and stamps the clock, as most transitions do.
        self.is_simple = not any(
            (self.remembered, self.resumed, self.covering, self.uncovering, *resets)
        )
        #: A cache for `world/transition.py`: the store's patch for the entity and for each child.
        self.patches: dict[str | None, Any] = {}

    def _finished_paths(self) -> tuple[str, ...]:
        finals = [node for node in self.enters if node.state.final]
        if not finals:
            return ()
        return tuple(
            node.path
            for node in self.after.inner_first
            if node.children and any(map(node.contains, finals)) and self.after.has_finished(node)
            if node.parallel or any(final.parent is node for final in finals)
        )

    def _plan_components(self, exits: set[Node], enters: set[Node]) -> None:
        before, after = self.before, self.after
        staying = before.members - exits
        #: Fresh components whose visit starts. One shared with a state that stays is spared.
        self.restarted = {
            slot
            for node in enters
            for slot, fresh in node.slots.items()
            if fresh
            and staying.isdisjoint(slot.nodes)
            and (slot not in before.slots or not (exits & enters).isdisjoint(slot.nodes))
        }
        ended = {slot for slot in before.slots - after.slots if not slot.kept}
        if self.detached:
            ended |= {s for s in before.slots if {n.machine for n in s.nodes} == {self.detached}}
        was, will = before.live.values(), after.live.values()
        untouched = set(was).intersection(will) - self.restarted
        self.leaving = tuple(slot for slot in was if slot not in untouched)
        self.arriving = tuple(slot for slot in will if slot not in untouched)
        held = {slot.key for slot in self.leaving}
        new = [slot for slot in self.arriving if slot.key not in held]
        #: Each `(child, type)` that arrives and replaces nothing, so the entity must not have one.
        self.vacant = tuple(slot.key for slot in new if not slot.covers_own)
        #: The slots that may hide a component of the entity's own, and those that stop hiding one.
        self.covering = tuple(slot for slot in new if slot.covers_own)
        self.uncovering = tuple(s for s in self.leaving if s.covers_own and s.key not in after.live)
        self.parking = tuple(s for s in self.leaving if s not in ended and s not in self.restarted)
        resumable = [node for node in self.remembered if node.resumable]
        interrupted = {s for outer in resumable for n in before.within(outer) for s in n.slots}
        #: The slots whose live components are serialised: parked, kept for `resume`, or covered.
        self.storing = (
            *(slot for slot in self.leaving if slot in self.parking or slot in interrupted),
            *self.covering,
        )
        #: Slots whose stored data is dropped. Only a covered one can have any.
        self.forgotten: tuple[Slot, ...] = tuple(
            slot
            for slot in self.restarted | ended
            if slot.kept or len(before.slots) > len(before.live)
        )

    def _plan_clock(self, exits: set[Node]) -> None:
        entered = [edge for node in self.enters for edge in node.edges]
        #: Cells that become the tick plus this much: time in state, and fixed delays.
        self.stamps = tuple(
            [(node.index, 0) for node in self.enters]
            + [(edge.due_cell, edge.delay) for edge in entered if isinstance(edge.delay, int)]
        )
        #: Edges whose delay is a function, which is called on entry.
        self.asked = tuple(e for e in entered if e.delay is not None and type(e.delay) is not int)
        #: A timer whose source stays active must not fire again.
        self.spent = tuple(e for e in self.edges if e.is_timer and e.source not in exits)
        unblocked = set(self.after.polled) - set(self.before.polled)
        #: Edges whose `held` starts over.
        self.unheld = tuple(e for e in {*entered, *self.edges, *unblocked} if e.hold is not None)

    def _plan_calls(self) -> None:
        lost_keys = self.before.live.keys() - self.after.live.keys()
        gone = {cls for child, cls in lost_keys if not child}
        # A reaction whose component another region's transition parks has to go first.
        early = [
            edge
            for edge in self.edges
            if not edge.targets
            and any(gone.intersection(p.types) for a in edge.actions for p in a.parameters)
        ]
        self.calls_before = (
            *(action for edge in early for action in edge.actions),
            *(node.on_exit for node in self.exits if node.on_exit and not self.detached),
        )
        self.calls_after = (
            *(action for edge in self.edges if edge not in early for action in edge.actions),
            *(node.on_enter for node in self.enters if node.on_enter),
        )
        #: Whether anything is left to do after the swap.
        self.follows_up = bool(self.calls_after or self.asked or self.passing or self.finished)

    def __repr__(self) -> str:
        return f"{leaf_paths(self.exits)} -> {leaf_paths(self.enters)}"


def leaf_paths(nodes: Iterable[Node]) -> str:
    return ", ".join(n.path for n in sorted(nodes, key=lambda n: n.index) if not n.children)
