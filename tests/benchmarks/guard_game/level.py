"""The walls, the guards' routes, the art, and where the thief runs."""

import math
from itertools import product
from random import Random

CELL, COLUMNS, ROWS, GUARDS = 32, 81, 49, 300
IMAGES = ":resources:images/"
WALL, THIEF = IMAGES + "tiles/brickGrey.png", IMAGES + "animated_characters/robot/robot_idle.png"
STEPS = [f"{IMAGES}animated_characters/zombie/zombie_walk{n}.png" for n in range(8)]


def is_wall(column, row):
    """Rooms of 8 by 8 cells, with a wide door in each side."""
    is_edge = column in (0, COLUMNS - 1) or row in (0, ROWS - 1)
    across, up = column % 8, row % 8
    return is_edge or (across == 0 and up not in (3, 4, 5)) or (up == 0 and across not in (3, 4, 5))


def centre(column, row):
    return (column + 0.5) * CELL, (row + 0.5) * CELL


def routes():
    """Three points each, in one room, so that a patrol needs no path."""
    random, rooms = Random(0), list(product(range(0, COLUMNS - 1, 8), range(0, ROWS - 1, 8)))
    for left, bottom in (rooms[n % len(rooms)] for n in range(GUARDS)):
        cells = random.sample(list(product(range(2, 7), repeat=2)), 3)
        yield [centre(left + column, bottom + row) for column, row in cells]


def thief_at(tick):
    """To and fro along a row of doors, a little quicker than a guard."""
    return centre(40 + 36 * math.asin(math.sin(tick / 230)) / (math.pi / 2), 20)
