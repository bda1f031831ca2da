"""Crowds among walls, on floors and in heaps."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest

from levels import box, faller, level
from mien import maths
from mien.behaviours import KeepApart, MoveTo, Wander, arrived, neighbours, unreachable
from mien.physics import Body, Space
from mien.scene import Facing, Position
from mien.testing import assert_same_future

SHELF = ["." * 15 + "#", "." + "#" * 15]


def movement(world, ticks):
    total = 0
    for _ in range(ticks):
        world.step()
        total += sum(abs(body.moved_x) + abs(body.moved_y) for _, body in world.query(Body))
    return total


@pytest.mark.parametrize("apart", [0, 30])
@pytest.mark.parametrize(
    ("goals", "front", "state"),
    [
        ([100] * 5, 100, arrived),
        ([-500] * 5, 44, unreachable),
        ([-100, -200, -300, -400, -500], 44, unreachable),
        ([900, 800, 700, 600, 520], 468, unreachable),
        ([500] * 5, 468, arrived),
    ],
)
def test_walkers_with_gravity_stand_in_line_at_a_goal_ledge_or_wall(goals, front, state, apart):
    world, moves = level(SHELF), [MoveTo((x, 44), 100) for x in goals]
    line = [
        faller(world, 200 + apart * n, 44, move, KeepApart(28), Facing())[1]
        for n, move in enumerate(moves)
    ]
    world.step(300)
    assert movement(world, 20) == 0
    assert all(map(state, moves))
    assert {at.y for at in line} == {44}
    assert min(abs(at.x - front) for at in line) < 2
    assert all(26 < b - a < 29 for a, b in pairwise(sorted(at.x for at in line)))
    assert len({facing.direction for _, facing in world.query(Facing)}) == 1


def test_walkers_wait_behind_one_that_has_arrived_at_a_wall():
    world, moves = level(SHELF), [MoveTo((x, 44), 100) for x in (900, 800, 500)]
    for n, move in enumerate(moves):
        faller(world, 200 + 30 * n, 44, move, KeepApart(28))
    world.step(300)
    assert movement(world, 20) == 0
    assert [move.status for move in moves] == ["unreachable", "unreachable", "arrived"]


@pytest.mark.parametrize("wanders", [False, True])
def test_crowd_too_large_for_a_platform_pushes_nobody_off(wanders):
    world = level(["....", ".##."])
    for n in range(6):
        faller(world, 50 + 5 * n, 44, KeepApart(30), *[Wander(80, 90)] * wanders)
    world.step(200)
    assert {at.y for _, at in world.query(Position)} == {44}


def maze_crowd(seed):
    random = Random(seed)
    inner = ("".join(random.choices("#...", k=6)) for _ in range(6))
    world = level(["#" * 8, *(f"#{row}#" for row in inner), "#" * 8])
    space, cells = Space.of(world), [(x, y) for x in range(48, 224, 32) for y in range(48, 224, 32)]
    goal = random.choice([cell for cell in cells if space.path(cell, cell)])
    starts = [cell for cell in cells if space.path(cell, goal, 20)]
    for start in random.choices(starts, k=random.choice([4, 8])):
        box(world, *start, MoveTo(goal, 100), KeepApart(32), size=(20, 20))
    return world


@pytest.mark.parametrize("seed", range(12))
def test_crowd_among_walls_all_arrive_and_come_to_rest(seed):
    world = maze_crowd(seed)
    world.step(700)
    assert movement(world, 30) < 1
    assert all(arrived(move) for _, move in world.query(MoveTo))


def test_queues_have_the_same_future_after_a_save():
    def build():
        world = maze_crowd(0)
        for x in range(40, 200, 20):
            faller(world, x, 268, MoveTo((x // 100 * 500, 0), 100), KeepApart(28))
        return world

    assert_same_future(build, 120, every=17, horizon=15)


def test_heap_spreads_out():
    world = level()
    heap = [box(world, 0, 0, KeepApart(20))[1] for _ in range(300)]
    world.step(63)
    assert len({(at.x // 10, at.y // 10) for at in heap}) > 100


@pytest.mark.parametrize("count", [300, 3000])
def test_work_for_each_in_a_heap_is_bounded(monkeypatch, count):
    world, measured, lengths = level(), [], neighbours.lengths
    for _ in range(count):
        box(world, 0, 0, KeepApart(20))
    monkeypatch.setattr(
        neighbours, "lengths", lambda x, y: measured.append(len(x)) or lengths(x, y)
    )
    world.step(3)
    assert 0 < sum(measured) <= 3 * count * 81


@pytest.mark.parametrize("centre", [0, 2**35, -9e11])
@pytest.mark.parametrize("count", [20, 300])
def test_neighbours_are_the_nearest_few_within_the_distance_of_each(count, centre):
    random = Random(count)
    places = [(centre + random.uniform(-150, 150), random.uniform(-150, 150)) for _ in range(count)]
    reaches = random.choices([0, 5, 16, 20, 31], k=count)
    expected = []
    for one, (here, reach) in enumerate(zip(places, reaches)):
        gaps = sorted((maths.distance(here, place), other) for other, place in enumerate(places))
        expected += [(one, other, gap) for gap, other in gaps[1:9] if gap < reach]
    found = neighbours.neighbours(*np.array(places).T, np.array(reaches, float))
    assert list(zip(*found)) == expected


def test_crowd_writes_only_python_floats():
    world = maze_crowd(0)
    for _ in range(3):
        faller(world, 40, 268, MoveTo((200, 0), 100), KeepApart(28))
    for _ in range(200):
        world.step()
        for _, at, move in world.query(Position, MoveTo):
            assert set(map(type, [*at.xy, move.expected_x, move.expected_y])) <= {int, float}
