"""What a World is given, checked and sorted."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from types import ModuleType
from typing import Any, NamedTuple

from mien.chart.machine import Machine, Start
from mien.chart.signature import by_name
from mien.errors import MienError, brief
from mien.store import Query
from mien.world.migration import Migration

MAX_RATE = 1_000_000


class Options(NamedTuple):
    machines: dict[str, Machine]
    systems: list[Any]
    #: The parts of the resources' entity, and every type that counts as a resource.
    resources: list[object]
    resource_types: set[type]
    types: list[Any]
    #: By name, for postponed annotations.
    classes: dict[str, type]
    #: Oldest first, and at least one.
    migrations: list[Migration]

    @classmethod
    def checked(
        cls, machines: Any, systems: Any, resources: Any, types: Any, rate: Any, migration: Any
    ) -> "Options":
        if isinstance(rate, bool) or not isinstance(rate, int | float) or not 0 < rate <= MAX_RATE:
            raise MienError(
                f"A World's rate is a positive number of ticks a second, up to {MAX_RATE:,}, "
                f"not {brief(rate)}."
            )
        steps = [migration] if isinstance(migration, Migration) else migration or [Migration()]
        steps = sorted(_listed(steps, "migration", Migration), key=lambda step: step.version)
        for one, other in pairwise(steps):
            if one.version == other.version:
                raise MienError(
                    f"Two Migrations have version {one.version}. Give each release its own number."
                )
        shared = _listed(resources, "resources", object)
        world_wide = [p.machine if isinstance(p, Start) else p for p in shared if _is_machine(p)]
        named = _by_machine_name([*_listed(machines, "machines", Machine), *world_wide])
        kinds = {p if isinstance(p, type) else type(p) for p in shared if not _is_machine(p)}
        kinds.update(slot.type for m in world_wide for slot in m.chart.slots if not slot.child)
        extra = _listed(types, "types", type | ModuleType | Mapping)
        declared = [slot.type for machine in named.values() for slot in machine.chart.slots]
        classes = by_name([*declared, *kinds, *(kind for kind in extra if isinstance(kind, type))])
        parts = [part for part in shared if not isinstance(part, type)]
        return cls(named, _listed(systems, "systems", object), parts, kinds, extra, classes, steps)


def _is_machine(part: object) -> bool:
    return isinstance(part, Machine | Start)


def _listed(items: Any, name: str, kind: Any) -> list[Any]:
    if not isinstance(items, Iterable) or isinstance(items, Start | Mapping | str):
        raise MienError(f"World({name}=...) takes a list, not {items!r:.80}.")
    listed = list(items)
    for item in listed:
        if not isinstance(item, kind):
            raise MienError(f"World({name}=...) cannot take {item!r:.80}.")
    return listed


def _by_machine_name(machines: list[Any]) -> dict[str, Machine]:
    found: dict[str, Machine] = {}
    for machine in machines:
        if found.setdefault(machine.name, machine) is not machine:
            raise MienError(
                f"Two machines are called {machine.name!r}. Saves go by name: rename one."
            )
        for signature in machine.definition.signatures.values():
            if any(Query in parameter.types for parameter in signature.parameters):
                raise MienError(
                    f"{signature.name} of {machine.name} asks for a Query, which only a system "
                    "can. Take the World, and call world.query()."
                )
    return found
