"""Machines that come and go while an entity lives."""

import gc
import random
import threading
import weakref

import esper
import pytest

from mien import (
    Change,
    Entity,
    Machine,
    MienError,
    Migration,
    Owner,
    Query,
    Recorder,
    Replay,
    Rewind,
    State,
    World,
    child,
    dumps,
    loads,
)
from mien.files import replace_machine
from mien.inspect import explain
from mien.machines.charts import MAX_SPARE
from parts import Cone, Go, Health, Route, Senses, Swing, Walk, logged, near, ticks_until


def effect(name, *components, seconds=1, **hooks):
    on, over = State(f"{name} on", *components, **hooks), State(f"{name} over", final=True)
    return Machine(name, states=[on, over], transitions=[on.to(over).after(seconds)])


def guard_of(log=None):
    patrol, rest = (
        State("patrol", Route(), Cone(), **logged([] if log is None else log, "patrol")),
        State("rest"),
    )
    return Machine(
        "guard",
        states=[patrol, rest],
        transitions=[patrol.to(rest).after(2), rest.to(patrol).on(Go)],
    )


haste, slow, blind = (
    effect("haste", Walk(120)),
    effect("slow", Walk(30), seconds=2),
    effect("blind", Cone(0)),
)


def world_with(*machines, **options):
    return World(machines=[haste, slow, blind, *machines], rate=10, types=[Health], **options)


def test_attached_machine_is_the_last_region_and_disturbs_no_other():
    guard, poison = guard_of(log := []), effect("poison", Swing(), **logged(log, "poison"))
    world = world_with(guard, poison)
    e = world.spawn(guard)
    route = world.get(e, Route)
    world.step(5)
    world.attach(e, poison)
    assert (world.machines(e), world.states(e)) == (["guard", "poison"], ["patrol", "poison on"])
    world.step(10)
    assert world.machines(e) == ["guard"] and not world.has(e, Swing)
    assert world.get(e, Route) is route and ticks_until(world, e, "rest") == 5
    assert log == ["+patrol", "+poison", "-poison", "-patrol"]


def test_covers_come_and_go_in_any_order_and_the_entitys_own_comes_back():
    world = world_with(guard := guard_of())
    e = world.spawn(Walk(61), guard)
    world.get(e, Cone).reach = 7
    for machine in (slow, blind, haste):
        world.attach(e, machine)
    assert world.query(Walk, Cone) == [(e, Walk(120), Cone(0))]
    assert "Walk(speed=61) its own, covered" in str(explain(world, e))
    world.detach(e, slow)
    assert world.get(e, Walk) == Walk(120)
    world.step(10)
    assert world.query(Walk, Cone) == [(e, Walk(61), Cone(7))]


def test_own_component_is_covered_only_while_a_state_declares_its_type():
    idle, fast = State("idle"), State("fast", Walk(200))
    boots = Machine(
        "boots", states=[idle, fast], transitions=[idle.to(fast).on(Go), fast.to(idle).on(Go)]
    )
    world = world_with(boots)
    e = world.spawn()
    world.attach(e, boots)
    world.add(e, Walk(5))
    speeds = []
    for _ in range(4):
        world.send(e, Go())
        loads(world, dumps(world))
        speeds.append(world.get(e, Walk).speed)
    assert speeds == [200, 5, 200, 5]
    world.remove(e, Walk)
    world.send(e, Go())
    with pytest.raises(MienError, match=r"it belongs to boots\.fast"):
        world.remove(e, Walk)
    world.send(e, Go())
    assert not world.has(e, Walk)


@pytest.mark.usefixtures("bare_esper")
def test_entity_that_esper_made_can_hand_its_component_over():
    drive, wait = State("drive", Walk()), State("wait")
    bus = Machine(
        "bus", states=[drive, wait], transitions=[drive.to(wait).on(Go), wait.to(drive).on(Go)]
    )
    e = esper.create_entity(walk := Walk(7), Health())
    world = World(machines=[bus], adopt=True)
    world.attach(e, bus.using(walk))
    world.send(e, Go())
    assert not esper.has_component(e, Walk)
    world.send(e, Go())
    assert world.get(e, Walk) == Walk(7)
    world.detach(e, bus)
    assert esper.components_for_entity(e) == (Health(),) and world.states(e) == []


def test_attaching_again_starts_afresh_and_detaching_drops_all_that_it_had():
    def summon(world: World, entity: Entity):
        world.spawn(Health(), Owner(entity, "aura on"))

    aura = effect(
        "aura", Swing(), child("glow", Cone()), on_enter=summon, on_exit=lambda: log.append(1)
    )
    world, log = world_with(aura), []
    e = world.spawn()
    world.attach(e, aura)
    world.get(e, Swing).frames = 3
    world.step(6)
    world.attach(e, aura.using(child("glow", Cone(9))))
    assert (world.get(e, Swing), world.time_left(e, "aura on"), log) == (Swing(), 1, [1])
    assert len(world.query(Health)) == 1 and [c for _, c in world.query(Cone)] == [Cone(9)]
    for _ in range(2):
        world.detach(e, "aura")
    assert (world.query(Owner), world.machines(e), log) == ([], [], [1, 1])


