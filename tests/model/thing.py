"""One entity of the reference model, and how its states change.

Selection, exit sets and entry sets follow appendix D of the W3C SCXML recommendation. Nothing
is parked here: an entity has one number for each declaration, and liveness is worked out anew.
"""

from dataclasses import dataclass, field
from itertools import takewhile


@dataclass
class Visit:
    """A state as it was last left. All but `states` is empty unless something resumes it."""

    states: list
    ages: dict = field(default_factory=dict)
    waits: dict = field(default_factory=dict)
    fresh: dict = field(default_factory=dict)


@dataclass
class Thing:
    """An entity."""

    plain: dict
    #: An entity, and the state of it that this one lasts for or None.
    owner: tuple | None = None
    #: Whether it is parked, rather than despawned, while its owner is out of that state.
    is_kept: bool = False
    #: The machines that came after its spawn.
    attached: set = field(default_factory=set)
    #: Entities by name, and the names of those that were bound rather than made.
    children: dict = field(default_factory=dict)
    bound: set = field(default_factory=set)
    #: Every state of its machines, in document order.
    nodes: list = field(default_factory=list)
    #: By active state: ticks spent in it.
    ages: dict = field(default_factory=dict)
    #: The states that have been active since before this tick.
    seen: set = field(default_factory=set)
    #: By arrow: the age of its source at which it is due, and the tick since which it is true.
    waits: dict = field(default_factory=dict)
    streaks: dict = field(default_factory=dict)
    #: By arrow: the event that came too soon for it.
    buffered: dict = field(default_factory=dict)
    #: By declaration: what `using` gave, and its number once it has been live.
    starts: dict = field(default_factory=dict)
    data: dict = field(default_factory=dict)
    #: By state, for those that some arrow returns to.
    visits: dict = field(default_factory=dict)

    def active(self):
        return [node for node in self.nodes if node in self.ages]

    def has_finished(self, node):
        if node.parallel and node.children:
            return all(child.final or self.has_finished(child) for child in node.children)
        return any(child.final and child in self.ages for child in node.children)

    def forget_unused(self):
        """For when its machines change."""
        declared = {d for node in self.nodes for d in node.declares}
        self.data = {d: n for d, n in self.data.items() if self.keeps(d)}
        self.starts = {d: n for d, n in self.starts.items() if d in declared}
        self.buffered = {a: event for a, event in self.buffered.items() if a.source in self.ages}
        self.visits = {node: visit for node, visit in self.visits.items() if node in self.nodes}

    def leaves(self):
        return [node for node in self.active() if not node.children]

    def live(self):
        """An inner state wins over its ancestor, and a later region over an earlier one."""
        return {d.key: d for node in self.active() for d in node.declares}

    def start(self, declared):
        return self.starts.get(declared, declared.n)

    def value(self, declared):
        return self.data.get(declared, self.start(declared))

    def keeps(self, declared):
        """Whether its number matters: a fresh one's does not between visits."""
        holders = [node for node in self.nodes if declared in node.declares]
        return any(node in self.ages or not node.declares[declared] for node in holders)

    def has_data(self, declared):
        return declared in self.data and self.keeps(declared)

    def start_live_data(self):
        self.data |= {declared: self.value(declared) for declared in self.live().values()}

    def returns(self, state):
        """The ways in which arrows go back to a state."""
        aims = [aim for node in self.nodes for arrow in node.arrows for aim in arrow.aims]
        return {a.how for aim in aims for a in aim.chain() if a.node is state} - {"plain"}

    def parked(self, state, declared):
        if self.keeps(declared):
            return self.value(declared)
        for node in (state, *state.ancestors()):
            visit = self.visits.get(node)
            if visit and node not in self.ages and declared in visit.fresh:
                return visit.fresh[declared]
        return self.start(declared)

    def arrows(self, *triggers, even_skipped=False):
        arrows = [a for node in self.active() for a in node.arrows if a.trigger in triggers]
        return [arrow for arrow in arrows if even_skipped or not self.skips(arrow)]

    def skips(self, arrow):
        if arrow.source.parent:
            return enters_once(arrow) and all(aim.node in self.ages for aim in arrow.aims)
        return arrow.aims[0].node in self.ages or any(
            other.aims[0].node in self.exit_set(arrow) for other in earlier_than(arrow)
        )

    def is_due(self, arrow):
        return arrow.after is None or self.ages[arrow.source] >= self.waits[arrow]

    def pass_paused_step(self, machines):
        """Their states grow no older, so their arrows have a step less to wait."""
        for arrow in (a for node in self.active() if node.machine in machines for a in node.arrows):
            if arrow.after is not None:
                self.waits[arrow] -= 1
            if arrow in self.streaks:
                self.streaks[arrow] -= 1

    def put_off(self, machines):
        """For a tick that is not to count for their delays."""
        for arrow in (a for node in self.active() if node.machine in machines for a in node.arrows):
            if not self.is_due(arrow):
                self.waits[arrow] += 1

    def inner_first(self):
        place = self.nodes.index
        return sorted(self.active(), key=lambda node: (place(node.tree()[-1]), -place(node)))

    def offered(self, enabled):
        """The arrows that an event gets to: from each leaf outwards, up to one that takes it."""
        jumps = [arrow for arrow in self.select(enabled) if not arrow.source.parent]
        for leaf in self.leaves():
            if not any(leaf in self.exit_set(jump) for jump in jumps):
                path = [a for node in (leaf, *leaf.ancestors()[:-1]) for a in node.arrows]
                yield from takewhile(lambda arrow: arrow not in enabled, path)

    def select(self, enabled):
        jumps = []
        for arrow in enabled:
            if not arrow.source.parent and not self.rivals(arrow, jumps):
                jumps.append(arrow)
        candidates = []
        for leaf in self.leaves():
            path = [leaf, *leaf.ancestors()[:-1]]
            if not any(leaf in self.exit_set(jump) for jump in jumps):
                candidates += [a for node in path for a in node.arrows if a in enabled][:1]
        chosen = []
        for arrow in dict.fromkeys(candidates):
            rivals = self.rivals(arrow, chosen)
            if not self.rivals(arrow, jumps) and all(
                rival.source in arrow.source.ancestors() for rival in rivals
            ):
                chosen = [other for other in chosen if other not in rivals] + [arrow]
        return jumps + chosen

    def rivals(self, arrow, others):
        return [other for other in others if self.exit_set(arrow) & self.exit_set(other)]

    def exit_set(self, arrow):
        return self.ages.keys() & self.domain(arrow).descendants() if arrow.aims else set()

    def domain(self, arrow):
        source = arrow.source
        if not source.parent:
            return next((n for n in arrow.aims[0].node.ancestors() if n in self.ages), source)
        ends = []
        for aim in arrow.aims:
            from_inside = aim.node in source.ancestors()
            while from_inside and aim.default and aim.node not in self.visits:
                aim = aim.default
            ends += self.resolve(aim)[0] if from_inside and aim.how != "resume" else [aim.node]
        around = [node for node in source.ancestors() if not node.parallel]
        options = around if arrow.reenter else [source, *around]
        return next(node for node in options if all(node in end.ancestors() for end in ends))

    def resolve(self, aim):
        """The states that a target stands for, and the visits that it resumes."""
        node, visit = aim.node, self.visits.get(aim.node)
        if aim.how == "plain":
            return [node], []
        if visit is None:
            return self.resolve(aim.default) if aim.default else (defaults(node) or [node], [])
        if aim.how == "shallow":
            return [child for child in node.children if child in visit.states] or [node], []
        leaves = [state for state in visit.states if not state.children]
        return leaves, [visit] if aim.how == "resume" else []

    def swap(self, arrows):
        """Returns the states that were entered, and those of them that were resumed."""
        domains = {arrow: self.domain(arrow) for arrow in arrows if arrow.aims}
        exits = set().union(*map(self.exit_set, arrows))
        before, could_hold = set(self.ages), self.arrows("condition")
        for state in filter(self.returns, exits):
            self.visits[state] = self.visit(state)
        enters, visits = set(), []
        for arrow, domain in domains.items():
            resolved = [self.resolve(aim) for aim in arrow.aims]
            enters |= entry_set(domain, [node for nodes, _ in resolved for node in nodes])
            visits += [visit for _, resumed in resolved for visit in resumed]
        enters |= {node for node in self.nodes if not node.parent} - before
        self.ages = {n: age for n, age in self.ages.items() if n not in exits}
        self.ages |= dict.fromkeys(enters, 0)
        self.seen -= exits

        for declared in {d for node in enters for d, fresh in node.declares.items() if fresh}:
            holders = {node for node in before if declared in node.declares}
            if not holders or (holders <= exits and holders & enters):
                kept = [visit for visit in visits if declared in visit.fresh]
                self.data.pop(declared, None)
                if kept:
                    self.data[declared] = kept[-1].fresh[declared]
        self.start_live_data()

        for arrow in arrows:
            if arrow.trigger == "timer" and arrow.source not in exits:
                self.waits[arrow] = float("inf")
        self.waits |= {arrow: arrow.after for node in enters for arrow in node.arrows}
        for visit in visits:
            self.ages |= visit.ages
            self.waits |= visit.waits
        for arrow in (a for node in enters for a in node.arrows if a.trigger == "timer"):
            self.waits[arrow] = max(self.waits[arrow], self.ages[arrow.source] + 1)
        self.streaks = {
            arrow: streak
            for arrow, streak in self.streaks.items()
            if arrow in could_hold and arrow not in arrows and arrow.source not in exits
        }
        self.buffered = {
            arrow: event
            for arrow, event in self.buffered.items()
            if arrow not in arrows and arrow.source not in exits
        }
        resumed = {node for visit in visits for node in visit.ages}
        return [node for node in self.nodes if node in enters], resumed

    def visit(self, state):
        inside = [node for node in state.tree() if node in self.ages]
        if "resume" not in self.returns(state):
            return Visit(inside)
        fresh = [d for node in inside for d, fresh in node.declares.items() if fresh]
        return Visit(
            inside,
            {node: self.ages[node] for node in inside},
            {arrow: self.waits[arrow] for node in inside for arrow in node.arrows},
            {declared: self.value(declared) for declared in fresh},
        )


def defaults(node):
    return [node.initial] if node.initial else node.children if node.parallel else node.children[:1]


def entry_set(node, targets):
    """The states to enter below `node`."""
    inside = [target for target in targets if node in target.ancestors()] or defaults(node)
    entered = set()
    for child in node.children:
        if node.parallel or any(target in child.tree() for target in inside):
            entered |= {child, *entry_set(child, inside)}
    return entered


def earlier_than(arrow):
    return arrow.source.arrows[: arrow.source.arrows.index(arrow)]


def enters_once(arrow):
    is_inward = all(arrow.source in aim.node.ancestors() for aim in arrow.aims)
    return arrow.trigger == "condition" and is_inward and arrow.source.parent and not arrow.reenter


def stays_inside(arrow):
    return all(
        arrow.source in aim.node.ancestors()
        or (aim.how != "plain" and aim.node in arrow.source.ancestors())
        for aim in arrow.aims
    )
