"""Any number, in any field or argument, either works or gets a MienError that says where it is."""

import dataclasses
import math
import re
from contextlib import contextmanager

import pytest

from levels import SYSTEMS, Player
from mien import MienError, Recorder, Rewind, State, World, scene
from mien.behaviours import (
    Chase,
    Climb,
    Flee,
    Jump,
    KeepApart,
    MoveTo,
    Patrol,
    Sight,
    Steer,
    Target,
    Wander,
    near_target,
)
from mien.physics import Area, Body, Budget, Friction, Gravity, Grid, Solid, Space
from mien.scene import (
    Angle,
    Bar,
    Clip,
    Emitter,
    Facing,
    Flash,
    Focus,
    Frames,
    Heading,
    Input,
    Lifetime,
    Position,
    Shake,
    Sound,
    Sprite,
    Text,
    Tint,
    Tween,
)

STAR = ":resources:images/items/star.png"
NUMBERS = {"1e400": 10**400, "1e5000": 10**5000, "-1e5000": -(10**5000)}
NUMBERS |= {"10**308": 10**308, "10**30": 10**30, "10**99": 10**99}
NUMBERS |= {str(each): each for each in (1e308, -1e308, 1e200, 1e30, math.inf, math.nan)}
NUMBERS |= {"1e99": 1e99, "-1e99": -1e99}  # just within the limit
WHITE = 255, 255, 255

PLAYED = [
    Position(48.0, 48.0),
    Heading(),
    Facing(),
    Body(9, 9),
    Gravity(max_fall=99),
    Friction(),
    Area(40, 40),
    Sight(99, Player, 90, WHITE),
    Target(last_seen=(99, 48)),
    MoveTo((99, 48), 9),
    Patrol(9, [(99, 48)]),
    Chase(9),
    Flee(9),
    Wander(9, 9, (48, 48)),
    KeepApart(30),
    Steer(9),
    Climb(9),
    Jump(99),
    Lifetime(1),
    Tween(Position, "x", to=9, start=0),
    Tween(Position, "xy", by=(1, 1)),
]
DRAWN = [
    Position(48.0, 48.0),
    Heading(),
    Facing(),
    Angle(),
    Sprite("star"),
    Clip("spin", 0),
    Tint(),
    Flash(),
    Shake(),
    Emitter(9, 9),
    Text("a", width=99, background=WHITE),
    Text("a", window="top"),
    Bar(),
    Bar(window="top"),
    Sight(99, Player, 90, WHITE),
    Sound(STAR),
]


def with_number(value, number):
    if isinstance(value, tuple | list):
        return type(value)([with_number(value[0], number), *value[1:]])
    return number


def fields_of(samples):
    return [
        pytest.param(sample, field.name, id=f"{type(sample).__name__}.{field.name}")
        for sample in samples
        for field in dataclasses.fields(sample)
        if field.repr
        and type(getattr(sample, field.name)) in (int, float, tuple, list)
        and field.name not in ("actions", "inside")
    ]


@contextmanager
def works_or_names(words, number):
    try:
        yield
    except MienError as error:
        assert re.search(words, str(error)), f"for {number}"
        assert len(str(error)) < 400


def cases(sample, name, parts):
    """For each number: a check, and what makes an entity's parts, by type."""
    for label, number in NUMBERS.items():

        def make(number=number):
            changed = {name: with_number(getattr(sample, name), number)}
            made = {type(part): dataclasses.replace(part) for part in parts}
            return (made | {type(sample): dataclasses.replace(sample, **changed)}).values()

        words = rf"{type(sample).__name__}\b.*\b{name}\b"
        is_motion = isinstance(sample, Tween) or name in ("vx", "vy")  # which may take it too far
        yield works_or_names(f"{words}|Position" if is_motion else words, label), make


