"""Crowds among walls, on floors and in heaps."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest

from levels import Player, box, faller, level
from mien import Machine, State, dumps, loads, maths
from mien.behaviours import (
    Chase,
    KeepApart,
    MoveTo,
    Patrol,
    Sight,
    Target,
    Wander,
    arrived,
    neighbours,
    unreachable,
)
from mien.physics import Body, Space
from mien.scene import Facing, Position
from mien.testing import assert_same_future

SHELF = ["." * 15 + "#", "." + "#" * 15]
GOAL = 200, 44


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


def nearest_first(world, goal):
    places = {entity: at.xy for entity, at, _ in world.query(Position, KeepApart)}
    return sorted(places, key=lambda entity: maths.distance(places[entity], goal))


def how_far(world, entity, goal=(0, 0)):
    return maths.distance(world.get(entity, Position).xy, goal)


def assert_settled(world):
    for _ in range(40):
        assert movement(world, 1) < 0.1
        assert all(arrived(move) for _, move in world.query(MoveTo))


@pytest.mark.parametrize("walker", [Chase, Patrol])
def test_a_chaser_goes_on_when_those_ahead_of_it_die(walker):
    world = level()
    world.spawn(Position(0, 0), Player())
    for x in range(100, 700, 30):
        walk = Chase(70) if walker is Chase else Patrol(70, [(0, 0)])
        box(world, x, 0, Target(), Sight(999, Player), walk, KeepApart(24), size=(22, 22))
    world.step(700)
    *front, last = nearest_first(world, (0, 0))
    assert how_far(world, last) > 24
    for each in front:
        world.despawn(each)
    world.step(200)
    assert how_far(world, last) < 1e-6


def settled_crowd(falls, count=12, **options):
    move = MoveTo(GOAL, 150, **options)
    states = [State("here", move, KeepApart(28)), State("ghost", move), State("away")]
    machine = Machine("walker", states=states)
    world = level(["#" * 30] if falls else None, [machine])
    for n in range(count):
        (faller if falls else box)(world, 300 + 30 * n, 44 if falls else n % 5 * 40, machine)
    world.step(450)
    assert_settled(world)
    return world, nearest_first(world, GOAL)


LEAVINGS = {
    "die": lambda world, it: world.despawn(it),
    "are parked": lambda world, it: world.change_state(it, "away"),
    "walk off": lambda world, it: setattr(world.get(it, MoveTo), "goal", (900, 44)),
    "lose KeepApart": lambda world, it: world.change_state(it, "ghost"),
}


@pytest.mark.parametrize("falls", [False, True])
@pytest.mark.parametrize("leaving", LEAVINGS)
def test_last_in_a_crowd_goes_on_when_the_others_leave_it(leaving, falls):
    world, (*front, last) = settled_crowd(falls)
    for each in front:
        LEAVINGS[leaving](world, each)
    world.step(500)
    assert how_far(world, last, GOAL) <= 1 and arrived(world.get(last, MoveTo))


@pytest.mark.parametrize("falls", [False, True])
def test_walker_that_stops_keeping_apart_goes_on_through_the_crowd(falls):
    world, (*_, last) = settled_crowd(falls)
    world.change_state(last, "ghost")
    world.step(200)
    assert how_far(world, last, GOAL) < 1e-6


@pytest.mark.parametrize("falls", [False, True])
@pytest.mark.parametrize("within", [0, 60])
def test_each_in_turn_takes_the_place_of_the_front_one_and_the_rest_settle(falls, within):
    world, _ = settled_crowd(falls, count=7, within=within)
    for _ in range(6):
        world.despawn(nearest_first(world, GOAL)[0])
        world.step(200)
        assert_settled(world)
        assert how_far(world, nearest_first(world, GOAL)[0], GOAL) <= within + 21


def test_ring_closes_in_when_its_middle_dies():
    world, crowd = settled_crowd(falls=False, count=19)
    for each in crowd[:7]:
        world.despawn(each)
    world.step(300)
    assert_settled(world)
    assert how_far(world, nearest_first(world, GOAL)[0], GOAL) <= 21


def test_walker_is_not_arrived_while_it_goes_on_also_after_a_load():
    world, (*front, last) = settled_crowd(falls=True)
    loads(world, dumps(world))
    for each in front:
        world.despawn(each)
    world.step(20)
    assert not arrived(world.get(last, MoveTo))


@pytest.mark.parametrize("falls", [False, True])
def test_last_in_a_crowd_goes_on_up_to_the_wall_that_has_its_goal_and_stays(falls):
    world = level([SHELF[0], "#" * 16])
    for n in range(5):
        (faller if falls else box)(world, 200 + 30 * n, 48, MoveTo((490, 48), 150), KeepApart(28))
    world.step(300)
    *front, last = nearest_first(world, (490, 48))
    for each in front:
        world.despawn(each)
    world.step(200)
    assert_settled(world)
    assert world.get(last, Position).x == pytest.approx(468, abs=1)


@pytest.mark.parametrize("falls", [False, True])
def test_walker_rests_beside_one_that_stands_on_its_goal_until_that_goes(falls):
    world, spawn = level(["." * 9, "." * 9, "#" * 9]), faller if falls else box
    post = spawn(world, 100, 44, KeepApart(28, speed=0))[0]
    walker = spawn(world, 200, 44, MoveTo((105, 44), 150), KeepApart(28))[0]
    world.step(200)
    assert_settled(world)
    world.despawn(post)
    world.step(60)
    assert how_far(world, walker, (105, 44)) < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_crowd_whose_goals_are_too_close_together_settles(seed):
    world, random = level(), Random(seed)
    for n in range(20):
        goal = random.uniform(-30, 30), random.uniform(-30, 30)
        box(world, 100, 30 * n - 300, MoveTo(goal, 200), KeepApart(28))
    world.step(600)
    assert_settled(world)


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
