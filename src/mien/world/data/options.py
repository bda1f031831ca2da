"""What a World is given, checked and sorted."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from types import ModuleType
from typing import Any, NamedTuple

from mien.chart.machine import Machine, Start
from mien.chart.signature import by_name
from mien.codec import Refusal, copy_of
from mien.errors import MienError, brief
from mien.store import Query

MAX_RATE = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Migration:
    """What one release of a game changed, for `World(migration=[...])`.

    Names are written "Type", "Type.field", "machine" or "machine.state". `upgrade(save, version)`
    edits the JSON of a save from the release before, ahead of this one's renames and removals.
    """

    version: int = 1
    renamed: Mapping[str, str] = field(default_factory=dict)
    removed: Collection[str] = ()
    upgrade: Callable[[dict[str, Any], int], None] | None = None

    def __post_init__(self) -> None:
        if type(self.version) is not int:
            raise MienError(f"Migration's version must be a whole number, not {self.version!r}.")
        names = [*self.renamed, *self.renamed.values(), *self.removed]
        if isinstance(self.removed, str) or not all(isinstance(name, str) for name in names):
            raise MienError('Migration takes names: renamed={"old": "new"}, removed=["old"].')
        if not (self.upgrade is None or callable(self.upgrade)):
            raise MienError(f"Migration's upgrade must be a function, not {self.upgrade!r:.60}.")


@dataclass
class SaveSchema:
    """What a World was told about the game as it is today, for `mien.saves` to go by."""

    #: Oldest first, and at least one.
    migrations: list[Migration]
    types: list[Any]
    #: The resources that a save from before their time starts with.
    components: list[object]
    machines: list[Start]
    resource_types: frozenset[type]
    registry: Any = None


class Options(NamedTuple):
    machines: dict[str, Machine]
    systems: list[Any]
    #: The components and machines of the resources' entity.
    resources: list[object]
    #: By name, for postponed annotations.
    classes: dict[str, type]
    schema: SaveSchema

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
        starts = [p.using() if isinstance(p, Machine) else p for p in parts if _is_machine(p)]
        schema = SaveSchema(steps, extra, [], starts, frozenset(kinds))
        for part in parts:
            if not _is_machine(part):
                with suppress(Refusal):  # a game that never saves may have any resource
                    schema.components.append(copy_of(part))
        return cls(named, _listed(systems, "systems", object), parts, classes, schema)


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
