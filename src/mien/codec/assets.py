"""Objects that are parked and saved as just their names."""

from typing import Any, TypeVar

from mien.errors import MienError, suggest

T = TypeVar("T")

#: Every asset by name, each one's first name by its id, and their classes.
ASSETS: dict[str, Any] = {}
ASSET_NAMES: dict[int, str] = {}
ASSET_TYPES: set[type] = set()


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


def is_asset(value: object) -> bool:
    return id(value) in ASSET_NAMES


def find_asset(name: object) -> Any:
    if not isinstance(name, str) or name not in ASSETS:
        raise MienError(
            f"there is no asset {name!r:.80}.{suggest(str(name), ASSETS)} "
            "Register it with mien.asset() first."
        )
    return ASSETS[name]
