"""A game that goes through a set has the same future after a load, a rewind and in a replay."""

import os
import subprocess
import sys
from dataclasses import dataclass, field
from typing import NamedTuple

import esper
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mien import Machine, MienError, Query, Recorder, Replay, Rewind, State, World, dumps, loads
from mien.scene import Input, feed
from mien.testing import assert_same_future
from parts import Health


@dataclass(frozen=True)
class Cell:
    x: int


@dataclass
class Tower:
    ids: set = field(default_factory=set)
    cells: dict = field(default_factory=lambda: {"near": [set()]})
    fixed: tuple = (frozenset(),)
    spare: set = field(default_factory=set)
    shots: int = 0


def churn(towers: Query[Tower], world: World):
    """Every kind of set gains and loses members, and its order decides `shots`."""
    for _, tower in towers:
        n = world.random.randrange(-3, 200)
        cells, (fixed,) = tower.cells["near"][0], tower.fixed
        tower.ids.add(n)
        tower.spare.add(n)
        cells.update([(n % 5 - 3, n % 7), Cell(n)])
        firsts = [next(iter(members)) for members in (tower.ids, cells, fixed or {0})]
        if world.tick % 4:
            tower.ids.discard(firsts[0])
            cells.discard(firsts[1])
            firsts.append(tower.spare.pop())
        tower.fixed = ((fixed | {n}) - {firsts[2]} if len(fixed) > 9 else fixed | {n},)
        tower.shots = hash((tower.shots, *firsts)) % 10**9


def build():
    machine = Machine(
        "m",
        states=[a := State("a", Tower()), b := State("b")],
        transitions=[a.to(b).after(0.7), b.to(a).after(0.1)],
    )
    world = World(machines=[machine], systems=[churn])
    world.spawn(Tower())
    world.spawn(machine)
    return world


def future(world, ticks=40):
    world.step(ticks)
    return dumps(world)


@settings(max_examples=25)
@given(st.integers(1, 150), st.permutations(["save", "snapshot"]))
def test_saver_loader_and_restorer_have_one_future(tick, order):
    world, other = build(), build()
    world.step(tick)
    kept = {name: dumps(world) if name == "save" else world.snapshot() for name in order}
    expected = future(world)
    loads(other, kept["save"])
    assert future(other) == expected
    for _ in range(2):
        world.restore(kept["snapshot"])
        assert future(world) == expected


def test_large_set_that_changes_now_and_then_has_one_future_too():
    world, other = build(), build()
    world.get(1, Tower).ids.update(range(0, 90_000, 37))
    for _ in range(3):
        world.snapshot()
        snapshot, data = world.snapshot(), dumps(world)
        expected = future(world)
        loads(other, data)
        world.restore(snapshot)
        assert future(world) == future(other) == expected


def test_rewind_plays_out_as_it_did():
    world = build()
    rewind = Rewind(world)
    expected = future(world, 120)
    for tick in (114, 60, 6):
        rewind.go_to(tick)
        assert future(world, 120 - tick) == expected


@settings(max_examples=15)
@given(st.randoms(use_true_random=True))
def test_replay_follows_saves_snapshots_loads_and_rewinds(tmp_path_factory, random):
    world, path = build(), tmp_path_factory.mktemp("replay") / "run"
    world.step(30)
    rewind, data = Rewind(world, interval=0.15), dumps(world)
    calls = [lambda: dumps(world), world.snapshot, rewind.back, lambda: loads(world, data)]
    with Recorder(world, path, checkpoint=0.2):
        for _ in range(12):
            world.step(random.randrange(20))
            random.choice(calls)()
    other = build()
    Rewind(other, interval=0.05)  # as the inspector has, while a replay is watched
    Replay(other, path).play()
    assert dumps(other) == dumps(world)


