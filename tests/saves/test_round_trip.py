import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import esper
import pytest

from codec.trips import portrait
from mien import (
    Entity,
    Machine,
    MienError,
    Owner,
    State,
    World,
    child,
    dumps,
    load,
    loads,
    read_note,
    save,
    scene,
)
from mien.scene import Input
from parts import (
    Cone,
    Go,
    Health,
    Position,
    Senses,
    logged,
    near,
    start,
    ticks_until,
)
from saves import game, town

FIXTURE = Path(__file__).parent / "fixtures" / "version-1.json"


def in_new_process(code, *arguments, seed):
    env = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.check_output([sys.executable, "-c", code, *map(str, arguments)], env=env)


def test_save_of_a_loaded_world_has_the_same_bytes_at_every_tick():
    world, other = game.in_play(), game.empty()
    for _ in range(100):
        loads(other, data := dumps(world))
        assert dumps(other) == data
        world.step()


def test_loading_at_every_tick_changes_nothing_about_the_future():
    world, reloaded = game.in_play(), game.in_play()
    for _ in range(150):
        loads(reloaded, dumps(reloaded))
        world.step(), reloaded.step()
    assert dumps(reloaded) == dumps(world)


def test_new_process_with_another_hash_seed_has_the_same_future(tmp_path):
    save(world := game.in_play(), tmp_path / "save")
    world.step(300)
    code = """
import sys, mien
from saves import game, town
mien.load(world := game.empty(), sys.argv[1])
world.step(300)
sys.stdout.buffer.write(mien.dumps(world))
"""
    assert in_new_process(code, tmp_path / "save", seed="123") == dumps(world)


STUN = """
from mien import Machine, State, World
ends = []
stunned = State("stunned", on_exit=lambda: ends.append(world.tick))
idle = State("idle")
machine = Machine("m", states=[stunned, idle], transitions=[stunned.to(idle).after(1.0)])
world = World(machines=[machine])
import sys, mien
if sys.argv[2] == "save":
    world.spawn(machine)
    world.step(24)
    mien.save(world, sys.argv[1])
else:
    mien.load(world, sys.argv[1])
    world.step(200)
    print(ends)
"""


def test_stun_saved_part_way_ends_once_on_time_in_a_new_process(tmp_path):
    in_new_process(STUN, tmp_path / "save", "save", seed="1")
    assert json.loads(in_new_process(STUN, tmp_path / "save", "load", seed="2")) == [24 + 36]


def test_parked_target_is_the_loaded_player():
    @dataclass
    class Pursuit:
        target: Entity | None = None

    states = [State("chase", Pursuit()), State("idle")]
    world, guard = start(states, types=[Health])
    world.despawn(world.spawn())
    world.get(guard, Pursuit).target = world.spawn(Health(7))
    world.change_state(guard, "idle")
    other, _ = start(states, types=[Health])
    loads(other, dumps(world))
    other.change_state(guard, "chase")
    assert other.get(other.get(guard, Pursuit).target, Health) == Health(7)


def test_loading_replaces_the_contents_runs_no_hooks_and_keeps_the_next_id():
    log = []
    world, e = start([State("a", **logged(log, "a")), State("b", **logged(log, "b"))])
    world.despawn(world.spawn())
    data = dumps(world)
    world.change_state(e, "b")
    later = world.spawn(Position())
    assert world.query(Position)
    log.clear()
    loads(world, data)
    assert (log, world.states(e), world.query(Position)) == ([], ["a"], [])
    assert esper.get_component(Position) == [] and not world.exists(later)
    assert world.spawn() == later


def test_held_condition_keeps_its_progress():
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(near).held(1.0)], Senses(True))
    world.step(40)
    loads(world, dumps(world))
    assert ticks_until(world, e, b) == 20


def test_field_that_holds_the_worlds_generator_still_does_after_a_load():
    world = game.empty()
    source = world.random
    loads(world, dumps(game.in_play()))
    own, other = world.get(6, game.Bag).items
    assert own is world.random is source and other is not source


def test_component_filed_under_an_esper_type_alias_stays_there():
    class Armour(Health): ...

    world = World(types=[Health, Armour])
    esper.add_component(e := world.spawn(), Armour(5), type_alias=Health)
    loads(world, dumps(world))
    assert world.get(e, Health) == Armour(5)


def test_world_whose_states_were_edited_through_esper_is_not_saved():
    world, e = start([State("a", Health())])
    esper.remove_component(e, Health)
    with pytest.raises(MienError, match=r"edited through esper.*entity 1 lacks its Health"):
        dumps(world)


