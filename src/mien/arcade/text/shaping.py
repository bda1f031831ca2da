"""Turning letters of one face, script and direction into a row of glyphs."""

from functools import lru_cache
from typing import NamedTuple

import uharfbuzz as hb  # type: ignore[import-untyped]

from mien.arcade.text.faces import UNIT, Face
from mien.arcade.text.glyphs import Glyph, measure

#: Joiners and direction marks get no glyph.
_FLAGS = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
#: These scripts read well with no kerning. It would make a score jitter as "10" became "11".
_UNKERNED, _NO_KERNING = {None, "Latn", "Cyrl", "Grek"}, {"kern": False}


class Row(NamedTuple):
    """Glyphs with ink, from left to right. All is in screen pixels."""

    width: int
    glyphs: list[Glyph]
    xs: list[int]
    ys: list[int]
    letters: list[int]


class Shaper:
    """A face at one size."""

    def __init__(self, face: Face, points: float, density: float) -> None:
        size = points * 96 / 72
        self._face, self._em = face, face.em(size, density)
        self._font = face.font(self._em)
        self.ascent, self.descent = (round(it * density) for it in face.extents(size))
        #: By id: the glyph if it has ink, its hinted advance, and HarfBuzz's advance for it alone.
        self._known: dict[int, tuple[Glyph | None, int, int]] = {}

    def shape(self, words: str, direction: str = "ltr", baseline: int = 0) -> Row:
        buffer = hb.Buffer()
        buffer.add_str(words)
        buffer.direction, buffer.flags = direction, _FLAGS
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer, _NO_KERNING if buffer.script in _UNKERNED else None)
        glyphs, xs, ys, letters = [], [], [], []
        known, pen = self._known, 0
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions or ()):
            glyph, hinted, alone = known.get(info.codepoint) or self._learn(info.codepoint)
            across, up, advance, _ = place.position
            if glyph:
                glyphs.append(glyph)
                xs.append(pen + round(across / UNIT) if across else pen)
                ys.append(baseline + round(up / UNIT) if up else baseline)
                letters.append(info.cluster)
            if advance == alone:
                pen += hinted
            elif advance:  # it is kerned. A mark has no advance.
                pen += hinted + round((advance - alone) / UNIT)
        return Row(pen, glyphs, xs, ys, letters)

    def _learn(self, id: int) -> tuple[Glyph | None, int, int]:
        glyph = Glyph(self._face, id, self._em, self._face.embolden)
        hinted, has_ink = measure(glyph)
        self._known[id] = glyph if has_ink else None, hinted, self._font.get_glyph_h_advance(id)
        return self._known[id]


@lru_cache(256)
def shaper_of(face: Face, points: float, density: float) -> Shaper:
    return Shaper(face, points, density)
