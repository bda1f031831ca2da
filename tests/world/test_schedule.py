"""mien's own systems run by themselves, in one order, whatever was imported and when."""

import subprocess
import sys
from dataclasses import dataclass

import pytest

import mien
from mien import (
    Machine,
    MienError,
    Query,
    State,
    World,
    behaviours,
    dumps,
    loads,
    physics,
    prelude,
    required_by,
    scene,
)
from mien.behaviours import MoveTo
from mien.inspect import explain
from mien.physics import Area, Body, Exited
from mien.scene import Lifetime, Position, Tween
from parts import Go

MIENS = [*behaviours.systems, *physics.systems, *scene.systems]


def walker(world):
    lift = Tween(Position, "y", by=60, seconds=1)
    return world.spawn(Position(), Body(2, 2), MoveTo((900, 0), 60), lift)


def test_walker_moves_in_a_world_with_no_systems_as_it_does_with_them_listed():
    worlds = World(), World(systems=MIENS)
    for world in worlds:
        walker(world)
        world.step(30)
    assert worlds[0].get(1, Position).x > 29 and dumps(worlds[0]) == dumps(worlds[1])


@pytest.mark.parametrize(
    ("before", "after", "has_seen"),
    [
        ([], [], (0, 0)),
        (behaviours.systems, [], (0, 0)),
        (physics.systems, [], (1, 0)),
        (scene.systems, [], (1, 1)),
        ([], physics.systems, (0, 0)),
        (physics.systems, scene.systems, (1, 0)),
        (scene.systems, physics.systems, (0, 1)),
    ],
)
def test_one_that_is_left_out_goes_before_the_first_listed_that_follows_it(before, after, has_seen):
    seen = []

    def own(places: Query[Position]):
        seen.extend((round(at.x), round(at.y)) for _, at in places)

    walker(world := World(systems=[*before, own, *after]))
    world.step()
    assert seen == [has_seen] and round(world.get(1, Position).x) == 1


def test_wrong_order_is_refused():
    with pytest.raises(MienError, match=r"physics\.systems before behaviours\.systems"):
        World(systems=[*physics.systems, *behaviours.systems])
    with pytest.raises(MienError, match="which must come first"):
        World(systems=physics.systems[::-1])


@pytest.mark.parametrize("is_late", [False, True])
def test_first_body_that_a_system_spawns_moves_as_any_later_one_does(is_late):
    runs = []

    def shoot(world: World):
        runs.append(world.spawn(Position(), Body(1, 1, vx=60)))

    world = World(systems=[*scene.systems, shoot] if is_late else [shoot])
    world.step(2)
    assert [world.get(e, Position).x for e in runs] == ([1, 0] if is_late else [2, 1])


def test_area_swapped_straight_after_a_load_into_a_new_world_tells_who_has_left():
    small, large = State("small", Area(9, 9)), State("large", Area(20, 20))
    left = State("left")
    moves = [small.to(large).on(Go), large.to(left).on(Exited)]
    machine = Machine("m", states=[small, large, left], transitions=moves)
    old, new = World(machines=[machine]), World(machines=[machine])
    entity, _ = old.spawn(Position(), machine), old.spawn(Position(), Body(1, 1))
    old.step()
    loads(new, dumps(old))
    for world in old, new:
        world.send(entity, Go())
        assert world.states(entity) == ["left"]


def test_world_has_only_the_systems_that_its_components_need():
    entity = (world := World()).spawn(Position(), Lifetime(1))
    assert explain(world, entity).systems == ["expire"]


def test_games_own_required_system_has_to_be_listed():
    @dataclass
    class Drift: ...

    (world := World()).spawn(Drift())
    world.step()
    required_by(Drift, name="drift")(drift := lambda: None)
    with pytest.raises(MienError, match=r"Entity 1's Drift would do nothing.*Add drift"):
        world.step()
    world.despawn(1)
    world.step()
    (world := World(systems=[drift])).spawn(Drift())
    world.step()


GAME = """
import sys
import mien
from mien.net import Session

class Link:
    send = staticmethod(lambda player, data: print(data.hex()))
    receive = list

world = mien.World()
for package in sys.argv[2:]:
    __import__("mien." + package)
mien.load(world, sys.argv[1])
world.step(20)
checksum = world.snapshot().checksum
Session(world, Link(), 1, 2).step([])
print(checksum)
"""


def test_saves_systems_and_matches_do_not_depend_on_imports(tmp_path):
    walker(world := World())
    mien.save(world, tmp_path / "save")
    world.step(20)
    command = [sys.executable, "-c", GAME, tmp_path / "save"]
    orders = [], ["scene", "physics", "behaviours"], ["behaviours"]
    (said,) = {subprocess.check_output([*command, *order], text=True) for order in orders}
    assert said.split()[-1] == str(world.snapshot().checksum)


def test_prelude_has_the_names_of_four_packages_and_does_not_import_arcade():
    names = {name for it in (mien, scene, physics, behaviours) for name in it.__all__}
    assert {name for name in vars(prelude) if name[0] != "_"} == names - {"systems"}
    assert sum(len(it.__all__) for it in (mien, scene, physics, behaviours)) == len(names) + 2
    code = "from mien.prelude import *; import sys; assert 'arcade' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_system_that_is_required_after_its_class_has_come_and_gone_still_has_to_be_listed():
    class Sway: ...

    world = World()
    world.despawn(world.spawn(Sway()))
    world.step()
    required_by(Sway, name="sway")(lambda: None)
    world.step()
    world.spawn(Sway())
    with pytest.raises(MienError, match="Add sway"):
        world.step()
