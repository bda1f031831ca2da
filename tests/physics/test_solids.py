"""Doors, and platforms that carry and push."""

import pytest

from levels import Heard, box, faller, heard, level, listener
from mien import Machine, State
from mien.physics import Gravity, Solid, Space, Squeezed
from mien.testing import assert_same_future

ROOM = ["#" * 20, *["#" + "." * 18 + "#"] * 18, "#" * 20]


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize(("vx", "vy"), [(0, 70), (0, -400), (133, 0), (-90, 55.5), (200, -200)])
def test_rider_goes_with_its_platform(vx, vy, one_way):
    world = level(ROOM)
    _, at, rider = faller(world, 310, 320)
    _, under, platform = box(world, 300, 300, Solid(one_way), size=(96, 16))
    world.step()
    for tick in range(80):
        way = -1 if tick // 20 % 2 else 1
        platform.vx, platform.vy = vx * way, vy * way
        world.step()
        assert (at.x - under.x, at.y - under.y) == pytest.approx((10, 20))
        assert rider.on_floor


def test_rider_can_walk_jump_and_drop_as_it_rides():
    world = level(ROOM)
    _, at, rider = faller(world, 300, 420)
    _, under, platform = box(world, 300, 400, Solid(one_way=True), size=(96, 16))
    world.step()
    platform.vx, platform.vy, rider.vx = 60, -120, 60
    world.step(10)
    assert (at.x, rider.on_floor) == (pytest.approx(320), True)
    rider.vx, rider.vy = 60, 200
    world.step(5)
    assert not rider.on_floor
    world.step(25)
    assert (at.y - under.y, rider.on_floor) == (pytest.approx(20), True)
    rider.drop()
    world.step(15)
    assert at.y < under.y


@pytest.mark.parametrize("speed", [60, 10_000])
def test_solid_pushes_a_body_and_squeezes_it_against_a_wall(speed):
    world = level(ROOM)
    e, at, _ = faller(world, 540, 44, listener, Heard())
    pusher, _, _ = box(world, 500, 60, Solid(), size=(40, 56), vx=speed)
    for _ in range(100):
        world.step()
        if heard(world, e):
            break
    assert (heard(world, e), at.x, at.y) == ([Squeezed(pusher)], 596, 44)
    world.step(100)
    assert 44 <= at.x <= 596


def test_lift_squeezes_its_rider_against_the_ceiling():
    world = level(ROOM)
    e, at, _ = faller(world, 300, 560, listener, Heard())
    lift, _, _ = box(world, 300, 530, Solid(), size=(96, 16), vy=60)
    world.step(46)
    assert (at.y, heard(world, e)) == (pytest.approx(596), [])
    world.step()
    assert heard(world, e) == [Squeezed(lift)]
    assert 595 < at.y <= 596


def test_rider_is_swept_off_by_a_wall_and_not_squeezed():
    world = level([".....", "...#.", ".....", "....."])
    e, at, _ = faller(world, 40, 72, listener, Heard())
    box(world, 40, 52, Solid(), size=(60, 16), vx=120)
    world.step(70)
    assert (at.x, heard(world, e)) == (84, [])
    assert at.y < 60


def test_door_is_a_state_with_a_solid_and_shuts_a_body_out_of_its_way():
    door = Machine("door", states=[State("shut", Solid()), State("open")])
    world = level(["#####", ".....", "#####"], [door])
    gate, _, _ = box(world, 80, 48, door, size=(32, 32))
    _, at, body = box(world, 20, 48)

    def walk(ticks):
        for _ in range(ticks):
            body.move(2, 0)
            world.step()
        return at.x, Space.of(world).raycast((0, 48), (160, 48))

    assert walk(30) == (52, ((64, 48), (-1, 0), gate))
    world.change_state(gate, "open")
    assert walk(15) == (82, None)
    world.change_state(gate, "shut")
    world.step()
    assert (at.x, at.y) == (108, 48)


def test_rider_that_loses_gravity_is_still_carried():
    world = level()
    e, at, rider = faller(world, 0, 20)
    _, under, platform = box(world, 0, 0, Solid(), size=(96, 16))
    world.step()
    world.remove(e, Gravity)
    for platform.vx, platform.vy in (60, 0), (-30, -90), (0, 90):
        world.step(10)
        assert (at.x - under.x, at.y - under.y, rider.on_floor) == pytest.approx((0, 20, True))


def test_top_down_body_that_bumps_into_a_solid_from_above_is_not_dragged():
    world = level()
    _, at, _ = box(world, 0, 22, vy=-60)
    box(world, 0, 0, Solid(), size=(96, 16), vx=60)
    world.step(20)
    assert (at.x, at.y) == (0, 20)


@pytest.mark.parametrize("depth", [4, 20, 32])
@pytest.mark.parametrize(
    ("victim", "start", "way"),
    [
        ((300, 44), (300, 76), (0, -1)),
        ((596, 44), (564, 44), (1, 0)),
        ((300, 596), (300, 564), (0, 1)),
    ],
)
def test_victim_stays_squeezed_when_the_crusher_stops(victim, start, way, depth):
    world = level(ROOM)
    e, at, _ = faller(world, *victim, listener, Heard())
    crusher, _, body = box(world, *start, Solid(), size=(40, 40))
    world.step()
    body.vx, body.vy = way[0] * 120, way[1] * 120
    world.step(depth // 2)
    body.vx = body.vy = 0
    heard(world, e).clear()
    world.step(10)
    assert ((at.x, at.y), heard(world, e)) == (pytest.approx(victim), [Squeezed(crusher)] * 10)


@pytest.mark.parametrize("floor", ["-", "H", "#", Solid(), Solid(one_way=True)])
@pytest.mark.parametrize("lifted", [0, 9])
def test_body_that_grows_stays_on_its_floor(floor, lifted):
    is_cell = isinstance(floor, str)
    world = level([floor if is_cell else "."])
    if not is_cell:
        box(world, 16, 30, floor, size=(90, 4), vx=30)
    _, at, body = faller(world, 16, 44)
    world.step(2)
    body.height, at.y = 42, at.y + lifted  # a game may keep the feet in place itself
    world.step(20)
    assert (at.y, body.on_floor) == (53, True)


def test_squeezing_has_the_same_future_after_a_save():
    def build():
        world = level(ROOM)
        faller(world, 300, 44)
        box(world, 300, 80, Solid(), size=(90, 32), vy=-60)
        return world

    assert_same_future(build, 50, every=5, horizon=20)


def test_nothing_stops_a_solid():
    world = level(ROOM)
    _, at, _ = box(world, 600, 300, Solid(), vx=600)
    world.step(10)
    assert at.x == 700
