"""A bad value is named when it is used, and harms nothing else. Any good one works."""

import math
from copy import deepcopy
from itertools import combinations

import pytest

from levels import SYSTEMS, Player, box, level
from mien import MienError, Owner, World, scene
from mien.behaviours import (
    Chase,
    Climb,
    Flee,
    Jump,
    KeepApart,
    MoveTo,
    Pace,
    Patrol,
    Sight,
    Steer,
    Target,
    Wander,
)
from mien.physics import Body, Gravity, Solid
from mien.scene import Facing, Heading, Input, Lifetime, Position, Tween

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NO_NUMBERS = [math.nan, math.inf, -1e200, 10**400, "1", [1]]
NO_AMOUNTS = [*NO_NUMBERS, -1, 1e100]
NO_POINTS = [*((each, 0) for each in NO_NUMBERS), (0, math.nan), (1, 2, 3), (), "ab", 0.5]
NO_ARROWS = ["wasd", ("a", "d"), (1, 2, 3, 4), None]
WALKERS = [MoveTo((900, 0), 9), Patrol(9, [(900, 0)]), Chase(9), Flee(9), Wander(9, 900)]
#: Some components, of which the first has the field, and what it cannot be.
CASES = [
    *(([each], "speed", [*NO_AMOUNTS, None]) for each in (*WALKERS, Steer(9), Climb(9), Jump(99))),
    *(
        ([Pace(1), each], "factor", [*NO_AMOUNTS, None])
        for each in (*WALKERS, Steer(9), Climb(9), KeepApart(30))
    ),
    *(
        ([Position(), each], name, [*NO_NUMBERS, None])
        for each in (*WALKERS, KeepApart(30), Sight(99, Player))
        for name in "xy"
    ),
    *(([Target(last_seen=(90, 0)), each], "last_seen", NO_POINTS) for each in (Chase(9), Flee(9))),
    ([MoveTo((900, 0), 9)], "goal", [*NO_POINTS, None]),
    ([MoveTo((900, 0), 9)], "within", [*NO_AMOUNTS, None]),
    ([Patrol(9, [(900, 0)])], "next", [-1, 0.5, None]),
    ([Patrol(9, [(900, 0)])], "points", [5, None, *([each] for each in NO_POINTS)]),
    ([Wander(9, 0)], "radius", NO_AMOUNTS),
    ([Wander(9, 0)], "home", NO_POINTS),
    ([KeepApart(30)], "distance", [*NO_AMOUNTS, None]),
    ([KeepApart(30)], "speed", [*NO_AMOUNTS, None]),
    ([Sight(99, Player)], "reach", [*NO_AMOUNTS, None]),
    ([Sight(99, Player), Facing()], "angle", [*NO_AMOUNTS, None]),
    ([Sight(99, Player)], "senses", [None, [Player], Player(), Player | None]),
    ([Heading(), Sight(99, Player, 90)], "degrees", NO_NUMBERS),
    ([Facing(), Sight(99, Player, 90)], "direction", NO_NUMBERS),
    ([Steer(9)], "acceleration", NO_AMOUNTS),
    ([Steer(9)], "actions", NO_ARROWS),
    ([Climb(9)], "actions", NO_ARROWS),
    ([Jump(99)], "coyote", NO_AMOUNTS),
    ([Jump(99)], "cut", NO_AMOUNTS),
    ([Jump(99)], "action", [5, None, ["a"]]),
    ([Jump(99)], "air_jumps", [-1, 0.5, None]),
    ([Lifetime(9)], "seconds", [*NO_NUMBERS, None]),
    ([Tween(Heading, "degrees", 90), Heading()], "seconds", [*NO_NUMBERS, None]),
]


def play(world):
    for held in ["right"], ["right", "jump"], []:
        scene.feed(held, world)
        world.step()


def spawn_with(world, *parts):
    """The parts take the places of the usual ones."""
    usual = Position(), Body(9, 9), Target(last_seen=(90, 0))
    return world.spawn(*{type(each): each for each in (*usual, *deepcopy(parts))}.values())


@pytest.mark.parametrize("is_later", [False, True])
@pytest.mark.parametrize("more", [[], [Gravity(0)], [Gravity(0), Solid()]])
@pytest.mark.parametrize(
    ("parts", "name", "values"), CASES, ids=[f"{type(p[0]).__name__}.{n}" for p, n, _ in CASES]
)
def test_bad_value_is_named_and_play_goes_on_once_it_is_mended(parts, name, values, more, is_later):
    kind = type(parts[0])
    for value in values:
        world = World(systems=[*SYSTEMS, *scene.systems], resources=[Input()])
        box(world, 0, 20, KeepApart(30, 0))
        e = spawn_with(world, *parts, *more)
        if is_later:
            play(world)
        good = getattr(part := world.get(e, kind), name)
        setattr(part, name, value)
        with pytest.raises(MienError, match=rf"Entity {e}'s {kind.__name__}\b.*\b{name}\b"):
            play(world)
        setattr(part, name, good)
        play(world)
        assert math.hypot(*world.get(e, Position).xy) < 99, value


@pytest.mark.parametrize("value", NO_NUMBERS, ids=range(len(NO_NUMBERS)))
@pytest.mark.parametrize("use", ["seen", "followed", "borrowed"])
def test_bad_position_that_another_entity_uses_is_blamed_on_its_own(use, value):
    world = level()
    lost = world.spawn(Position(value, 0), Player(), Target())
    if use == "borrowed":
        world.spawn(Owner(lost), Sight(9, Solid))
    else:
        spawn_with(world, Sight(9, Player) if use == "seen" else MoveTo(lost, 9))
    with pytest.raises(MienError, match=rf"Entity {lost}'s Position\.x is"):
        world.step()


@pytest.mark.parametrize("lacks", [Position, Body])
@pytest.mark.parametrize("behaviour", [*WALKERS, KeepApart(9), Climb(9), Jump(9)])
def test_behaviour_that_loses_a_component_says_which(behaviour, lacks):
    world = level()
    e = spawn_with(world, behaviour)
    world.step()
    world.remove(e, lacks)
    with pytest.raises(
        MienError, match=f"{e}'s {type(behaviour).__name__} needs a {lacks.__name__}"
    ):
        world.step()


@pytest.mark.parametrize("x", [2**36, 1e13, 1e30, -1e99])
def test_crowd_far_away_keeps_apart(x):
    world = level()
    crowd = [box(world, x, 15 * n - 300, KeepApart(20))[1] for n in range(40)]
    world.step(900)
    assert min(abs(a.y - b.y) for a, b in combinations(crowd, 2)) > 17


@pytest.mark.parametrize("x", [1e12, 1e30, 1e99])
@pytest.mark.parametrize("way", [1, -1])
def test_one_that_flees_far_away_does_not_turn_back(x, way):
    world = level()
    _, at, _ = box(world, way * x, 0, Flee(x), Gravity(0), Target(last_seen=(0, 0)))
    world.step(6)
    assert at.x == pytest.approx(way * x * 1.1)


def test_cone_after_many_turns_points_the_same_way():
    world = level()
    ahead, _behind = (world.spawn(Position(x, 0), Player()) for x in (50, -20))
    world.spawn(Position(), Sight(99, Player, 90), Heading(360 * 2.0**200), target := Target())
    world.step()
    assert target.entity == ahead
