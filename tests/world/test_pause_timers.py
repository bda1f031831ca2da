"""Whose timers go on during a pause, and how long they last."""

from dataclasses import dataclass

import pytest

from mien import Machine, Owner, Pause, State, World, child, dumps, loads
from mien.files import replace_machine


@dataclass
class Go:
    pass


@dataclass
class Stock:
    potions: int = 1


def always() -> bool:
    return True


def a_tenth() -> float:
    return 0.1


def hit_stop(seconds=0.1):
    hit, free = State("hit", Pause()), State("free")
    return Machine("stop", states=[hit, free], transitions=[hit.to(free).after(seconds)])


def steps_in(world, entity, state):
    """How many more steps the state lasts, up to a hundred."""
    start = world.steps
    while world.is_in(entity, state) and world.steps < start + 100:
        world.step()
    return world.steps - start


@pytest.mark.parametrize("steps", [1, 6])
@pytest.mark.parametrize("how", ["spawn", "attach"])
def test_a_pause_that_a_system_begins_lasts_its_whole_time(how, steps):
    stop = hit_stop(steps / 60)

    def strike(world: World):
        if world.tick == 0 and how == "spawn":
            world.spawn(stop)
        elif world.tick == 0:
            world.attach(hero, stop)

    world = World(machines=[stop], systems=[strike])
    hero = world.spawn()
    world.step(20)
    assert world.steps - world.tick == steps


@pytest.mark.parametrize("seconds_after_the_load", [0.1, 0.05, 1])
def test_a_timer_that_is_running_in_a_pause_keeps_its_time_through_a_load(seconds_after_the_load):
    stop = hit_stop()
    world = World(machines=[stop])
    hero = world.spawn(stop)
    world.step(4)
    later = World(machines=[hit_stop(seconds_after_the_load)])
    loads(later, dumps(world))
    assert steps_in(later, hero, "hit") == 2
    assert (later.tick, later.steps) == (0, 6)


def test_a_pause_that_two_machines_share_lets_the_one_that_is_in_it_go_on():
    pause = Pause()
    shut, opened = State("shut"), State("opened", pause)
    hit, free = State("hit", pause), State("free")
    bag = Machine("bag", states=[shut, opened], transitions=[shut.to(opened).when(always)])
    stop = Machine("stop", states=[hit, free], transitions=[hit.to(free).after(0.1)])
    world = World(machines=[bag, stop])
    hero = world.spawn(bag, stop)
    assert steps_in(world, hero, "hit") == 6
    assert world.is_in(hero, "shut")


def test_another_machine_of_the_entity_waits_even_with_a_timer_that_is_overdue():
    def poison(*delays):
        ill, dead = State("ill"), State("dead")
        return Machine(
            "poison", states=[ill, dead], transitions=[ill.to(dead).after(d) for d in delays]
        )

    harmless, stop = poison(), hit_stop()
    world = World(machines=[harmless, stop])
    hero = world.spawn(harmless)
    world.step(30)
    world.attach(hero, stop)
    replace_machine(world, poison(0.2))
    assert steps_in(world, hero, "hit") == 6
    assert steps_in(world, hero, "ill") == 1


def test_a_delay_function_that_a_reload_adds_in_a_pause_counts_the_steps_from_then():
    def stop(*transitions):
        return Machine("stop", states=[hit, free], transitions=transitions)

    hit, free = State("hit", Pause()), State("free")
    endless = stop()
    world = World(machines=[endless])
    hero = world.spawn(endless)
    replace_machine(world, stop(hit.to(free).on(Go).after(a_tenth)))
    world.step(6)
    world.send(hero, Go())
    assert world.is_in(hero, "free")


def test_a_condition_keeps_the_time_that_it_waited_in_a_pause_that_ends_with_no_transition():
    waiting, done = State("waiting", child("sign", Pause())), State("done")
    sign = Machine(
        "m", states=[waiting, done], transitions=[waiting.to(done).when(always).after(0.1)]
    )
    full, empty = State("full", Stock()), State("empty")
    shop = Machine("shop", states=[full, empty], transitions=[full.to(empty).on(Go)])
    world = World(machines=[sign, shop])
    hero, trader = world.spawn(sign), world.spawn(shop)
    # To park what is still in use makes the world bring its conditions up to date.
    _in_use = world.get(trader, Stock)
    world.send(trader, Go())
    world.step(4)
    world.despawn(world.child(hero, "sign"))
    assert steps_in(world, hero, "waiting") == 2


def test_a_system_does_not_undo_an_event_that_enters_a_state_again_in_a_pause():
    hit, free = State("hit", Pause()), State("free")
    stop = Machine("stop", states=[hit, free], transitions=[hit.to(hit).on(Go)])

    def hit_and_release(world: World, pause: Pause):
        world.send(hero, Go())
        world.change_state(hero, free)

    world = World(machines=[stop], systems=[hit_and_release])
    hero = world.spawn(stop)
    world.step()
    assert world.is_in(hero, hit)


def test_a_machine_that_has_finished_does_not_take_its_pause_into_a_room():
    """The room is left by a pass-through, which is queued before the machine's end."""

    def furnish(world: World):
        if not made:
            made.append(world.spawn(brief, Owner(house, hall, keep=True)))

    def is_new(world: World) -> bool:
        return world.tick == 0

    made = []
    brief = Machine("brief", states=[State("over", Pause(), final=True)])
    yard = State("yard")
    porch, inside = State("porch", on_enter=furnish), State("inside")
    hall = State("hall", children=[porch, inside])
    routes = [yard.to(hall).on(Go), porch.to(yard).when(is_new), porch.to(inside)]
    rooms = Machine("rooms", states=[yard, hall], transitions=routes)
    world = World(machines=[rooms, brief])
    house = world.spawn(rooms)
    world.send(house, Go())
    world.step()
    world.send(house, Go())
    world.step()
    assert (world.machines(made[0]), world.tick) == ([], 2)
