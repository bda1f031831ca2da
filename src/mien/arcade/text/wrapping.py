"""Where a paragraph's lines end."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

from unicode_segmentation_rs import graphemes, line_break_units

#: Spaces that a line drops from its end. A no-break space is not one.
SPACES = " \t\N{IDEOGRAPHIC SPACE}"
#: Whether the letters from one index up to another fit on a line.
Fits = Callable[[int, int], bool]


def wrap(words: str, fits: Fits) -> Iterator[tuple[int, int]]:
    """Each line's start and end. A word that is too long is broken, but never a grapheme."""
    cuts = list(accumulate(map(len, graphemes(words, True))))
    breaks = sorted(set(accumulate(map(len, line_break_units(words)))).intersection(cuts))
    start = 0
    while start < len(words):
        # Measuring means shaping, so first find a limit that is not far past the line's end.
        reach = 32
        while start + reach < len(words) and fits(start, start + reach):
            reach *= 2
        end = (
            _last_that_fits(breaks, start, reach, fits)
            or _last_that_fits(cuts, start, reach, fits)
            or cuts[bisect_right(cuts, start)]
        )
        while end < len(words) and words[end : cuts[bisect_right(cuts, end)]] in SPACES:
            end += 1
        yield start, end
        start = end


def _last_that_fits(ends: list[int], start: int, reach: int, fits: Fits) -> int | None:
    near = ends[bisect_right(ends, start) : bisect_right(ends, start + reach)]
    count = bisect_left(near, True, key=lambda end: not fits(start, end))
    return near[count - 1] if count else None
