"""A face: one font of a file, at one weight. HarfBuzz shapes with it, and FreeType draws it."""

from functools import cache
from io import BytesIO
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any

import freetype  # type: ignore[import-untyped]
import uharfbuzz as hb  # type: ignore[import-untyped]

from mien.errors import MienError, log

REGULAR, BOLD = 400, 700
#: HarfBuzz and FreeType count in 64ths of a pixel.
UNIT = 64
#: The flag in a font's "head" table that says its hints need an em of whole pixels.
_WHOLE_EM = 8


class Face:
    def __init__(self, path: str, index: int, bold: bool) -> None:
        self.path = path
        try:
            data = Path(path).read_bytes()
            self._outlines = freetype.Face(BytesIO(data), index)
        except (OSError, ValueError) as error:
            raise self._unusable(error) from None
        except freetype.FT_Exception:
            raise self._unusable() from None
        self._tables = tables = hb.Face(hb.Blob(data), index)
        self.has_outlines: bool = self._outlines.is_scalable
        if not (tables.unicodes and (self.has_outlines or tables.has_color_png)):
            raise self._unusable()
        if tables.has_color_svg and not has_color(tables):
            log.warning("The font %s has its colours as SVG, so it is drawn without them.", path)
        self._size = 0.0
        self._weight = nearest_weight(tables, bold)
        #: Whether its glyphs must be thickened, as it has no bold of its own.
        self.embolden = bold and self._weight < 600
        if axes := tables.axis_infos:
            self._outlines.set_var_design_coords(
                [self._weight if axis.tag == "wght" else axis.default_value for axis in axes]
            )
        flags = int.from_bytes(tables.reference_table("head").data[16:18])
        self._has_whole_em = bool(flags & _WHOLE_EM) and "glyf" in tables.table_tags
        self._font = self.font(16)
        self.is_pixel_font = self.has_outlines and self._has_square_curves()

    def _unusable(self, why: object = "it is not a whole TrueType or OpenType font") -> MienError:
        return MienError(f"Cannot load the font {self.path!r}: {why}.")

    def has(self, letters: str) -> bool:
        return can_shape(self._font, letters)

    def em(self, size: float, density: float) -> float:
        """In screen pixels. Rounding `size` first keeps a text as wide on any screen."""
        return max(round(round(size) * density) if self._has_whole_em else size * density, 1)

    def font(self, em: float) -> Any:
        """HarfBuzz's font."""
        font = hb.Font(self._tables)
        font.scale = (round(em * UNIT),) * 2
        font.set_variations({"wght": self._weight})
        return font

    def _sized(self, em: float) -> Any:
        """FreeType's face, which has one size at a time."""
        if em != self._size:
            self._outlines.set_char_size(0, round(max(em, 1) * UNIT))
            self._size = em
        return self._outlines

    def extents(self, em: float) -> tuple[int, int]:
        """The whole pixels that a line takes above its baseline, and below."""
        if self.has_outlines:
            metrics = self._sized(em).size
        else:
            metrics = self.font(em).get_font_extents("ltr")
        return ceil(metrics.ascender / UNIT), ceil(-metrics.descender / UNIT)

    def _has_square_curves(self) -> bool:
        """Whether even the roundest letters have only level and upright edges."""
        edges: list[Any] = []
        for glyph in filter(None, map(self._font.get_nominal_glyph, map(ord, "oOsS038"))):
            outline, start = self.load(glyph, freetype.FT_LOAD_NO_SCALE).outline, 0
            if not all(tag & freetype.FT_CURVE_TAG_ON for tag in outline.tags):
                return False
            points = outline.points
            for last in outline.contours:
                edges += pairwise([points[last], *points[start : last + 1]])
                start = last + 1
        return bool(edges) and all(a[0] == b[0] or a[1] == b[1] for a, b in edges)

    def load(self, glyph: int, flags: int, em: float = 16) -> Any:
        """FreeType's glyph, which lasts until the next is loaded."""
        outlines = self._sized(em)
        try:
            outlines.load_glyph(glyph, flags | freetype.FT_LOAD_NO_BITMAP)
        except freetype.FT_Exception:
            raise self._unusable(f"its glyph {glyph} is damaged") from None
        return outlines.glyph

    def is_in_color(self, glyph: int) -> bool:
        tables = self._tables
        return bool(
            tables.glyph_has_color_paint(glyph)
            or tables.get_glyph_color_layers(glyph)
            or (tables.has_color_png and self._font.get_glyph_color_png(glyph).data)
        )


@cache
def open_face(path: str, index: int, bold: bool) -> Face:
    return Face(path, index, bold)


def has_color(tables: Any) -> bool:
    return bool(tables.has_color_paint or tables.has_color_layers or tables.has_color_png)


def nearest_weight(tables: Any, bold: bool) -> float:
    """As near to regular or bold as the font can be. Only a variable font has a choice."""
    for axis in tables.axis_infos:
        if axis.tag == "wght":
            return float(min(max(BOLD if bold else REGULAR, axis.min_value), axis.max_value))
    return float(hb.Font(tables).get_style_value(hb.StyleTag.WEIGHT))


def can_shape(font: Any, letters: str) -> bool:
    """Shaping, unlike a look-up, builds an accented letter from its parts and skips joiners."""
    buffer = hb.Buffer()
    buffer.add_str(letters)
    buffer.guess_segment_properties()
    hb.shape(font, buffer)
    return all(info.codepoint for info in buffer.glyph_infos)
