"""A system's cheap usual case gives the very same world as its general one."""

import math
from random import Random

import numpy as np
import pytest

from levels import Player, box, level
from mien import MienError, Owner, difference
from mien.behaviours import (
    Chase,
    KeepApart,
    MoveTo,
    Pace,
    Patrol,
    Sight,
    Target,
    Wander,
    looking,
    walking,
)
from mien.maths import direction
from mien.physics import Body, Friction, Gravity, Grid, Solid, Space, lines, motion
from mien.scene import Facing, Heading, Position


def random_level(chance):
    """Sometimes with no Grid at all, and sometimes with slopes, low walls, costs and Solids."""
    symbols = chance.choice(["#", "#", "#/\\-W", "#~"])
    density, size = chance.choice([0.02, 0.1]), chance.choice([16, 32, 50])
    rows = [
        "".join(chance.choice(symbols) if chance.random() < density else "." for _ in range(20))
        for _ in range(16)
    ]
    costs = {"~": 3} if "~" in symbols else {}
    world = level(Grid(rows, size, low="W", costs=costs) if chance.random() < 0.8 else None)

    def place():
        on_lines = chance.randrange(40) * size / 2, chance.randrange(32) * size / 2
        anywhere = chance.uniform(-2, 22) * size, chance.uniform(-2, 18) * size
        return on_lines if chance.random() < 0.3 else anywhere

    for _ in range(chance.choice([0, 0, 4])):
        box(world, *place(), Solid(chance.random() < 0.2), vx=chance.choice([0, 20]), size=(50, 9))
    return world, place


def random_horde(seed):
    world, place = random_level(chance := Random(seed))
    for _ in range(chance.choice([1, 2, 6])):
        more = [Solid()] if chance.random() < 0.1 else []
        box(world, *place(), Player(), *more, vx=chance.choice([0, 0, 70, -900]))
    for _ in range(50):
        speed, side = chance.choice([0, 40, 90.5, 900]), chance.choice([4, 12, 22, 70])
        walkers = [Chase(speed), Chase(speed), Wander(speed, 99), MoveTo(place(), speed)]
        walkers += Patrol(speed, [place(), place()]), MoveTo(place(), speed, within=30)
        senses = Player if chance.random() < 0.9 else Solid
        eyes = Sight(chance.choice([90, 300, 5000]), senses, chance.choice([360, 360, 90, 200]))
        turn = chance.choice([Facing(), Heading(chance.randrange(8) * 45)])
        extras = [it for it in (KeepApart(20), Friction(), Gravity(99)) if chance.random() < 0.15]
        if seed % 2 and chance.random() < 0.6:
            extras.append(Pace(chance.choice([0, 0.3, 1, 2.5])))
        parts = Target(), turn, chance.choice(walkers), *extras
        entity, _, _ = box(world, *place(), *parts, size=(side, 12), vy=chance.choice([0, 0, 80]))
        world.spawn(Owner(entity), eyes) if chance.random() < 0.1 else world.add(entity, eyes)
    return world, chance


def played(seed):
    world, chance = random_horde(seed)
    snapshots = []
    for _ in range(4):
        world.step(12)
        snapshots.append(world.snapshot())
        if world.has(world.resources, Grid):
            world.resource(Grid).set(chance.randrange(20), chance.randrange(16), "#")
        for _, pace in world.query(Pace)[::2]:
            pace.factor = chance.choice([0, 0.3, 2.5])
        chance.choice(world.query(Body))[1].width += 6
        world.despawn(chance.choice(world.query(Player) or world.query(Target))[0])
    return snapshots


@pytest.mark.parametrize("seed", range(16))
def test_seers_walkers_and_bodies_do_the_same_in_their_general_cases(seed, monkeypatch):
    usual = played(seed)
    monkeypatch.setattr(looking, "PLAIN_SEERS", 0)
    assert [difference(*pair) for pair in zip(usual, played(seed))] == [None] * 4  # with numpy
    monkeypatch.setattr(looking, "MANY", math.inf)
    monkeypatch.setattr(walking.Walks, "go_straight", lambda self, rows, *_: rows)
    monkeypatch.setattr(lines, "_is_in_the_open", lambda *_: False)
    monkeypatch.setattr(motion, "move_freely", lambda rows, *_: rows)
    assert [difference(*pair) for pair in zip(usual, played(seed))] == [None] * 4


@pytest.mark.parametrize("seed", range(30))
def test_many_rays_at_once_are_blocked_where_each_alone_is(seed):
    world, place = random_level(chance := Random(seed))
    solids = [entity for entity, _ in world.query(Solid)] or [0]
    rays = [(*place(), *place(), chance.choice([0, *solids])) for _ in range(300)]
    rays += [(x, y, x, y, 0) for x, y, *_ in rays[:5]] + [(-1e30, 40, 1e30, 41, 0)]
    x, y, to_x, to_y, ignored = np.array(rays, float).T
    space = Space.of(world)
    alone = [bool(space.raycast(ray[:2], ray[2:4], ray[4:])) for ray in rays]
    assert space.are_blocked((x, y), (to_x, to_y), lambda n: [ignored[n]]).tolist() == alone
    answers = [(space.ray_test()(*ray[:4]), is_blocked) for ray, is_blocked in zip(rays, alone)]
    assert all(quick in (None, is_blocked) for quick, is_blocked in answers)


@pytest.mark.parametrize("column, row", [(0, 0), (7, 3), (11, 9)])
def test_a_new_wall_stops_many_rays_and_bodies_and_paths_that_passed_before(column, row):
    world = level(Grid(["." * 12] * 10, 32))
    space, grid, x, y = Space.of(world), world.resource(Grid), column * 32 + 16, row * 32 + 16
    ways = np.array([direction(degrees) for degrees in range(1, 360, 5)]).T
    a, b = ways * 70 + [[x], [y]], ways * -70 + [[x], [y]]
    grid.set(5, 5, ".")  # the first edit makes a copy of the cells, and a later one must not
    _, at, _ = box(world, x + 60 if column == 0 else x - 60, y, size=(8, 8))
    start = at.xy
    world.step(2)
    assert not space.are_blocked(a, b, lambda _: ()).any()
    assert space.path(start, (x, y), 8) == [start, (x, y)]

    grid.set(column, row, "#")
    assert space.are_blocked(a, b, lambda _: ()).all()
    assert space.path(start, (x, y), 8) is None
    world.query(Body)[0][1].vx = x - at.x
    world.step(60)
    assert abs(at.x - x) == 20


@pytest.mark.parametrize("name", ["reach", "senses", "angle", "x"])
@pytest.mark.parametrize("value", [math.nan, "1", None, 1e200])
def test_one_bad_value_among_many_seers_is_named(name, value):
    world = level()
    box(world, 0, 0, Player())
    for n in range(50):
        entity = world.spawn(at := Position(n, 9), eyes := Sight(99, Player), Target(), Facing())
    setattr(at if name == "x" else eyes, name, value)
    with pytest.raises(MienError, match=rf"Entity {entity}'s \w+\.{name} is"):
        world.step()
