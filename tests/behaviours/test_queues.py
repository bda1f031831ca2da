"""Crowds among walls, on floors and in heaps."""

from itertools import pairwise
from random import Random

import pytest

from levels import box, faller, level
from mien import maths
from mien.behaviours import KeepApart, MoveTo, Wander, arrived, unreachable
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
        ([900, 800, 700, 600, 500], 468, unreachable),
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


def test_heap_spreads_out_with_bounded_work_for_each(monkeypatch):
    world, measured, dist = level(), [], maths.distance
    heap = [box(world, 0, 0, KeepApart(20))[1] for _ in range(300)]
    with monkeypatch.context() as patch:
        patch.setattr(maths, "distance", lambda *ends: measured.append(1) or dist(*ends))
        world.step(3)
    assert 0 < len(measured) <= 3 * 300 * 81
    world.step(60)
    assert len({(at.x // 10, at.y // 10) for at in heap}) > 100
