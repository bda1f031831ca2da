"""A distance field: about how far each place in a Grid is from any cell that is not empty."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mien.terrain.cells import Terrain

#: Each side of a cell is cut into this many parts, and distances are counted in those.
PARTS = 4
#: How many cells away it looks, and so the greatest distance.
REACH = 3
MOST = REACH * PARTS

_STARTS = np.arange(-REACH, REACH + 1) * PARTS - np.arange(PARTS)[:, None]
#: Along one axis, the whole parts between each part of a cell and each cell in reach.
_GAPS = np.maximum(_STARTS - 1, -_STARTS - PARTS).clip(0).astype("u1")
#: The larger of the gaps up and across. Its axes are the part's, and then the other cell's.
_DISTANCES = np.maximum(_GAPS[:, None, :, None], _GAPS[None, :, None, :])


class Clearance:
    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        #: A byte for each part, by row and column. A row is empty until it is `read`.
        #: There is one cell more each way, since a place just inside the edge may round up to it.
        self.rows = [b""] * (terrain.rows + 1) * PARTS

    def forget(self, row: int) -> None:
        """A cell in this row of the Grid has changed."""
        near = slice(max(row - REACH, 0) * PARTS, (row + REACH + 1) * PARTS)
        self.rows[near] = [b""] * len(self.rows[near])

    def read(self, part: int) -> bytes:
        """Fill in this one of `rows`, and the others that share its cells."""
        terrain, row = self._terrain, part // PARTS
        low, high = max(row - REACH, 0), min(row + REACH + 1, terrain.rows)
        fill, _, is_mixed, _ = (plane[low:high] for plane in terrain.planes)
        is_taken = (fill | is_mixed) > 0
        # An empty cell counts as being far away, wherever it is.
        least = np.full((2 * REACH + 1, terrain.columns + 2 * REACH + 1), MOST, "u1")
        least[low - row + REACH : high - row + REACH, REACH : -REACH - 1][is_taken] = 0
        around = sliding_window_view(least, terrain.columns + 1, axis=1)
        distances = np.maximum(_DISTANCES[..., None], around).min(axis=(2, 3))
        self.rows[row * PARTS : (row + 1) * PARTS] = [each.T.tobytes() for each in distances]
        return self.rows[part]
