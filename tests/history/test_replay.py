import gzip
import json
import random
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import esper
import pytest

from mien import (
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
    load,
    loads,
    save,
)
from mien.files import replace_machine
from mien.scene import Input
from parts import Position, Route, Walk, start
from saves import game

FIXTURES = Path(game.__file__).with_name("fixtures")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.replay"


def played(path, world=None):
    Replay(world := world or game.empty(), path).play()
    return world


def record(path, ticks=90):
    with Recorder(world := game.in_play(), path, checkpoint=0.5):
        world.step(ticks)
    return world


@pytest.mark.parametrize("seed", range(3))
def test_reproduces_a_game_with_input_events_loads_and_rewinds(path, seed):
    world, chance = game.in_play(), random.Random(seed)
    rewind, quick_save = Rewind(world), dumps(world)
    with Recorder(world, path, checkpoint=0.1):
        for _ in range(120):
            match chance.randrange(25):
                case 0 | 1:
                    world.send(chance.choice([3, 7, 10, 99]), game.Hit(chance.randrange(9)))
                case 2:
                    world.change_state(10, chance.choice(["sleep", "attack"]))
                case 3:
                    loads(world, quick_save)
                case 4:
                    quick_save = dumps(world)
                case 5:
                    rewind.back(3), rewind.forward()
            world.get(world.resources, Input).feed(chance.sample(["left", "right", "jump"], 1))
            world.step()
        world.send(3, game.Hit())
    assert dumps(played(path)) == dumps(world)


def test_plays_a_tick_at_a_time_from_the_start_of_the_recording(path):
    record(path, 3)
    replay = Replay(world := game.empty(), path)
    assert world.tick == 36
    assert [(replay.step(), world.tick) for _ in range(4)][2:] == [(True, 39), (False, 39)]


def test_input_that_only_changes_its_type_or_arrives_late_is_recorded(path):
    with Recorder(world := World(), path, checkpoint=0):
        world.step()
        world.add(world.resources, keys := Input())
        world.step()
        keys.pointer = (0, 0)
        world.step()
    assert dumps(played(path, World())) == dumps(world)


def test_saves_and_loads_that_systems_ask_for_are_played_without_touching_the_file(path, tmp_path):
    quick = tmp_path / "quick"

    def shortcuts(keys: Input, world: World):
        world.random.random()
        for action, call in [("save", save), ("load", load)]:
            if keys.take(action):
                world.after_tick(lambda call=call: call(world, quick))

    def new_world():
        return World(systems=[shortcuts], resources=[Input()])

    with Recorder(world := new_world(), path, checkpoint=0):
        for tick in range(20):
            world.get(world.resources, Input).feed({5: ["save"], 12: ["load"]}.get(tick, []))
            world.step()
    quick.write_bytes(b"the player's own")
    assert dumps(played(path, new_world())) == dumps(world) and world.tick == 13
    assert quick.read_bytes() == b"the player's own"


def test_changed_code_is_reported_with_checkpoint_entity_and_field(path):
    def count(world: World):
        if world.tick == 70:
            world.get(2, game.Position).x = 5.0

    record(path)
    changed = World(
        machines=[game.guard, game.body, game.torch],
        systems=[game.roam, game.count, count],
        resources=[game.Score(), Input(), game.alarm],
    )
    replay = Replay(changed, path)
    expected = r"checkpoint 2 \(tick 96\): entity 2: Position\.x is 5\.0, but should be 0\.0"
    with pytest.raises(MienError, match=expected):
        replay.play()
    assert not replay.step() and changed.tick == 96


WRITES = {
    "entity 5: Bag.items['shared'][0][0] is 'gem', but should be 'rock'": lambda world: (
        world.get(5, game.Bag).items["shared"][0].__setitem__(0, "rock")
    ),
    "entity 19: it is absent": lambda world: esper.create_entity(),
}


@pytest.mark.parametrize("report", WRITES)
def test_write_that_was_not_recorded_is_reported(path, report):
    with Recorder(world := game.in_play(), path):
        WRITES[report](world)
    with pytest.raises(MienError, match="drifted by checkpoint 1") as caught:
        played(path)
    assert report in str(caught.value) and "edited in place" in str(caught.value)
    assert "earlier mien" not in str(caught.value)


def kinds_of_entry(path):
    lines = gzip.decompress(path.read_bytes()).splitlines()
    return [next(iter(json.loads(line))) for line in lines[2:]]


def test_calls_between_ticks_are_recorded_as_calls(path):
    with Recorder(world := game.in_play(), path, checkpoint=0.1):
        world.step(2)
        lamp = world.spawn(game.Position(3.0), Owner(3))
        world.spawn(game.Position(), game.torch.using(child("lamp", lamp)))
        route = game.guard.using(game.Route([1]), start="sleep")
        guard = world.spawn(game.Position(9.0), route)
        world.step(10)
        world.add(lamp, game.Bag([1, {"a": 2}]))
        world.remove(lamp, game.Position)
        world.despawn(guard)
        world.step(10)
    assert dumps(played(path)) == dumps(world)
    calls = [kind for kind in kinds_of_entry(path) if kind not in ("step", "checkpoint", "input")]
    assert calls == ["spawn", "spawn", "spawn", "add", "remove", "despawn", "end"]


