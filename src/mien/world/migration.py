"""How a game's old saves fit its present code."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mien.chart.machine import Machine, Start
from mien.codec import Refusal, copy_of
from mien.errors import MienError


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

    @classmethod
    def of(
        cls, migrations: list[Migration], types: list[Any], parts: list[Any], kinds: set[type]
    ) -> "SaveSchema":
        schema = cls(migrations, types, [], [], frozenset(kinds))
        for part in parts:
            if isinstance(part, Machine | Start):
                schema.machines.append(part if isinstance(part, Start) else part.using())
            else:
                with suppress(Refusal):  # a game that never saves may have any resource
                    schema.components.append(copy_of(part))
        return schema
