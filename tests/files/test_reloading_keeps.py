"""What an entity keeps through a reload, and what its conditions see afterwards."""

import parts
from mien import Machine, State, World, child, fresh
from mien.files import Reloader, load_machine, replace_machine
from parts import Back, Cone, Go, Hit, Senses, Swing, Walk, near


def ticks_to(world, entity, state):
    start = world.tick
    while not world.is_in(entity, state) and world.tick < start + 100:
        world.step()
    return world.tick - start


def test_starting_value_from_using_is_kept():
    def guard(frames):
        rest, attack = State("rest"), State("attack", fresh(Swing(frames)))
        return Machine("guard", states=[rest, attack], transitions=[rest.to(attack).on(Go)])

    machine = guard(1)
    world = World(machines=[machine])
    own, usual = world.spawn(machine.using(Swing(7))), world.spawn(machine)
    replace_machine(world, guard(2))
    world.send(own, Go())
    world.send(usual, Go())
    assert (world.get(own, Swing), world.get(usual, Swing)) == (Swing(7), Swing(2))


def test_value_from_using_takes_no_edit_even_if_it_equals_the_template():
    machine = Machine("guard", states=[State("walk", Walk(60))])
    world = World(machines=[machine])
    bob = world.spawn(machine.using(Walk(60)))
    replace_machine(world, Machine("guard", states=[State("walk", Walk(90))]))
    assert world.get(bob, Walk) == Walk(60)


def test_held_goes_on_counting_when_the_file_is_edited(tmp_path):
    path = tmp_path / "guard.toml"
    path.write_text("""
        states = { sleep = {}, alert = {} }
        transitions = [{ from = "sleep", to = "alert", when = "near", held = 0.5 }]
    """)
    machine = load_machine(path, [parts])
    world = World(machines=[machine], rate=10)
    reloader = Reloader(world, path, [parts])
    bob = world.spawn(machine, Senses(near=True))
    world.step(3)
    path.write_text(path.read_text().replace("0.5", "0.8"))
    assert reloader.poll()
    assert ticks_to(world, bob, "alert") == 5


def test_interrupted_timer_keeps_the_time_that_it_had_left():
    def guard(seconds):
        work, done, stunned = State("work"), State("done"), State("stunned")
        transitions = [
            work.to(done).after(seconds),
            work.to(stunned).on(Hit),
            stunned.to(work.resume()).on(Back),
        ]
        return Machine("guard", states=[work, done, stunned], transitions=transitions)

    machine = guard(1)
    world = World(machines=[machine], rate=10)
    bob = world.spawn(machine)
    world.step(4)
    world.send(bob, Hit())
    replace_machine(world, guard(3))
    world.step(20)
    world.send(bob, Back())
    assert ticks_to(world, bob, "done") == 6


def test_conditions_see_a_component_that_the_reload_replaced():
    def guard(*declared):
        sleep, alert = State("sleep", *declared), State("alert")
        return Machine("guard", states=[sleep, alert], transitions=[sleep.to(alert).when(near)])

    machine = guard(Senses(near=False))
    world = World(machines=[machine])
    bob = world.spawn(machine)
    world.step()
    replace_machine(world, guard(Senses(near=True)))
    assert ticks_to(world, bob, "alert") == 1


def test_bound_child_sees_the_component_that_its_owner_swaps_in():
    def is_wide(cone: Cone) -> bool:
        return cone.reach > 100

    def guard():
        calm, wary = State("calm", child("lamp", Cone(50))), State("wary", child("lamp", Cone(200)))
        return Machine("guard", states=[calm, wary], transitions=[calm.to(wary).on(Go)])

    dim, bright = State("dim"), State("bright")
    light = Machine("light", states=[dim, bright], transitions=[dim.to(bright).when(is_wide)])
    machine = guard()
    world = World(machines=[machine, light])
    lamp = world.spawn(light)
    bob = world.spawn(machine.using(child("lamp", lamp)))
    replace_machine(world, guard())
    world.step(2)
    world.send(bob, Go())
    assert ticks_to(world, lamp, "bright") == 1


def test_new_timer_of_a_resumed_state_lasts_at_least_a_tick():
    def guard(timed):
        work, done, stunned = State("work"), State("done"), State("stunned")
        transitions = [work.to(stunned).on(Hit), stunned.to(work.resume()).on(Back)]
        transitions += [work.to(done).after(lambda: 0.1)] if timed else []
        return Machine("guard", states=[work, done, stunned], transitions=transitions)

    def wake(world: World):
        world.send(bob, Back()) if world.tick == 5 else None

    machine = guard(timed=False)
    world = World(machines=[machine], systems=[wake], rate=10)
    bob = world.spawn(machine)
    world.step(5)
    world.send(bob, Hit())
    replace_machine(world, guard(timed=True))
    world.step()
    assert world.states(bob) == ["work"]
    assert ticks_to(world, bob, "done") == 1


def test_bound_child_that_is_gone_does_not_stand_in_the_way():
    def guard(*more):
        calm = State("calm", child("lamp", Cone()), child("torch", Walk()), *more)
        return Machine("guard", states=[calm])

    machine = guard()
    world = World(machines=[machine])
    lamp = world.spawn()
    bob = world.spawn(machine.using(child("lamp", lamp), child("torch", lamp)))
    world.despawn(lamp)
    replace_machine(world, guard(child("lamp", Walk()), Swing(2)))
    assert world.get(bob, Swing) == Swing(2)


def test_timer_added_to_an_interrupted_state_counts_the_time_already_spent_in_it():
    def guard(timed):
        work, done, stunned = State("work"), State("done"), State("stunned")
        transitions = [work.to(stunned).on(Hit), stunned.to(work.resume()).on(Back)]
        transitions += [work.to(done).after(1)] if timed else []
        return Machine("guard", states=[work, done, stunned], transitions=transitions)

    world = World(machines=[machine := guard(timed=False)], rate=10)
    bob = world.spawn(machine)
    world.step(4)
    world.send(bob, Hit())
    replace_machine(world, guard(timed=True))
    world.send(bob, Back())
    assert ticks_to(world, bob, "done") == 6
