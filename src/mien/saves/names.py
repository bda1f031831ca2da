"""The classes that a save's names stand for, and the list of all that does not fit."""

from contextlib import suppress

from mien.codec import Names, removed_name
from mien.errors import MienError, suggest
from mien.saves.registry import TypeRegistry

#: Past this many, a file is foreign rather than old.
MAX_PROBLEMS = 200


class TooManyProblems(Exception):
    pass


class SavedNames(Names):
    def __init__(self, registry: TypeRegistry) -> None:
        self._registry = registry
        self.problems: dict[str, None] = {}
        self._types: dict[str, type | None] = {}

    def anew(self) -> "SavedNames":
        """The same names, with a list of problems of its own."""
        return SavedNames(self._registry)

    def mismatch(self, problem: str) -> None:
        self.problems[problem[:1000]] = None
        if len(self.problems) >= MAX_PROBLEMS:
            raise TooManyProblems

    def find(self, name: object) -> type | None:
        """None if there is no such class, which is noted."""
        if not isinstance(name, str):
            raise MienError(f"a type's name must be text, not {name!r:.40}.")
        if name not in self._types:
            self._types[name] = self._look_up(name)
        return self._types[name]

    def known_type(self, name: str) -> type | None:
        """As `find`, for a name that holds no data, and so is never a problem."""
        with suppress(MienError):
            return self._registry.find(name)
        return None

    def _look_up(self, name: str) -> type | None:
        registry = self._registry
        try:
            cls = registry.find(name)
        except MienError as error:
            self.mismatch(str(error))
            return None
        if removed := removed_name(name):
            self.mismatch(f"a field holds a {removed}, which was removed. Remove that field too.")
        elif cls is None:
            self.mismatch(
                f"the type {name!r} is unknown.{suggest(name, registry.names.values(), False)} "
                "Add it to World(types=[...]), or declare it as renamed or removed."
            )
        return cls
