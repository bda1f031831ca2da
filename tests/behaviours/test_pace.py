"""A Pace multiplies the speed of whatever moves its entity by walking, steering or climbing."""

from copy import deepcopy
from dataclasses import replace

import pytest

import mien
from levels import box, faller, level
from mien import Machine, Owner, State, World, sequence, step
from mien.behaviours import (
    Chase,
    Climb,
    Flee,
    KeepApart,
    MoveTo,
    Pace,
    Patrol,
    Steer,
    Target,
    Wander,
    arrived,
    unreachable,
    walking,
)
from mien.physics import Gravity, Grid, Solid
from mien.scene import Facing, Position, feed

ROOM = ["#" * 16, *["#" + "." * 14 + "#", "#....#..~~#....#"] * 3, "#" + "." * 14 + "#", "#" * 16]
WALKERS = [
    MoveTo((400, 44), 80),
    Patrol(80, [(400, 44), (60, 44)]),
    Chase(80),
    Flee(80),
    Wander(80, 150),
]
each_walker = pytest.mark.parametrize("walker", WALKERS, ids=lambda it: type(it).__name__)
with_and_without_gravity = pytest.mark.parametrize("more", [[], [Gravity()]], ids=["flat", "falls"])

haste = sequence("haste", step(Pace(2), seconds=1))
poison = sequence("poison", step(Pace(0.5), seconds=2))


def room():
    return level(Grid(ROOM, costs={"~": 3}))


def hold(world, ticks, *actions):
    for _ in range(ticks):
        feed(actions, world)
        world.step()


def places(count, *parts):
    """Where so many with these parts are, as three seconds go by."""
    world, trail = room(), []
    for n in range(count):
        box(world, 200 + 9 * n, 44, Target(last_seen=(330, 44)), *deepcopy(parts))
    for _ in range(6):
        hold(world, 30, "right", "up")
        trail.append([at.xy for _, at in world.query(Position)])
    return trail


@each_walker
@with_and_without_gravity
@pytest.mark.parametrize(("count", "apart"), [(1, []), (6, [KeepApart(30)])], ids=["one", "crowd"])
@pytest.mark.parametrize("factor", [0.25, 1.5])
def test_walker_goes_just_as_it_would_at_that_speed(walker, more, count, apart, factor):
    paced = places(count, walker, Pace(factor), *more, *apart)
    assert paced == places(count, replace(walker, speed=80 * factor), *more, *apart)
    assert paced != places(count, walker, *more, *apart)


@with_and_without_gravity
@pytest.mark.parametrize("steering", [Steer(40), Steer(40, acceleration=90)])
def test_steer_goes_just_as_it_would_at_that_speed(steering, more):
    paced = places(1, steering, Pace(1.5), *more)
    assert paced == places(1, replace(steering, speed=60), *more) != places(1, steering, *more)


@pytest.mark.parametrize("factor", [0, 0.5, 2])
def test_climb_is_paced(factor):
    world = level(["H"] * 6 + ["#"])
    _, at, _ = box(world, 16, 60, Climb(60), Pace(factor))
    hold(world, 30, "up")
    assert at.y == pytest.approx(60 + 30 * factor)


def test_lift_is_paced_and_other_entities_are_not():
    world = level()
    _, lift, _ = box(world, 0, 0, Solid(), Patrol(60, [(0, 900)]), Pace(0.5))
    _, other, _ = box(world, 200, 0, MoveTo((200, 900), 60))
    world.step(60)
    assert (lift.y, other.y) == pytest.approx((30, 60))


@each_walker
@with_and_without_gravity
def test_at_0_a_walker_stands_with_no_news_and_then_goes_on(walker, more):
    world, walker = room(), deepcopy(walker)
    target = Target(last_seen=(330, 44))
    _, at, _ = box(world, 200, 44, walker, target, pace := Pace(1), *more)
    world.step(3)
    pace.factor, place = 0, at.xy
    for _ in range(40):
        world.step()
        assert at.xy == place and not arrived(walker, target) and not unreachable(walker, target)
    pace.factor = 1
    world.step(3)
    assert at.xy != place


@with_and_without_gravity
def test_at_0_a_patrol_that_has_just_come_to_a_point_stays_there(more):
    world = room()
    _, at, _ = box(world, 200, 44, patrol := Patrol(600, [(201, 44), (400, 44)]), *more)
    world.step()
    assert arrived(patrol)
    world.add(world.query(Patrol)[0][0], Pace(0))
    world.step(5)
    assert at.xy == (201, 44) and not arrived(patrol)


@pytest.mark.parametrize("x", [-8, 40])
def test_at_0_a_ledge_behind_it_does_not_make_its_goal_unreachable(x):
    world = level(["...", "#.."])
    _, at, body = faller(world, x, 44, move := MoveTo((16, 44), 60), Pace(0))
    world.step(5)
    assert body.on_floor and at.x == x and not unreachable(move)


@with_and_without_gravity
@pytest.mark.parametrize("walks", [[], [MoveTo((400, 44), 80)]])
def test_at_0_a_crowd_does_not_push_it(walks, more):
    world = room()
    _, frozen, _ = box(world, 200, 44, KeepApart(30), Pace(0), *deepcopy([*walks, *more]))
    _, other, _ = box(world, 205, 44, KeepApart(30), *more)
    world.step(60)
    assert frozen.xy == (200, 44) and other.x > 225


def test_at_0_a_hero_neither_slides_nor_turns_but_still_falls():
    world = level()
    hero, at, _ = faller(world, 0, 0, Steer(200, acceleration=100), facing := Facing())
    hold(world, 30, "right")
    x, y = at.xy
    world.add(hero, Pace(0))
    hold(world, 30, "left")
    assert at.x == x > 0 and at.y < y and facing.direction == 1


def test_dead_hero_who_is_hasted_does_not_walk():
    life = Machine("life", states=[State("alive", Steer(60)), State("dead")])
    world = level(machines=[life, haste])
    hero, at, _ = box(world, 0, 0, life)
    world.attach(hero, haste)
    hold(world, 10, "right")
    world.change_state(hero, "dead")
    hold(world, 10, "right")
    assert at.x == pytest.approx(20) and world.has(hero, Pace)


def test_machine_that_was_attached_last_covers_the_other_until_it_ends():
    world = level(machines=[haste, poison])
    hero, at, _ = box(world, 0, 0, Steer(60))
    world.attach(hero, poison)
    world.attach(hero, haste)
    for x in 120, 150, 210:
        hold(world, 60, "right")
        assert at.x == pytest.approx(x)


def test_it_outlasts_parking_and_a_save():
    rooms = Machine("rooms", states=[State("hall"), State("cellar")])
    world, later = (World(machines=[haste], resources=[rooms]) for _ in range(2))
    kept = Owner(world.resources, "hall", keep=True)
    cat, _, _ = box(world, 0, 0, MoveTo((900, 0), 60), Pace(0.5), kept)
    world.attach(cat, haste)
    world.step(30)
    world.change_state(world.resources, "cellar")
    world.step(100)
    mien.loads(later, mien.dumps(world))
    later.change_state(later.resources, "hall")
    later.step(90)
    assert later.get(cat, Position).x == pytest.approx(120 + 30)


@pytest.mark.parametrize("factor", [0, 0.5, 2])
def test_paced_horde_takes_the_usual_case(factor, monkeypatch):
    world = level()
    for n in range(20):
        box(world, 0, 30 * n, Chase(60), Target(last_seen=(900, 0)), Pace(factor))
    world.step()
    monkeypatch.delattr(walking.Walks, "go")
    world.step(30)