def test_machine_that_it_was_spawned_with_can_be_detached():
    world = world_with(guard := guard_of())
    e = world.spawn(guard, haste)
    world.step(4)
    world.detach(e, guard)
    assert not world.has(e, Route) and world.time_left(e, "haste on") == 0.6


def test_bound_child_outlives_a_detached_machine():
    world = world_with(torch := effect("torch", child("lamp", Cone())))
    e, lamp = world.spawn(), world.spawn(Health())
    world.attach(e, torch.using(child("lamp", lamp)))
    assert world.has(lamp, Cone)
    world.step(10)
    assert world.exists(lamp) and not world.has(lamp, Cone)
    world.add(lamp, Cone())
    with pytest.raises(MienError, match="Cannot bind the child 'lamp'"):
        world.attach(e, torch.using(child("lamp", lamp)))


def test_in_a_system_both_wait_and_later_calls_can_name_the_new_states():
    two = Machine("two", states=[State("a"), State("b", Swing())])
    seen = []

    def system(rows: Query[Health], world: World):
        for e, _ in rows:
            world.detach(e, haste)
            world.attach(e, two)
            world.change_state(e, "b")
            world.spawn(Cone(), Owner(e, "a"))
            seen.append(world.machines(e))

    world = world_with(two, systems=[system, lambda: seen.append(len(world.query(Cone)))])
    e = world.spawn(Health(), haste)
    world.step()
    assert seen == [["haste"], 1] and world.states(e) == ["b"] and world.query(Cone) == []


def test_condition_of_a_machine_attached_in_a_tick_waits_for_the_systems_to_see_it():
    a, b = State("a"), State("b")
    quick = Machine("quick", states=[a, b], transitions=[a.to(b).when(near)])
    world = world_with(quick, systems=[lambda: world.attach(e, quick) if world.tick == 0 else None])
    e = world.spawn(Senses(near=True))
    assert ticks_until(world, e, b) == 2


def test_exit_hooks_write_to_the_cover_does_not_reach_the_entitys_own():
    def tire(world: World, entity: Entity):
        world.add(entity, Walk(0))

    world = world_with(rush := effect("rush", Walk(99), on_exit=tire))
    for end in (lambda: world.step(10), lambda: world.detach(e, rush)):
        world.attach(e := world.spawn(Walk(5)), rush)
        end()
        assert world.get(e, Walk) == Walk(5)


def test_attach_that_cannot_cover_changes_nothing():
    world = world_with(aura := effect("aura", Walk(), child("glow", Cone())), guard := guard_of())
    e = world.spawn(walk := Walk(threading.Lock()), guard)
    with pytest.raises(MienError, match=r"Cannot park Walk\.speed"):
        world.attach(e, aura)
    assert world.get(e, Walk) is walk and world.machines(e) == ["guard"] and not world.query(Owner)
    assert ticks_until(world, e, "rest") == 20


def test_exit_hook_that_raises_keeps_a_machine_unless_it_has_finished():
    end = State("end", final=True, on_exit=lambda: 1 / 0)
    world = world_with(
        bad := Machine("bad", states=[State("on", on_exit=lambda: [][0] if fails else 0), end])
    )
    world.attach(e := world.spawn(), bad)
    fails = True
    with pytest.raises(IndexError):
        world.detach(e, bad)
    assert world.states(e) == ["on"]
    fails = False
    with pytest.raises(ZeroDivisionError):
        world.change_state(e, end)
    assert world.machines(e) == []


def test_observers_and_hooks_are_told_the_cause():
    def note(change: Change):
        hooks.append((change.cause, change.left, change.entered))

    world, seen, hooks = world_with(odd := effect("odd", on_enter=note, on_exit=note)), [], []
    e = world.spawn()
    world.observe(lambda change: seen.append((change.cause, change.machines)))
    world.attach(e, odd), world.detach(e, odd)
    assert seen == [("attach", ("odd",)), ("detach", ("odd",))]
    assert hooks == [("attach", (), ("odd on",)), ("detach", ("odd on",), ())]


def test_world_wide_machine_gives_resources():
    world = world_with()
    world.attach(world.resources, haste)
    loads(world, dumps(world))
    assert world.resource(Walk) == Walk(120) and world.machines(world.resources) == ["haste"]


def test_state_of_a_machine_that_is_not_attached_is_just_not_active():
    world = world_with()
    e = world.spawn()
    assert not world.is_in(e, "haste on") and world.time_left(e, haste.states[0]) is None
    world.attach(e, slow)
    with pytest.raises(MienError, match="Did you mean 'slow on'"):
        world.is_in(e, "slow no")