def test_sets_are_put_in_order_again_once_the_game_takes_over_from_a_replay(tmp_path):
    with Recorder(world := build(), tmp_path / "run"):
        world.step(100)
    replay = Replay(world, tmp_path / "run")
    replay.step()
    world.step(90)
    loads(other := build(), dumps(world))
    assert future(other) == future(world)


def test_checker_finds_no_fault_with_sets():
    assert_same_future(build, 60, every=7, horizon=20)


def test_saving_keeps_a_set_the_same_object():
    world = World(resources=[tower := Tower(ids := {9, 1})])
    dumps(world)
    assert world.resource(Tower) is tower and tower.ids is ids and ids == {1, 9}


def test_processor_goes_through_espers_entities_in_the_same_order_after_a_load():
    class Cull(esper.Processor):
        def process(self, dt):
            esper.create_entity(Health())
            if len(rows := esper.get_component(Health)) > 5:
                esper.delete_entity(rows[len(rows) // 2][0])

    assert_same_future(lambda: World(systems=[Cull()], types=[Health]), 80, every=5)
    for tick in range(10, 90, 7):
        world, other = (World(systems=[Cull()], types=[Health]) for _ in "ab")
        world.step(tick)
        loads(other, dumps(world))
        assert future(other) == future(world)


def test_input_hands_out_its_actions_in_alphabetical_order():
    world = World()
    names = list("qwertyuiopasdf")
    feed(names, world)
    keys = world.resource(Input)
    assert list(keys.held) == list(keys.pressed) == sorted(names)
    assert list(keys.held - {"q"}) == list(keys.held & set(names[1:])) == sorted(names[1:])
    feed([], world)
    loads(world, dumps(world))
    assert list(world.resource(Input).released) == list(Input(set(names)).held) == sorted(names)


WORDS = """
import sys, mien
from dataclasses import dataclass
@dataclass
class Words:
    known: set
    said: str = ""
def talk(words: Words):
    words.said = "".join(words.known)
world = mien.World(systems=[talk], resources=[Words(set("abcdefghij"))])
if sys.argv[2] == "record":
    with mien.Recorder(world, sys.argv[1]):
        world.step()
else:
    mien.Replay(world, sys.argv[1]).play()
"""


def test_drift_error_names_a_set_of_text(tmp_path):
    def run(what, seed):
        command = [sys.executable, "-c", WORDS, tmp_path / "run", what]
        env = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.run(command, env=env, capture_output=True, text=True).stderr

    assert run("record", "1") == run("play", "1") == ""
    assert "a set of text, enums or objects in Words" in run("play", "2")


def test_drift_error_does_not_blame_a_set_of_numbers(tmp_path):
    with Recorder(world := build(), tmp_path / "run"):
        world.get(1, Tower).shots = 5
        world.step(9)
    with pytest.raises(MienError, match=r"Tower.shots.*world.add for that.$"):
        Replay(world, tmp_path / "run").play()


class Zone(NamedTuple):
    cells: frozenset


def test_frozenset_in_a_component_that_is_a_tuple_has_one_order():
    world, other = World(types=[Zone]), World(types=[Zone])
    world.spawn(Zone(frozenset([24, 16, 8])))
    snapshot = world.snapshot()
    loads(other, dumps(world))
    order = list(world.get(1, Zone).cells)
    world.restore(snapshot)
    assert list(world.get(1, Zone).cells) == list(other.get(1, Zone).cells) == order


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: (it,), lambda it: frozenset([it])])
def test_frozenset_inside_a_frozenset_has_one_order(wrap):
    def order(world):
        value = world.get(1, Tower).fixed
        while len(value) == 1:
            (value,) = value
        return list(value)

    world, other = World(types=[Tower]), World(types=[Tower])
    world.spawn(Tower(fixed=(frozenset([wrap(frozenset([16, 8]))]),)))
    snapshot = world.snapshot()
    loads(other, dumps(world))
    expected = order(world)
    world.restore(snapshot)
    assert order(world) == order(other) == expected
