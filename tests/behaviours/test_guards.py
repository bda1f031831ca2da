"""Sight, and a whole guard whose future is exact."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from guards import build, guard
from levels import Player, box, level
from mien import Machine, State, child, dumps, loads
from mien.behaviours import Chase, Patrol, Sight, Target, near_target
from mien.files import load_machine
from mien.physics import Solid
from mien.scene import Facing, Heading, Position
from mien.testing import assert_path, assert_same_future

WALL = ["..........", ".....#....", ".....#....", ".....#....", ".........."]


def test_sight_finds_the_nearest_that_is_in_reach_and_not_behind_a_wall():
    world = level(WALL)
    box(world, 140, 80, Sight(100, Player), target := Target(), Player())
    hidden, far, near = (box(world, x, 80, Player())[0] for x in (205, 40, 60))
    world.step()
    assert target == Target(near, True, (60, 80))
    world.despawn(near)
    world.step()
    assert target == Target(far, True, (40, 80))
    world.get(far, Position).x -= 1
    world.step()
    assert target == Target(far, False, (40, 80))
    world.despawn(far)
    world.step()
    assert target == Target(None, False, (40, 80))
    assert world.exists(hidden)


@pytest.mark.parametrize(
    ("turned", "sees"),
    [(Heading(0), True), (Heading(-16), False), (Heading(435), True), (Facing(-1), False)],
)
def test_cone_goes_by_heading_or_facing(turned, sees):
    world = level()
    world.spawn(Position(), Sight(200, Player, angle=120), target := Target(), turned)
    box(world, 50, 50, Player(), Solid())
    world.step()
    assert target.visible == sees


def test_eyes_can_be_a_child_and_a_state_without_them_sees_nothing():
    states = [State("awake", child("eyes", Sight(99, Player))), State("asleep")]
    world = level(machines=[machine := Machine("m", states=states)])
    e, _ = world.spawn(at := Position(), machine, target := Target()), box(world, 50, 0, Player())
    world.step()
    assert [near_target(distance)(at, target) for distance in (49, 50)] == [False, True]
    world.change_state(e, "asleep")
    world.step()
    assert (target.visible, target.last_seen) == (False, (50, 0))


def test_guard_patrols_chases_searches_and_goes_back():
    world = level(WALL, [guard])
    e, at, _ = box(world, 48, 80, guard, Target())
    hero, there, _ = box(world, 280, 80, Player())
    with assert_path(world, e, "chase", "search", "patrol"):
        world.step(30)
        there.x, there.y = 180, 144
        world.step(2)
        world.despawn(hero)
        world.step(300)
    assert (at.x, at.y) == (180, 144)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
@pytest.mark.parametrize("obstacle", ["shut door", "swinging door", "slit"])
def test_manuals_guard_goes_back_to_his_patrol_when_he_cannot_get_there(page, obstacle):
    text = (Path(__file__).parents[2] / page).read_text("utf-8")
    code = next(it for it in re.findall(r"```python\n(.*?)```", text, re.S) if "Chase(" in it)
    exec("from mien.prelude import *\n" + code, names := {"Player": Player})
    world = level(["########", "#......#", "########"], [names["guard"]])
    mind = names["guard"].using(Patrol(70, [(48, 48), (80, 48)]))
    bob, at, _ = box(world, 48, 48, Target(), Heading(), mind)
    thief = world.spawn(Position(208, 48), names["Player"]())
    world.step(2)
    y, height = (58, 12) if obstacle == "slit" else (48, 32)
    door = box(world, 176, y, Solid(), size=(32, height))[0]
    if obstacle == "slit":  # he can see through it, and keeps at it for as long as he does
        world.step(600)
        assert world.is_in(bob, "chase")
    world.despawn(thief)
    for _ in range(10):
        if obstacle == "swinging door":
            world.add(door, Position(176, 500))
            world.step(16)
            world.add(door, Position(176, 48))
            at.x = min(at.x, 100)  # he never quite gets through
        world.step(60)
    assert world.is_in(bob, "patrol") and at.x < 160


def test_machine_file_can_name_what_is_sensed(tmp_path):
    (path := tmp_path / "m.toml").write_text(
        'name = "m"\n[states.a.components]\nSight = { reach = 5, senses = "Player" }\n'
    )
    machine = load_machine(path, [{"Sight": Sight, "Player": Player}])
    world = level(machines=[machine])
    assert world.get(world.spawn(machine), Sight) == Sight(5, Player)


def test_save_at_any_tick_has_the_same_future():
    assert_same_future(build, 100, every=11, horizon=20)


def test_many_that_start_a_chase_at_once_take_turns_the_same_way_after_a_load():
    def start():
        rows = [
            "".join("#" if c % 8 == 4 and r % 16 else "." for c in range(120)) for r in range(120)
        ]
        world = level(rows)
        for n in range(200):
            box(
                world, 16 + n % 4 * 32, 16 + n // 4 * 64, Chase(100), Target(last_seen=(3800, 3800))
            )
        return world

    world, waiting, saves = start(), [], []
    while not waiting or waiting[-1]:
        saves.append(dumps(world))
        world.step()
        waiting.append(sum(chase.asked is not None for _, chase in world.query(Chase)))
    assert waiting[0] > 150
    assert 5 < len(waiting) < 120
    for tick in (1, 2, len(saves) // 2):
        loads(other := start(), saves[tick])
        other.step(len(saves) - tick)
        assert dumps(other) == dumps(world)


def test_new_process_has_the_same_future(tmp_path):
    world, path = build(), tmp_path / "save.json"
    world.step(101)
    path.write_bytes(dumps(world))
    world.step(200)
    code = (
        "import sys, mien, guards; w = guards.build(); mien.load(w, sys.argv[1]); w.step(200);"
        "mien.save(w, sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", code, path], cwd=Path(__file__).parents[1], check=True)
    assert path.read_bytes() == dumps(world)
