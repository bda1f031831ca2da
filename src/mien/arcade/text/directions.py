"""Right-to-left text. A letter's *level* is odd if it runs that way, and deeper if it is nested."""

import re
import unicodedata
from itertools import groupby
from typing import cast

import bidi  # type: ignore[import-untyped]

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}


def levels_of(paragraph: str) -> tuple[int, list[int]]:
    """The paragraph's own level, and each letter's."""
    if _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, paragraph)):
        return 0, [0] * len(paragraph)
    # python-bidi gives levels only in this report, and has one for each byte of UTF-8.
    report = cast(str, bidi.get_display(paragraph, debug=True))
    by_byte = re.findall(r"Level\(\s*(\d+)", report.rpartition("levels: [")[2])
    levels, at = [], 0
    for letter in paragraph:
        levels.append(int(by_byte[at]))
        at += len(letter.encode())
    return bidi.get_base_level(paragraph), levels


def is_right_to_left(words: str) -> bool:
    """By the first letter that has a direction."""
    directions = map(unicodedata.bidirectional, words)
    return next((it != "L" for it in directions if it in ("L", "R", "AL")), False)


def from_the_left(levels: list[int]) -> list[int]:
    """The order in which a line's runs are seen, given their levels."""
    order = list(range(len(levels)))
    for depth in range(max(levels, default=0), 0, -1):
        deep = [level >= depth for level in levels]
        groups = [(is_deep, list(runs)) for is_deep, runs in groupby(order, deep.__getitem__)]
        order = [run for is_deep, runs in groups for run in (runs[::-1] if is_deep else runs)]
    return order
