"""Solids that a Tween or Gravity moves, and bodies that change size."""

from itertools import permutations

import pytest

from levels import SYSTEMS, Heard, box, faller, heard, level, listener
from mien import Machine, MienError, State, World, scene
from mien.behaviours import Climb, Jump, Patrol, grabs_ladder, leaves_ladder
from mien.physics import Body, Gravity, Grid, Solid, Space, Squeezed, has_room
from mien.scene import Position, Tween, feed
from mien.testing import assert_same_future

FLOOR = ["#" * 20]
TUNNEL = ["........", "####....", "........", "########"]
ORDERS = [[*scene.systems, *SYSTEMS], [*SYSTEMS, *scene.systems]]


@pytest.mark.parametrize("systems", ORDERS)
@pytest.mark.parametrize("by", [(60, 0), (0, 200), (-90, -50)])
def test_tweened_platform_carries_its_rider_and_a_jump_afterwards_does_not(systems, by):
    world = World(systems=systems)
    platform, there, _ = box(world, 100, 100, Solid(), size=(200, 16))
    _, at, body = faller(world, 100, 120)
    world.step(5)
    world.add(platform, Tween(Position, "xy", by=by, seconds=1, ease="in_out_sine"))
    for _ in range(62):
        world.step()
        assert body.on_floor
    there.x += 30
    world.step(2)
    assert at.xy == pytest.approx((100 + by[0], 120 + by[1]))


@pytest.mark.parametrize("systems", ORDERS)
def test_quick_tweened_door_pushes_and_is_exact_after_a_load(systems):
    def build():
        world = World(systems=systems)
        box(world, 0, 0, Solid(), Tween(Position, "x", by=600, seconds=0.1), size=(4, 40))
        box(world, 250, 0)
        world.step(3)
        return world

    assert_same_future(build, 10)
    (world := build()).step(9)
    assert [at.x for _, at in world.query(Position)] == pytest.approx([600, 614])


@pytest.mark.parametrize("heights", [*permutations([60, 130, 300])])
def test_crates_land_stack_and_are_stood_on(heights):
    world = level(FLOOR)
    _, hero, body = faller(world, 100, 400)
    crates = [faller(world, 100, y, Solid(), size=(32, 32))[1] for y in heights]
    world.step(90)
    assert (sorted(at.y for at in crates), hero.y, body.on_floor) == ([48, 80, 112], 140, True)


@pytest.mark.parametrize("speed", [(60, 0), (0, 240), (-60, -120)])
def test_stack_rides_a_lift(speed):
    world = level()
    places = [faller(world, 0, y, Solid(), size=(32, 32))[1] for y in (56, 24)]
    places += [faller(world, 0, 84)[1]]
    _, lift, body = box(world, 0, 0, Solid(), size=(96, 16))
    world.step(3)
    body.vx, body.vy = speed
    world.step(60)
    assert [at.y - lift.y for at in places] == pytest.approx([56, 24, 84])
    assert [at.x for at in places] == pytest.approx([speed[0]] * 3)


@pytest.mark.parametrize("order", [1, -1])
def test_rider_of_two_platforms_goes_with_the_one_that_it_stands_on_most(order):
    world = level()
    _, at, _ = faller(world, -5, 20)
    for x, vx in [(-50, -30), (50, 30)][::order]:
        box(world, x, 0, Solid(), size=(100, 16), vx=vx)
    world.step(21)
    assert at.xy == pytest.approx((-15, 20))


def test_solid_hero_has_room_where_nothing_else_is_overhead():
    world = level(TUNNEL)
    heroes = [faller(world, x, 44, Solid())[1:] for x in (40, 200)]
    world.step(2)
    assert [has_room(48)(*hero, Space.of(world)) for hero in heroes] == [False, True]


def test_solid_hero_slips_past_a_corner():
    world = level(TUNNEL)
    _, at, _ = faller(world, 138, 44, Solid(), Jump(600))
    world.step(2)
    feed(["jump"], world)
    world.step(12)
    assert at.x == 140 and at.y > 100


