"""Custom properties, as Python values."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from mien.errors import MienError
from mien.scene.tiled.format import Described


class Color(NamedTuple):
    """A colour from a map. Each part is from 0 to 255."""

    red: int
    green: int
    blue: int
    alpha: int = 255


def color_of(text: str) -> Color:
    """From "#RRGGBB" or "#AARRGGBB", where the "#" may be left out."""
    try:
        alpha, red, green, blue = bytes.fromhex(text.removeprefix("#").rjust(8, "f"))
        if len(text.removeprefix("#")) in (6, 8):
            return Color(red, green, blue, alpha)
    except ValueError:
        pass
    raise MienError(f"{text!r:.40} is not a colour.")


def seen_from(map_folder: Path, folder: Path) -> Path:
    """A relative path, except to another of Windows's drives, where none leads."""
    try:
        return Path(os.path.relpath(folder, map_folder))
    except ValueError:
        return folder


def properties_of(thing: Described, folder: Path) -> dict[str, Any]:
    """`folder` holds the file that they are in, as `seen_from` the map's folder."""
    listed = thing.properties or []
    if isinstance(listed, dict):
        types = thing.propertytypes
        listed = [{"name": n, "type": types.get(n), "value": v} for n, v in listed.items()]
    return _table(listed, folder)


def _table(listed: list[dict[str, Any]], folder: Path) -> dict[str, Any]:
    return {str(each.get("name", "")): _value(each, folder) for each in listed}


def _value(found: dict[str, Any], folder: Path) -> Any:
    kind, value = found.get("type"), found.get("value", "")
    try:
        match kind:
            case "int" | "object":
                return int(value or 0)
            case "float":
                return float(value or 0)
            case "bool":
                return value in (True, "true", "1")
            case "color" if value:
                return color_of(value)
            case "file" if value:
                return Path(os.path.normpath(folder / value))
            case "class":
                return _table(value, folder) if isinstance(value, list) else value or {}
            case "list":
                return [_value(item, folder) for item in value]
    except (ValueError, TypeError, AttributeError, OverflowError):
        name = found.get("name", "in a list")
        raise MienError(f"the {kind} property {name!r:.60} has the value {value!r:.40}.") from None
    return value
