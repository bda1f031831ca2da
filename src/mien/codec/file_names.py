"""What saves and checksums call a file: "./" and its path from the game's folder.

That is the same on every computer, and in a frozen build. A class lists the fields that may hold a
file's path, or a list of paths, in its `__files__`.
"""

import os
import sys
from collections.abc import Container, Sequence
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from mien.errors import log

_PATHS, _LISTS = (str, Path), {list, tuple}


class FileName(NamedTuple):
    name: str
    #: Whether it stands for a `Path`, rather than for text.
    is_path: bool


def root_of(path: Path) -> Path:
    """The nearest folder round a full path that is on `sys.path`, or else that contains one."""
    entries = {Path(entry).resolve() for entry in sys.path}
    real = {parent: parent.resolve() for parent in path.parents}
    roots = [folder for folder in real if real[folder] in entries]
    roots += (it for it in real if any(real[it] in entry.parents for entry in entries))
    return roots[0] if roots else path.parents[-1]


def name_of_file(path: str | Path) -> str:
    path = Path(os.path.abspath(path))
    return f"./{path.relative_to(root_of(path)).as_posix()}"


def game_folders() -> list[Path]:
    """Those that a name may start from, the likeliest first."""
    main = getattr(sys.modules.get("__main__"), "__file__", None)
    entries = [Path(os.path.abspath(entry)) for entry in sys.path]
    entries += [Path(os.path.abspath(main)).parent] if main else []
    return list(dict.fromkeys([*entries, *(outer for it in entries for outer in it.parents)]))


def file_named(name: str) -> str:
    """Its full path. A file that is gone is no error yet, since the game may no longer use it."""
    paths = [str(folder / name) for folder in game_folders()]
    return next(filter(_exists, paths), paths[0])


def with_names(values: Sequence[Any], assets: Container[int]) -> list[Any]:
    """A field's values, with a `FileName` in place of each path that has one."""
    named = _with_lone_names(values, assets)
    if not _LISTS.isdisjoint(map(type, values)):
        for at, paths in enumerate(values):
            if type(paths) in _LISTS and id(paths) not in assets:
                names = _with_lone_names(paths, assets)
                if FileName in map(type, names):
                    named[at] = type(paths)(names)
    return named


def _with_lone_names(values: Sequence[Any], assets: Container[int]) -> list[Any]:
    return [_named(it) if isinstance(it, _PATHS) and id(it) not in assets else it for it in values]


@lru_cache(4096)
def _named(path: str | Path) -> Any:
    name = _portable(os.fspath(path))
    return FileName(name, isinstance(path, Path)) if name else path


def _portable(path: str) -> str | None:
    """The name for a full path, if that leads back to it."""
    full = Path(os.path.abspath(path))
    if not (os.path.isabs(path) and _exists(path) and full.name):
        return None
    if not (root := root_of(full)).name and str(root) not in sys.path:
        return None  # it has only the drive in common with the game, as an installed font has
    name = name_of_file(path)
    return name if os.path.realpath(file_named(name)) == os.path.realpath(path) else None


def relocated(path: str) -> str:
    """For a full path in a save from before format 4, whose game may have been moved since.

    If that file is gone, this is the one that the game's folder has under the longest ending of
    the path. That could be another file, so it is logged.
    """
    parts = PureWindowsPath(path)  # which takes either kind of slash
    if not parts.root or _exists(path):
        return path
    for start in range(1, len(parts.parts)):
        name = "./" + "/".join(parts.parts[start:])
        if _portable(found := file_named(name)) == name:
            log.warning("A save has the file %s, which is gone. It now has %s.", path, found)
            return found
    return path


def _exists(path: str) -> bool:
    """A cell of a sheet has "#" and its place after the sheet's path."""
    return os.path.exists(path) or os.path.isfile(path.rpartition("#")[0])
