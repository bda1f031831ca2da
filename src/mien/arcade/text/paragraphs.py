"""A paragraph is split into *runs* of one face, script and direction, and set as lines."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

import uharfbuzz as hb  # type: ignore[import-untyped]
from unicode_segmentation_rs import graphemes

from mien.arcade.text.directions import from_the_left, levels_of
from mien.arcade.text.faces import Face
from mien.arcade.text.fonts import face_for, face_of
from mien.arcade.text.shaping import Row, Shaper, shaper_of

#: In window pixels.
TAB = 50


class Style(NamedTuple):
    #: Paths or installed names, in order.
    font: tuple[str, ...]
    #: In points, at 96 dots an inch.
    size: float
    bold: bool
    #: The screen's pixels to one window pixel.
    density: float


class Run(NamedTuple):
    start: int
    #: None for a tab.
    shaper: Shaper | None
    level: int


class Line(NamedTuple):
    width: int
    ascent: int
    descent: int
    #: From the left, each with the index in the paragraph of its first letter.
    rows: list[tuple[int, Row]]
    is_right_to_left: bool


class Paragraph:
    def __init__(self, words: str, style: Style) -> None:
        self._words, self._tab = words, max(round(TAB * style.density), 1)
        self._first = shaper_of(face_of(style.font[0], style.bold), style.size, style.density)
        self._level, levels = levels_of(words)
        self._runs = _runs(words, style, self._level, levels)
        self._starts = [run.start for run in self._runs]
        self._ends = [*self._starts[1:], len(words)]

    def line(self, start: int, end: int) -> Line:
        """It is shaped by itself, since kerning and joining stop at a line's ends."""
        width, ascent, descent = 0, self._first.ascent, self._first.descent
        rows, levels = [], []
        for index in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            run_start, shaper, level = self._runs[index]
            first, last = max(start, run_start), min(end, self._ends[index])
            if shaper:
                row = shaper.shape(self._words[first:last], "rtl" if level % 2 else "ltr")
                ascent, descent = max(ascent, shaper.ascent), max(descent, shaper.descent)
            else:
                row = Row((last - first) * self._tab - width % self._tab, [], [], [], [])
            width += row.width
            rows.append((first, row))
            levels.append(level)
        rows = [rows[index] for index in from_the_left(levels)]
        return Line(width, ascent, descent, rows, self._level % 2 == 1)


def _runs(words: str, style: Style, base: int, levels: list[int]) -> list[Run]:
    fonts, size, bold, density = style
    runs, start = [], 0
    last: tuple[Face | None, int] | None = None
    script = None
    for grapheme in graphemes(words, True):
        kind = (
            (None, base) if grapheme == "\t" else (face_for(grapheme, fonts, bold), levels[start])
        )
        own = _script_of(grapheme[0])
        if kind != last or (own and script and own != script):
            face, level = last = kind
            runs.append(Run(start, shaper_of(face, size, density) if face else None, level))
            script = None
        script = script or own
        start += len(grapheme)
    return runs


@lru_cache(16_384)
def _script_of(letter: str) -> str | None:
    """None for digits and punctuation, which go with their neighbours."""
    buffer = hb.Buffer()
    buffer.add_str(letter)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
