"""Hitboxes, pickups and triggers."""

import pytest

from levels import Heard, Player, box, faller, heard, level, listener
from mien import Machine, MienError, Owner, State, World, child, dumps, loads
from mien.physics import Area, Body, Entered, Exited, Grid
from mien.scene import Facing, Heading, Position


def trigger(world, x, y, *more, size=(20, 20), **options):
    return world.spawn(Position(x, y), Area(*size, **options), listener, Heard(), *more)


def test_area_hears_once_of_each_body_that_has_what_it_senses():
    world = level()
    e = trigger(world, 100, 0, senses=Player)
    (hero, _, _), _ = box(world, 50, 0, Player(), vx=120), box(world, 50, 0, vx=120)
    world.step(14)
    assert heard(world, e) == []  # they only touch
    world.step(5)
    assert (heard(world, e), world.get(e, Area).inside) == ([Entered(hero)], [hero])
    world.step(30)
    assert (heard(world, e), world.get(e, Area).inside) == ([Entered(hero), Exited(hero)], [])


def test_body_that_goes_or_loses_the_component_has_exited():
    world = level()
    e = trigger(world, 0, 0, senses=Player)
    a, b = (box(world, 0, 0, Player())[0] for _ in range(2))
    world.step()
    world.despawn(a)
    world.remove(b, Player)
    world.step()
    assert heard(world, e)[2:] == [Exited(a), Exited(b)]


def test_area_that_has_lost_the_last_body_no_longer_senses_along_its_last_move():
    world = World(machines=[listener], resources=[Grid(["#" * 10, *["#........#"] * 3, "#" * 10])])
    bomb = trigger(world, 50, 50, Body(8, 8, vx=6000, vy=-3000), size=(8, 8), senses=Player)
    world.step()
    world.remove(bomb, Body)
    world.spawn(Position(100, 36), Player())
    world.step(2)
    assert heard(world, bomb) == []


def test_fast_area_meets_bodies_in_the_order_that_it_passes_them():
    world = level()
    far, near = (box(world, x, 0, size=(2, 2))[0] for x in (120, 60))
    e, _, _ = box(world, 0, 0, Area(2, 2), listener, Heard(), size=(2, 2), vx=10_000)
    world.step(3)
    assert heard(world, e) == [Entered(near), Exited(near), Entered(far), Exited(far)]


def test_fast_body_is_noticed_where_it_went_and_not_on_the_straight_line():
    world = level(["......", "......", "......", "######"])
    corner, chord = trigger(world, 66, 36, size=(4, 4)), trigger(world, 100, 58, size=(4, 4))
    box(world, 16, 84, size=(4, 4), vx=10_000, vy=-10_000)
    world.step()
    assert (len(heard(world, corner)), heard(world, chord)) == (2, [])


def test_two_that_cross_at_different_times_do_not_meet():
    world = level()
    e, _, _ = box(world, -10, 0, Area(4, 4), listener, Heard(), vx=6000)
    box(world, 0, -90, size=(4, 4), vy=6000)
    world.step(2)
    assert heard(world, e) == []


def test_teleport_touches_nothing_on_the_way():
    world = level()
    e, (_, at, _) = trigger(world, 100, 0), faller(world, 0, 0)
    world.step()
    at.x = 200
    world.step()
    assert heard(world, e) == []


def swordsman():
    idle, swing = State("idle"), State("swing", child("sword", Area(60, 20, Player, (40, 0))))
    return Machine("knight", states=[idle, swing], transitions=[swing.to(idle).after(0.2)])


@pytest.mark.parametrize("pause", [0, 5])
def test_each_swing_hits_each_enemy_once_also_across_a_load(pause):
    world = level(machines=[knight := swordsman()])
    e, _, _ = box(world, 0, 0, knight, listener, Heard(), Player())
    enemies = [box(world, x, 0, Player())[0] for x in (45, 30, 60)]
    for _ in range(2):
        world.change_state(e, "swing")
        world.step(6)
        loads(world, dumps(world))
        world.step(6 + pause)
    assert heard(world, e) == [Entered(each) for each in enemies] * 2


@pytest.mark.parametrize(
    ("turned", "place"), [(Facing(-1), (-60, 0)), (Heading(90), (0, 45)), (Facing(1), (60, 0))]
)
def test_offset_follows_the_owner(turned, place):
    world = level(machines=[knight := swordsman()])
    e, _, _ = box(world, 0, 0, knight.using(start="swing"), listener, Heard(), turned)
    found = {at: box(world, *at, Player(), size=(4, 4))[0] for at in [(-60, 0), (0, 45), (60, 0)]}
    world.step()
    assert heard(world, e) == [Entered(found[place])]


def test_area_in_a_room_remembers_who_was_in_it():
    rooms = Machine("rooms", states=[State("hall"), State("cellar")])
    world = level(machines=[rooms])
    house, (hero, _, _) = world.spawn(rooms), box(world, 0, 0)
    plate = trigger(world, 0, 0, Owner(house, "hall", keep=True))
    for room in ("hall", "cellar", "hall"):
        world.change_state(house, room)
        world.step()
    assert heard(world, plate) == [Entered(hero)]


@pytest.mark.parametrize("is_loaded", [False, True])
def test_overlap_ends_when_an_area_is_covered_and_begins_when_it_is_back(is_loaded):
    small, big = (Machine(f"m{n}", states=[State("on", Area(n, n))]) for n in (20, 90))
    world = level(machines=[small, big])
    e = world.spawn(Position(), small, listener, Heard())
    near, far = (box(world, x, 0)[0] for x in (0, 50))
    for change in "attach", "detach":
        world.step(2)
        if is_loaded:
            save, world = dumps(world), level(machines=[small, big])
            loads(world, save)
        getattr(world, change)(e, big)
    world.step(2)
    assert [type(each) for each in heard(world, e) if each.other == near] == [
        Entered,
        Exited,
        Entered,
        Exited,
        Entered,
    ]
    assert [each for each in heard(world, e) if each.other == far] == [Entered(far), Exited(far)]


def test_area_with_no_place_or_no_class_says_so():
    world = level()
    e = world.spawn(Area(1, 1))
    with pytest.raises(MienError, match=f"Entity {e} needs a Position, or an Owner that has one"):
        world.step()
    world.add(e, Position())
    for wrong in Player(), [Player, Position]:
        world.add(e, Area(1, 1, wrong))
        with pytest.raises(MienError, match=r"Area\.senses is .* a component's class"):
            world.step()
