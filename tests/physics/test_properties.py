"""Random bodies on random maps, against slow and plain geometry."""

import heapq
import math
from itertools import pairwise, product
from random import Random

import pytest

from levels import Player, box, level
from mien.physics import Area, Body, Gravity, Grid, Solid, Space
from mien.scene import Position

SEEDS = range(12)


def random_rows(random, symbols, side=14):
    inner = ("".join(random.choices(symbols, k=side - 2)) for _ in range(side - 2))
    return ["#" * side, *(f"#{row}#" for row in inner), "#" * side]


def depth(rows, x, y, hw, hh):
    """How far a box is in a wall."""
    deepest = 0
    for column in range(int((x - hw) // 32), int((x + hw) // 32) + 1):
        for row in range(int((y - hh) // 32), int((y + hh) // 32) + 1):
            is_inside = 0 <= row < len(rows) and 0 <= column < len(rows[0])
            symbol = rows[-1 - row][column] if is_inside else "."
            left, bottom = x - hw - column * 32, y - hh - row * 32
            sides = [left + 2 * hw, 32 - left, bottom + 2 * hh, 32 - bottom]
            sides += {"/": [left + 2 * hw - bottom], "\\": [32 - left - bottom]}.get(symbol, [])
            deepest = max(deepest, min(sides) if symbol in "#/\\" else 0)
    return deepest


def region(rows, x, y):
    """The cells that are joined to a point's by any but full walls."""
    found = [(int(x // 32), int(y // 32))]
    for column, row in found:
        for cell in (column + 1, row), (column - 1, row), (column, row + 1), (column, row - 1):
            if cell not in found and rows[-1 - cell[1]][cell[0]] != "#":
                found.append(cell)
    return set(found)


def free_place(random, rows, size):
    while True:
        x, y = (random.uniform(32, len(rows) * 32 - 32) for _ in "xy")
        if not depth(rows, x, y, size[0] / 2, size[1] / 2):
            return x, y


@pytest.mark.parametrize("seed", SEEDS)
def test_no_body_ends_in_a_wall_or_passes_through_one(seed):
    random = Random(seed)
    rows = random_rows(random, "......###/\\-H")
    rows[6:9] = [row[:5] + "..." + row[8:] for row in rows[6:9]]
    world, bodies = level(rows), []
    for _ in range(25):
        size = random.choice([1, 7.3, 24, 32, 45]), random.choice([1, 16, 32, 50.5])
        x, y = free_place(random, rows, size)
        _, at, body = box(world, x, y, *random.choice([[], [Gravity()]]), size=size)
        bodies.append((at, body, region(rows, x, y)))
    solids = [box(world, 200, 200, Solid(n == 0), size=(50, 20))[1:] for n in range(seed % 3)]
    for _ in range(150):
        for _, body, *_ in (*bodies, *solids):
            if random.random() < 0.2:
                speed = random.choice([1e-7, 50, 300, 2000, 20_000])
                body.vx, body.vy = (
                    random.choice([0, 1, -1, random.uniform(-1, 1)]) * speed for _ in "xy"
                )
        for at, _ in solids:
            at.x, at.y = at.x % 448, at.y % 448
        world.step()
        for at, body, cells in bodies:
            assert depth(rows, at.x, at.y, body.width / 2, body.height / 2) < 1e-5
            assert (at.x // 32, at.y // 32) in cells


@pytest.mark.parametrize("seed", SEEDS)
def test_areas_and_queries_equal_a_scan(seed):
    random, world = Random(seed), level()
    space, spread = Space.of(world), random.choice([100, 1000])

    def place():
        return random.uniform(-spread, spread), random.uniform(-spread, spread)

    def size():
        return tuple(random.choice([2, 30, 30, 30, 900]) * random.uniform(0.5, 1) for _ in "xy")

    for _ in range(random.choice([4, 80])):
        parts = [Player(), Area(*size(), random.choice([Player, Body]))][: random.randrange(3)]
        box(world, *place(), *parts, size=size(), vx=place()[0], vy=place()[1])
    for _ in range(10):
        world.step()

        def scan(kind, test):
            rows = world.query(Position, Body, kind)
            return [e for e, place, its, _ in rows if test(place, its.width / 2, its.height / 2)]

        def in_box(x, y, width, height):
            return lambda place, hw, hh: (
                abs(place.x - x) < hw + width / 2 and abs(place.y - y) < hh + height / 2
            )

        for e, at, area in world.query(Position, Area):
            found = scan(area.senses, in_box(at.x, at.y, area.width, area.height))
            assert area.inside == [other for other in found if other != e]
        random.choice(world.query(Position))[1].x = place()[0]
        (x, y), sides, kind = place(), size(), random.choice([Player, Body])
        assert space.in_box((x, y), sides, kind) == scan(kind, in_box(x, y, *sides))

        def in_circle(at, hw, hh, x=x, y=y, radius=sides[0]):
            return math.hypot(max(abs(at.x - x) - hw, 0), max(abs(at.y - y) - hh, 0)) < radius

        assert space.in_circle((x, y), sides[0], kind) == scan(kind, in_circle)
        far = sorted(
            (math.dist((x, y), (at.x, at.y)), e) for e, at, _ in world.query(Position, kind)
        )
        assert space.nearest((x, y), kind) == (far[0][1] if far else None)
        within = [e for distance, e in far[1:] if distance <= 150]
        assert space.nearest((x, y), kind, 150, [e for _, e in far[:1]]) == [*within, None][0]


@pytest.mark.parametrize("seed", SEEDS)
def test_ray_and_box_stop_at_the_first_wall(seed):
    random = Random(seed)
    rows = random_rows(random, "............#/\\-H")
    rows[0] = "." * 14
    space = Space.of(level(rows))
    for _ in range(60):
        a, b = ((random.uniform(-60, 500), random.uniform(-60, 500)) for _ in "ab")
        b = random.choice([b, b, (a[0], b[1]), (b[0], a[1])])
        half = random.choice([0, 0, 5, 20])
        hit = space.boxcast(a, b, 2 * half) if half else space.raycast(a, b)
        end = hit.point if hit else b
        if hit and hit.normal == (0, 0):
            assert depth(rows, *a, half, half)
            continue
        for part in range(101):
            x, y = (p + (q - p) * part / 100 for p, q in zip(a, end))
            assert depth(rows, x, y, half, half) < 1e-5
        if hit:
            x, y = (p - normal * 1e-4 for p, normal in zip(end, hit.normal))
            assert depth(rows, x, y, half, half)


def shortest(rows, a, b, span):
    def is_open(column, row):
        cells = product(range(column, column + span), range(row, row + span))
        side = range(len(rows))
        return all(c in side and r in side and rows[-1 - r][c] == "." for c, r in cells)

    waiting, done = [(0, a)] if is_open(*a) else [], set()
    while waiting:
        length, (c, r) = heapq.heappop(waiting)
        if (c, r) == b:
            return length
        for dc, dr in product((-1, 0, 1), repeat=2) if (c, r) not in done else ():
            if is_open(c + dc, r + dr) and is_open(c + dc, r) and is_open(c, r + dr):
                heapq.heappush(waiting, (length + math.hypot(dc, dr), (c + dc, r + dr)))
        done.add((c, r))
    return None


@pytest.mark.parametrize("seed", SEEDS)
def test_path_is_clear_and_no_longer_than_the_shortest_on_the_grid(seed):
    random, (span, size) = Random(seed), [(1, None), (1, 32), (2, 50)][seed % 3]
    side = [14, 30, 50, 50][seed % 4]
    rows = random_rows(random, "#" + "." * (2 if span == 1 else 14), side)
    space, half = Space.of(level(Grid(rows))), (size or 0.01) / 2
    cells = [
        cell for cell in product(range(side), repeat=2) if shortest(rows, cell, cell, span) == 0
    ]
    for _ in range(6):
        ends = random.sample(cells, 2)
        a, b = (((c + span / 2) * 32, (r + span / 2) * 32) for c, r in ends)
        path, best = space.path(a, b, size), shortest(rows, *ends, span)
        if best is None and (size != 50 or path is None):  # a smaller box may slip through
            assert path is None
            continue
        assert (path[0], path[-1]) == (a, b)
        assert sum(map(math.dist, path, path[1:])) <= (best or math.inf) * 32 + 1e-6
        for p, q in pairwise(path):
            for part in range(51):
                x, y = (u + (v - u) * part / 50 for u, v in zip(p, q))
                assert depth(rows, x, y, half, half) < 1e-5
