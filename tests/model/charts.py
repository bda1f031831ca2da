"""Random charts, as plain data that both mien and the reference model are built from."""

from dataclasses import dataclass, field, make_dataclass
from itertools import combinations

from mien import Pause

#: Every component is one number. States declare the first four, `Lent` only for a child.
#: Every entity with a machine has `Senses`, and `Weather` is mostly a resource.
A, B, C, Lent, Senses, Tag, Weather = KINDS = [
    make_dataclass(name, ["n"], namespace={"__module__": __name__})
    for name in ("A", "B", "C", "Lent", "Senses", "Tag", "Weather")
]


def make(kind, n):
    """A Pause holds nothing, so its number is always 0."""
    return Pause() if kind is Pause else kind(n)


def number_of(component):
    return 0 if isinstance(component, Pause) else component.n


class Ping:
    pass


class Pong:
    pass


class LoudPing(Ping):
    pass


class Finished:
    """Stands for mien's `Done`."""


EVENTS = [Ping, Pong, LoudPing]


@dataclass(eq=False, frozen=True)
class Declared:
    kind: type
    n: int
    child: str | None

    @property
    def key(self):
        return self.child, self.kind

    def __deepcopy__(self, memo):
        """It stands for one template object, which each version of a machine shares."""
        return self


@dataclass(eq=False, repr=False)
class Node:
    """A state. A machine is a node with no parent, whose transitions are the `ANY` ones."""

    name: str
    parent: "Node | None"
    parallel: bool = False
    initial: "Node | None" = None
    hooked: bool = False
    final: bool = False
    children: list["Node"] = field(default_factory=list)
    #: Whether each is fresh.
    declares: dict[Declared, bool] = field(default_factory=dict)
    arrows: list["Arrow"] = field(default_factory=list)
    #: Its name in the version before, if it was there.
    former_name: str | None = None

    @property
    def path(self):
        return f"{self.ancestors()[-1]}.{self}" if self.parent else self.name

    @property
    def machine(self):
        return self.parent.machine if self.parent else self

    def ancestors(self):
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def descendants(self):
        return [node for child in self.children for node in child.tree()]

    def tree(self):
        return [self, *self.descendants()]

    def can_finish(self):
        if self.parallel and self.children:
            return all(child.final or child.can_finish() for child in self.children)
        return any(child.final for child in self.children)

    def __repr__(self):
        return self.name


@dataclass
class Aim:
    node: Node
    how: str = "plain"  # or "shallow", "deep", "resume"
    default: "Aim | None" = None

    def chain(self):
        return [self, *self.default.chain()] if self.default else [self]


@dataclass(eq=False)
class Arrow:
    """A transition. Times are in ticks."""

    name: str
    source: Node
    aims: list[Aim]
    event: type | None = None
    #: Each is true if this bit of this component is set.
    conditions: list[tuple[type, int]] = field(default_factory=list)
    after: int | None = None
    #: Whether `after` is given as a function.
    asks: bool = False
    #: Whether it became new to a state that was active. When it asks is then not checked.
    asks_late: bool = False
    #: Whether an event that comes before `after` is over waits for it.
    buffers: bool = False
    held: int | None = None
    every: int | None = None
    acts: bool = False
    reenter: bool = False

    @property
    def is_timed(self):
        return self.after is not None or bool(self.held)

    @property
    def trigger(self):
        timer = "timer" if self.after is not None else "none"
        return "event" if self.event else "condition" if self.conditions else timer


def declarations(nodes):
    return list(dict.fromkeys(declared for node in nodes for declared in node.declares))


def random_machines(random):
    """Machines that share some of their declarations."""
    pool = [random_declared(random, 8 * n) for n in range(random.randint(1, 7))]
    freshness = {declared: random.choice([0, 0, 1, 1, 0.5]) for declared in pool}
    machines = [Node(name, None) for name in "mn"[: random.randint(1, 2)]]
    for machine in machines:
        _grow(random, machine)
        states = machine.descendants()
        for state in states:
            drawn = {d.key: d for d in random.choices(pool, k=random.randint(0, 2))}
            state.declares = {d: random.random() < freshness[d] for d in drawn.values()}
        for number in range(random.randint(1, 2 * len(states))):
            add_random_arrow(random, machine, f"{machine}:{number}")
    return machines


