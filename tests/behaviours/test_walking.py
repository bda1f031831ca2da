"""The behaviours that go somewhere."""

import math
from itertools import combinations
from random import Random

import pytest

from levels import SYSTEMS, Player, box, faller, level
from mien import Machine, MienError, State, World
from mien.behaviours import (
    Chase,
    Flee,
    Jump,
    KeepApart,
    MoveTo,
    Patrol,
    Sight,
    Steer,
    Target,
    Wander,
    arrived,
    near_target,
    unreachable,
)
from mien.physics import Body, Gravity, Solid, Space
from mien.scene import Facing, Heading, Input, Position

HOUSE = [
    "###########",
    "#....#....#",
    "#.........#",
    "#....#....#",
    "#....#....#",
    "#....#....#",
    "#.........#",
    "###########",
]
FIELD = ["#" * 30, *["#" + "." * 28 + "#"] * 28, "#" * 30]


def track(world, at, ticks):
    return [(world.step(), (at.x, at.y))[1] for _ in range(ticks)]


@pytest.mark.parametrize("size", [8, 24, 32])
def test_walker_goes_round_walls_at_its_speed_and_stands_still_at_its_goal(size):
    world = level(HOUSE)
    _, at, _ = box(world, 48, 112, move := MoveTo((290.5, 130.25), 120), size=(size, size))
    places = [(48, 112), *track(world, at, 240)]
    steps = list(map(math.dist, places, places[1:]))
    assert max(steps) <= 2 + 1e-9
    assert sum(step < 1.99 for step in steps[: places.index(places[-1])]) <= 4
    assert len(set(places[-50:])) == 1
    assert places[-1] == pytest.approx((290.5, 130.25))
    assert arrived(move)


@pytest.mark.parametrize("seed", range(8))
def test_no_walker_is_caught_on_a_corner(seed):
    random = Random(seed)
    rows = ["".join(random.choices("#.........-", k=20)) for _ in range(20)]
    world, walkers = level(rows), []
    space = Space.of(world)
    while len(walkers) < 15:
        a, b = ((random.uniform(20, 620), random.uniform(20, 620)) for _ in "ab")
        size = random.choice([(10, 10), (24, 30), (32, 32), (40, 20)])
        if not space.boxcast(a, a, size) and (path := space.path(a, b, size)):
            move = MoveTo(b, random.choice([200, 333, 2000]))
            walkers.append((box(world, *a, move, size=size)[1], move, path[-1]))
    world.step(450)
    for at, move, end in walkers:
        assert (arrived(move), (at.x, at.y)) == (True, pytest.approx(end))


def test_leaving_the_state_stops_the_walk_but_not_a_knock_back():
    machine = Machine("m", states=[State("go", MoveTo((900, 100), 60)), State("stand")])
    world = level(FIELD, [machine])
    e, at, body = box(world, 100, 100, machine, facing := Facing(-1), heading := Heading(90))
    world.step(10)
    assert (at.x, body.vx, facing.direction, heading.degrees) == (110, 0, 1, 0)
    world.change_state(e, "stand")
    body.vy = 60
    world.step(10)
    assert (at.x, at.y) == (110, 110)


def test_walker_that_is_moved_or_given_another_goal_sets_off_again():
    world = level(HOUSE)
    _, at, _ = box(world, 48, 112, move := MoveTo((48, 112), 300))
    world.step()
    assert arrived(move)
    at.x = 240
    world.step()
    assert not arrived(move)
    world.step(90)
    move.goal = [250, 112]
    world.step(90)
    assert (at.x, at.y, arrived(move)) == (250, 112, True)


@pytest.mark.parametrize("goal", [(400, 100), (240, 112)])
def test_goal_that_cannot_be_reached_is_reported_at_once_and_not_asked_again(goal, monkeypatch):
    world, asked, search = level([row[:5] + "#" + row[6:] for row in HOUSE]), [], Space.search
    monkeypatch.setattr(Space, "search", lambda *given: asked.append(1) or search(*given))
    _, at, _ = box(world, 48, 112, move := MoveTo(goal, 100))
    for _ in range(100):
        world.step()
        assert unreachable(move)
    assert (len(asked), at.x) == (1, 48)


def test_door_that_shuts_sends_a_walker_another_way_or_stops_it_until_it_opens():
    world = level(HOUSE)
    _, at, _ = box(world, 48, 48, move := MoveTo((290, 48), 120))
    world.step(5)
    box(world, 176, 48, Solid(), size=(32, 32))
    world.step(20)
    assert at.y > 48
    upper, _, _ = box(world, 176, 176, Solid(), size=(8, 32))
    world.step(20)
    assert unreachable(move)
    world.despawn(upper)
    world.step(240)
    assert (at.x, at.y, arrived(move)) == (290, 48, True)


