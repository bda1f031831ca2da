"""A glyph's picture, and how far it moves the pen."""

import ctypes
from io import BytesIO
from typing import Any, NamedTuple

import freetype  # type: ignore[import-untyped]
import numpy as np
import uharfbuzz as hb  # type: ignore[import-untyped]
from PIL import Image

from mien.arcade.text.faces import UNIT, Face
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
    #: Rows from the top, of uint8: (h, w) coverage, or (h, w, 4) RGBA that is not premultiplied.
    pixels: Array


_BLANK = Bitmap(0, 0, np.zeros((0, 0), "u1"))
_SNAP = freetype.FT_LOAD_FORCE_AUTOHINT | freetype.FT_LOAD_TARGET_MONO


def measure(glyph: Glyph) -> tuple[int, bool]:
    """Its advance in whole pixels, which keeps the gaps even, and whether it has ink."""
    face = glyph.face
    if (is_in_color := face.is_in_color(glyph.id)) or not face.has_outlines:
        return round(face.font(glyph.size).get_glyph_h_advance(glyph.id) / UNIT), is_in_color
    slot = _hinted(glyph)
    advance = round(slot.advance.x / UNIT)
    return advance and advance + _thickening(glyph), slot.outline.n_points > 0


def bitmap_of(glyph: Glyph) -> Bitmap:
    if glyph.face.is_in_color(glyph.id):
        return _in_color(glyph)
    slot = _hinted(glyph)
    if glyph.embolden:
        outline = ctypes.byref(slot._FT_GlyphSlot.contents.outline)  # noqa: SLF001
        thickening = freetype.FT_Pos(_thickening(glyph) * UNIT)
        freetype.raw.FT_Outline_EmboldenXY(outline, thickening, freetype.FT_Pos(0))
    slot.render(freetype.FT_RENDER_MODE_NORMAL)
    bitmap = slot.bitmap
    # `bitmap.buffer` would build a list, a pixel at a time.
    data = ctypes.string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch)  # noqa: SLF001
    pixels = np.frombuffer(data, "u1").reshape(bitmap.rows, bitmap.pitch)
    return Bitmap(slot.bitmap_left, slot.bitmap_top - bitmap.rows, pixels[:, : bitmap.width])


def _hinted(glyph: Glyph) -> Any:
    face, id, em, _ = glyph
    if not face.is_pixel_font:
        return face.load(id, freetype.FT_LOAD_DEFAULT, em)
    # At the sizes that it was made for, hinting could only harm it. At others, it keeps it sharp.
    exact = face.load(id, freetype.FT_LOAD_NO_HINTING, em)
    corners = np.array(exact.outline.points) / UNIT
    return exact if np.allclose(corners, corners.round(), atol=0.02) else face.load(id, _SNAP, em)


def _thickening(glyph: Glyph) -> int:
    """Sideways and in whole pixels, so that what was sharp stays so."""
    return max(round(glyph.size / 24), 1) if glyph.embolden else 0


def _in_color(glyph: Glyph) -> Bitmap:
    font = glyph.face.font(glyph.size)
    if (box := font.get_glyph_extents(glyph.id)) is None:
        return _BLANK
    if png := font.get_glyph_color_png(glyph.id).data:
        left, top, width, down = (round(it / UNIT) for it in box)
        size = max(width, 1), max(-down, 1)
        image = Image.open(BytesIO(png)).convert("RGBA").resize(size, Image.Resampling.LANCZOS)
        return Bitmap(left, top - image.height, np.asarray(image))
    painter = hb.RasterPaint()
    painter.scale_factor, painter.foreground = (UNIT, UNIT), hb.Color(255, 255, 255, 255)
    if not painter.set_glyph_extents(box):
        return _BLANK
    painter.paint_glyph(font, glyph.id)
    painted = painter.render()
    left, bottom, width, height, stride = painted.extents
    # HarfBuzz's rows are premultiplied BGRA, from the bottom.
    image = Image.frombytes("RGBA", (width, height), painted.buffer, "raw", "BGRa", stride, -1)
    return Bitmap(left, bottom, np.asarray(image))
