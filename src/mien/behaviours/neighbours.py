"""Finding the nearest few in a crowd, with a bounded amount of work however dense it is."""

from typing import NamedTuple

import numpy as np

from mien.terrain.arrays import ranges
from mien.terrain.cells import Array

#: The most neighbours that one is given, and about the most that it looks at for each cell.
MOST_NEAR = 8
#: Up to this many are quicker to pair each with each than to sort into cells.
FEW = 32
#: A cell's key is its column times this, plus its row. Cells that share one only add candidates.
#: It is odd, so that no column is lost when a key overflows.
_STRIDE = 3_486_784_401
#: Columns and rows wrap round at this, to fit in 64 bits. So far out, floats are over a cell apart.
#: It is no round number, or all huge coordinates would wrap to the same cell.
_WRAP = 11_118_121_133_111_046
#: The lowest of the three cells in each column round a cell.
_AROUND = np.array([[-_STRIDE - 1], [-1], [_STRIDE - 1]])
#: The highest of the three in a cell's own column, and in the next.
_AHEAD = np.array([[1], [_STRIDE + 1]])
#: The most that one looks at in three cells. More than this are a heap.
_MOST_SEEN = 3 * (MOST_NEAR + 1)


class Pairs(NamedTuple):
    """Indexes into a crowd, in order of `one`, and then with the nearest `other` first."""

    one: Array
    other: Array
    gap: Array


def neighbours(x: Array, y: Array, distance: Array) -> Pairs:
    """Each with the nearest few that are within its own distance."""
    if (count := len(x)) <= FEW:
        one, other = np.divmod(np.arange(count * count), count)
    else:
        one, other = _candidates(x, y, distance)
    gap = lengths(x[one] - x[other], y[one] - y[other])
    kept = ((gap < distance[one]) & (one != other)).nonzero()[0]
    one, other, gap = one[kept], other[kept], gap[kept]
    if len(one) > 1:
        # One key sorts several times faster than two, and its fraction stays below a half.
        kept = (one + gap / distance[one] / 2).argsort(kind="stable")
        if len(kept) > MOST_NEAR and np.bincount(one).max() > MOST_NEAR:
            kept = kept[ranks(one[kept]) < MOST_NEAR]
        one, other, gap = one[kept], other[kept], gap[kept]
    return Pairs(one, other, gap)


def lengths(dx: Array, dy: Array) -> Array:
    """`np.hypot` differs between computers."""
    return np.sqrt(dx * dx + dy * dy)  # type: ignore[no-any-return]


def ranks(ordered: Array) -> Array:
    """For each of some sorted indexes, how many equal ones come before it."""
    counts = np.bincount(ordered)
    firsts: Array = counts.cumsum() - counts
    return np.arange(len(ordered)) - firsts.take(ordered)


def _candidates(x: Array, y: Array, distance: Array) -> tuple[Array, Array]:
    least, most = distance.min(), distance.max()
    if least == most or _sides(least) == _sides(most):
        keys = _keys(x, y, _sides(most))
        return _unless_heaped(x, y, keys, most) or _sampled(keys, np.ones(len(x), bool))
    sides = _sides(distance)
    found = [_sampled(_keys(x, y, side), sides == side) for side in np.unique(sides)]
    one, other = map(np.concatenate, zip(*found))
    return one, other


def _sides(distance: Array) -> Array:
    """The size of cell to search in. Similar distances share one."""
    sides: Array = np.ldexp(1.0, np.frexp(np.maximum(distance, 1e-3))[1])
    return sides


def _keys(x: Array, y: Array, side: Array) -> Array:
    cells = np.floor(np.array([x, y]) / side)
    if abs(cells).max() >= _WRAP / 2:  # which saves a slow step
        cells = np.fmod(cells, _WRAP)
    column, row = cells.astype(np.int64)
    keys: Array = column * _STRIDE + row
    return keys


def _unless_heaped(x: Array, y: Array, keys: Array, reach: float) -> tuple[Array, Array] | None:
    """The usual case: all pairs within reach. Each is found once, from the one that sorts first."""
    order = keys.argsort()
    keys = keys[order]
    if (keys[_MOST_SEEN:] - keys[:-_MOST_SEEN] <= 2).any():
        return None
    each = np.arange(len(keys))
    first = np.concatenate([each + 1, keys.searchsorted(keys + (_STRIDE - 1))])
    size = keys.searchsorted(keys + _AHEAD, "right").ravel() - first
    one, other = np.concatenate([order, order]).repeat(size), order.take(ranges(first, size))
    near = (lengths(x.take(one) - x.take(other), y.take(one) - y.take(other)) < reach).nonzero()[0]
    one, other = one.take(near), other.take(near)
    # In order of index, since the sort above leaves equal keys in an order that varies by computer.
    pairs = np.sort(np.concatenate([one << 32 | other, other << 32 | one]))
    return pairs >> 32, pairs & 0xFFFF_FFFF


def _sampled(keys: Array, asks: Array) -> tuple[Array, Array]:
    """Pairs from the nine cells round each that asks. In a heap, each gets a different few."""
    order = keys.argsort(kind="stable")
    keys, asks = keys[order], asks[order]
    askers = asks.nonzero()[0]
    wanted = _AROUND + keys[askers]
    first = keys.searchsorted(wanted)
    size = keys.searchsorted(wanted + 2, "right") - first
    skip = np.concatenate([askers - first[1] - 3 * MOST_NEAR // 2] * 3)
    taken = np.minimum(size, _MOST_SEEN).ravel()
    within = ranges(skip, taken) % size.repeat(taken)
    return np.concatenate([order[askers]] * 3).repeat(taken), order[first.repeat(taken) + within]
