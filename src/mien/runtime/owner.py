"""Entities that go when another does, or when it leaves a state."""

from dataclasses import dataclass

from mien.chart.state import State
from mien.entity import Entity


@dataclass(frozen=True, slots=True)
class Owner:
    """A component: this entity is despawned with `entity`, or when that leaves `state`.

    Every child entity has one. Once added, `state` reads as "machine.state".
    """

    entity: Entity
    state: State | str | None = None
