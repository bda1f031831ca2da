"""Helpers for the systems that work on many entities at once, with numpy."""

import struct
from typing import Any

import numpy as np

from mien.checks import HUGE
from mien.terrain.cells import Array

#: For more values than this, it pays to look whether they are all the same.
_MANY = 50


def floats(values: list[Any], least: float = -HUGE, most: float = HUGE) -> Array:
    """One field of many components, to read. If any is bad it raises, and the caller finds whose."""
    count = len(values)
    if count > _MANY and values[0] is values[-1] and values.count(values[0]) == count:
        return floats(values[:1], least, most).repeat(count)
    try:  # np.array is slower, and would take the text "1" for a number
        column = np.frombuffer(struct.Struct(f"{count}d").pack(*values))
    except struct.error:
        raise ValueError from None
    if count:
        # Both find a NaN, and are several times as quick as min and max for a few.
        low, high = column.item(column.argmin()), column.item(column.argmax())
        if not (least <= low and high <= most and -HUGE < low and high < HUGE):
            raise ValueError
    return column


def flags(values: list[bool]) -> Array:
    """As `np.array`, and several times as quick."""
    return np.frombuffer(bytearray(values), bool)


def ranges(starts: Array, counts: Array) -> Array:
    """`range(start, start + count)` for each, end to end."""
    numbers: Array = (starts + counts - counts.cumsum()).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers
