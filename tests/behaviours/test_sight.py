"""Sight in crowds: the answers of the plain rule, for much less work."""

from math import fmod, sqrt
from random import Random

import pytest

from levels import Player, box, level
from mien import maths
from mien.behaviours import Sight, Target, nearest
from mien.physics import Grid, Solid, Space
from mien.scene import Heading, Position


def plainly_seen(world, seer):
    eye, sight = world.get(seer, Position).xy, world.get(seer, Sight)
    ahead, seen = fmod(world.get(seer, Heading).degrees, 360), []
    for other, at, _ in world.query(Position, Player):
        degrees = maths.angle(at.x - eye[0], at.y - eye[1])
        aside = 0 if at.xy == eye else round(abs((degrees - ahead + 180) % 360 - 180), 9)
        distance = maths.distance(eye, at.xy)
        is_in_view = other != seer and distance <= sight.reach and aside <= sight.angle / 2
        if is_in_view and not Space.of(world).raycast(eye, at.xy, (seer, other)):
            seen.append((distance, other, at.xy))
    return min(seen)[1:] if seen else None


@pytest.mark.parametrize("seed", range(40))
def test_each_sees_what_the_plain_rule_says(seed):
    random = Random(seed)
    size, symbols = random.choice([32, 10, 0.7]), random.choice(["#.....", "##/\\-H......", "."])
    grid = Grid(["".join(random.choices(symbols, k=12)) for _ in range(12)], size)
    for n in range(12):
        grid.set(6, n, random.choice("#######."))
        grid.set(n, 4, random.choice("#######."))
    world = level(grid)

    def place(low=-1, high=13):
        """Many are on the edges and corners of cells, or only just off them, and many tie."""
        if seed % 4 == 0:
            return random.uniform(low, high) * size, random.uniform(low, high) * size
        nudges = random.choices([0, 0, 0, 0, 1e-9, -1e-6, 2e-4], k=2)
        return tuple(random.randint(2 * low, 2 * high) / 2 * size + nudge for nudge in nudges)

    def eyes():
        reach = random.choice([0, 3 * size, 5 * size, 20 * size, 1e99])
        angle = random.choice([0, 40, 90, 179.99, 180, 270, 359.99, 360, 360, 360, 400])
        ahead = random.choice([45 * random.randint(-9, 9), random.uniform(0, 360), 1e99])
        return Sight(reach, Player, angle), Heading(ahead), Target()

    for _ in range(6):
        sides = random.choice([(size, 5 * size), (6 * size, size / 2), (size, size)])
        more = *eyes(), *[Player()] * random.randrange(2)
        box(world, *place(), Solid(one_way=random.random() < 0.2), *more, size=sides)
    for _ in range(random.choice([3, 40, 120])):
        world.spawn(Position(*place(low=seed % 3 * 3)), Player(), *eyes())
    for _ in range(60):
        world.spawn(Position(*place()), *eyes())
    expected = {seer: plainly_seen(world, seer) for seer, _ in world.query(Sight)}
    world.step()
    for seer, target in world.query(Target):
        assert ((target.entity, target.last_seen) if target.visible else None) == expected[seer]


@pytest.mark.parametrize("wall", ["upright", "level", "solid"])
def test_those_behind_one_wall_cost_few_rays(monkeypatch, wall):
    random, rays, raycast = Random(1), [], Space.raycast
    rows = {"upright": ["....#...."] * 9, "level": ["." * 9] * 4 + ["#" * 9] + ["." * 9] * 4}
    world = level(rows.get(wall))
    if wall == "solid":
        box(world, 144, 144, Solid(), size=(32, 288))
    for _ in range(100):
        for start, parts in (1, (Sight(900, Player), Target())), (161, (Player(),)):
            place = start + random.uniform(0, 126), random.uniform(1, 287)
            world.spawn(Position(*place[:: -1 if wall == "level" else 1]), *parts)
    monkeypatch.setattr(Space, "raycast", lambda *ray: rays.append(1) or raycast(*ray))
    world.step()
    assert not any(target.visible for _, target in world.query(Target))
    assert 0 < len(rays) <= 200


@pytest.mark.parametrize(("side", "angle"), [(800, 360), (800, 90), (0, 360)])
def test_work_grows_little_faster_than_a_crowd_that_senses_itself(monkeypatch, side, angle):
    def distances_measured(count):
        random, world, measured = Random(1), level(), []
        for _ in range(count):
            at = Position(random.uniform(0, side), random.uniform(0, side))
            world.spawn(at, Player(), Target(), Heading(), Sight(300, Player, angle))
        monkeypatch.setattr(nearest, "sqrt", lambda it: measured.append(1) or sqrt(it))
        world.step()
        return len(measured)

    assert 0 < distances_measured(3000) <= 15 * distances_measured(300)
