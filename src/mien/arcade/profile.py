"""A player's profile, such as their high scores: an object of the game's own, kept in a file."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from mien.codec import Checksum, is_frozen, layout_of
from mien.errors import MienError, brief, log
from mien.saves import dumps, load, save
from mien.world import World


@dataclass
class Stored:
    """By name. So a field that the class gains keeps its value, and one that it loses is kept."""

    fields: dict[str, Any]


class Profile:
    """Fills in `data` from the file at once. A file that cannot be read is never written over."""

    def __init__(self, data: object, path: Path) -> None:
        is_built_in = isinstance(data, type | dict | list | set | tuple | str | int | float)
        if is_built_in or is_frozen(type(data)):
            raise MienError(
                "profile= takes an object of the game's own that can change, such as "
                f"Scores(), not {brief(data, 60)}."
            )
        self._data, self._path = data, path
        self._world = World(resources=[Stored(self._fields())], types=[type(data)])
        dumps(self._world)  # so that a field that cannot be saved is found at once
        #: Whether the file was there, and could not be read.
        self.is_damaged = False
        try:
            for name, value in self._read().items():
                if hasattr(data, name):
                    setattr(data, name, value)
        except (MienError, OSError) as error:
            self.is_damaged = True
            log.warning(f"The profile {path} cannot be read, so a new one is in use: {error}")
        #: The checksum of each field as the file has it, and as it was at the last attempt.
        self._written = self._tried = self._checksums()

    def keep(self, tries_again: bool = False) -> None:
        """Write the fields that have changed. Another copy of the game may have changed others."""
        now, fields = self._checksums(), self._fields()
        if now == (self._written if tries_again else self._tried):
            return
        self._tried = now
        changed = {name: fields[name] for name in now if now[name] != self._written.get(name)}
        try:
            self._world.add(self._world.resources, Stored(self._read_or_set_aside() | changed))
            save(self._world, self._path)
        except OSError as error:
            log.warning(f"The profile cannot be written for now: {error}")
        else:
            self._written = now

    def _fields(self) -> dict[str, Any]:
        return dict(layout_of(type(self._data)).attributes(self._data))

    def _checksums(self) -> dict[str, int]:
        return {name: Checksum().of(value) for name, value in self._fields().items()}

    def _read(self) -> dict[str, Any]:
        if not self._path.exists():
            return {}
        load(self._world, self._path)
        return self._world.resource(Stored).fields

    def _read_or_set_aside(self) -> dict[str, Any]:
        try:
            return self._read()
        except (MienError, OSError):
            spares = (self._path.with_suffix(f".damaged{number}.json") for number in count(1))
            self._path.rename(next(it for it in spares if not it.exists()))
            return self._fields()
