"""Which corners of a Grid's cells have something beside them that may stop a ray."""

from functools import cached_property

import numpy as np

from mien.terrain.cells import Array, Terrain


class Corners:
    """A corner has the number of the cell above and to the right, counting the Terrain's border."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        #: Where the second copy starts in `flags`.
        self.count = len(terrain.opaque)

    @cached_property
    def flags(self) -> Array:
        """Row by row, and then again column by column, so that any ray takes even steps in it."""
        flags = np.frombuffer(self._terrain.opaque, "u1").reshape(-1, self._terrain.stride) > 0
        flags[1:] |= flags[:-1]
        flags[:, 1:] |= flags[:, :-1]
        return np.concatenate([flags.ravel(), flags.T.ravel()])

    def mark(self, column: int, row: int) -> None:
        """This cell has changed. A flag too many costs only a closer look, so none is cleared."""
        if "flags" in vars(self):
            by_row, by_column = self.flags.reshape(2, -1)
            across, up = slice(column + 1, column + 3), slice(row + 1, row + 3)
            by_row.reshape(-1, self._terrain.stride)[up, across] = True
            by_column.reshape(self._terrain.stride, -1)[across, up] = True