GIVEN = {
    "one object twice": lambda world: [world.spawn(it) for it in [Route([0])] * 2],
    "a live list": lambda world: world.spawn(Route(world.get(1, Route).stops)),
    "a set with a past": lambda world: world.spawn(Route(set(range(0, 640, 64)) - {64, 128})),
    "the first resource": lambda world: world.add(world.resources, Route([5])),
}


@pytest.mark.parametrize("given", GIVEN)
def test_call_whose_copy_would_behave_differently_still_plays_exactly(path, given):
    def grow(routes: Query[Route]):
        for _, route in routes:
            if isinstance(route.stops, list):
                route.stops.append(1)
            elif route.stops:
                route.index = 2 * route.index + route.stops.pop()

    (world := World(systems=[grow])).spawn(Route([0]))
    with Recorder(world, path, checkpoint=0):
        world.step()
        GIVEN[given](world)
        world.step(9)
    assert dumps(played(path, World(systems=[grow]))) == dumps(world)


def test_recording_of_a_crash_reproduces_it_and_plays_on_once_it_is_fixed(path):
    bugs = [3]

    def crash(world: World):
        world.random.random()
        if world.tick in bugs:
            raise KeyError("the bug")

    with suppress(KeyError), Recorder(world := World(systems=[crash]), path):
        world.step(10)
    with pytest.raises(KeyError, match="the bug"):
        played(path, World(systems=[crash]))
    bugs.clear()
    assert dumps(played(path, World(systems=[crash]))) == dumps(world)


def test_recording_that_was_never_closed_plays_up_to_its_last_checkpoint(path, tmp_path):
    with Recorder(world := game.in_play(), path, checkpoint=0.5):
        world.step(70)
        (left := tmp_path / "left").write_bytes(path.read_bytes())
    with pytest.raises(MienError, match="stops short at tick 96"):
        played(left)


def test_cut_or_corrupted_file_is_refused(path):
    record(path, 40)
    data, world = path.read_bytes(), game.empty()
    for at in [*range(40, len(data), 53), len(data) - 1]:
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(MienError, match="is damaged") as caught:
                played(path, world)
            assert "drifted" not in str(caught.value)


LINES = [
    b'{"step":-1}',
    b'{"jump":1}',
    b'{"input":[3,[]]}',
    b'{"send":[3,[null,[]]]}',
    b'{"send":[3,[{"$type":"os.system"},[]]]}',
    b'{"send":[3,[{"$ref":0},[]]]}',
    b'{"change_state":[3,"flying"]}',
    b'{"change_state":[3,"\xff"]}',
    b'{"checkpoint":{}}',
    b'{"load":[]}',
    b'{"input":[' + b"[" * 100_000,
]


@pytest.mark.parametrize("line", LINES, ids=lambda line: str(line[:40]))
def test_edited_entry_is_refused(path, line):
    record(path, 1)
    lines = gzip.decompress(path.read_bytes()).splitlines()
    path.write_bytes(gzip.compress(b"\n".join([*lines[:2], line, lines[-1]]), 1))
    with pytest.raises(MienError):
        played(path)


def test_file_that_is_no_recording_is_refused_and_the_world_untouched(path):
    before = dumps(world := game.in_play())
    header = b'{"format":"mien-replay","version":1}\n'
    for data in (b"", before, gzip.compress(before), gzip.compress(header + b'{"step":1}\n')):
        path.write_bytes(data)
        with pytest.raises(MienError):
            Replay(world, path)
    assert dumps(world) == before


def test_event_that_cannot_be_recorded_is_refused_before_it_is_sent(path):
    refusal = pytest.raises(MienError, match=r"Cannot record Hit\.damage \(a function\)")
    with Recorder(world := game.in_play(), path), refusal:
        world.send(10, game.Hit(print))
    assert dumps(played(path)) == dumps(world) == dumps(game.in_play())


def test_recording_ends_at_a_hot_reload_and_still_plays(path, caplog):
    def walk(rows: Query[Walk, Position]):
        for _, walk, position in rows:
            position.x += walk.speed

    def build():
        return start([State("a", Walk(1), Position())], systems=[walk])[0]

    with Recorder(world := build(), path):
        world.step(30)
        at_the_reload = dumps(world)
        replace_machine(world, Machine("m", states=[State("a", Walk(2), Position())]))
        world.step(100)
    assert "ends here, because a machine was reloaded" in caplog.text
    assert dumps(played(path, build())) == at_the_reload


