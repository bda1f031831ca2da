"""Helpers for the systems that work on many entities at once, with numpy."""

import struct
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import starmap
from typing import Any

import numpy as np

from mien.checks import HUGE
from mien.terrain.cells import Array

#: For more values than this, it pays to look whether they are all the same.
_MANY = 50


def floats(values: list[Any], least: float = -HUGE) -> Array:
    """One field of many components. It raises one of `VALUE_ERRORS` if any is bad."""
    count = len(values)
    if count > _MANY and values[0] is values[-1] and values.count(values[0]) == count:
        return floats(values[:1], least).repeat(count)
    return checked(np.frombuffer(packed(values)), least)


def columns(width: int, rows: Iterable[Sequence[Any]]) -> Array:
    """An array of floats for each field of the rows."""
    return unpacked(width, starmap(packer(width), rows))


def unpacked(width: int, records: Iterable[bytes]) -> Array:
    """The same for rows that `packer` has packed, which is quicker than making a tuple of each."""
    return np.frombuffer(b"".join(records)).reshape(-1, width).T.copy()


def packed(numbers: list[Any]) -> bytes:
    """For `np.frombuffer`. `np.array` is slower, and would take the text "1" for a number."""
    return struct.Struct(f"{len(numbers)}d").pack(*numbers)


@lru_cache(16)
def packer(width: int) -> Callable[..., bytes]:
    """Packs that many numbers, and raises `struct.error` for anything else."""
    return struct.Struct(f"{width}d").pack


def checked(numbers: Array, least: float = -HUGE, most: float = HUGE) -> Array:
    """It raises ValueError if any is out of range, and the caller then finds whose that is."""
    if numbers.size:
        # Both find a NaN, and are several times as quick as min and max for a few.
        low, high = numbers.item(numbers.argmin()), numbers.item(numbers.argmax())
        if not (least <= low and high <= most and low > -HUGE and high < HUGE):
            raise ValueError
    return numbers


def flags(values: list[bool]) -> Array:
    """As `np.array`, and several times as quick."""
    return np.frombuffer(bytearray(values), bool)


def ranges(starts: Array, counts: Array) -> Array:
    """`range(start, start + count)` for each, end to end."""
    numbers: Array = (starts + counts - counts.cumsum()).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers
