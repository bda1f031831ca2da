"""Which of many boxes meet which of many others, all at once. This is sweep and prune, in strips.

An array of boxes has four rows: left, bottom, right and top.
"""

from collections.abc import Iterator

import numpy as np

from mien.checks import SMALLEST
from mien.terrain.arrays import ranges
from mien.terrain.cells import Array

#: Up to this many pairs are quicker to test than to sort.
FEW = 20_000
#: Boxes are sorted together if their sizes are within this factor.
ALIKE = 4
#: About the most pairs that are tested at once, which bounds the memory that a heap takes.
BATCH = 100_000
#: A key is a strip times this, plus a column. Both are below it, so the key fits in 64 bits.
_STRIDE = 2**31


def overlaps(boxes: Array, others: Array) -> Iterator[tuple[Array, Array]]:
    """Batches of indexes into each, for the pairs that overlap or touch, in no fixed order."""
    if boxes.shape[1] * others.shape[1] <= FEW:
        one, other = _meet(boxes[:, :, None], others[:, None, :]).nonzero()
        yield one, other
        return
    for group in _by_size(others, least=max(_sides(boxes).min(), SMALLEST)):
        alike = others.take(group, axis=1)
        for one, other in _candidates(boxes, alike):
            meet = _meet(boxes.take(one, axis=1), alike.take(other, axis=1))
            yield one[meet], group[other[meet]]


def _meet(a: Array, b: Array) -> Array:
    meet: Array = (b[0] <= a[2]) & (b[2] >= a[0]) & (b[1] <= a[3]) & (b[3] >= a[1])
    return meet


def _sides(boxes: Array) -> Array:
    longer: Array = np.maximum(boxes[2] - boxes[0], boxes[3] - boxes[1])
    return longer


def _by_size(boxes: Array, least: float) -> Iterator[Array]:
    """Groups of indexes, so that one large box does not widen the search for all the small."""
    sides = np.maximum(_sides(boxes), least)
    rest = np.arange(len(sides))
    while len(rest):
        is_large = sides > sides.max() / ALIKE
        yield rest[is_large]
        rest, sides = rest[~is_large], sides[~is_large]


def _candidates(boxes: Array, others: Array) -> Iterator[tuple[Array, Array]]:
    """Each of `others` is in the level strip of its bottom edge, in order of its left edge."""
    left, bottom, right, top = boxes
    widest, tallest = (others[2:] - others[:2]).max(axis=1) * 1.001  # for rounding
    height = max(tallest, np.sort(top - bottom)[len(top) // 2], SMALLEST)
    width = height / 8  # of a column: narrow ones cost no more, and give fewer candidates
    keys = _cells(others[1], height) * _STRIDE + _cells(others[0], width)
    order = keys.argsort()
    keys = keys[order]
    # Only the strips with something in them are visited, so that a vast box costs little.
    strips = keys // _STRIDE
    strips = strips[np.concatenate([[True], strips[1:] != strips[:-1]])]
    lowest = strips.searchsorted(_cells(bottom - tallest, height))
    crossed = strips.searchsorted(_cells(top, height), "right") - lowest
    one = np.arange(len(left)).repeat(crossed)
    starts = strips[ranges(lowest, crossed)] * _STRIDE
    first = keys.searchsorted(starts + _cells(left - widest, width)[one])
    count = keys.searchsorted(starts + _cells(right, width)[one], "right") - first

    cuts = count.cumsum().searchsorted(np.arange(BATCH, count.sum(), BATCH)).tolist()
    for part in map(slice, [0, *cuts], [*cuts, None]):
        yield one[part].repeat(count[part]), order[ranges(first[part], count[part])]


def _cells(places: Array, size: float) -> Array:
    """Numbers that keep the order of the places. Those that are very far out share the last."""
    cells: Array = np.minimum(np.maximum(places / size + _STRIDE / 2, 0), _STRIDE - 1)
    return cells.astype(np.int64)