def test_set_is_gone_through_in_the_same_order_after_a_rewind_and_in_its_playback(path):
    def visit(route: Route, world: World):
        if world.tick < 6:
            route.stops.add(64 * (6 - world.tick))
        else:
            route.index = next(iter(route.stops))

    def build():
        return World(systems=[visit], resources=[Route(set())])

    rewind = Rewind(world := build())
    world.step(8)
    with Recorder(world, path):
        rewind.back()
        world.step(3)
    assert dumps(played(path, build())) == dumps(world)


def test_old_replay_that_drifts_says_that_an_earlier_mien_recorded_it():
    world = World(
        machines=[game.guard, game.body, game.combo],
        systems=[game.roam, game.count],
        resources=[game.Score(), Input(), game.Pool(), game.rooms],
    )
    with pytest.raises(MienError, match=r"drifted.*An earlier mien recorded it"):
        played(FIXTURES / "version-2.replay", world)


def test_save_or_replay_of_another_game_says_so(path):
    def upgrade(save, version):
        save["components"]["Body"].clear()

    data = dumps(record(path, 1))
    other, _ = start([State("a")], migration=Migration(version=2, upgrade=upgrade))
    for attempt in (lambda: loads(other, data), lambda: Replay(other, path)):
        with pytest.raises(MienError, match=r"from another game.*'alarm', 'body'"):
            attempt()
    with pytest.raises(MienError, match=r"^Upgrading this save"):
        loads(game.empty(migration=Migration(version=2, upgrade=upgrade)), data)


def test_version_1_replay_still_plays():
    Replay(world := game.empty(), FIXTURES / "version-1.replay").play()
    assert world.tick == 126


def test_version_2_replay_still_plays():
    world = played(FIXTURES / "version-2.replay", game.recordable())
    assert (world.tick, world.resource(game.Pool).taken) == (45, 2864)


def test_version_3_replay_still_plays():
    world = played(FIXTURES / "version-3.replay", game.recordable())
    assert (world.tick, world.resource(game.Pool).taken) == (48, 1600)
    assert world.get(4, game.Position) == game.Position(14.327134068029977)


@pytest.mark.parametrize("by_history", [False, True])
def test_recorded_change_of_state_follows_a_rename(path, by_history):
    def release(name, **options):
        state = State(name, children=[State("inner")])
        idle = State("idle")
        machine = Machine(
            "m", states=[idle, state], transitions=[idle.to(state.history()).after(9)]
        )
        world = World(machines=[machine], **options)
        return world, world.spawn(machine), state

    world, e, old = release("old")
    with Recorder(world, path):
        world.change_state(e, old.history() if by_history else old)
        world.step()
    world, e, new = release("new", migration=Migration(version=2, renamed={"m.old": "m.new"}))
    Replay(world, path).play()
    assert world.time_in(e, new) > 0


def crowd(bug=None):
    """So many that a checkpoint is written over several ticks."""

    def walk(rows: Query[Position, Route], world: World):
        for entity, position, route in rows:
            position.x += 1 + ((entity, world.tick) == bug)
            route.stops[0] = world.random.randrange(9)

    world = World(systems=[walk])
    for _ in range(1000):
        world.spawn(Position(), Route([0]))
    return world


@pytest.mark.parametrize("seconds", [0, 0.05, 0.2])
def test_large_world_goes_on_while_its_checkpoint_is_written(path, seconds):
    with Recorder(world := crowd(), path, checkpoint=seconds):
        for tick in range(16):
            world.step()
            world.despawn(tick + 1)
            if tick == 13:
                loads(world, dumps(world))
    assert dumps(played(path, crowd())) == dumps(world)


def test_large_world_that_is_killed_still_names_its_drift(path, tmp_path):
    with Recorder(world := crowd(), path, checkpoint=0.2):
        world.step(22)
        (left := tmp_path / "left").write_bytes(path.read_bytes())
    with pytest.raises(MienError, match="stops short at tick 12"):
        played(left, crowd())
    for file in (left, path):
        with pytest.raises(MienError, match=r"tick 12\): entity 7: Position\.x is 13\S* but .* 12"):
            played(file, crowd(bug=(7, 3)))


def test_checkpoint_that_fails_late_leaves_the_rest_of_the_recording(path):
    class Stranger:
        pass

    with Recorder(world := crowd(), path, checkpoint=0.2):
        world.step(11)
        world.get(1, Route).stops.append(Stranger())
        world.step()
        world.get(1, Route).stops.pop()
        world.despawn(2)
        with pytest.raises(MienError, match=r"Route\.stops\[1\] .*Stranger\) of entity 1\."):
            world.step(11)
    assert dumps(played(path, crowd())) == dumps(world)


def test_checkpoint_leaves_the_worlds_frozensets_alone(path):
    @dataclass(frozen=True)
    class Keys:
        held: frozenset[int]

    with Recorder(world := World(types=[Keys]), path, checkpoint=0):
        keys = Keys(held := frozenset([8, 0]))
        esper.create_entity(keys)
        world.step(2)
    assert keys.held is held
