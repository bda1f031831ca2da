"""Entities that go when another does, or when it leaves a state."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from mien.chart.graph import Node
from mien.chart.state import State
from mien.entity import Entity
from mien.machines import MachineState
from mien.store import Tracker


@dataclass(frozen=True, slots=True)
class Owner:
    """A component: this entity is despawned with `entity`, or when that leaves `state`.

    With `keep`, it is parked rather than despawned while `entity` is out of `state`, and comes
    back as it was. Every child entity has an Owner. Once added, `state` reads as "machine.state".
    """

    entity: Entity
    state: State | str | None = None
    keep: bool = False

    def __repr__(self) -> str:
        keep = ", keep=True" if self.keep else ""
        return f"Owner(entity={self.entity!r}, state={self.state!r}{keep})"

    __str__ = __repr__


def has_left(owner: Owner, state: MachineState | None) -> bool:
    """Whether the owner is out of `owner.state`. `state` is the owner's machine state."""
    if owner.state is None:
        return False
    return not state or state.chart.lookup(owner.state) not in state.configuration.members


def is_kept(owner: Owner, state: MachineState | None) -> bool:
    """Whether `owner.keep` is set, and the owner still has that state to come back to."""
    return bool(owner.keep and owner.state and state and state.chart.lookup(owner.state))


class Owners(Tracker):
    """Who owns whom, derived from `Owner` components."""

    def __init__(self, check: Callable[[int, Owner], None]) -> None:
        super().__init__(Owner)
        self._check = check
        #: By owner, then owned entity.
        self.owned: dict[int, dict[int, Owner]] = {}
        #: By owner, then state, then owned entity, for each `Owner` that names a state.
        self.by_state: dict[int, dict[State | str, dict[int, Owner]]] = {}

    def added(self, entity: int, component: Owner) -> None:
        self.owned.setdefault(component.entity, {})[entity] = component
        if component.state:
            states = self.by_state.setdefault(component.entity, {})
            states.setdefault(component.state, {})[entity] = component
        self._check(entity, component)

    def removed(self, entity: int, component: Owner) -> None:
        del self.owned[component.entity][entity]
        if not self.owned[component.entity]:
            del self.owned[component.entity]
        if component.state:
            states = self.by_state[component.entity]
            del states[component.state][entity]
            if not states[component.state]:
                del states[component.state]
            if not states:
                del self.by_state[component.entity]

    def lasting_for(
        self, state: MachineState, nodes: Collection[Node]
    ) -> Iterator[tuple[Node, dict[int, Owner]]]:
        """Each of an owner's `nodes` that owns live entities, with those entities."""
        for name, owned in self.by_state.get(state.entity, {}).items():
            if (node := state.chart.lookup(name)) and node in nodes:
                yield node, owned
