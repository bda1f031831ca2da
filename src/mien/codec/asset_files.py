"""Which of the open maps a save's name for one stands for."""

import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mien.codec.file_names import game_folders, name_of_file, root_of
from mien.errors import MienError

#: The folder into which PyInstaller unpacks a game of one file. It has a new name at each run.
_UNPACKED = re.compile(r"^_MEI\w+/")


class AssetFile(NamedTuple):
    path: Path
    name: str

    @classmethod
    def at(cls, path: Path, variant: str) -> "AssetFile":
        """`variant` tells apart two that are read from one file, as " x2" does a map's scale."""
        return cls(Path(os.path.abspath(path)), name_of_file(path) + variant)


def find_file(saved: str, files: Mapping[str, AssetFile]) -> str | None:
    """The name in `files` of the very same file, or None. It raises if several could be meant.

    The variant may have changed, or the game may have been started from another folder.
    """
    is_whole = saved.startswith("./") or _UNPACKED.match(saved) or ".." in saved.split("/")
    given = PurePosixPath(_UNPACKED.sub("", saved))
    folder = Path(*given.parts[:-1])
    alike = [it for it in files.values() if f"{given.name} x".startswith(f"{it.path.name} x")]
    others: set[str] = set()
    if is_whole or not folder.parts:
        places = {(home / folder).resolve() for home in (*game_folders(), Path.cwd())}
        found = [it for it in alike if it.path.parent.resolve() in places]
    else:  # before save format 3, a name was the path's last parts
        found = [it for it in alike if it.path.parts[-len(given.parts) : -1] == folder.parts]
        others = others.union(*(_namesakes(it.path, len(given.parts)) for it in found))
    found = [it for it in found if it.name.rpartition("/")[2] == given.name] or found
    others -= {name_of_file(it.path) for it in found}
    if len(names := sorted({it.name for it in found} | others)) > 1:
        raise MienError(
            f"the map {saved!r:.80} could mean {' or '.join(names[:5])}. "
            f"Say which, with mien.asset({saved!r:.80}, that_map)."
        )
    if alike and not names:
        raise MienError(
            f"there is no asset {saved!r:.80}, and {alike[0].name!r} is another file. Make its "
            f"TiledMap first, or if that map has moved, call mien.asset({saved!r:.80}, that_map)."
        )
    return min(names, default=None)


def _namesakes(path: Path, length: int) -> set[str]:
    """The game's files, opened or not, that are no deeper than this one and end in the same way."""
    root, ending = root_of(path), path.parts[-length:]
    depth = 0 if root == path.parents[-1] else len(path.relative_to(root).parts) - length
    inside = (it for level in range(1, depth + 1) for it in root.glob("/".join("*" * level)))
    paths = (folder.joinpath(*ending) for folder in (root, *inside))
    return {name_of_file(it) for it in paths if os.path.isfile(it)}
