"""What keeps snapshots and recordings from stalling a frame."""

import gc
from dataclasses import dataclass, field
from random import Random

import pytest

from mien import Machine, Recorder, Rewind, State, World, dumps, loads


@dataclass(slots=True)
class Spot:
    x: object = 0


@dataclass(slots=True)
class Walker(Spot):
    way: list = field(default_factory=list)
    goal: object = None


def test_recorder_leaves_no_copy_of_the_world_for_the_garbage_collector(tmp_path):
    world = World(types=[Spot, Walker])
    world.spawn(Walker("the only one"))
    gc.collect()
    gc.disable()
    try:
        with Recorder(world, tmp_path / "game.replay", checkpoint=0.1):
            world.step(30)
        assert sum(type(it) is Walker and it.x == "the only one" for it in gc.get_objects()) == 1
    finally:
        gc.enable()


@pytest.mark.parametrize("seed", range(20))
def test_snapshot_of_many_with_slots_and_lists_restores_what_a_save_holds(seed):
    random, world = Random(seed), World(types=[Spot, Walker])
    goals = random.sample([None, 1, 1.0, True, "a", (1, 2), Spot], 2)
    walkers = [Walker(n, [(n, 0.5)] * (n % 3), random.choice(goals)) for n in range(12)]
    first, second = random.sample(walkers, 2)
    match seed % 5:
        case 1:
            first.way = second.way
        case 2:
            first.goal = second.way
        case 3:
            first.way.append([seed])
        case 4:
            del first.goal
    for walker in walkers:
        world.spawn(walker)
    saved, snapshot = dumps(world), world.snapshot()
    for walker in walkers:
        for step in walker.way:
            step *= 2
        walker.way.append(0)
    world.restore(snapshot)
    assert dumps(world) == saved
    loads(world, saved)
    assert world.snapshot().checksum == snapshot.checksum
    assert world.snapshot().count_objects() == snapshot.count_objects()


def test_size_of_a_rewind_does_not_drift():
    on, off = State("on", Spot()), State("off")
    lamp = Machine("lamp", states=[on, off], transitions=[on.to(off).after(0.2)])
    rewind = Rewind(world := World(machines=[lamp]), seconds=0)
    for n in range(30):
        world.spawn(Walker(n, [n] * 99), lamp)
        world.step(6)
    assert rewind.size == pytest.approx(world.snapshot().size(), rel=0.01)
