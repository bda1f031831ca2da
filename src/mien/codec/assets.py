"""Objects that are parked and saved as just their names."""

import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from mien.errors import MienError, suggest

T = TypeVar("T")

#: Every asset by name, each one's first name by its id, and their classes.
ASSETS: dict[str, Any] = {}
ASSET_NAMES: dict[int, str] = {}
ASSET_TYPES: set[type] = set()
#: Where those that are files are.
_FILES: dict[str, Path] = {}


def asset(name: str, value: T) -> T:
    """Register something that never changes, such as a map, a texture or a function. Returns it.

    A component can then be it, or hold it. Only the name is parked or saved, and the very same
    object comes back. Register it under its old name too if you rename it.
    """
    if not isinstance(name, str) or not name or not name.isprintable():
        raise MienError(f'asset() needs a name first, as in asset("sword", ...), not {name!r:.60}.')
    if type(value) in (int, float, str, bool, bytes, type(None)):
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
def register_file(value: object, given: Path, path: Path, variant: str) -> Iterator[str]:
    """Gives the name for something that is read from a file, and registers it if that goes well.

    The name has no more of the path than it needs, since saves go from one computer to another.
    What is read from the same file again, as the same `variant`, takes over the name.
    """
    suffix = "" if variant == "x1" else f" {variant}"
    # The folder that the game is in may be called anything.
    is_beside_game = path.parent == Path(sys.argv[0] if sys.argv else "").absolute().parent
    shortest = len(given.parts) if not given.is_absolute() else 1 if is_beside_game else 2
    lengths = range(shortest, len(path.parts) + 1)
    names = ("/".join(path.parts[-length:]) + suffix for length in (*lengths, len(path.parts)))
    name = next((n for n in names if n not in ASSETS or _FILES.get(n) == path), str(path))
    yield name
    ASSETS[name], ASSET_NAMES[id(value)], _FILES[name] = value, name, path
    ASSET_TYPES.add(type(value))
    weakref.finalize(value, ASSET_NAMES.pop, id(value), None)


def is_asset(value: object) -> bool:
    return id(value) in ASSET_NAMES


def find_asset(name: object) -> Any:
    if isinstance(name, str) and name not in ASSETS:  # a file's folder or scale may have changed
        alike = [other for other, path in _FILES.items() if _may_be(name, path)]
        name = alike[0] if len(alike) == 1 else name
    if not isinstance(name, str) or name not in ASSETS:
        raise MienError(
            f"there is no asset {name!r:.80}.{suggest(str(name), ASSETS)} "
            "Register it with mien.asset() first, or if it is a map, make its TiledMap."
        )
    return ASSETS[name]


def _may_be(name: str, path: Path) -> bool:
    """Whether a file has this name's last part, and no other file nearby has all of it."""
    folder, _, last = name.rpartition("/")
    if last != path.name and not last.startswith(f"{path.name} x"):
        return False
    others = (parent / folder / path.name for parent in path.parents if folder)
    return all(other == path or not other.exists() for other in others)
