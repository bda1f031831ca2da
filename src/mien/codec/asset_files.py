"""The names of assets that are read from files, such as maps.

A name is "./" and the file's path from the folder that the game is imported from. That is the same
on every computer, and in a frozen build.
"""

import os
import sys
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mien.errors import MienError


class AssetFile(NamedTuple):
    path: Path
    root: Path
    #: Tells apart two that are read from one file, as in " x2" for a map's scale.
    variant: str

    @classmethod
    def at(cls, path: Path, variant: str) -> "AssetFile":
        """The root is the nearest folder on `sys.path`, or else the nearest that contains one."""
        path, entries = Path(os.path.abspath(path)), _import_path()
        real = {parent: parent.resolve() for parent in path.parents}
        roots = [folder for folder in real if real[folder] in entries]
        roots += (it for it in real if any(real[it] in entry.parents for entry in entries))
        return cls(path, roots[0] if roots else path.parents[-1], variant)

    @property
    def name(self) -> str:
        return f"./{self.path.relative_to(self.root).as_posix()}{self.variant}"


def _import_path() -> set[Path]:
    return {Path(entry).resolve() for entry in sys.path}


def find_file(saved: str, files: Mapping[str, AssetFile]) -> str | None:
    """The name in `files` that a saved name stands for, or None. It raises if several could be.

    The variant may have changed, or the game may have been started from an outer folder. Before
    save format 3, a name had no "./", and was any number of the path's last parts.
    """
    is_old, given = not saved.startswith("./"), PurePosixPath(saved)
    folders = tuple(part for part in given.parts[:-1] if part != "..")
    alike = [it for it in files.values() if f"{given.name} x".startswith(f"{it.path.name} x")]
    found = [it for it in alike if _ends_alike(folders, it)]
    if is_old and not found:
        found = alike
    is_ending = is_old and bool(folders)  # "maps/a.tmx" may have meant game/maps/a.tmx
    found = [
        it
        for it in found
        if (is_ending and _ends_in(folders, it)) or not _names_another_file(folders, it)
    ]
    found = [it for it in found if it.path.name + it.variant == given.name] or found
    names = {it.name for it in found}.union(*(_namesakes(folders, it) for it in found if is_old))
    if len(names) > 1:
        raise MienError(
            f"the map {saved!r:.80} could mean {' or '.join(sorted(names)[:5])}. "
            f"Say which, with mien.asset({saved!r:.80}, that_map)."
        )
    return min(names, default=None)


def _ends_alike(folders: tuple[str, ...], file: AssetFile) -> bool:
    own = file.path.relative_to(file.root).parts[:-1]
    return all(one == other for one, other in zip(reversed(folders), reversed(own)))


def _ends_in(folders: tuple[str, ...], file: AssetFile) -> bool:
    return file.path.parts[-1 - len(folders) : -1] == folders


def _names_another_file(folders: tuple[str, ...], file: AssetFile) -> bool:
    """Whether it is the name of a file that the game has not opened."""
    others = (parent.joinpath(*folders, file.path.name) for parent in file.path.parents)
    return any(it != file.path and it.is_relative_to(file.root) and it.exists() for it in others)


def _namesakes(folders: tuple[str, ...], file: AssetFile) -> set[str]:
    """The game's files, opened or not, that are no deeper than this one and end in the same way."""
    depth = len(file.path.relative_to(file.root).parts) - 1 - len(folders)
    if depth < 1 or file.root.resolve() not in _import_path():
        return set()
    ending = file.path.parts[-1 - len(folders) :]
    places = (it for level in range(1, depth + 1) for it in file.root.glob("/".join("*" * level)))
    paths = (folder.joinpath(*ending) for folder in (file.root, *places))
    return {file._replace(path=path).name for path in paths if os.path.isfile(path)}
