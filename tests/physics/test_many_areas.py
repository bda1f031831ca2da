"""Many areas are paired with numpy, and a few without. Both must give the same world."""

import math
from random import Random

import numpy as np
import pytest

from levels import Heard, Player, box, heard, level, listener
from mien import MienError, Owner
from mien.physics import Area, Body, Entered, Exited, nearby, overlaps, sweeps
from mien.scene import Facing, Heading, Position

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def battle(seed):
    """Areas, bodies and points of very mixed sizes and speeds, some of them children."""
    random = Random(seed)
    pick = random.choice
    rows = ["".join(random.choices(".#", [12, 1], k=12)) for _ in range(12)]
    world, far = level(rows if seed % 2 else None), [0, 0, -1e7, 1e30][seed % 4]

    def size():
        return pick([0.01, 4, 8, 8, 24, 24, 90, 700]), pick([2, 8, 24])

    def maybe(*parts):
        return [part for part in parts if random.random() < 0.6]

    def area():
        offset = pick([(0, 0), (0.0, 0.0), (30, -5), [0, 9], np.array([4.0, 0.0])])
        return Area(*size(), pick([Player, Player, Body, Area, None]), offset)

    for _ in range(50):
        at = Position(far + random.randrange(0, 384, 4), random.randrange(0, 384, 4))
        body = Body(*size(), *(pick([0, 60, -240, random.uniform(-4000, 4000)]) for _ in "xy"))
        turns = maybe(Facing(pick([-1, 1])), Heading(random.uniform(0, 360)))
        owner = world.spawn(at, listener, Heard(), *turns, *maybe(body, area(), Player()))
        while random.random() < 0.4:
            owner = world.spawn(Owner(owner), *maybe(area(), Player()), *maybe(Facing(-1)))
    return world


def story(world):
    insides = []
    for _ in range(8):
        world.step()
        insides.append([area.inside for _, area in world.query(Area)])
    return insides, [each.events for _, each in world.query(Heard)]


@pytest.mark.parametrize("seed", range(12))
def test_areas_hear_the_same_however_their_pairs_are_found(monkeypatch, seed):
    monkeypatch.setattr(nearby, "FEW", math.inf)
    expected = story(battle(seed))
    assert sum(map(len, expected[1])) > 20
    monkeypatch.setattr(nearby, "FEW", 0)
    assert story(battle(seed)) == expected
    for module, name, value in (overlaps, "FEW", 0), (overlaps, "BATCH", 50):
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(sweeps, "FEW_CHILDREN", 0)
    assert story(battle(seed)) == expected


@pytest.mark.parametrize("step", [(30, 0), (0, 30), (30, 30)])
def test_work_for_each_in_a_line_is_bounded_even_with_one_vast_body(monkeypatch, step):
    world, tested, ranges = level(), [], overlaps.ranges
    for n in range(600):
        box(world, n * step[0], n * step[1], Area(8, 8))
    box(world, 0, 0, size=(1e6, 1e6))
    monkeypatch.setattr(overlaps, "ranges", lambda a, b: tested.append(b.sum()) or ranges(a, b))
    world.step()
    assert 0 < sum(tested) < 600 * 12


def test_fast_bullet_passes_through_one_of_a_horde():
    world = level()
    horde = [box(world, 100 * n, 100 * n, Player())[0] for n in range(200)]
    bullet, _, _ = box(world, 300, 500, Area(2, 2, Player), listener, Heard(), vx=30_000)
    world.step(2)
    assert heard(world, bullet) == [Entered(horde[5]), Exited(horde[5])]


@pytest.mark.parametrize(
    ("kind", "name", "values"),
    [
        (Area, "width", [math.nan, 0, 2e9, 10**400, "1", None]),
        (Area, "offset", [(math.nan, 0), (None, None), (0,), 0]),
        (Area, "senses", [Player(), [Player]]),
        (Position, "y", [math.nan, math.inf, -1e100, "1"]),
        (Facing, "direction", ["1", None]),
    ],
)
def test_bad_value_among_many_areas_is_named_and_no_touch_is_lost(kind, name, values):
    world = level()
    first = world.spawn(Position(), Area(9, 9, Player), listener, Heard())
    hero, _, _ = box(world, 0, 0, Player())
    areas = [world.spawn(Position(50 * n, 99), Area(9, 9), Facing()) for n in range(100)]
    good = getattr(part := world.get(areas[40], kind), name)
    for value in values:
        setattr(part, name, value)
        with pytest.raises(MienError, match=rf"Entity {areas[40]}'s {kind.__name__}\.{name} is"):
            world.step()
    setattr(part, name, good)
    world.step()
    assert heard(world, first) == [Entered(hero)]
