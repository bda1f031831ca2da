"""Who is hit, and that it does not matter who is older."""

from dataclasses import dataclass
from itertools import permutations

import pytest

from levels import Heard, Player, box, heard, level, listener
from mien import Entity, Machine, MienError, State, World, child, despawn, dumps, loads
from mien.physics import Area, Entered, Exited, Space, send_to_other
from mien.scene import Facing, Position


class Hurtbox:
    pass


class Hit:
    pass


@dataclass
class Health:
    points: int = 3


@dataclass(frozen=True)
class Score:
    points: int = 0


def wound(health: Health):
    health.points -= 1


def send_hit(touch: Entered, world: World):
    world.send(touch.other, Hit())


def force_hurt(touch: Entered, world: World):
    world.change_state(touch.other, "hurt")


def kill(touch: Entered, world: World):
    world.despawn(touch.other)


def reacting(name, *reactions):
    on = State("on")
    return Machine(name, states=[on], transitions=[on.on(kind).do(it) for kind, it in reactions])


def duel(action):
    attack = State("attack", child("fist", Area(80, 20, Hurtbox)))
    hurt = State("hurt", on_enter=wound)
    moves = [attack.on(Entered).do(action), attack.to(hurt).on(Hit)]
    world = level(machines=[fighter := Machine("f", states=[attack, hurt], transitions=moves)])
    both = [box(world, x, 0, Hurtbox(), Health(), fighter)[0] for x in (0, 30)]
    world.step(2)
    return world, both


@pytest.mark.parametrize("action", [send_to_other(Hit()), send_hit, force_hurt])
def test_two_that_strike_in_one_tick_are_both_hurt(action):
    world, both = duel(action)
    assert [world.get(each, Health).points for each in both] == [2, 2]


def test_two_that_despawn_each_other_both_go():
    world, both = duel(kill)
    assert not any(map(world.exists, both))


@pytest.mark.parametrize("places", [*permutations([-12, 5, 9])])
def test_coin_goes_to_the_nearest_alone_whichever_is_older(places):
    def give(touch: Entered, world: World, coin: Entity):
        world.get(touch.other, Health).points += 1
        despawn(world, coin)

    world = level(machines=[coin := reacting("coin", (Entered, give))])
    world.spawn(Position(), Area(9, 9), coin)
    for x in places:
        box(world, x, 0, Health(0))
    world.step()
    assert [at.x for _, at, health in world.query(Position, Health) if health.points] == [5]


def test_writes_do_not_wait_so_two_coins_both_count():
    def score(touch: Entered, world: World):
        world.add(touch.other, Score(world.get(touch.other, Score).points + 1))

    world = level(machines=[coin := reacting("coin", (Entered, score))])
    hero, _, _ = box(world, 0, 0, Score())
    for x in 1, 2:
        world.spawn(Position(x, 0), Area(9, 9), coin)
    world.step()
    assert world.get(hero, Score) == Score(2)


def test_error_in_one_touch_loses_no_other():
    def fail(touch: Entered):
        raise KeyError

    bad, good = reacting("bad", (Entered, fail)), reacting("good", (Entered, send_hit))
    world = level(machines=[bad, good, victim := reacting("victim", (Hit, wound))])
    box(world, 0, 0, health := Health(), victim)
    for x, machine in enumerate([good, bad, good]):
        world.spawn(Position(x, 0), Area(9, 9), machine)
    with pytest.raises(KeyError):
        world.step()
    assert health.points == 1


def test_send_all_is_for_systems_and_takes_events():
    with pytest.raises(MienError, match="Only a system can call send_all"):
        World().send_all([])

    def system(world: World):
        world.send_all([(world.resources, Hit)])

    with pytest.raises(MienError, match=r"Write Hit\(...\)"):
        World(systems=[system]).step()


def test_hurtbox_on_a_child_turns_with_its_owner_who_gets_the_hit():
    head = child("head", Area(20, 20, None, (40, 0))), child("head", Hurtbox())
    up = State("up", *head, child("sword", Area(200, 20, Hurtbox)))
    moves = [up.on(Hit).do(wound), up.on(Entered).do(wound)]
    boss, shot = (
        Machine("boss", states=[up], transitions=moves),
        reacting("shot", (Entered, send_to_other(Hit()))),
    )
    world = level(machines=[boss, shot])
    e, _, _ = box(world, 0, 0, facing := Facing(), health := Health(), boss)
    world.spawn(Position(-40, 0), area := Area(9, 9, Hurtbox), shot)
    world.step()
    assert (area.inside, health.points) == ([], 3)  # nor does its own sword sense its head
    facing.direction = -1
    world.step(3)
    assert (area.inside, health.points) == ([world.child(e, "head")], 2)


def test_area_senses_by_a_body_or_else_an_area_or_else_a_point():
    world = level()
    world.spawn(Position(), trap := Area(20, 20, Player))
    inside = [
        world.spawn(Position(9, 0), Player()),
        world.spawn(Position(19, 0), Area(20, 20, None), Player()),
        box(world, 21, 0, Area(1, 1, None), Player())[0],
    ]
    world.spawn(Position(11, 0), Player()), world.spawn(Player())
    box(world, 23, 0, Area(99, 99, None), Player())
    world.step()
    assert trap.inside == inside


def test_fast_owner_takes_its_childs_hurtbox_through_an_area():
    up = State("up", child("head", Area(4, 4, None)), child("head", Hurtbox()))
    world = level(machines=[bird := Machine("bird", states=[up])])
    e, _, _ = box(world, -500, 0, bird, vx=60_000)
    trap = world.spawn(Position(), Area(4, 4, Hurtbox), listener, Heard())
    world.step()
    assert heard(world, trap) == [Entered(head := world.child(e, "head")), Exited(head)]


def test_area_that_add_replaces_keeps_those_inside():
    world = level()
    bomb = world.spawn(Position(), Area(40, 40), listener, Heard())
    near, far = box(world, 0, 0)[0], box(world, 50, 0)[0]
    for size in 40, 40, 90, 40:
        world.add(bomb, Area(size, size))
        world.step()
    assert heard(world, bomb) == [Entered(near), Entered(far), Exited(far)]


@pytest.mark.parametrize(("way_back", "points"), [(State.resume, 2), (lambda swing: swing, 1)])
def test_resumed_swing_does_not_hit_again_and_a_new_one_does(way_back, points):
    swing, frozen = State("swing", child("sword", Area(80, 20, Hurtbox))), State("frozen")
    moves = [swing.on(Entered).do(send_to_other(Hit())), frozen.to(way_back(swing)).after(0.1)]
    knight = Machine("knight", states=[swing, frozen], transitions=moves)
    world = level(machines=[knight, dummy := reacting("dummy", (Hit, wound))])
    hero, (victim, _, _) = (
        world.spawn(Position(), knight),
        box(world, 30, 0, Hurtbox(), Health(), dummy),
    )
    world.step(2)
    world.change_state(hero, frozen)
    loads(world, dumps(world))
    world.step(10)
    assert (world.states(hero), world.get(victim, Health).points) == (["swing"], points)


@pytest.mark.parametrize("ask", [Space.in_circle, Space.in_box])
def test_shape_of_size_zero_finds_the_body_that_it_is_in(ask):
    world = level()
    unit, _, _ = box(world, 100, 100)
    assert [ask(Space.of(world), (x, 100), 0) for x in (100, 111, 113)] == [[unit], [unit], []]
