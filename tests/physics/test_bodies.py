"""Moving among walls, slopes, platforms and ladders."""

import logging
import math

import pytest

from levels import box, faller, level
from mien import MienError, World, dumps, loads, physics
from mien.physics import Area, Body, Friction, Gravity, Grid, Solid
from mien.scene import Position

ROOM = ["#" * 40, *["#" + "." * 38 + "#"] * 18, "#" * 40]


@pytest.mark.parametrize("speed", [7, 200, -333.3, 1500])
def test_walking_over_seams_neither_catches_nor_sinks(speed):
    world = level(ROOM)
    _, at, body = faller(world, 640, 44, vx=speed)
    for tick in range(1, 20):
        world.step()
        assert (at.x, at.y) == (pytest.approx(640 + speed * tick / 60), 44)
        assert (body.on_floor, body.on_wall, body.vy) == (True, False, 0)


def test_sliding_down_a_wall_is_as_fast_as_falling():
    world = level(ROOM)
    (_, at, body), (_, free, _) = faller(world, 44, 500), faller(world, 200, 500)
    for _ in range(60):
        body.move(-3, 0)
        world.step()
        assert (at.x, at.y, body.wall) == (44, pytest.approx(free.y), -1)
    assert at.y == 44


def test_what_stops_a_body_zeroes_only_that_part_of_its_velocity():
    world = level(ROOM)
    _, at, body = box(world, 100, 590, vx=60, vy=600)
    world.step()
    assert (at.x, at.y, body.vx, body.vy, body.on_ceiling) == (101, 596, 60, 0, True)


def test_gravity_pulls_up_to_its_limit():
    world = level()
    _, _, body = box(world, 0, 0, Gravity(600, max_fall=100))
    world.step(6)
    assert body.vy == pytest.approx(-60)
    world.step(60)
    assert body.vy == -100


HILLS = [
    r"..........................",
    r"......./\........../##\...",
    r"....../##\../\..../####\..",
    r"##########################",
]


@pytest.mark.parametrize("speed", [30, 200, 777, 3000])
@pytest.mark.parametrize("way", [1, -1])
def test_walker_stays_on_the_floor_over_hills_at_its_own_speed(speed, way):
    world = level(HILLS)
    _, at, body = faller(world, 20 if way > 0 else 815, 44)
    world.step()
    highest, start, ticks = 0, at.x, int(780 / speed * 60)
    for _ in range(ticks):
        body.vx = speed * way
        world.step()
        assert body.on_floor
        assert not body.on_wall
        highest = max(highest, at.y)
    assert at.x == pytest.approx(start + way * speed * ticks / 60)
    assert highest == pytest.approx(108)


def test_body_rests_on_a_slope_without_sliding():
    world = level(HILLS)
    _, at, body = faller(world, 200, 200)
    world.step(60)
    assert (at.x, at.y, body.on_floor) == (200, pytest.approx(32 + 20 + 12), True)


def test_with_no_gravity_a_body_slides_along_a_diagonal_wall_either_way():
    world = level(HILLS)
    (_, across, _), (_, down, _) = box(world, 170, 44, vx=120), box(world, 215, 100, vy=-120)
    world.step(15)
    assert (across.x, across.y) == pytest.approx((200, 64))
    assert (down.x, down.y) == pytest.approx((206, 70))


def test_walking_off_a_ledge_is_a_fall_and_no_jump_down():
    world = level(["...", "#..", "###"])
    _, at, body = faller(world, 40, 76, vx=300)
    heights = [(world.step(), at.y)[1] for _ in range(3)]
    assert 72 < heights[-1] < heights[0] < 76
    assert not body.on_floor


def test_head_that_clips_a_ledge_does_not_warp_onto_it():
    world = level([".....", "..###", ".....", ".....", "#####"])
    _, at, _ = faller(world, 53, 44, vy=700)
    highest = max((world.step(), at.y)[1] for _ in range(50))
    assert (highest, at.x, at.y) == (84, 53, 44)


def test_one_way_platform_is_jumped_through_stood_on_and_dropped_through():
    world = level(["...", "---", "...", "###"])
    _, at, body = faller(world, 48, 44, vy=600)
    world.step(60)
    assert (at.y, body.on_floor) == (108, True)
    for _ in range(2):  # the second is on solid floor
        body.drop()
        world.step(30)
        assert at.y == 44


def test_only_the_top_of_a_ladder_is_stood_on_and_only_with_gravity():
    world = level(["....", "#H##", ".H..", ".H..", "####"])
    (_, top, walker), (_, inside, _) = faller(world, 48, 200), faller(world, 48, 120)
    _, climbing, _ = box(world, 48, 140, vy=-100)
    world.step(60)
    assert (top.y, inside.y, climbing.y) == (140, 44, 44)
    for _ in range(20):
        walker.move(3, 0)
        world.step()
        assert walker.on_floor
    assert (top.x, top.y) == (108, 140)


@pytest.mark.parametrize("speed", [10_000, 1e7, 1e50])
def test_no_speed_misses_a_wall(speed):
    world = level([row[:20] + "#" + row[21:] for row in ROOM])
    places = [box(world, 100, 100, vx=speed, vy=speed * k, size=(2, 2))[1] for k in (0, 0.3, 1)]
    world.step(20)
    assert [at.x for at in places] == [639] * 3
    assert all(33 <= at.y <= 607 for at in places)


