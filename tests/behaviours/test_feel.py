"""Jumps, acceleration and waypoints, as a player expects them to go."""

import math

import pytest

from levels import box, faller, level
from mien import Machine, State
from mien.behaviours import Chase, Jump, MoveTo, Patrol, Steer, Target, arrived, unreachable
from mien.physics import Gravity, Solid, Space
from mien.scene import feed

FLOOR = ["#" * 40]


def play(world, at, *turns):
    """Each turn is a number of ticks and the actions to hold. Gives the highest y."""
    top = at.y
    for ticks, *held in turns:
        for _ in range(ticks):
            feed(held, world)
            world.step()
            top = max(top, at.y)
    return top


def standing(rows=FLOOR, x=100, **options):
    world = level(rows)
    _, at, body = faller(world, x, 44, Jump(720, **options), Steer(120))
    world.step(2)
    return world, at, body


@pytest.mark.parametrize("spring", [300, 730, 1200])
@pytest.mark.parametrize("before", [[], [(3, "jump")]])
@pytest.mark.parametrize("after", [[(1, "jump")], [(2,), (2, "jump")], []])
def test_jump_key_never_weakens_a_spring_or_a_blow(spring, before, after):
    world, at, body = standing(air_jumps=1)
    play(world, at, *before)
    body.vy, start = spring, at.y
    rise = play(world, at, *after, (60,)) - start
    assert rise >= spring * spring / 4000 - spring / 60


def test_letting_go_still_cuts_a_jump_under_a_pull_of_the_games_own():
    tops = []
    for ticks in 2, 30:
        world = level(FLOOR)
        _, at, body = box(world, 100, 44, Jump(720), vy=-1)
        for tick in range(40):
            body.vy -= 30
            top = play(world, at, (1, *["jump"] * (0 < tick <= ticks)))
            tops.append(top)
    assert max(tops[:40]) - 44 < (max(tops[40:]) - 44) / 2


@pytest.mark.parametrize("ticks", [2, 60])
def test_jump_clears_a_rising_lift_as_it_does_a_still_one(ticks):
    def clearance(speed):
        world = level()
        _, lift, _ = box(world, 0, 0, Solid(), size=(96, 16), vy=speed)
        _, at, _ = faller(world, 0, 20, Jump(720))
        world.step(5)
        gaps = []
        for tick in range(60):
            play(world, at, (1, *["jump"] * (tick < ticks)))
            gaps.append(at.y - lift.y - 20)
        return max(gaps)

    assert clearance(300) == pytest.approx(clearance(0), abs=6 if ticks == 2 else 0.01)


@pytest.mark.parametrize(
    ("overlap", "held", "slips"),
    [(1, [], True), (4, [], True), (5, [], False), (1, ["left"], False)],
)
def test_jump_slips_past_a_corner_that_it_barely_clips(overlap, held, slips):
    world, at, _ = standing(["##......", "........", "........", "########"], 76 - overlap)
    assert (play(world, at, (30, "jump", *held)) > 160) == slips


@pytest.mark.parametrize("air_jumps", [0, 1, 2])
def test_air_jumps_come_back_on_landing(air_jumps):
    world, at, _ = standing(air_jumps=air_jumps)
    for _ in range(2):
        top = play(world, at, *[(19, "jump"), (1,)] * (2 if air_jumps < 2 else 4), (120,))
        assert round((top - 44) / 124) == 1 + air_jumps


def test_steering_gathers_speed_hands_it_to_the_next_state_and_loses_it_at_a_wall():
    slow, ice = (
        State("slow", Steer(120, acceleration=600)),
        State("ice", Steer(120, acceleration=60)),
    )
    world = level(
        ["......#", "#######"], [hero := Machine("hero", states=[slow, ice, State("hurt")])]
    )
    e, at, body = faller(world, 20, 44, hero)

    def speed_after(state, *turn):
        world.change_state(e, state)
        play(world, at, turn)
        return body.moved_x * 60

    assert speed_after("slow", 3, "right") == pytest.approx(30)
    assert speed_after("slow", 12, "right") == pytest.approx(120)
    assert speed_after("ice", 10) == pytest.approx(110)
    assert speed_after("hurt", 1) == 0 and speed_after("ice", 1) == 0
    assert speed_after("slow", 120, "right") == 0
    assert speed_after("slow", 1, "left") == pytest.approx(-10)


@pytest.mark.parametrize("gap", [1, 3, 5, 8, 52])
@pytest.mark.parametrize("parts", [[], [Gravity()], [Solid()]])
def test_patrol_keeps_its_speed_through_its_points(gap, parts):
    world = level(["." * 40, *FLOOR])
    _, at, _ = box(world, 20, 44, Patrol(260, [(20 + gap * n, 44) for n in range(1, 600)]), *parts)
    world.step(120)
    assert at.x == pytest.approx(539 if gap == 3 else 540)  # it may be waiting at a point


@pytest.mark.parametrize("size", [10, 32])
def test_walker_loses_nothing_at_the_corners_of_a_path(size):
    world = level(["...#.....", ".#.#.###.", ".#.#.#...", ".#...#.##"])
    way = Space.of(world).path((16, 16), (208, 16), size)
    box(world, 16, 16, move := MoveTo((208, 16), 400), size=(size, size))
    while not arrived(move):
        world.step()
    assert world.tick == math.ceil(sum(map(math.dist, way, way[1:])) / (400 / 60))


@pytest.mark.parametrize("parts", [[], [Gravity()]])
def test_walker_has_not_arrived_at_a_goal_that_it_was_just_given(parts):
    world = level(["..#...", "######"])
    move, chase, target = MoveTo((20, 44), 90), Chase(90), Target(last_seen=(20, 44))
    box(world, 20, 44, move, *parts), box(world, 20, 44, chase, target, *parts)
    world.step(2)
    assert arrived(move) and arrived(chase, target)
    move.goal = target.last_seen = 150, 44
    assert not arrived(move) and not arrived(chase, target)
    world.step(60)
    assert unreachable(move) and unreachable(chase, target)
    move.goal = target.last_seen = 20, 44
    assert not unreachable(move) and not unreachable(chase, target)
