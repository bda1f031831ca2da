"""Ctrl-C, `sys.exit`, and errors in `after_tick` functions."""

import sys
from itertools import count

import pytest

import mien
from mien import MienError, Query, Recorder, Replay, State, World, child, dumps, loads
from parts import Cone, Health, Hit, Route, Walk, start


def test_one_after_tick_function_that_raises_does_not_stop_the_others(tmp_path):
    def rules(world: World):
        if world.tick == 0:
            world.after_tick(lambda: mien.load(world, tmp_path / "missing.json"))
            world.after_tick(lambda: world.spawn())
            world.after_tick(lambda: ran.append(world.tick))

    world, ran = World(systems=[rules]), []
    with pytest.raises(FileNotFoundError):
        world.step()
    assert ran == [1] and world.exists(1)
    world.step()
    assert ran == [1]


def hazardous(stop):
    """The first tick queues one call of each kind, and is then cut short."""
    armed = [stop]

    def hazard(heroes: Query[Health], world: World):
        for e, _ in heroes if armed else ():
            world.send(e, Hit())
            world.spawn(Walk())
            world.after_tick(lambda: world.despawn(1))
            raise armed.pop()

    alive, dead = State("alive", Health()), State("dead")
    return start([alive, dead], [alive.to(dead).on(Hit)], systems=[hazard], types=[Walk])


@pytest.mark.parametrize("way", ["load", "restore"])
def test_no_call_from_an_interrupted_tick_survives_a_load(way):
    world, e = hazardous(KeyboardInterrupt)
    data, snapshot = dumps(world), world.snapshot()
    with pytest.raises(KeyboardInterrupt):
        world.step()
    loads(world, data) if way == "load" else world.restore(snapshot)
    world.step()
    assert world.states(e) == ["alive"] and world.query(Walk) == [] and world.spawn() == 2


def test_interrupted_tick_cannot_be_saved_or_stepped():
    world, _ = hazardous(KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        world.step()
    for attempt in (dumps, World.snapshot, World.step):
        with pytest.raises(MienError, match=r"a tick was interrupted.*Load a save"):
            attempt(world)


def test_game_that_calls_exit_in_a_system_can_save_on_its_way_out():
    world, _ = hazardous(SystemExit)
    with pytest.raises(SystemExit):
        world.step()
    loads(world, dumps(world))
    assert len(world.query(Walk)) == 1


def test_recording_of_an_interrupted_game_plays_up_to_the_last_whole_tick(tmp_path):
    def stop(world: World):
        if world.tick == 5 and recording:
            raise KeyboardInterrupt

    world, recording = World(systems=[stop]), True
    with pytest.raises(KeyboardInterrupt), Recorder(world, tmp_path / "run"):
        world.step(10)
    recording = False
    Replay(world := World(systems=[stop]), tmp_path / "run").play()
    assert world.tick == 5


def busy_world():
    def walk(rows: Query[Route], world: World):
        for e, route in rows:
            route.index += 1
            world.despawn(world.spawn(Walk(e)))

    a, b = State("a", Route(), Walk(1), child("eyes", Cone())), State("b", Walk(2), Health())
    world, _ = start([a, b], [a.to(b).after(0), b.to(a).when(lambda: True)], systems=[walk])
    world.step(4)
    return world


def interrupt_at(moment, action):
    """As Ctrl-C does, at the start of a function or on the return from one. False if too late."""
    moments = count()

    def profiler(frame, event, argument):
        if event in ("call", "c_return") and next(moments) == moment:
            raise KeyboardInterrupt

    try:
        sys.setprofile(profiler)
        action()
        sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    return next(moments) > moment  # Python swallows one that is raised in a finalizer


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_at_any_moment_gives_a_right_save_or_says_so_and_a_load_recovers():
    world = busy_world()
    saves = [dumps(world)] + [(world.step(), dumps(world))[1] for _ in range(2)]
    outcomes = set()
    for moment in count():
        loads(world, saves[0])
        world.step(2)
        assert dumps(world) == saves[2]
        loads(world, saves[0])
        if not interrupt_at(moment, lambda: world.step(2)):
            break
        try:
            assert dumps(world) in saves
            outcomes.add("saved")
        except MienError as error:
            assert "a tick was interrupted" in str(error)
            outcomes.add("must load")
            with pytest.raises(MienError, match="Cannot step a world: a tick was interrupted"):
                world.step()
    assert outcomes == {"saved", "must load"} and moment > 100