def add_pauses(random, machines):
    """Pauses, which states and machines may share, and more arrows that wait."""
    pool = [Declared(Pause, 0, child) for child in (None, None, random.choice([None, "eye"]))]
    for machine in machines:
        states = machine.descendants()
        for state in random.sample(states, 1 + len(states) // 5):
            state.declares[random.choice(pool)] = random.random() < 0.3
            for number in range(2):
                arrow = Arrow(f"{state}:{number}", state, random_aims(random, state, states))
                state.arrows.append(_add_trigger(random, arrow, []))
        for arrow in (arrow for state in states for arrow in state.arrows):
            if arrow.event in EVENTS and random.random() < 0.3:
                arrow.after, arrow.buffers = random.randint(1, 4), True
            elif arrow.trigger == "condition" and random.random() < 0.3:
                arrow.after = random.randint(1, 6)


def add_endings(random, machine):
    """Some final states, and arrows for what they finish."""
    states = machine.descendants()
    for state in states:
        state.final = not state.children and random.random() < (
            0.35 if state.parent.parent else 0.2
        )
    for number, state in enumerate(states * 2):
        if random.random() < 0.6:
            aims = random_aims(random, state, states)
            state.arrows.append(Arrow(f"{machine}:done{number}", state, aims, Finished, acts=True))
            state.arrows[-1].conditions += [(Senses, 1)] * (random.random() < 0.3)
    mend_endings(machine)


def mend_endings(machine):
    for node in machine.tree():
        node.final = node.final and not node.children
    for node in machine.tree():
        is_end = node.final and node.parent is machine
        arrows = [] if is_end else node.arrows
        node.arrows = [a for a in arrows if a.event is not Finished or node.can_finish()]


def random_declared(random, n):
    child = random.choice([None, None, None, None, "eye", "eye", "ear"])
    kind = Lent if child and random.random() < 0.6 else random.choice([A, B, C])
    return Declared(kind, n + random.randrange(8), child)


def add_random_arrow(random, machine, name):
    states = machine.descendants()
    source = machine if random.random() < 0.12 else random.choice(states)
    readable = [d.kind for state in states for d in state.declares if not d.child]
    readable = [kind for kind in readable if kind is not Pause]
    arrow = Arrow(name, source, random_aims(random, source, states))
    source.arrows.append(_add_trigger(random, arrow, readable))


def _grow(random, node):
    depth = len(node.ancestors())
    for number in range(random.choice([1, 2, 2, 2, 3])):
        child = Node(f"{node}{number}", node, hooked=random.random() < 0.7)
        node.children.append(child)
        if random.random() < [0.55, 0.7 if node.parallel else 0.25, 0.15, 0][depth]:
            child.parallel = random.random() < 0.4
            _grow(random, child)
    if random.random() < 0.25:
        node.initial = random.choice(node.descendants())


def random_aims(random, source, states):
    nodes = [random.choice(states)]
    if source.parent:
        nodes += [n for n in random.choices(states, k=3) if in_other_regions([*nodes, n])][:1]
    return [_aim(random, node) for node in nodes]


def in_other_regions(nodes):
    return all(
        a not in b.tree()
        and b not in a.tree()
        and next(node for node in a.ancestors() if node in b.ancestors()).parallel
        for a, b in combinations(nodes, 2)
    )


def _aim(random, node):
    aim = Aim(node, random.choice(["plain", "plain", "plain", "shallow", "deep", "resume"]))
    if aim.how in ("shallow", "deep") and node.children and random.random() < 0.4:
        aim.default = _aim(random, random.choice(node.descendants()))
    return aim


def _add_trigger(random, arrow, readable):
    is_any = not arrow.source.parent
    triggers = {"event": 5, "condition": 3, "timer": 2, "none": 0 if is_any else 0.6}
    (trigger,) = random.choices(list(triggers), triggers.values())
    arrow.acts = random.random() < 0.5
    arrow.reenter = not is_any and random.random() < 0.2
    if trigger == "event":
        arrow.event = random.choice(EVENTS)
        if not is_any and random.random() < 0.15:
            arrow.aims, arrow.acts, arrow.reenter = [], True, False
    for _ in range(random.choice({"event": [0, 0, 1], "condition": [1, 1, 2]}.get(trigger, [0]))):
        kind = random.choice([Senses, Senses, Weather, Lent, random.choice(readable or [Senses])])
        arrow.conditions.append((kind, random.randrange(3)))
    if trigger == "timer" or (trigger != "none" and random.random() < 0.2):
        arrow.after, arrow.asks = random.randint(0, 4), random.random() < 0.3
    if trigger == "condition" and random.random() < 0.4:
        arrow.held = random.randint(1, 3)
    if trigger == "condition" and random.random() < 0.2:
        arrow.every = random.randint(1, 4)
    return arrow


def describe(machines):
    return "\n".join(
        f"{node} {node.parallel=} {node.initial=} {node.hooked=} {node.final=} {node.declares}"
        + "".join(f"\n    {arrow}" for arrow in node.arrows)
        for machine in machines
        for node in machine.tree()
    )
