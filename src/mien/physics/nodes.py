"""From points to the nodes that a search goes by, and back."""

import math
from itertools import product
from typing import NamedTuple

from mien.maths import Point, distance
from mien.physics.distances import STRAIGHT, Cell, Roots, is_open_node, open_nodes, unit
from mien.physics.lines import is_clear
from mien.physics.walls import Walls


class Goal(NamedTuple):
    """All that a distance map depends on, apart from the walls."""

    node: Cell
    #: How many cells across and up the box is.
    span: Cell
    #: The node itself, or for one in a wall, those at the wall's sides.
    roots: Roots


def goal_at(walls: Walls, point: Point, half: Point, span: Cell) -> Goal | None:
    node = node_at(walls, point, half, span)
    return node and Goal(node, span, ((node, 0),))


def goal_beside(walls: Walls, point: Point, span: Cell, reach: int) -> Goal | None:
    """The first open node in each direction. Wall counts threefold, so a near side wins."""
    (column, row), roots = _nearest_node(walls, point, span), []
    corner, side = (column - reach, row - reach), 2 * reach + 1
    is_open = open_nodes(walls, corner, (side, side), span)
    for across, up in (-1, 0), (1, 0), (0, -1), (0, 1):
        cells = (n for n in range(reach + 1) if is_open[reach + n * up, reach + n * across])
        if (n := next(cells, None)) is not None:
            node = column + n * across, row + n * up
            roots.append((node, 3 * n * STRAIGHT * unit(walls)))
    return Goal((column, row), span, tuple(roots)) if roots else None


def node_at(walls: Walls, point: Point, half: Point, span: Cell) -> Cell | None:
    """The nearest node that the box can go straight to."""
    column, row = _nearest_node(walls, point, span)
    if _can_go(walls, point, half, (column, row), span):
        return column, row
    around = product(range(column - 2, column + 3), range(row - 2, row + 3))
    nodes = sorted(around, key=lambda node: distance(point, centre_of(walls, node, span)))
    return next((node for node in nodes if _can_go(walls, point, half, node, span)), None)


def centre_of(walls: Walls, node: Cell, span: Cell) -> Point:
    terrain = walls.terrain
    x, y = node[0] + span[0] / 2, node[1] + span[1] / 2
    return x * terrain.cell_width, y * terrain.cell_height


def _nearest_node(walls: Walls, point: Point, span: Cell) -> Cell:
    terrain = walls.terrain
    column = math.floor(point[0] / terrain.cell_width - span[0] / 2 + 0.5)
    return column, math.floor(point[1] / terrain.cell_height - span[1] / 2 + 0.5)


def _can_go(walls: Walls, point: Point, half: Point, node: Cell, span: Cell) -> bool:
    return is_open_node(walls, node, span) and is_clear(
        walls, point, centre_of(walls, node, span), half
    )