def test_solid_hero_climbs_with_a_gravity_of_nothing_and_is_told_so():
    run, climb = State("run", Gravity()), State("climb", Climb(120), Gravity(0))
    moves = [run.to(climb).when(grabs_ladder), climb.to(run).when(leaves_ladder)]
    hero = Machine("hero", states=[run, climb], transitions=moves)
    world = level(["...", "#H#", ".H.", "###"], [hero])
    _, at, _ = box(world, 42, 44, Solid(), hero)
    for action, y in ("up", 108), ("down", 44):
        feed([action], world)
        world.step(60)
        assert at.y == pytest.approx(y)
    box(world, 48, 200, Solid(), Climb(120))
    with pytest.raises(MienError, match=r"Put Gravity\(0\) beside the Climb"):
        world.step()


def test_sliding_crate_pushes_a_body_and_is_stopped_by_a_crate():
    world = level(FLOOR)
    _, pushed, _ = faller(world, 100, 44)
    _, sliding, _ = faller(world, 50, 48, Solid(), size=(32, 32), vx=120)
    world.step(30)
    assert (sliding.x, pushed.x) == pytest.approx((110, 138))
    pushed.x = 600
    _, still, _ = faller(world, 200, 48, Solid(), size=(32, 32))
    world.step(60)
    assert (sliding.x, still.x) == (168, 200)


def test_falling_crate_squeezes_and_a_walking_one_turns_at_a_ledge():
    world = level(["####...."])
    victim, _, _ = faller(world, 20, 44, listener, Heard())
    crate, _, _ = faller(world, 20, 120, Solid())
    _, at, body = faller(world, 100, 44, Solid(), Patrol(60))
    world.step(40)
    assert Squeezed(crate) in heard(world, victim)
    assert body.on_floor and at.x < 100


@pytest.mark.parametrize("height", [40, 48, 200])
def test_body_that_grows_in_a_tunnel_walks_on_under_its_ceiling(height):
    world = level(TUNNEL)
    _, at, body = faller(world, 40, 44)
    world.step(3)
    body.height, body.vx = height, 120
    for _ in range(90):
        world.step()
        assert at.y - height / 2 == pytest.approx(32) and body.on_floor
    body.vx = -120  # it has had room to stand up, so it no longer fits
    world.step(90)
    assert at.x == 140


def test_state_with_a_taller_body_stays_in_the_tunnel_too():
    states = [State("crouch", Body(24, 24)), State("stand", Body(24, 90))]
    world = level(TUNNEL, [hero := Machine("hero", states=states)])
    e = world.spawn(at := Position(40, 44), Gravity(), hero)
    for state, y in [("crouch", 44), ("stand", 77), ("crouch", 44), ("stand", 77)]:
        world.change_state(e, state)
        world.step(3)
        assert at.y == pytest.approx(y)


def test_body_that_swells_in_a_cell_is_still_in_it_when_it_shrinks():
    world = level(Grid([".....", ".###.", ".#.#.", ".###.", "....."]))
    _, at, body = box(world, 80, 80, vx=50)
    for size in [*range(24, 300, 25), 24]:
        body.width = body.height = size
        world.step(2)
    assert abs(at.x - 80) <= 4 and abs(at.y - 80) <= 4


def test_body_that_grows_against_a_wall_makes_room_on_its_own_side():
    world = level(Grid(["....#...."] * 30, size=8))
    _, at, body = box(world, 28, 120, size=(8, 8))
    world.step()
    body.width = 90
    world.step()
    assert at.x == 32 - 45


@pytest.mark.parametrize("speed", [0, 240, -240])
def test_feet_stay_on_a_lift_as_it_crouches_and_stands(speed):
    world = level()
    _, lift, moving = box(world, 0, 0, Solid(one_way=True), size=(96, 16))
    _, at, body = faller(world, 0, 20)
    world.step(2)
    moving.vy = speed
    for body.height in 48, 48, 16, 60:
        world.step()
        assert at.y - body.height / 2 == pytest.approx(lift.y + 8) and body.on_floor


@pytest.mark.parametrize(("dx", "dy"), [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_seen_from_above_one_crate_stops_another_in_every_direction(dx, dy):
    world = World()
    first, second = (
        world.spawn(Position(30 * n * dx, 30 * n * dy), Body(24, 24), Solid(), Gravity(0))
        for n in (0, 1)
    )
    for _ in range(20):
        world.get(first, Body).move(dx, dy)
        world.step()
    assert world.get(first, Position).xy == pytest.approx((6 * dx, 6 * dy))
    assert world.get(second, Position).xy == (30 * dx, 30 * dy)