def test_walker_on_a_detour_turns_back_when_a_door_opens():
    world = level(HOUSE)
    door, _, _ = box(world, 176, 48, Solid(), size=(32, 32))
    _, at, _ = box(world, 130, 48, move := MoveTo((230, 48), 100))
    world.step(5)
    world.remove(door, Solid)
    assert max(y for _, y in track(world, at, 110)) < 90
    assert arrived(move)


def test_lift_elsewhere_does_not_make_a_walker_on_a_detour_ask_again(monkeypatch):
    world, asked, search = level(HOUSE), [], Space.search
    box(world, 250, 40, Solid(), vy=60)
    world.step()
    monkeypatch.setattr(Space, "search", lambda *given: asked.append(1) or search(*given))
    box(world, 48, 112, MoveTo((210, 112), 60))
    world.step(90)
    assert len(asked) == 1


def test_patrol_goes_round_and_remembers_its_next_point():
    points = [(100, 100), (160, 100), (16, 16), (160, 160)]  # one is in a wall
    machine = Machine("m", states=[State("go", Patrol(120, points)), State("wait")])
    world = level(FIELD, [machine])
    e, at, _ = box(world, 100, 100, machine)
    places = track(world, at, 60)
    world.change_state(e, "wait")
    world.step(5)
    assert world.parked(e, "go", Patrol).next == 3
    world.change_state(e, "go")
    places += track(world, at, 100)
    reached = [place for place in dict.fromkeys(places) if place in points]
    assert reached == [(100, 100), (160, 100), (160, 160)]
    assert (100, 100) in places[70:]


def test_solid_that_patrols_is_a_lift():
    world = level(HOUSE)
    _, at, _ = faller(world, 100, 70)
    box(world, 100, 50, Solid(), Patrol(60, [(100, 50), (100, 150)]), size=(64, 16))
    heights = [y for _, y in track(world, at, 250)]
    assert (min(heights), max(heights)) == pytest.approx((70, 170))


LEDGE = [r"...........#", r"..../##\...#", r".###########", r"............"]


@pytest.mark.parametrize("more", [[], [Facing()]])
def test_with_gravity_a_patrol_crosses_slopes_and_turns_at_walls_and_ledges(more):
    world = level(LEDGE)
    _, at, _ = faller(world, 80, 76, Patrol(120), *more)
    places = track(world, at, 600)
    for lap in places[:300], places[300:]:
        assert (min(lap)[0], max(lap)[0]) == (pytest.approx(44, abs=2), 340)
    assert min(y for _, y in places) == 76


def test_with_gravity_a_walker_stops_at_a_ledge_or_a_wall():
    world, moves = level(LEDGE), [MoveTo((x, 0), 120) for x in (0, 900, 301)]
    places = [faller(world, 80, 76, move)[1] for move in moves]
    world.step(200)
    for _ in range(3):
        world.step()
        assert [unreachable(moves[0]), unreachable(moves[1]), arrived(moves[2])] == [True] * 3
    assert [at.x for at in places] == [pytest.approx(44, abs=2), 340, 301]


def test_wanderer_keeps_moving_within_its_radius():
    world = level(HOUSE)
    _, at, _ = box(world, 100, 100, Wander(90, 80))
    places = track(world, at, 900)
    assert 50 < max(math.dist(place, (100, 100)) for place in places) <= 80
    assert len(set(places)) > 800


def test_one_that_flees_runs_along_walls_until_it_is_cornered():
    world = level(FIELD)
    _, at, _ = box(world, 200, 300, flee := Flee(300), Target(last_seen=(400, 310)))
    places = track(world, at, 200)
    assert math.dist(places[-1], (44, 44)) < 30
    assert unreachable(flee)
    assert len(set(places[-50:])) == 1


def chaser(world, x, y, *more):
    return box(world, x, y, Chase(120), Sight(2000, Player), Target(), *more)[1]


def test_chaser_keeps_up_with_a_target_that_moves():
    world = level(FIELD)
    (_, hero, _), at = box(world, 200, 200, Player(), vx=60, vy=30), chaser(world, 100, 100)
    world.step(200)
    assert math.dist((at.x, at.y), (hero.x, hero.y)) < 2


@pytest.mark.parametrize(
    ("start", "more", "end"),
    [((60, 48), [], (272, 48)), ((310, 300), [], (300, 76)), ((500, 44), [Gravity()], (328, 44))],
)
def test_chaser_of_a_solid_arrives_beside_it(start, more, end):
    world = level(FIELD)
    box(world, 300, 48, Player(), Solid(), size=(32, 32))
    at = chaser(world, *start, *more)
    world.step(150)
    assert ((at.x, at.y), arrived(world.query(Chase)[0][1])) == (pytest.approx(end), True)


def test_crowd_keeps_apart_gets_through_a_door_and_comes_to_rest():
    world, goal = (
        level([row[:15] + ("." if n == 14 else "#") + row[16:] for n, row in enumerate(FIELD)]),
        (700, 300),
    )
    crowd = [box(world, 200, 200, MoveTo(goal, 150), KeepApart(28))[1] for _ in range(20)]
    world.step(900)
    before = [(at.x, at.y) for at in crowd]
    world.step(30)
    assert [(at.x, at.y) for at in crowd] == before
    assert min(math.dist(*pair) for pair in combinations(before, 2)) > 24
    assert max(math.dist(place, goal) for place in before) < 130
    assert all(arrived(move) for _, move in world.query(MoveTo))


def test_crowd_keeps_apart_behind_a_target_that_moves():
    world = level(FIELD)
    box(world, 200, 200, Player(), vx=50, vy=30)
    crowd = [chaser(world, 60 + 30 * n, 60, KeepApart(28)) for n in range(10)]
    world.step(400)
    assert min(math.dist((a.x, a.y), (b.x, b.y)) for a, b in combinations(crowd, 2)) > 20


def test_walkers_that_meet_in_a_corridor_get_past_each_other():
    world = level(["#" * 10, "." * 10, "#" * 10])
    ends = [
        box(world, a, 48, MoveTo((b, 48), 60), KeepApart(28))[1] for a, b in [(20, 300), (300, 20)]
    ]
    world.step(400)
    assert [at.x for at in ends] == [300, 20]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([Position(), Body(1, 1), Chase(1)], r"1's Chase needs a Target. Add Target\(\)"),
        ([Position(), Sight(1, Player)], "1's Sight needs a Target"),
        ([Position(), Patrol(1)], r"1's Patrol needs a Body. Add Body\(width, height\)"),
        ([Body(1, 1), MoveTo((0, 0), 1)], "1's MoveTo needs a Position"),
        ([Position(), Body(1, 1), MoveTo((0, 0), -1)], "1's MoveTo.speed is -1"),
        ([Position(), Body(1, 1), Gravity(), Patrol(math.nan)], "1's Patrol.speed is nan"),
        ([Position(), Body(-1, 1), MoveTo((9, 0), 1)], "1's Body.width is -1"),
        ([Position(), Body(1, math.nan), MoveTo((9, 0), 1)], "1's Body.height is nan"),
        ([Position(), Body(1, -1), Wander(9, 1)], "1's Body.height is -1"),
        ([Position(math.nan), Body(1, 1), MoveTo((9, 0), 1)], "1's Position.x is nan"),
        ([Position(), Body(1, 1), Wander(1, math.inf)], "1's Wander.radius is inf"),
        ([Position(), Body(1, 1), Patrol(1, (3, 4))], "1's Patrol has 3 for a point"),
        ([Position(), Target(), Sight(-1, Player)], "1's Sight.reach is -1"),
        ([Position(), Target(), Sight(1, Player, math.nan)], "1's Sight.angle is nan"),
        ([Position(), Target(), Sight(1, Player, 90)], r"needs a Heading\(\) or a Facing"),
        ([Position(), Body(1, 1), KeepApart(math.inf)], "1's KeepApart.distance is inf"),
        ([Position(math.nan), Body(1, 1), KeepApart(1)], "1's Position.x is nan"),
        (
            [Position(), Body(1, 1), Patrol([(1, 2)], 5)],
            "1's Patrol.points is 5, and must be a list",
        ),
        ([Position(), Body(1, 1), Patrol(1, [(1, 2)], 0.5)], "1's Patrol.next is 0.5"),
        ([Position(), Target(), Sight(9, [Player])], "1's Sight.senses is .* a component's class"),
        ([Position(), Target(), Sight([9], Player)], r"1's Sight.reach is \[9\]"),
        ([Position(), Target(), Sight(9, Player, 9), Heading(math.nan)], "1's Heading.degrees is"),
        ([Position(), Target(), Sight(9, Player, 9), Facing("left")], "1's Facing.direction is"),
        ([Position(), Body(math.nan, 1), Flee(1), Target(last_seen=(1, 1))], "1's Body.width is"),
    ],
)
def test_behaviour_that_cannot_work_says_why(parts, message):
    world = World(systems=SYSTEMS)
    world.spawn(*parts)
    with pytest.raises(MienError, match=message):
        world.step()


@pytest.mark.parametrize("control", [Steer(1, "wasd"), Steer(1, None), Jump(1, action=["a", "b"])])
def test_control_with_wrong_actions_says_so(control):
    world = World(systems=SYSTEMS, resources=[Input()])
    e, _, _ = box(world, 0, 0, control)
    with pytest.raises(MienError, match=rf"{e}'s {type(control).__name__}\.action"):
        world.step()


def test_near_target_needs_a_distance():
    with pytest.raises(MienError, match="takes a distance"):
        near_target(math.nan)
