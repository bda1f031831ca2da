"""A level's walls as data: the `Grid`, its cells, and the convex pieces in them.

Maps make these, and physics moves bodies among them.
"""

from mien.terrain.cell_sets import CellSet
from mien.terrain.grid import Grid
