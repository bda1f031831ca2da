"""What a World should do, written the slow and obvious way, with nothing from mien.

Selection, exit sets and entry sets follow appendix D of the W3C SCXML recommendation. Nothing
is parked here: an entity has one number for each declaration, and liveness is worked out anew.
"""

from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from model.charts import Aim, Arrow


class Boom(Exception):
    """What user code raises."""


class Endless(Exception):
    """Pass-throughs are going round in a circle."""


@dataclass
class Visit:
    """A state as it was last left."""

    ages: dict
    waits: dict
    fresh: dict


@dataclass
class Thing:
    """An entity."""

    plain: dict
    owner: "Thing | None" = None
    children: dict = field(default_factory=dict)
    #: For each fresh declaration, the visits that it last started from: a new list each time.
    restarts: dict = field(default_factory=dict)
    #: Every state of its machines, in document order.
    nodes: list = field(default_factory=list)
    #: By active state: ticks spent in it.
    ages: dict = field(default_factory=dict)
    #: The states that have been active since before this tick.
    seen: set = field(default_factory=set)
    #: By arrow: the age of its source at which it is due, and how long it has been true.
    waits: dict = field(default_factory=dict)
    streaks: dict = field(default_factory=dict)
    #: By declaration.
    starts: dict = field(default_factory=dict)
    data: dict = field(default_factory=dict)
    visits: dict = field(default_factory=dict)

    def active(self):
        return [node for node in self.nodes if node in self.ages]

    def leaves(self):
        return [node for node in self.active() if not node.children]

    def live(self):
        """An inner state wins over its ancestor, and a later region over an earlier one."""
        return {(d.child, d.kind): d for node in self.active() for d in node.declares}

    def parked(self, state, declared):
        if any(n.declares.get(declared) is False for n in self.nodes) or any(
            declared in node.declares for node in self.ages
        ):
            return self.data[declared]
        for node in (state, *state.ancestors()):
            visit = self.visits.get(node)
            if visit and node not in self.ages and declared in visit.fresh:
                return visit.fresh[declared]
        return self.starts[declared]

    def arrows(self, *triggers):
        """Those that could fire, which leaves out an `ANY` that is skipped."""
        arrows = [a for node in self.active() for a in node.arrows if a.trigger in triggers]
        return [arrow for arrow in arrows if arrow.source.parent or not self.skips(arrow)]

    def skips(self, arrow):
        earlier = arrow.source.arrows[: arrow.source.arrows.index(arrow)]
        return arrow.aims[0].node in self.ages or any(
            other.aims[0].node in self.exit_set(arrow) for other in earlier
        )

    def is_due(self, arrow):
        return arrow.after is None or self.ages[arrow.source] >= self.waits[arrow]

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
            return [child for child in node.children if child in visit.ages] or [node], []
        leaves = [state for state in visit.ages if not state.children]
        return leaves, [visit] if aim.how == "resume" else []

    def swap(self, arrows):
        """Returns the states that were entered, and those of them that were resumed."""
        domains = {arrow: self.domain(arrow) for arrow in arrows if arrow.aims}
        exits = set().union(*map(self.exit_set, arrows))
        before, could_hold = set(self.ages), self.arrows("condition")
        for state in exits:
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
                self.data[declared] = kept[-1].fresh[declared] if kept else self.starts[declared]
                self.restarts[declared] = kept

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
        resumed = {node for visit in visits for node in visit.ages}
        return [node for node in self.nodes if node in enters], resumed

    def visit(self, state):
        inside = [node for node in state.tree() if node in self.ages]
        aims = [aim for node in self.nodes for arrow in node.arrows for aim in arrow.aims]
        for aim in aims:
            aims += [aim.default] if aim.default else []
        resumable = any(aim.node is state and aim.how == "resume" for aim in aims)
        fresh = [d for node in inside for d, fresh in node.declares.items() if fresh]
        return Visit(
            {node: self.ages[node] for node in inside},
            {arrow: self.waits[arrow] for node in inside for arrow in node.arrows},
            {declared: self.data[declared] for declared in fresh if resumable},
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


def stays_inside(arrow):
    return all(
        arrow.source in aim.node.ancestors()
        or (aim.how != "plain" and aim.node in arrow.source.ancestors())
        for aim in arrow.aims
    )


class Model:
    """`user(what, entity, event)` stands for every hook, action and system."""

    def __init__(self, user):
        self.user, self.things, self.tick = user, {}, 0
        self.ids = count(1)
        #: By entity, from the call to `spawn` on.
        self.machines = {}
        self.writes, self.passing, self.caused, self.inbox = deque(), deque(), deque(), deque()
        self.outbox = self.caused
        self.failed = False

    def cells(self, entity):
        """By type of live component: the dict that holds its number, and the key."""
        thing = self.things[entity]
        cells = {kind: (thing.plain, kind) for kind in thing.plain}
        holder = thing.owner or thing
        for (child, kind), declared in holder.live().items():
            if holder.children.get(child) == (entity if thing.owner else None):
                cells[kind] = holder.data, declared
        return cells

    def components(self, entity):
        return {kind: place[key] for kind, (place, key) in self.cells(entity).items()}

    # The calls that user code makes.

    def spawn(self, senses, starts):
        entity = next(self.ids)
        self.machines[entity] = list(starts)
        self.writes.append((self._be_born, entity, senses, starts))

    def despawn(self, entity):
        self.writes.append((self._die, entity))

    def add(self, entity, kind, n):
        thing = self.things[entity]
        place, key = self.cells(entity).get(kind, (thing.plain, kind))
        visits = (thing.owner or thing).visits
        restarts = (thing.owner or thing).restarts
        earlier, began = dict(visits), restarts.get(key)

        def write(_):
            ended = [visit for node, visit in visits.items() if visit is not earlier.get(node)]
            since = restarts.get(key)
            if since is began or any(visit is other for visit in since for other in ended):
                place[key] = n  # unless the visit that it belonged to is over
            for node, visit in visits.items():  # an exit hook's write is part of the visit
                if key in visit.fresh and visit is not earlier.get(node):
                    visit.fresh[key] = n

        self.writes.append((write, entity))

    def send(self, entity, event):
        self.outbox.append((self._deliver, entity, event))

    def change_state(self, entity, state):
        self.outbox.append((self._force, entity, state))

    def mutate(self, entity, kind, n):
        place, key = self.cells(entity)[kind]
        place[key] = n

    def esper_create(self, components):
        self.things[next(self.ids)] = Thing(dict(components))

    def esper_add(self, entity, kind, n):
        self.things[entity].plain[kind] = n

    def esper_remove(self, entity, kind):
        del self.things[entity].plain[kind]

    def esper_delete(self, entity, immediate=True):
        for gone in (entity, *self.things[entity].children.values()):
            self.things.pop(gone, None)

    def fail(self):
        raise Boom

    def step(self):
        for thing in self.things.values():
            thing.seen = set(thing.ages)
        self.outbox, finished = self.inbox, False
        with self._going_on():
            for system in ("first system", "second system"):
                self.user(system)
                self.settle()
            finished = True
        self.settle()
        self.outbox = self.caused
        if finished:
            self.tick += 1
            for thing in self.things.values():
                thing.ages = {node: age + 1 for node, age in thing.ages.items()}
        while self.inbox:
            self.caused.append(self.inbox.popleft())
            self.settle()
        if finished:
            for entity in sorted(self.things):
                self.caused.append((self._poll, entity))
                self.settle()
            for entity in sorted(filter(self._due_timers, self.things)):
                with self._going_on():
                    while timers := self._due_timers(entity):
                        self._fire(entity, timers)
                        self.settle()
                self.settle()

    def settle(self):
        for _ in range(40):
            if not (queue := self.writes or self.passing or self.caused):
                return
            job, entity, *arguments = queue.popleft()
            if entity in self.things or job == self._be_born:
                with self._going_on():
                    job(entity, *arguments)
        raise Endless

    @contextmanager
    def _going_on(self):
        try:
            yield
        except Boom:
            self.failed = True

    def _be_born(self, entity, senses, starts):
        thing = self.things[entity] = Thing(dict(senses))
        thing.nodes = [node for machine in starts for node in machine.tree()]
        thing.starts = {d: d.n for node in thing.nodes for d in node.declares}
        for _, values in starts.values():
            thing.starts |= values
        thing.data = dict(thing.starts)
        for name in sorted({declared.child for declared in thing.starts} - {None}):
            thing.children[name] = next(self.ids)
            self.things[thing.children[name]] = Thing({}, owner=thing)
        firsts = {machine: first or defaults(machine)[0] for machine, (first, _) in starts.items()}
        self._perform(entity, [Arrow("", m, [Aim(first)]) for m, first in firsts.items()])

    def _die(self, entity):
        self._run_exit_hooks(entity, self.things[entity].ages)
        self.esper_delete(entity)

    def _force(self, entity, state):
        if state not in self.things[entity].ages:
            self._perform(entity, [Arrow("", state.ancestors()[-1], [Aim(state)])])

    def _deliver(self, entity, event):
        arrows = [a for a in self.things[entity].arrows("event") if issubclass(event, a.event)]
        self._fire(entity, [arrow for arrow in arrows if self._is_open(entity, arrow)], event)

    def _poll(self, entity):
        """A pass-through that is still active, as after an error, is tried again here."""
        thing, enabled = self.things[entity], []
        for arrow in thing.arrows("condition", "none"):
            if arrow.source in thing.seen and (arrow.conditions or not stays_inside(arrow)):
                streak = thing.streaks.get(arrow, 0) + 1 if self._holds(entity, arrow) else 0
                thing.streaks[arrow] = streak
                if streak >= (arrow.held or 1) and thing.is_due(arrow):
                    enabled.append(arrow)
        self._fire(entity, enabled)

    def _pass(self, entity, states):
        thing = self.things[entity]
        arrows = [a for a in thing.arrows("condition", "none") if a.source in states and not a.held]
        if chosen := thing.select([arrow for arrow in arrows if self._is_open(entity, arrow)]):
            done = {node for arrow in chosen for node in (arrow.source, *thing.exit_set(arrow))}
            self._perform(entity, chosen)
            self.passing.append((self._pass, entity, states - done))

    def _due_timers(self, entity):
        thing = self.things.get(entity)
        return thing and list(filter(thing.is_due, thing.arrows("timer")))

    def _holds(self, entity, arrow):
        components = self.components(entity)
        return all(components.get(kind, 0) >> bit & 1 for kind, bit in arrow.conditions)

    def _is_open(self, entity, arrow):
        return self.things[entity].is_due(arrow) and self._holds(entity, arrow)

    def _fire(self, entity, enabled, event=None):
        if enabled:
            self._perform(entity, self.things[entity].select(enabled), event)

    def _run_exit_hooks(self, entity, exits, event=None):
        for node in reversed(self.things[entity].active()):
            if node in exits and node.hooked:
                self.user(f"exit {node}", entity, event)

    def _perform(self, entity, arrows, event=None):
        thing = self.things[entity]
        self._run_exit_hooks(entity, set().union(*map(thing.exit_set, arrows)), event)
        entered, resumed = thing.swap(arrows)
        if passing := {n for n in entered if any(a.trigger == "none" for a in n.arrows)}:
            self.passing.append((self._pass, entity, passing))
        calls = [f"do {arrow.name}" for arrow in arrows if arrow.acts]
        calls += [f"enter {node}" for node in entered if node.hooked]
        calls += [f"ask {a.name}" for n in entered if n not in resumed for a in n.arrows if a.asks]
        for what in calls:
            with self._going_on():
                self.user(what, entity, event)