COMPANY = {
    "alone": [],
    "falling": [Gravity(), Friction(), Patrol(9), Jump(9)],
    "solid": [Solid(), Area(9, 9)],
    "chasing": [Chase(9), KeepApart(30), Sight(99, Player, 90), Area(9, 9), Heading()],
    "roaming": [Wander(9, 9), Flee(9), Climb(9), Sight(99, Player, 90), Area(9, 9)],
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("company", COMPANY)
@pytest.mark.parametrize(("sample", "name"), fields_of(PLAYED))
def test_field_in_play(sample, name, company):
    parts = [
        Position(48, 40),
        Body(9, 16, 5),
        Target(last_seen=(99, 48)),
        Facing(),
        *COMPANY[company],
    ]
    if isinstance(sample, Climb) and company == "solid":
        parts.append(Gravity(0))  # or it is refused whatever its speed
    for check, make in cases(sample, name, parts):
        world = World(
            systems=[*SYSTEMS, *scene.systems], resources=[Grid(["....", "####"]), Input()]
        )
        world.spawn(Position(58, 40), Body(9, 9), KeepApart(30))
        world.spawn(Position(70, 40), Player())
        with check:
            world.spawn(*make())
            for held in ([], ["jump", "right"], ["up"], []):
                scene.feed(held, world)
                Space.of(world).in_circle((0, 0), 99)
                world.step()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("sample", "name"), fields_of(DRAWN))
def test_field_in_the_view(window, sample, name):
    from mien.arcade import WorldView

    world = World()
    view = WorldView(world, art={"star": {"spin": Frames([STAR, STAR])}})
    parts = [
        Position(),
        Sprite("star"),
        Clip("spin"),
        Focus(),
        Emitter(),
        Bar(),
        Facing(),
        Sight(9, Player, color=WHITE),
    ]
    for check, make in cases(sample, name, parts):
        with check:
            world.spawn(*make())
            view.on_draw()
        for entity, _ in list(world.query(Position)):
            world.despawn(entity)
        view.on_draw()


AT, BODY = Position(48, 48), Body(9, 9)
CALLS = [
    ("point", lambda space, n: space.raycast((0, 0), (n, 0))),
    ("point", lambda space, n: space.boxcast((n, 0), (0, 0), 9)),
    ("size", lambda space, n: space.boxcast((0, 0), (9, 0), n)),
    ("point", lambda space, n: space.path((9, 48), (n, 48))),
    ("size", lambda space, n: space.path((9, 48), (99, 48), (n, 9))),
    ("Budget", lambda space, n: space.search((9, 48), (99, 48), 9, Budget(n))),
    ("resume", lambda space, n: space.search((9, 48), (99, 48), 9, Budget(), n)),
    ("size", lambda space, n: space.in_box((0, 0), Body(n, 9))),
    ("distance", lambda space, n: space.in_circle((0, 0), n)),
    ("distance", lambda space, n: space.nearest((0, 0), reach=n)),
    ("point", lambda space, n: space.nearest((n, 0))),
    ("point", lambda space, n: space.is_ledge(AT, BODY, n)),
    ("point", lambda space, n: space.is_on_platform(Position(n, 0), BODY)),
    ("point", lambda space, n: space.ladder_top((0, 0), (0, n))),
    ("near_target", lambda _, n: near_target(n)(AT, Target(None, True, (0, 0)))),
    ("fps", lambda _, n: Frames([STAR], n).at(9)),
    ("seconds", lambda _, n: Frames([STAR]).at(n)),
    ("size|cells", lambda _, n: Frames.sheet(STAR, n)),
    ("row", lambda _, n: Frames.sheet(STAR, 8, n)),
    ("count|cells", lambda _, n: Frames.sheet(STAR, 8, count=n)),
    ("strength", lambda _, n: Input().feed({"left": n})),
    ("rate", lambda _, n: Rewind(World(rate=n))),
    ("step", lambda space, n: space.world.step(-abs(n))),
    ("length", lambda space, n: Rewind(space.world, seconds=n)),
    ("interval", lambda space, n: Rewind(space.world, interval=n)),
    ("Body.move", lambda _, n: Body(9, 9).move(n, 0)),
    ("checkpoint", lambda space, n: Recorder(space.world, "unused", n)),
    ("after", lambda _, n: State("a").to(State("b")).after(n)),
    ("held", lambda _, n: State("a").to(State("b")).when(bool).held(n)),
]


@pytest.mark.parametrize(("name", "call"), CALLS)
def test_argument(name, call):
    for label, number in NUMBERS.items():
        world = World(systems=SYSTEMS, resources=[Grid([".#..", "####"])])
        world.spawn(Position(99, 48), Body(9, 9))
        with works_or_names(name, label):
            call(Space.of(world), number)


def test_lifetime_can_be_longer_than_any_game():
    world = World(systems=scene.systems)
    e = world.spawn(Lifetime(1e99))
    world.step()
    assert world.exists(e)
    with pytest.raises(MienError, match=r"Lifetime\.seconds"):
        world.spawn(Lifetime(1e308)), world.step()
