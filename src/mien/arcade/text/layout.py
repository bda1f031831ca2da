"""Where each glyph of a text goes."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from mien.arcade.text.faces import Face
from mien.arcade.text.fonts import face_of
from mien.arcade.text.glyphs import Glyph
from mien.arcade.text.paragraphs import Line, Paragraph, Style
from mien.arcade.text.shaping import Shaper, shaper_of
from mien.arcade.text.wrapping import SPACES, wrap

__all__ = ["Layout", "Style", "lay_out"]

_NEWLINE = re.compile("(\r\n|[\n\r\v\f\x85\u2028\u2029])")
#: A control character is not drawn, and half of a surrogate pair is drawn as a mistake.
#: Each is replaced by one letter, so that indexes hold.
_UNFIT = {
    **dict.fromkeys([*range(9), *range(10, 0x20), *range(0x7F, 0xA0)], "\N{WORD JOINER}"),
    **dict.fromkeys(range(0xD800, 0xE000), "\N{REPLACEMENT CHARACTER}"),
}
_LATIN = [chr(code) for code in range(0x180) if chr(code).isprintable()]


class Layout(NamedTuple):
    #: Of the whole block, in window pixels.
    width: float
    height: float
    #: Those with ink.
    glyphs: list[Glyph]
    #: Each one's origin on its baseline, in screen pixels from the block's bottom left.
    xs: list[int]
    ys: list[int]
    #: Each one's index in the text. A mark has its letter's.
    letters: list[int]
    #: The index in the text at which each line begins.
    line_starts: list[int]
    #: How far down from the block's top each line ends, in window pixels.
    line_bottoms: list[float]


def lay_out(words: str, style: Style, width: float | None = None, align: float = 0) -> Layout:
    """Lines wrap at `width`. `align` is 0.5 for the centre, and 1 for the right.

    With 0, a line is on the side that it starts from.
    """
    shaper, latin = _first_font(style)
    if width is None and latin.issuperset(words):  # the usual text, which is a single run
        density, descent = style.density, shaper.descent
        pen, glyphs, xs, ys, letters = shaper.shape(words, "ltr", descent)
        height = (shaper.ascent + descent) / density
        return Layout(pen / density, height, glyphs, xs, ys, letters, [0], [height])
    return _block(list(_lines(words, style, width)), style.density, align)


@lru_cache(256)
def _first_font(style: Style) -> tuple[Shaper, frozenset[str]]:
    """And the Latin letters that it has. All are opened, so that a wrong one is told of at once."""
    first, *_ = (face_of(font, style.bold) for font in style.font)
    return shaper_of(first, style.size, style.density), _latin_in(first)


@cache
def _latin_in(face: Face) -> frozenset[str]:
    return frozenset(filter(face.has, _LATIN))


def _lines(words: str, style: Style, width: float | None) -> Iterator[tuple[int, int, Line]]:
    """Each line, after the indexes in the text at which its paragraph starts and it starts."""
    parts = _NEWLINE.split(words)
    if width is None and len(parts) == 1:  # a lone line has no columns to line up
        parts = [words.replace("\t", " ")]
    offset = 0
    for part, newline in zip(parts[::2], [*parts[1::2], ""]):
        paragraph = (part.rstrip(SPACES) if newline else part).translate(_UNFIT)
        for start, line in _lines_of_paragraph(paragraph, style, width):
            yield offset, offset + start, line
        offset += len(part) + len(newline)


def _lines_of_paragraph(words: str, style: Style, width: float | None) -> list[tuple[int, Line]]:
    paragraph = Paragraph(words, style)
    if width is None or not words:
        return [(0, paragraph.line(0, len(words)))]
    room = width * style.density

    def trimmed(start: int, end: int) -> Line:
        return paragraph.line(start, start + len(words[start:end].rstrip(SPACES)))

    *spans, (last, _) = wrap(words, lambda start, end: trimmed(start, end).width <= room)
    # The text's last spaces count, if there is room for them.
    if (ending := paragraph.line(last, len(words))).width > room:
        ending = trimmed(last, len(words))
    return [*((start, trimmed(start, end)) for start, end in spans), (last, ending)]


def _block(lines: list[tuple[int, int, Line]], density: float, align: float) -> Layout:
    width = max(line.width for *_, line in lines)
    top = height = sum(line.ascent + line.descent for *_, line in lines)
    block = Layout(width / density, height / density, [], [], [], [], [], [])
    for offset, start, line in lines:
        block.line_starts.append(start)
        side = 1 if line.is_right_to_left and not align else align
        left, baseline = int((width - line.width) * side), top - line.ascent
        for first, row in line.rows:
            block.glyphs.extend(row.glyphs)
            block.xs.extend([left + x for x in row.xs])
            block.ys.extend([baseline + y for y in row.ys])
            block.letters.extend([offset + first + letter for letter in row.letters])
            left += row.width
        top = baseline - line.descent
        block.line_bottoms.append((height - top) / density)
    return block
