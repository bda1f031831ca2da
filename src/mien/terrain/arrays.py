"""Helpers for the systems that work on many entities at once, with numpy."""

import struct
from typing import Any

import numpy as np

from mien.checks import HUGE
from mien.terrain.cells import Array


def floats(values: list[Any], least: float = -HUGE, most: float = HUGE) -> Array:
    """One field of many components. It raises if any is bad, and the caller then finds whose."""
    count = len(values)
    if count > 1 and values[0] is values[-1] and values.count(values[0]) == count:
        return floats(values[:1], least, most).repeat(count)
    try:  # np.array is slower, and would take the text "1" for a number
        column = np.frombuffer(bytearray(struct.Struct(f"{count}d").pack(*values)))
    except struct.error:
        raise ValueError from None
    if count:
        # Both find a NaN, and are several times as quick as min and max for a few.
        low, high = column[column.argmin()], column[column.argmax()]
        if not (least <= low and high <= most and -HUGE < low and high < HUGE):
            raise ValueError
    return column


def ranges(starts: Array, counts: Array) -> Array:
    """`range(start, start + count)` for each, end to end."""
    numbers: Array = (starts + counts - counts.cumsum()).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers
