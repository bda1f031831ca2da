"""A save's names in today's terms, and the list of all that does not fit."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from mien.chart.chart import Chart
from mien.codec import Names, layout_of
from mien.errors import MienError, suggest
from mien.saves.registry import TypeRegistry
from mien.world import Migration

#: Past this many, a file is foreign rather than old.
MAX_PROBLEMS = 200


class TooManyProblems(Exception):
    pass


class Renames(Names):
    def __init__(self, registry: TypeRegistry, migration: Migration, done: Collection[str]) -> None:
        """`done` are the names that had been migrated already when the save was written."""
        self._registry = registry
        self._renamed = {old: new for old, new in migration.renamed.items() if old not in done}
        self._removed = set(migration.removed).difference(done)
        self.problems: dict[str, None] = {}
        self._fields: dict[tuple[type, str], str | None] = {}
        self._types: dict[str, type | None] = {}
        self._former: dict[str, list[str]] = {}
        for old in self._renamed:
            if new := self.follow(old, lambda name: registry.find(name) is not None):
                self._former.setdefault(new, []).append(old)

    def mismatch(self, problem: str) -> None:
        self.problems[problem[:1000]] = None
        if len(self.problems) >= MAX_PROBLEMS:
            raise TooManyProblems

    def follow(
        self, name: str, exists: Callable[[str], bool], owners: Collection[str] = ()
    ) -> str | None:
        """The name today, or None if it was removed. `owners` are what may stand before its dot."""
        prefixes = [f"{owner}." for owner in owners] or [""]
        for _ in range(len(self._renamed) + 1):
            keys = [prefix + name for prefix in prefixes]
            if self._removed.intersection(keys):
                return None
            new = next((self._renamed[key] for key in keys if key in self._renamed), None)
            if new is None:
                break
            name = next((new.removeprefix(p) for p in prefixes if new.startswith(p)), new)
            if exists(name):
                break
        return name

    def state_path(
        self, saved: str, machines: Mapping[str, str | None], chart: Chart
    ) -> str | None:
        """As `follow`, for a state. `machines` has each saved machine's name today."""
        owners = [m for m in machines if saved == m or saved.startswith(f"{m}.")]
        if not owners:
            return saved
        old = max(owners, key=len)
        new = machines[old]
        if new is None or saved == old:
            return new
        name = self.follow(
            saved[len(old) + 1 :], lambda n: f"{new}.{n}" in chart.by_path, [new, old]
        )
        return None if name is None else f"{new}.{name}"

    def is_removed(self, name: str) -> bool:
        return name in self._removed

    def component_type(self, name: str) -> type | None:
        """None if it was removed, or is unknown and so noted."""
        if name not in self._types:
            self._types[name] = self._look_up(name)
        return self._types[name]

    def _today(self, name: str) -> tuple[str | None, type | None]:
        find = self._registry.find
        today = self.follow(name, lambda name: find(name) is not None)
        return today, None if today is None else find(today)

    def _look_up(self, name: str) -> type | None:
        registry = self._registry
        try:
            today, cls = self._today(name)
        except MienError as error:
            self.mismatch(str(error))
            return None
        if today is not None and cls is None:
            self.mismatch(
                f"the type {today!r} is unknown.{suggest(today, registry.names.values(), False)} "
                "Add it to World(types=[...]), or declare it as renamed or removed."
            )
        return cls

    def known_type(self, name: str) -> type | None:
        """As `component_type`, for a name that holds no data, and so is never a problem."""
        with suppress(MienError):
            return self._today(name)[1]
        return None

    def find(self, name: object) -> type | None:
        if not isinstance(name, str):
            raise MienError(f"a type's name must be text, not {name!r:.40}.")
        cls = self.component_type(name)
        if cls is None and self.follow(name, lambda name: False) is None:
            self.mismatch(f"a field holds a {name}, which was removed. Remove that field too.")
        return cls

    def field(self, cls: type, name: str) -> str | None:
        if not (self._renamed or self._removed):
            return name
        if (cls, name) not in self._fields:
            # A line about a base class's field covers its subclasses too.
            today = [self._registry.names.get(base, base.__name__) for base in cls.__mro__[:-1]]
            owners = [owner for new in today for owner in (new, *self._former.get(new, ()))]
            present = getattr(cls, "__members__", None) or layout_of(cls).fields
            self._fields[cls, name] = self.follow(name, present.__contains__, owners)
        return self._fields[cls, name]