def test_fast_diagonal_goes_straight_rather_than_round_a_corner():
    world = level([".....", ".....", "..#..", ".....", "....."])
    _, _, hits = box(world, 16, 16, vx=7680, vy=7680, size=(4, 4))
    _, misses, _ = box(world, 16, 80, vx=7680, vy=7680, size=(4, 4))
    world.step()
    assert hits.on_wall or hits.on_ceiling
    assert (misses.x, misses.y) == (144, 208)


@pytest.mark.parametrize(
    ("put", "out"),
    [((100, 40), (100, 44)), ((38, 41), (44, 44)), ((100, 8), (100, -12)), ((30, 300), (44, 300))],
)
def test_body_in_a_wall_comes_out_the_shortest_way(put, out):
    world = level(ROOM)
    _, at, _ = box(world, *put)
    world.step()
    assert (at.x, at.y) == out


def test_body_deep_in_rock_comes_out_too():
    world = level(["#" * 200] * 200)
    _, at, _ = box(world, 3000, 3300)
    world.step()
    assert (at.x, at.y) == (-12, 3300)


def test_grid_can_be_dug_and_built_and_a_save_or_snapshot_has_that():
    world = level(["...", "###", "###"])
    e, at, _ = faller(world, 48, 76)
    whole, grid = world.snapshot(), world.resource(Grid)
    grid.set(*grid.cell((at.x, at.y - 13)), ".")
    world.step(30)
    assert (at.y, grid.get(1, 1), grid.get(0, 1), grid.get(-1, 9)) == (44, ".", "#", ".")
    loads(other := level(["#"]), dumps(world))
    world.restore(whole)
    for each in (world, other):
        each.step(30)
    assert [each.get(e, Position).y for each in (world, other)] == [76, 44]


def test_grid_takes_one_piece_of_text():
    assert Grid("\n  #.\n  -#\r\n") == Grid(["#.", "-#"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Grid(["#x"]), "Line 1 of a Grid has 'x'"),
        (lambda: Grid(["##", "#"]), "Line 2 of a Grid has 1 cells, and line 1 has 2"),
        (lambda: Grid([]), "takes rows of text"),
        (lambda: Grid([[1, 0]]), "takes rows of text"),
        (lambda: Grid(["#"], size=0), "size is that of a cell"),
        (lambda: Grid(["#"]).set(1, 0, "#"), r"1 columns and 1 rows.*no cell \(1, 0\)"),
        (lambda: Grid(["#"]).set(0, 0, "##"), "is one of"),
    ],
)
def test_wrong_grid_is_refused(make, message):
    with pytest.raises(MienError, match=message):
        make()


@pytest.mark.parametrize("wrong", [math.nan, math.inf, -math.inf, "1", None])
@pytest.mark.parametrize("solid", [[], [Solid()]])
@pytest.mark.parametrize(
    "name", ["Body.width", "Body.vx", "Body.vy", "Position.y", "Gravity.pull", "Area.height"]
)
def test_wrong_number_names_its_entity_and_field(name, solid, wrong):
    world, parts = level(ROOM), [Position(99, 99), Body(9, 9), Gravity(), Area(5, 5)]
    e, (kind, field) = world.spawn(*parts, *solid), name.split(".")
    setattr(next(part for part in parts if type(part).__name__ == kind), field, wrong)
    with pytest.raises(MienError, match=f"Entity {e}'s {name} is {wrong!r}, and must be"):
        world.step()


@pytest.mark.parametrize("part", [Body(-1, 5), Body(5, 0), Area(-1, 1), Area(1, 1, offset=(1,))])
def test_size_must_be_above_zero(part):
    world = level()
    e = world.spawn(Position(), part)
    with pytest.raises(MienError, match=f"Entity {e}'s {type(part).__name__}"):
        world.step()


def test_component_that_lacks_its_partner_is_warned_of_once(caplog):
    world = World(systems=physics.systems)
    with caplog.at_level(logging.WARNING, "mien"):
        for part in (Body(1, 1), Solid(), Gravity(), Gravity(), Grid(["#"])):
            world.spawn(part)
        world.step(3)
    assert [record.message.partition(" does")[0] for record in caplog.records] == [
        "Entity 5's Grid",
        "Entity 1's Body",
        "Entity 3's Gravity",
        "Entity 2's Solid",
    ]


@pytest.mark.parametrize("door", [False, True])
def test_body_stays_on_what_stopped_it_until_that_goes(door):
    world = level(["..", ".."] if door else [".#", "#."])
    gates = [box(world, x, y, Solid(), size=(32, 32))[0] for x, y in [(48, 48), (16, 16)] if door]
    _, at, body = box(world, 16, 50, vx=100, vy=-100)
    world.step(20)
    assert (at.x, at.y, body.wall, body.on_floor) == (20, 44, 1, True)
    for cell in (1, 1), (0, 0):
        world.resource(Grid).set(*cell, ".")
    for gate in gates:
        world.despawn(gate)
    world.step()
    assert (at.x, at.y, body.wall, body.on_floor) == (20, 44, 0, False)


def test_friction_ends_a_knock_back_but_not_a_fall():
    world = level()
    _, sliding, puck = box(world, 0, 0, Friction(10), vx=600, vy=-600)
    _, _, thrown = box(world, 0, 0, Friction(10), Gravity(600), vx=600)
    world.step(60)
    assert (puck.vx, puck.vy, thrown.vx, thrown.vy) == (0, 0, 0, pytest.approx(-600))
    assert (sliding.x, sliding.y) == pytest.approx((55, -55), abs=1)
    box(world, 0, 0, Friction(-1))
    with pytest.raises(MienError, match=r"Friction\.rate is -1"):
        world.step()
