"""What one `Migration` makes of each name in a save."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache

from mien.chart.machine import Machine
from mien.codec import find_layout
from mien.errors import MienError
from mien.saves.format import Game
from mien.saves.registry import TypeRegistry
from mien.world import Migration

#: Whether a name is in use once a migration has been applied.
InUse = Callable[[str], bool]


class Renames:
    """Each method takes a name from the release before, and gives None for one that is removed.

    A *line* is one entry of the Migration's `renamed` or `removed`. A game may have kept adding
    lines to its first Migration over several releases, so a save may have been through some.
    """

    def __init__(
        self,
        migration: Migration,
        game: Game | None,
        later: Sequence["Renames"],
        registry: TypeRegistry,
        machines: Mapping[str, Machine],
    ) -> None:
        """`game` lists the lines that the save has been through. `later` is oldest first."""
        self.migration, self._later = migration, later
        self._registry, self._machines = registry, machines
        self._lines: dict[str, str | None] = {
            **migration.renamed,
            **dict.fromkeys(migration.removed),
        }
        self._done = set(game.migrated if game else ())
        #: Whether its lines may come from several releases, which leaves their order unknown.
        self.may_span_releases = bool(game and migration.version != game.version + 1)
        if game and game.version == migration.version:
            self._lines = {old: new for old, new in self._lines.items() if old not in self._done}
        self.type, self.field = cache(self._type), cache(self._field)

    def __bool__(self) -> bool:
        return bool(self._lines)

    def is_removed(self, *names: str) -> bool:
        """Whether a line removes a declaration or a timer, under any of these names for it."""
        return any(
            name in self._lines and self._lines[name] is None and name not in self._done
            for name in names
        )

    def moved(self, declaration: str) -> str | None:
        """The new "machine.state.Type" of a declaration that another state has taken over."""
        return None if declaration in self._done else self._lines.get(declaration)

    def has_line(self, *names: str) -> bool:
        return any(name in self._lines and name not in self._done for name in names)

    def machine(self, name: str) -> str | None:
        return self._follow(name, [""], self._has_machine)

    def state(self, machine: str, name: str) -> str | None:
        if (new := self.machine(machine)) is None:
            return None
        return self._follow(name, [f"{new}.", f"{machine}."], lambda n: self._has_state(new, n))

    def class_today(self, name: str) -> type | None:
        with suppress(MienError):
            return self._registry.find(self._type_today(name) or "")
        return None

    def _type(self, name: str) -> str | None:
        return self._follow(name, [""], self._has_type)

    def _field(self, owner: str, name: str) -> str | None:
        """A field or an enum's member. A line about a base class covers its subclasses too."""
        new, cls = self.type(owner), self.class_today(owner)
        bases = [self._registry.names.get(b, b.__name__) for b in cls.__mro__[:-1]] if cls else []
        listed = dict.fromkeys(line.rpartition(".")[0] for line in self._lines)
        owners = [owner, new or owner]
        for base in bases:  # by their names before this release, or after it
            owners += (o for o in listed if base in (self._type_today(o), self._after(o)))
        prefixes = [f"{each}." for each in dict.fromkeys(owners)]
        return self._follow(name, prefixes, lambda n: self._has_field(new or owner, n))

    def _follow(self, name: str, prefixes: Sequence[str], in_use: InUse) -> str | None:
        """Follow a name from line to line. A line may have a prefix before it, such as `guard.`."""
        chain = [name]
        while line := self._line(chain[-1], prefixes, in_use):
            new = self._lines[line]
            if new is not None:
                new = next((new.removeprefix(p) for p in prefixes if new.startswith(p)), new)
            if new in chain:  # a swap, which can only be meant all at once
                return chain[1] if len(chain) > 1 else name
            if new is None and len(chain) == 1:
                return None
            chain.append(new or "")
        # With a -> b and b -> c, an `a` goes on to be a `c` if the game has no `b` any more.
        end = next((link for link in chain[1:-1] if in_use(link)), chain[-1])
        if end != chain[-1] and self.may_span_releases:
            raise self._ambiguous(prefixes[0], chain, end)
        return end or None

    def _line(self, name: str, prefixes: Collection[str], in_use: InUse) -> str | None:
        """It skips a line that the save has been through, if the game uses the name again."""
        lines = (prefix + name for prefix in prefixes if prefix + name in self._lines and name)
        return next((line for line in lines if not (line in self._done and in_use(name))), None)

    def _ambiguous(self, prefix: str, chain: list[str], end: str) -> MienError:
        then = f"renamed to {chain[-1]!r}" if chain[-1] else "removed"
        return MienError(
            f"Migration {self.migration.version} could mean two things. {prefix + chain[0]!r} is "
            f"renamed to {end!r}, and {prefix + end!r} is {then}: at once, or one after the other? "
            "Give each step a Migration with its own version, in World(migration=[...])."
        )

    def _type_today(self, name: str) -> str | None:
        return self._after(self.type(name))

    def _after(self, name: str | None) -> str | None:
        """Today's name for a type that has this name after this migration."""
        for step in self._later:
            name = name and step.type(name)
        return name

    def _has_type(self, name: str) -> bool:
        today = self._after(name)
        return today is None or self._registry.has(today)

    def _has_machine(self, name: str | None) -> bool:
        for step in self._later:
            name = name and step.machine(name)
        return name is None or name in self._machines

    def _has_state(self, machine: str, name: str) -> bool:
        for step in self._later:
            new_machine, new = step.machine(machine), step.state(machine, name)
            if new_machine is None or new is None:
                return True
            machine, name = new_machine, new
        today = self._machines.get(machine)
        return today is not None and f"{machine}.{name}" in today.chart.by_path

    def _has_field(self, owner: str, name: str) -> bool:
        for step in self._later:
            new_owner, new = step.type(owner), step.field(owner, name)
            if new_owner is None or new is None:
                return True
            owner, name = new_owner, new
        cls = self._registry.find(owner)
        layout = cls and find_layout(cls)
        return name in (getattr(cls, "__members__", None) or (layout.fields if layout else ()))