@pytest.mark.parametrize("call", [dumps, lambda world: loads(world, b"")])
def test_saving_or_loading_in_a_tick_or_a_hook_is_an_error_that_points_to_after_tick(call):
    def too_soon(world: World):
        call(world)

    with pytest.raises(MienError, match=r"middle of a tick.*after_tick"):
        World(systems=[too_soon]).step()
    with pytest.raises(MienError, match=r"middle of a tick.*after_tick"):
        start([State("a", on_enter=too_soon)])


def test_system_can_ask_for_a_save_and_a_hook_for_a_load_at_the_ticks_end(tmp_path):
    def autosave(world: World):
        if world.tick == 2:
            world.after_tick(lambda: save(world, tmp_path / "save"))

    def retry(world: World):
        world.after_tick(lambda: load(world, tmp_path / "save"))

    alive, dead = State("alive"), State("dead", on_enter=retry)
    world, e = start([alive, dead], [alive.to(dead).on(Go)], systems=[autosave])
    world.step(10)
    world.send(e, Go())
    assert (world.tick, world.states(e)) == (3, ["alive"])


def test_loading_one_world_leaves_another_alone():
    world, other = game.in_play(), World(machines=[Machine("m", states=[State("a")])])
    data = dumps(world)
    loads(other, dumps(other))
    assert dumps(world) == data


def test_version_1_save_still_loads():
    load(world := game.empty(), FIXTURE)
    lamp, player, chest, stunned, eyes = 2, 3, 5, 7, 8
    assert world.tick == 36 and world.random.random() == 0.9820766375385342
    assert portrait(world.get(chest, game.Bag).items) == portrait(game.treasures())
    assert (world.get(chest, game.Spot), world.get(chest, Owner)) == ((3, 4), Owner(player))
    assert world.get(6, game.Bag).items[0] is world.random and not world.exists(4)
    assert world.get(world.resources, game.Score) == game.Score(2)
    assert world.get(world.resources, Input).held == {"right"}
    assert world.states(world.resources) == ["calm"]
    assert (world.states(player), world.child(player, "lamp")) == (["down", "glow"], lamp)
    assert (world.states(stunned), world.child(stunned, "eyes")) == (["hurt"], eyes)
    assert world.time_in(stunned, "hurt") == 7 / 60
    assert world.parked(stunned, "patrol", game.Route) == game.Route([0, 400])
    assert world.parked(stunned, "chase", game.Pursuit) == game.Pursuit(stunned)
    assert world.parked(stunned, "attack", game.Swing) == game.Swing(14)
    ((spark, _, owner),) = world.query(game.Spark, Owner)
    assert owner == Owner(12, "guard.chase")
    assert ticks_until(world, 10, "chase") == 1  # held for 11 of 12 ticks
    assert ticks_until(world, stunned, "attack") == 16 and not world.exists(spark)
    assert ticks_until(world, stunned, "sleep") == 16
    assert ticks_until(world, player, "up") == 20
    assert world.states(player) == ["running", "arms", "glow"]
    assert world.spawn() > 19


def test_version_2_save_still_loads():
    (world := game.composed()).step(100)
    load(world, FIXTURE.with_name("version-2.json"))
    fighter, sleeper = 2, 3
    seal, namespace = world.get(fighter, game.Bag).items
    assert seal is game.SEAL and [*vars(namespace)] == ["b", "a"]
    assert world.resource(game.Score).points == 2.5 and not world.exists(sleeper)
    world.step(14)
    assert world.get(fighter, game.Walk).speed == 9
    world.step()
    assert world.machines(fighter) == [] and world.get(fighter, game.Walk).speed == 2
    world.change_state(world.resources, "hall")
    assert ticks_until(world, sleeper, "sleep") == 20


def test_version_3_save_still_loads_and_its_walkers_go_on():
    load(world := town.empty(), path := FIXTURE.with_name("version-3.json"))
    assert (world.tick, read_note(path)) == (40, "By the well")
    assert [world.states(e) for e in (3, 4, 5)] == [["patrol"], ["chase"], ["step 2"]]
    assert world.get(10, scene.Sprite).image == "/opt/town/art/sign.png"
    world.step(240)
    assert world.states(3) == world.states(4) == ["wait"] and not world.exists(10)
    places = {e: (round(at.x), round(at.y)) for e, at in world.query(scene.Position)}
    assert [places[e] for e in (2, 5, 6, 7, 8, 9)] == [
        (184, 100),
        (330, 100),
        (38, 38),
        (299, 124),
        (260, 38),
        (337, 60),
    ]


def test_save_loads_after_entering_a_state_whose_child_entity_is_gone():
    a, b = State("a", child("eyes", Cone())), State("b")
    world, e = start([a, b])
    world.change_state(e, b)
    world.despawn(world.child(e, "eyes"))
    world.change_state(e, a)
    loads(world, dumps(world))
    assert world.states(e) == ["a"]
