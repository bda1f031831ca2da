"""Where each glyph of a text goes."""

from functools import cache
from typing import NamedTuple

import uharfbuzz as hb

from mien.arcade.text.fonts import face_of
from mien.arcade.text.glyphs import Glyph


class Style(NamedTuple):
    font: tuple[str, ...]
    size: float
    bold: bool
    density: float


class Layout(NamedTuple):
    width: float
    height: float
    glyphs: list[Glyph]
    xs: list[int]
    ys: list[int]
    letters: list[int]
    line_starts: list[int]


@cache
def _measure(glyph: Glyph) -> tuple[int, bool, int, int]:
    face = glyph.face.outlines
    face.set_char_size(0, round(glyph.size * 64))
    face.load_glyph(glyph.id)
    up, down = face.size.ascender // 64, -face.size.descender // 64
    return face.glyph.advance.x // 64, face.glyph.bitmap.rows > 0, up, down


def lay_out(words: str, style: Style, width: float | None = None, align: float = 0) -> Layout:
    face, size = face_of(style.font[0], style.bold), round(style.size) * style.density * 96 / 72
    _, _, up, down = _measure(Glyph(face, 0, size, False))
    lines = words.split("\n")
    placed, widths, starts, start = [], [], [], 0
    for row, line in enumerate(lines):
        buffer, x = hb.Buffer(), 0
        buffer.add_str(line)
        buffer.guess_segment_properties()
        hb.shape(face.shaper, buffer)
        for info in buffer.glyph_infos:
            glyph = Glyph(face, info.codepoint, size, False)
            advance, has_ink, _, _ = _measure(glyph)
            if has_ink:
                placed.append((glyph, x, row, start + info.cluster))
            x += advance
        widths.append(x)
        starts.append(start)
        start += len(line) + 1
    return Layout(
        max(widths) / style.density,
        len(lines) * (up + down) / style.density,
        [it[0] for it in placed],
        [x + int((max(widths) - widths[row]) * align) for _, x, row, _ in placed],
        [(len(lines) - 1 - it[2]) * (up + down) + down for it in placed],
        [it[3] for it in placed],
        starts,
    )
