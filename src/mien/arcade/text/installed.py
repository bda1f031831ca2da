"""The fonts that have names: arcade's, those that the game has loaded, and the computer's."""

from collections.abc import Iterable, Iterator
from functools import cache, wraps
from pathlib import Path
from typing import Any

import pyglet.font
import uharfbuzz as hb  # type: ignore[import-untyped]

from mien.arcade.text.faces import (
    BOLD,
    REGULAR,
    Face,
    can_shape,
    has_color,
    nearest_weight,
    open_face,
)
from mien.errors import log
from mien.scene.images import resource_path

_NAMES = (
    hb.OTNameIdPredefined.FONT_FAMILY,
    hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY,
    hb.OTNameIdPredefined.FULL_NAME,
)
_loaded: list[str] = []


class Entry:
    """One font of a file, which is not read until it is chosen."""

    def __init__(self, path: str, tables: Any) -> None:
        self.path, self.tables, self.font = path, tables, hb.Font(tables)
        self.names = {
            _plain(tables.get_name(name.name_id, name.language) or "")
            for name in tables.list_names()
            if name.name_id in _NAMES
        }

    def misfit(self, bold: bool) -> tuple[bool, float, float]:
        """How far it is from upright, of normal width, and of the weight that is wanted."""
        style = self.font.get_style_value
        return (
            bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE)),
            abs(style(hb.StyleTag.WIDTH) - 100),
            abs(nearest_weight(self.tables, bold) - (BOLD if bold else REGULAR)),
        )

    def open(self, bold: bool) -> Face:
        return open_face(self.path, self.tables.index, bold)


def face_named(name: str, bold: bool) -> Face | None:
    for paths in _sources(name):
        if family := [entry for entry in _entries(paths) if _plain(name) in entry.names]:
            return min(family, key=lambda entry: entry.misfit(bold)).open(bold)
    return None


def face_with(letters: str, bold: bool) -> Face | None:
    for entry in _fallbacks(bold):
        if entry.font.get_nominal_glyph(ord(letters[0])) and can_shape(entry.font, letters):
            return entry.open(bold)
    return None


def _sources(name: str) -> Iterator[Iterable[str]]:
    """The computer's come last, so that most games never look through them."""
    yield _loaded
    # Each of arcade's files is named after its family, as Kenney_Pixel.ttf is.
    files = sorted(resource_path(":resources:fonts/ttf").glob("*/*.ttf"))
    yield [str(file) for file in files if _plain(file.stem).startswith(_plain(name))]
    yield _installed()


@cache
def _fallbacks(bold: bool) -> list[Entry]:
    """Emoji in colour come first, and sans-serif fonts before others."""

    def order(entry: Entry) -> tuple[object, ...]:
        is_sans = any("sans" in name and "mono" not in name for name in entry.names)
        return not has_color(entry.tables), entry.misfit(bold), not is_sans

    return sorted(filter(_has_true_letters, _entries(_installed())), key=order)


def _has_true_letters(entry: Entry) -> bool:
    """macOS has a font of boxes for all letters, and some with outlines that only it can read."""
    is_boxes = any("lastresort" in name for name in entry.names)
    has_outlines = not {"glyf", "CFF ", "CFF2"}.isdisjoint(entry.tables.table_tags)
    return not is_boxes and (has_outlines or entry.tables.has_color_png)


@cache
def _installed() -> list[str]:
    # On Windows this import starts COM, which most games have no need of.
    import find_system_fonts_filename as system  # type: ignore[import-untyped]

    try:
        return sorted(system.get_system_fonts_filename())
    except (system.FindSystemFontsFilenameException, system.FontConfigNotFound) as error:
        log.warning("Cannot list this computer's fonts: %s", error)
        return []


def _entries(paths: Iterable[str]) -> list[Entry]:
    return [entry for path in paths for entry in _entries_in(path)]


@cache
def _entries_in(path: str) -> list[Entry]:
    try:
        blob = hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:  # the computer may list a file that this user cannot read
        return []
    return [Entry(path, hb.Face(blob, index)) for index in range(hb.Face(blob).count)]


def _plain(name: str) -> str:
    return name.casefold().replace(" ", "").replace("_", "")


def _note_loaded_fonts() -> None:
    """`arcade.load_font` hands a file to the system's text engine, which never gives it back."""
    add_file = pyglet.font.add_file

    @wraps(add_file)
    def add_and_note(font: Any) -> None:
        add_file(font)
        if isinstance(font, str):
            _loaded.append(str(Path(font).absolute()))

    pyglet.font.add_file = add_and_note


_note_loaded_fonts()
