"""Entities that go when another does, or when it leaves a state."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from mien.chart.graph import Node
from mien.chart.state import State
from mien.entity import Entity
from mien.machines import MachineState
from mien.store import Tracker


@dataclass(frozen=True, slots=True)
class Owner:
    """A component: this entity is despawned with `entity`, or when that leaves `state`.

    Every child entity has one. Once added, `state` reads as "machine.state".
    """

    entity: Entity
    state: State | str | None = None


def has_left(owner: Owner, state: MachineState | None) -> bool:
    """Whether an owner, whose machine state this is, is out of the state that it names."""
    if owner.state is None:
        return False
    return not state or state.chart.lookup(owner.state) not in state.configuration.members


class Owners(Tracker):
    """Who owns whom, derived from `Owner` components."""

    def __init__(self, check: Callable[[int, Owner], None]) -> None:
        super().__init__(Owner)
        self._check = check
        self.owned: dict[int, dict[int, Owner]] = {}

    def added(self, entity: int, component: Owner) -> None:
        self.owned.setdefault(component.entity, {})[entity] = component
        self._check(entity, component)

    def removed(self, entity: int, component: Owner) -> None:
        del self.owned[component.entity][entity]
        if not self.owned[component.entity]:
            del self.owned[component.entity]

    def ended(self, state: MachineState, exits: Collection[Node]) -> list[int]:
        """The entities that lasted for one of the states that their owner has just left."""
        owned, lookup = self.owned[state.entity], state.chart.lookup
        return sorted(
            e for e, owner in owned.items() if owner.state and lookup(owner.state) in exits
        )
