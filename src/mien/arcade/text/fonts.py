"""Which face draws each letter."""

from functools import cache, lru_cache
from pathlib import PureWindowsPath

from mien.arcade.text.faces import Face, open_face
from mien.arcade.text.installed import face_named, face_with
from mien.errors import MienError, log
from mien.scene.images import resource_path

#: It comes with arcade, so it is tried before the fonts that differ between computers.
DEFAULT_FONT = "Liberation Sans"
_SUFFIXES = ".ttf", ".otf", ".ttc", ".otc"
_warned: set[tuple[str, ...]] = set()


@cache
def face_of(font: str, bold: bool) -> Face:
    """For a file's path, or a font's name."""
    path = PureWindowsPath(font)  # which takes either kind of slash
    if path.suffix.lower() in _SUFFIXES or len(path.parts) > 1:
        return open_face(str(resource_path(font)), 0, bold)
    if face := face_named(font, bold):
        return face
    raise MienError(
        f"There is no font called {font!r} on this computer. "
        "Ship its file with the game, and give the Text that path."
    )


@lru_cache(16_384)
def face_for(grapheme: str, fonts: tuple[str, ...], bold: bool) -> Face:
    """One face draws a letter and its marks, since only that face knows where they go."""
    face = _first_with(grapheme, fonts, bold)
    if face is None and fonts not in _warned:
        _warned.add(fonts)
        log.warning(
            "Neither %s nor any font on this computer has %r (%s). "
            "Ship a font that has it, and add its path to font=[...].",
            " nor ".join(fonts),
            grapheme[:8],
            " ".join(f"U+{ord(letter):04X}" for letter in grapheme[:8]),
        )
    return face or _first_with(grapheme[0], fonts, bold) or face_of(fonts[0], bold)


def _first_with(letters: str, fonts: tuple[str, ...], bold: bool) -> Face | None:
    for font in (*fonts, DEFAULT_FONT):
        if (face := face_of(font, bold)).has(letters):
            return face
    return face_with(letters, bold)