def test_mistakes_say_the_remedy():
    world = world_with()
    e = world.spawn()
    for call in (world.attach, world.detach):
        with pytest.raises(MienError, match=r"not given the machine 'new'.*machines=\["):
            call(e, effect("new"))
    with pytest.raises(MienError, match="Did you mean 'haste'"):
        world.detach(e, "hast")
    with pytest.raises(MienError, match="takes a Machine"):
        world.attach(e, Walk())
    with pytest.raises(MienError, match="Entity 9 does not exist"):
        world.attach(9, haste)


def test_rewind_and_replay_follow(tmp_path):
    world = world_with()
    e = world.spawn(Walk(5))
    rewind = Rewind(world, interval=0.1)
    with Recorder(world, tmp_path / "run", checkpoint=0.1):
        world.step(2)
        world.attach(e, haste)
        world.step(20)
        rewind.go_to(7)
        assert world.get(e, Walk) == Walk(120) and world.time_left(e, "haste on") == 0.5
        world.attach(e, slow)
        world.step(8)
    Replay(other := world_with(), tmp_path / "run").play()
    assert dumps(other) == dumps(world)


@pytest.mark.parametrize("how", ["reload", "load"])
@pytest.mark.parametrize(
    ("parts", "walk", "health"), [([Health(9)], 5, 9), ([Walk(120), Health(9)], 120, 9), ([], 5, 1)]
)
def test_edit_covers_and_uncovers_the_entitys_own(how, parts, walk, health):
    world = World(machines=[haste], types=[Health])
    world.attach(e := world.spawn(Walk(5), Health(1)), haste)
    new = effect("haste", *parts)
    if how == "reload":
        replace_machine(world, new)
    else:
        data, removed = dumps(world), [] if Walk(120) in parts else ["haste.haste on.Walk"]
        world = World(machines=[new], types=[Walk, Health], migration=Migration(removed=removed))
        loads(world, data)
    assert world.query(Walk, Health) == [(e, Walk(walk), Health(health))]
    world.step(60)
    assert world.query(Walk, Health) == [(e, Walk(5), Health(1))]


def test_effect_that_a_release_removes_gives_the_own_component_back():
    world = world_with()
    world.attach(e := world.spawn(Walk(5)), haste)
    later = World(types=[Walk], rate=10, migration=Migration(version=2, removed=["haste"]))
    loads(later, dumps(world))
    assert later.get(e, Walk) == Walk(5) and later.machines(e) == []


def test_charts_of_combinations_that_are_over_are_let_go():
    effects = [effect(f"e{n}") for n in range(8)]
    world, chance, charts = World(machines=effects), random.Random(0), weakref.WeakSet()
    e = world.spawn()
    for _ in range(8 * MAX_SPARE):
        world.attach(e, chance.choice(effects))
        charts.add(world._engine.states[e].chart)
    gc.collect()
    assert MAX_SPARE / 2 < len(charts) <= 3 * MAX_SPARE


def test_exit_hooks_write_does_not_reach_a_lone_machine_that_starts_again():
    def tire(world: World, entity: Entity):
        world.add(entity, Walk(1))

    hurry = Machine("hurry", states=[State("on", Walk(9), on_exit=tire)])
    world = World(machines=[hurry])
    e = world.spawn()
    for _ in range(2):
        world.attach(e, hurry)
    assert world.get(e, Walk) == Walk(9)


@pytest.mark.parametrize("place", ["between ticks", "system", "hook"])
def test_add_after_attach_replaces_the_new_machines_component(place):
    def hurry(world: World):
        world.attach(e, haste)
        world.add(e, Walk(5))

    walker = Machine("walker", states=[State("walk", Walk(60))])
    bell = Machine("bell", states=[State("ring", on_enter=hurry)])
    world = world_with(walker, bell, systems=[hurry] if place == "system" else [])
    e = world.spawn(walker)
    for _ in range(2):  # the second time starts it again
        if place == "between ticks":
            hurry(world)
        elif place == "hook":
            world.spawn(bell)
        world.step()
        assert world.get(e, Walk) == Walk(5)
    world.detach(e, haste)
    assert world.get(e, Walk) == Walk(60)


def test_add_that_a_waiting_restart_leaves_parked_is_an_error():
    def restart(world: World):
        world.attach(e, gait.using(child("legs", legs)))
        world.add(legs, Walk(5))

    gait = Machine("gait", states=[State("stand"), State("walk", child("legs", Walk(60)))])
    world = world_with(gait, systems=[restart])
    legs = world.spawn()
    e = world.spawn(gait.using(child("legs", legs), start="walk"))
    with pytest.raises(MienError, match=r"belongs to gait\.walk, and is parked"):
        world.step()
    assert world.parked(e, "walk", Walk) == Walk(60)


def test_exit_hooks_add_is_at_once_and_is_watched_while_it_is_live():
    def tire(world: World, entity: Entity):
        world.add(entity, Walk(1))
        seen.append(world.get(entity, Walk).speed)

    world, seen = world_with(rush := effect("rush", Walk(9), on_exit=tire)), []
    world.watch(Walk, added=lambda entity, _: seen.append(world.get(entity, Walk).speed))
    world.despawn(world.spawn(rush))
    assert seen == [9, 1, 1]
