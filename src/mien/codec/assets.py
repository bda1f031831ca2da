"""Objects that are parked and saved as just their names."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from mien.codec.asset_files import AssetFile, find_file
from mien.codec.natives import SCALARS
from mien.errors import MienError, suggest

T = TypeVar("T")

#: Every asset by name, each one's first name by its id, and their classes.
ASSETS: dict[str, Any] = {}
ASSET_NAMES: dict[int, str] = {}
ASSET_TYPES: set[type] = set()
_FILES: dict[str, AssetFile] = {}


def asset(name: str, value: T) -> T:
    """Register something that never changes, such as a map, a texture or a function. Returns it.

    A component can then be it, or hold it. Only the name is parked or saved, and the very same
    object comes back. Register it under its old name too if you rename it.
    """
    if not isinstance(name, str) or not name or not name.isprintable():
        raise MienError(f'asset() needs a name first, as in asset("sword", ...), not {name!r:.60}.')
    if type(value) in SCALARS:
        raise MienError(
            f"asset({name!r}, {value!r:.40}) would have no effect: numbers and text are always "
            "saved as they are. Put it in an object, and register that."
        )
    if ASSETS.setdefault(name, value) is not value:
        raise MienError(
            f"There is another asset called {name!r}. Register each one once, at the top of a "
            "module, and give each its own name."
        )
    ASSET_NAMES.setdefault(id(value), name)
    ASSET_TYPES.add(type(value))
    return value


@contextmanager
def register_file(value: object, path: Path, variant: str) -> Iterator[str]:
    """Yield the name for a value that is being read from a file, and register it on success.

    A value that is read later from the same file, as the same `variant`, takes over the name.
    """
    file = AssetFile.at(path, variant)
    name, other = file.name, _FILES.get(file.name, file)
    if other.path.resolve() != file.path.resolve():
        raise MienError(f"saves would call both it and {other.path} {name!r}. Move or rename one.")
    yield name
    ASSETS[name], ASSET_NAMES[id(value)], _FILES[name] = value, name, file
    ASSET_TYPES.add(type(value))
    weakref.finalize(value, ASSET_NAMES.pop, id(value), None)


def is_asset(value: object) -> bool:
    return id(value) in ASSET_NAMES


def find_asset(name: object) -> Any:
    if isinstance(name, str) and name not in ASSETS:
        name = find_file(name, _FILES) or name
    if not isinstance(name, str) or name not in ASSETS:
        raise MienError(
            f"there is no asset {name!r:.80}.{suggest(str(name), ASSETS):.200} "
            "Register it with mien.asset() first, or if it is a map, make its TiledMap. "
            "For a map that has moved, call mien.asset() with its old name."
        )
    return ASSETS[name]
