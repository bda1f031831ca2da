"""A glyph's picture."""

from typing import NamedTuple

import numpy as np

from mien.arcade.text.fonts import Face
from mien.terrain.cells import Array


class Glyph(NamedTuple):
    face: Face
    id: int
    #: The em, in screen pixels.
    size: float
    #: Whether to thicken it, for a font that has no bold.
    embolden: bool


class Bitmap(NamedTuple):
    #: Of its corner, from the glyph's origin, in screen pixels.
    left: int
    bottom: int
    #: Rows from the top, of uint8: (h, w) coverage, or (h, w, 4) for a colour glyph.
    pixels: Array


def bitmap_of(glyph: Glyph) -> Bitmap:
    face = glyph.face.outlines
    face.set_char_size(0, round(glyph.size * 64))
    face.load_glyph(glyph.id)
    slot, bitmap = face.glyph, face.glyph.bitmap
    pixels = np.array(bitmap.buffer, "u1").reshape(bitmap.rows, bitmap.pitch)
    return Bitmap(slot.bitmap_left, slot.bitmap_top - bitmap.rows, pixels)
