"""The field, the art, the score, where enemies appear, and how the heroes run and fire."""

from dataclasses import dataclass
from itertools import product
from math import dist
from random import Random

from mien.maths import direction

CELL, CELLS = 32, 80
MIDDLE = CELL * CELLS / 2
#: How much of the field the window shows, from bottom to top.
SHOWN = 2000
STARTS = (MIDDLE - 60, MIDDLE), (MIDDLE + 60, MIDDLE)
#: No wall is this near the middle, where the heroes run.
CLEARING = 340
#: Each image is this many pixels square.
PIXELS = 128
ART = {
    "hero": ":resources:images/enemies/ladybug.png",
    "enemy": ":resources:images/enemies/slimeBlock.png",
    "bullet": ":resources:images/items/coinGold.png",
    "gem": ":resources:images/items/gemBlue.png",
    "#": ":resources:images/tiles/brickGrey.png",
}


@dataclass(slots=True)
class Score:
    hits: int = 0
    kills: int = 0
    gems: int = 0


def make_walls():
    """The cells of four long walls, and of pillars that are scattered about."""
    random = Random(0)
    cells = {(random.randrange(CELLS), random.randrange(CELLS)) for _ in range(80)}
    for n in range(14):
        cells |= {(20 + n, 60), (46 + n, 19), (17, 24 + n), (62, 42 + n)}
    return {cell for cell in cells if dist(cell, (CELLS / 2, CELLS / 2)) * CELL > CLEARING}


WALLS = make_walls()
#: The same as text, top first.
ROWS = ["".join(".#"[(c, r) in WALLS] for c in range(CELLS)) for r in reversed(range(CELLS))]


def is_by_a_wall(x, y):
    """Whether a box of a cell's size would overlap one. No enemy is larger."""
    corners = product((x - CELL / 2, x + CELL / 2), (y - CELL / 2, y + CELL / 2))
    return any((across // CELL, up // CELL) in WALLS for across, up in corners)


def spawn_point(random, has_walls=False):
    """A free place on a wide ring round the heroes."""
    while True:
        (dx, dy), far = direction(random.uniform(0, 360)), random.uniform(500, 1200)
        x, y = MIDDLE + dx * far, MIDDLE + dy * far
        if not (has_walls and is_by_a_wall(x, y)):
            return x, y


def stride(tick, hero):
    """A hero's step, which takes it round a circle in three seconds."""
    dx, dy = direction(tick * 2 + 180 * hero)
    return dx * 3, dy * 3


def volley(random, hero, enemies, flying):
    """The velocities of a hero's new bullets. The two keep up to half as many as the enemies."""
    most = enemies // 2
    shots = min(most - flying, most // 30 + 2)
    ways = [direction(random.uniform(0, 360)) for _ in range((shots + hero) // 2)]
    return [(dx * 450, dy * 450) for dx, dy in ways]
