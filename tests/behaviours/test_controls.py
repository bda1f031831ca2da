"""Steering, jumping and climbing."""

import math

import pytest

from levels import SYSTEMS, box, faller, level
from mien import Machine, MienError, State, World
from mien.behaviours import Climb, Jump, Steer, grabs_ladder, leaves_ladder
from mien.physics import Gravity
from mien.scene import Heading, Input, feed


def play(world, at, held, ticks):
    heights = []
    for _ in range(ticks):
        feed(held, world)
        world.step()
        heights.append(at.y)
    return heights


def test_steering_is_no_faster_on_a_diagonal_and_only_sideways_with_gravity():
    world = level(["..." * 9, "###" * 9])
    (_, at, _), (_, walker, _) = (
        box(world, 100, 100, Steer(60), turned := Heading()),
        faller(world, 100, 44, Steer(60)),
    )
    play(world, at, {"left", "up"}, 30)
    assert (math.dist((at.x, at.y), (100, 100)), turned.degrees) == pytest.approx((30, 135))
    assert (walker.x, walker.y) == (70, 44)


def test_jump_is_higher_the_longer_it_is_held_and_is_not_repeated_in_the_air():
    tops = []
    for ticks in (1, 8, 60):
        world = level(["...", "###"])
        _, at, _ = faller(world, 48, 44, Jump(600))
        world.step()
        heights = play(world, at, {"jump"}, ticks) + play(world, at, (), 2)
        tops.append(max(heights + play(world, at, {"jump"} if ticks < 60 else (), 10)) - 44)
    assert tops[0] < 35 < tops[1] < 75 < tops[2] == pytest.approx(85)


@pytest.mark.parametrize(("late", "jumps"), [(0, True), (5, True), (7, False)])
def test_coyote_time(late, jumps):
    world = level(["...", "#.."])
    _, at, body = faller(world, 40, 44, Jump(600), Steer(120))
    play(world, at, (), 1)
    while body.on_floor:
        play(world, at, {"right"}, 1)
    play(world, at, (), late)
    play(world, at, {"jump"}, 1)
    assert (body.vy > 0) == jumps


def test_press_just_before_landing_counts():
    world = level(["...", "###"])
    _, at, _ = faller(world, 48, 48, Jump(600))
    assert max(play(world, at, {"jump"}, 20)) > 100


def test_down_and_jump_drops_through_a_platform_but_jumps_on_a_floor():
    world = level(["...", "-.#", "..."])
    (_, platform, _), (_, floor, _) = (faller(world, x, 76, Jump(600)) for x in (16, 80))
    world.step()
    play(world, floor, {"down", "jump"}, 10)
    assert platform.y < 76 < floor.y


def test_ladder_is_climbed_stepped_off_and_climbed_down():
    walk, climb = State("walk", Gravity(), Steer(120)), State("climb", Climb(100))
    moves = [walk.to(climb).when(grabs_ladder), climb.to(walk).when(leaves_ladder)]
    machine = Machine("hero", states=[walk, climb], transitions=moves)
    world = level([".....", "#H###", ".H...", ".H...", "#####"], [machine])
    e, at, body = box(world, 48, 44, machine)
    heights = play(world, at, {"up"}, 90)
    assert heights == sorted(heights)
    assert (at.y, body.on_floor, world.states(e)) == (140, True, ["walk"])
    assert set(play(world, at, {"right"}, 20) + play(world, at, {"left"}, 20)) == {140}
    heights = play(world, at, {"down"}, 90)
    assert heights == sorted(heights, reverse=True)
    assert (at.y, world.states(e)) == (44, ["walk"])


SHAFT = [".....", "##H##", "..H..", "..H..", "#####"]


def climber(x, y, width=24, actions=("left", "right", "down", "up")):
    walk, climb = State("walk", Gravity(), Steer(120, actions)), State("climb", Climb(100, actions))
    moves = [walk.to(climb).when(grabs_ladder), climb.to(walk).when(leaves_ladder)]
    world = level(SHAFT, [machine := Machine("hero", states=[walk, climb], transitions=moves)])
    _, at, _ = box(world, x, y, machine, size=(width, 24))
    changes = []
    world.observe(changes.append)
    return world, at, changes


@pytest.mark.parametrize("width", [10, 24, 32])
@pytest.mark.parametrize("x", [64.5, 75, 80, 95.9])
@pytest.mark.parametrize(("key", "start", "end"), [("up", 44, 140), ("down", 140, 44)])
def test_climber_off_the_middle_of_a_ladder_gets_through_the_hole(key, start, end, x, width):
    world, at, changes = climber(x, start, width)
    play(world, at, {key}, 90)
    assert (at.y, len(changes)) == (end, 2)
    assert at.x == min(max(x, 64 + width / 2), 96 - width / 2)


def test_one_too_wide_for_the_hole_does_not_grab_the_ladder():
    world, at, changes = climber(80, 140, width=40)
    play(world, at, {"down"}, 20)
    assert (at.x, at.y, changes) == (80, 140, [])


@pytest.mark.parametrize(("key", "climbs"), [("w", True), ("up", False)])
def test_second_player_grabs_a_ladder_by_the_actions_that_steer_it(key, climbs):
    world, at, changes = climber(80, 44, actions=("a", "d", "s", "w"))
    play(world, at, {key}, 20)
    assert (at.y > 44, len(changes)) == (climbs, climbs)


def test_walker_with_gravity_asks_only_about_left_and_right(monkeypatch):
    asked, (world, at, _) = set(), climber(16, 44)
    monkeypatch.setattr(Input, "axis", lambda _, *actions: asked.update(actions) or 0.5)
    play(world, at, (), 10)
    assert (asked, at.x) == ({"left", "right"}, 26)


def test_hero_with_too_few_actions_says_so():
    world, at, _ = climber(80, 44, actions=("a", "d"))
    with pytest.raises(MienError, match=r"Steer\.actions is \('a', 'd'\), and must be four"):
        play(world, at, (), 1)


def test_steering_with_no_input_says_what_to_add():
    world = World(systems=SYSTEMS)
    box(world, 0, 0, Steer(1))
    with pytest.raises(MienError, match=r"Add Input\(\) to World"):
        world.step()
