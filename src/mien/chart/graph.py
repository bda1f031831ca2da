"""A machine's states and transitions, linked up and numbered for the planner."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from mien.chart.signature import Signature
from mien.chart.state import State, Transition
from mien.codec import Packer

#: Where a declared component goes: the child's name, or None for the entity itself, and its type.
Key = tuple[str | None, type]
#: Where `change_state` leads, in any chart: a path, and how to enter it ("plain", "shallow", "deep"
#: or "resume"). Further pairs are its default, and that one's.
Goal = tuple[tuple[str, str], ...]


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """A state in its place. Each machine also has a root node, the source of `ANY`."""

    state: State
    machine: str
    parent: Node | None
    #: Its place in declaration order, and in an entity's clock; descendants come before `end`.
    index: int
    end: int = 0
    children: list[Node] = field(default_factory=list)
    initial: Node | None = None
    edges: list[Edge] = field(default_factory=list)
    #: What it declares, and whether as fresh.
    slots: dict[Slot, bool] = field(default_factory=dict)
    on_enter: Signature | None = None
    on_exit: Signature | None = None
    #: Whether some transition goes back to it, and whether one does so with `resume()`.
    remembered: bool = False
    resumable: bool = False
    #: "machine.state", or just "machine" for the root.
    path: str = field(init=False)

    def __post_init__(self) -> None:
        self.path = f"{self.machine}.{self.name}" if self.parent else self.machine

    @property
    def name(self) -> str:
        return self.state.name

    @property
    def parallel(self) -> bool:
        return self.state.parallel

    def contains(self, other: Node) -> bool:
        """Whether `other` is a proper descendant."""
        return self.index < other.index < self.end

    def lineage(self) -> Iterator[Node]:
        """This node, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def __repr__(self) -> str:
        return self.path


@dataclass(eq=False, slots=True, repr=False)
class Slot:
    """One declared object, however many states list it."""

    index: int
    type: type
    child: str | None
    packer: Packer
    nodes: list[Node] = field(default_factory=list)
    #: Whether any state wants its data back at a later visit.
    kept: bool = False
    #: Whether the entity may have its own of this type, which this one then covers.
    covers_own: bool = False

    @property
    def key(self) -> Key:
        return self.child, self.type

    @property
    def label(self) -> str:
        """Such as "guard.patrol.eyes.Cone"."""
        return ".".join(filter(None, [self.nodes[0].path, self.child, self.type.__name__]))

    def __repr__(self) -> str:
        host = f" on child {self.child!r}" if self.child else ""
        return f"{self.type.__name__}{host} in {', '.join(sorted(n.path for n in self.nodes))}"


@dataclass(frozen=True, slots=True)
class Target:
    node: Node
    returns: bool = False
    deep: bool = False
    resumes: bool = False
    default: Target | None = None


@dataclass(eq=False, slots=True, repr=False)
class Edge:
    """A transition in its place. Times are in ticks."""

    transition: Transition
    source: Node
    targets: tuple[Target, ...]
    conditions: tuple[Signature, ...] = ()
    actions: tuple[Signature, ...] = ()
    delay: int | Signature | None = None
    hold: int | None = None
    period: int = 1
    #: Its place in `Chart.timed`, if it has a `delay` or a `hold`.
    index: int = -1
    #: Where an entity's clock keeps the tick when `delay` is over, and when `hold` began.
    due_cell: int = -1
    held_cell: int = -1
    #: Whether it needs more than its event to fire, and whether history decides where it leads.
    guarded: bool = False
    returns: bool = False
    #: Its one condition, if that and either a `hold` or a `delay` alone decide whether it fires.
    plain_condition: Signature | None = None
    #: Whether it is a condition whose targets are inside its source, and is skipped once there.
    enters_once: bool = False
    #: The source's earlier `enters_once` edges. While one is true, it would undo this one at once.
    yields_to: tuple[Edge, ...] = ()

    def has_arrived(self, active: frozenset[Node]) -> bool:
        return self.enters_once and all(target.node in active for target in self.targets)

    @property
    def is_any(self) -> bool:
        return self.source.parent is None

    @property
    def is_timer(self) -> bool:
        return self.delay is not None and not self.transition.event and not self.conditions

    @property
    def is_condition(self) -> bool:
        return bool(self.conditions) and not self.transition.event

    @property
    def is_untriggered(self) -> bool:
        return not (self.transition.event or self.conditions) and self.delay is None

    @property
    def label(self) -> str:
        """Unlike its repr, this has no function's name in it."""
        return f"{self.source.path} -> {', '.join([target.node.path for target in self.targets])}"

    def __repr__(self) -> str:
        return f"{self.source.machine}: {self.transition}"
