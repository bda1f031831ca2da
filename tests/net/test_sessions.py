"""Sessions over a network in memory."""

import gc
import tracemalloc
from dataclasses import dataclass, field
from random import Random

import msgspec
import pytest

import mien
from links import Network
from mien import Machine, MienError, Query, Recorder, Replay, Rewind, State, World, difference
from mien.inspect.editing import set_number
from mien.net import Desync, Left, Session
from mien.scene import Input, feed
from mien.testing import assert_rolls_back


@dataclass
class Pawn:
    x: float = 0
    jumps: int = 0
    seen: list = field(default_factory=list)


def play(pawns: Query[Pawn, Input], world: World):
    for _, pawn, keys in pawns:
        pawn.x += keys.axis("left", "right") * world.random.random()
        pawn.jumps += "jump" in keys.pressed
        pawn.seen[:] = [*pawn.seen, *keys.clicks, *keys.drags][-3:]


def build(players=2, *systems, seconds=1):
    on, over = State("on"), State("over")
    moves = [on.to(over).on(Left), on.to(on).after(seconds)]
    match = Machine("match", states=[on, over], transitions=moves)
    world = World(systems=[play, *systems], resources=[match])
    for player in range(1, players + 1):
        world.spawn(Pawn(), Input(player=player))
    return world


def sessions_of(worlds, network, **options):
    count = len(worlds)
    return [Session(it, network.link(n), n, count, **options) for n, it in enumerate(worlds, 1)]


def restless(player, tick):
    """Arguments for `step` or `feed`. All let go at tick 200."""
    random = Random(f"{player} {tick // (2 + player)}")
    held = {name: random.choice([0, 0, 0.3, 1]) for name in ("left", "right", "jump")}
    clicks = [("use", (tick / 3, player))] * (tick % 17 == player)
    return {"held": held, "clicks": clicks} if 0 <= tick < 200 else {"held": []}


def run(sessions, network, until, script=restless, skips=lambda session, frame: False):
    for frame in range(20 * until):
        network.tick()
        for session in sessions:
            if not skips(session, frame):
                session.step(**script(session.player, session.world.tick))
        if min(session.world.tick for session in sessions) >= until:
            return frame
    raise AssertionError("The match is stuck.")


def offline(world, players, ticks, delay=2, script=restless):
    while world.tick < ticks:
        for player in range(1, players + 1):
            given = script(player, world.tick - delay)
            feed(given.pop("held"), world, player=player, **given)
        world.step()
    return world.snapshot()


@pytest.mark.parametrize("seed", range(16))
def test_every_player_ends_as_the_same_game_does_offline(seed):
    random = Random(seed)
    players, delay, window = (
        random.randint(2, 4),
        random.randint(0, 3),
        random.choice([0, 8, 8, 20]),
    )
    lag = random.choice([0, 3, 9, 12])
    network = Network(seed, lag, random.choice([0, 6]), random.choice([0, 0.3]), 0.2)
    sessions = sessions_of(
        [build(players) for _ in range(players)], network, delay=delay, window=window
    )
    run(sessions, network, 240, skips=lambda *_: random.random() < 0.05)
    for session in sessions:
        expected = offline(build(players), players, session.world.tick, delay)
        assert difference(session.world.snapshot(), expected) is None
        assert session.ended is None


def test_wrong_guess_in_the_first_tick_is_no_desync_and_is_mended_at_the_windows_edge():
    def script(player, tick):
        return {"held": ["right"] * (tick >= 0)}

    first, second = sessions_of([build(), build()], network := Network(delay=9), delay=0)
    run([first, second], network, 8, script)
    assert first.world.tick == 8 and first.world.get(3, Pawn).x == 0
    while not first.rollbacks:
        network.tick()
        first.step(["right"])
    assert first.world.get(3, Pawn).x > 0
    run([first, second], network, 40, script)


def test_it_guesses_at_most_its_window_and_says_whom_it_waits_for():
    first, second = sessions_of([build(), build()], network := Network(), window=5)
    assert (first.step(), first.waiting_for, first.world.tick) == (False, [2], 0)
    second.step()
    assert [first.step() for _ in range(70)] == [True] * 8 + [False] * 62
    assert (first.world.tick, first.waiting_for) == (8, [2])
    network.tick()


def test_press_of_one_tick_happens_once_though_its_packet_is_lost_or_the_session_is_waiting():
    sessions = sessions_of([build(), build()], network := Network(delay=2))
    run(sessions, network, 20, lambda *_: {})
    network.loss = 1
    sessions[0].step(["jump"])
    while sessions[0].step():
        pass
    sessions[0].step(pressed=["jump"])
    network.loss = 0
    run(sessions, network, 80, lambda *_: {})
    assert [it.world.get(2, Pawn).jumps for it in sessions] == [2, 2]


@pytest.mark.parametrize(
    "skips",
    [
        lambda it, frame: it.player == 2 and frame % 50 == 0,
        lambda it, frame: it.player == 2 and frame < 60,
    ],
)
def test_both_roll_back_about_equally_when_one_runs_fast_or_starts_late(skips):
    def script(player, tick):
        return {"held": ["left"] * (tick // 10 % 2)}

    resimulated = [0, 0]

    def counter(number):
        def count(world: World):
            resimulated[number] += world.resimulating

        return count

    sessions = sessions_of([build(2, counter(n)) for n in (0, 1)], network := Network(delay=6))
    run(sessions, network, 2000, script, skips)
    assert min(resimulated) > 0.6 * max(resimulated) > 0
    assert [it.ping for it in sessions] == pytest.approx([0.2, 0.2], abs=0.04)


def test_desync_gives_the_tick_and_each_player_a_save_and_a_replay(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def nudger(amount):
        def nudge(world: World):
            world.get(3, Pawn).x += amount * (world.tick == 49)

        return nudge

    network, errors = Network(delay=4), {}
    sessions = sessions_of([build(2, nudger(0)), build(2, nudger(1))], network)
    for _ in range(200):
        network.tick()
        for session in sessions:
            try:
                session.step(**restless(session.player, session.world.tick))
            except Desync as error:
                errors[session.player] = error
    assert [error.tick for error in errors.values()] == [64, 64]
    for player, error in errors.items():
        mien.load(sessions[player - 1].world, error.save)
    assert "entity 3: Pawn.x" in difference(*(it.world.snapshot() for it in sessions))
    Replay(sessions[1].world, errors[2].replay).play()
    with pytest.raises(MienError, match=r"\(tick 56\): entity 3: Pawn.x"):
        Replay(sessions[0].world, errors[2].replay).play()


@pytest.mark.parametrize("ticks", [0, 30])
def test_match_ends_for_all_when_one_leaves_and_the_game_is_told_who(ticks):
    sessions = sessions_of([build(3) for _ in "abc"], network := Network(delay=3, loss=0.2))
    if ticks:
        run(sessions, network, ticks)
    sessions[1].close()
    for _ in range(9):
        network.tick()
        sessions[0].step(), sessions[2].step()
    for session in sessions[0], sessions[2]:
        assert (session.left, session.ended) == (2, "Player 2 has left.")
        assert session.world.states(session.world.resources) == ["over"]
        session.world.step()


def test_silence_for_the_timeout_ends_it_at_the_last_true_tick():
    first, second = sessions_of([build(), build()], network := Network(), timeout=5)
    run([first, second], network, 30)
    steps = [first.step() for _ in range(302) if not first.ended]
    assert len(steps) == 301 and first.ended == "Player 2 has been silent for 5 seconds."
    assert first.world.tick == second.world.tick + 2


def test_after_tick_runs_once_with_true_inputs():
    calls = [], []

    def caller(seen):
        def save_on_jump(pawns: Query[Pawn, Input], world: World):
            if world.tick % 20 == 0 or any("jump" in keys.pressed for _, _, keys in pawns):
                world.after_tick(lambda: seen.append(world.snapshot().checksum))

        return save_on_jump

    sessions = sessions_of([build(2, caller(it)) for it in calls], network := Network(delay=5))
    run(sessions, network, 215)
    offline(build(2, caller(expected := [])), 2, 215)
    assert calls == (expected, expected) and len(expected) > 20


@pytest.mark.parametrize("is_shared", [True, False])
def test_after_tick_function_that_only_shares_or_copies_a_list_is_not_undone(is_shared):
    def pool(world):
        first, second = world.get(2, Pawn), world.get(3, Pawn)
        second.seen = first.seen if is_shared else [*first.seen]

    def defer(world: World):
        if world.tick == 10:
            world.after_tick(lambda: pool(world))

    worlds = [build(2, defer), build(2, defer)]
    for world in [] if is_shared else worlds:
        world.get(3, Pawn).seen = world.get(2, Pawn).seen
    sessions = sessions_of(worlds, network := Network(delay=3))
    run(sessions, network, 30, idle)
    assert [it.get(2, Pawn).seen is it.get(3, Pawn).seen for it in worlds] == [is_shared] * 2


@pytest.mark.parametrize("is_true", [False, True])
def test_error_in_a_guess_matters_only_if_it_comes_true(is_true):
    def fall(world: World):
        if world.tick == 22 and "right" in world.get(3, Input).held:
            raise KeyError("off the edge")

    def script(player, tick):
        return {"held": ["right"] * (tick < 19 or is_true)}

    sessions = sessions_of([build(2, fall), build(2, fall)], network := Network(delay=6))
    if is_true:
        with pytest.raises(KeyError, match="off the edge"):
            run(sessions, network, 60, script)
    else:
        run(sessions, network, 60, script)
        assert [it.ended for it in sessions] == [None, None]


@pytest.mark.parametrize("start", [0, 30])
def test_recorder_has_only_true_ticks(tmp_path, start):
    def defer(world: World):
        if world.tick == 100:
            world.after_tick(lambda: world.spawn(Pawn(9)))

    worlds, path = [build(2, defer), build(2, defer)], tmp_path / "match.replay"
    recorder = None if start else Recorder(worlds[0], path, checkpoint=0.2)
    sessions = sessions_of(worlds, network := Network(delay=7, loss=0.2))
    if start:
        run(sessions, network, start)
    with recorder or Recorder(worlds[0], path):
        run(sessions, network, 150)
    replay = Replay(watcher := build(2, defer), path)
    ticks = [watcher.tick for _ in iter(replay.step, False)]
    assert sessions[0].rollbacks > 5 and ticks == list(range(ticks[0], ticks[-1] + 1))
    assert difference(watcher.snapshot(), offline(build(2, defer), 2, watcher.tick)) is None


@dataclass
class Bag:
    """What it gives depends on the order of its set, and so on when that was put in order."""

    numbers: set = field(default_factory=set)
    drawn: int = 0


def draw(bags: Query[Bag], pawns: Query[Pawn], world: World):
    for _, bag in bags:
        bag.numbers.update(world.random.sample(range(999), 12))
        for _, pawn in pawns:
            bag.drawn = (bag.drawn * 31 + bag.numbers.pop() + pawn.jumps) % 1_000_003


@pytest.mark.parametrize("seed", range(6))
def test_sets_agree_in_a_match_and_its_replay_though_one_player_saves(seed, tmp_path):
    random, path, calls = Random(seed), tmp_path / "match.replay", []

    def defer(world: World):
        if world.tick % 23 == 0 and world is worlds[0]:
            world.after_tick(lambda: calls.append((world.tick, mien.dumps(world))))
        if world.tick % 37 == 0:
            world.after_tick(lambda: world.spawn(Pawn()))

    def saves_now_and_then(session, _):
        if random.random() < 0.05:
            mien.dumps(session.world)

    *worlds, watcher = (build(2, draw, defer) for _ in range(3))
    for world in worlds:
        world.spawn(Bag())
    network = Network(seed, delay=random.choice([0, 5]), jitter=2, loss=0.1)
    sessions = sessions_of(worlds, network)
    run(sessions, network, random.randrange(1, 30))
    with Recorder(worlds[1], path, checkpoint=0.2):
        run(sessions, network, random.randrange(140, 160), skips=saves_now_and_then)
        sessions[1].close()
        worlds[1].step(5)
    Replay(watcher, path).play()
    assert difference(watcher.snapshot(), worlds[1].snapshot()) is None
    assert [tick for tick, _ in calls][:6] == [1, 24, 47, 70, 93, 116]


def test_tick_that_fails_when_run_again_at_the_end_leaves_the_world_whole_and_free():
    def fail():
        if is_broken:
            raise KeyError

    is_broken, worlds = False, [build(2, fail), build(2, fail)]
    sessions = sessions_of(worlds, network := Network())
    run(sessions, network, 20)
    is_broken = True
    with pytest.raises(KeyError):
        sessions[0].step()
    assert difference(worlds[0].snapshot(), offline(build(), 2, 16)) is None
    worlds[0].spawn(Pawn())


CHANGES = [
    lambda world, _: world.send(world.resources, Left(1)),
    lambda world, _: world.spawn(Pawn()),
    lambda world, _: world.despawn(2),
    lambda world, _: world.add(2, Pawn()),
    lambda world, _: world.remove(2, Pawn),
    lambda world, _: world.change_state(world.resources, "over"),
    lambda world, _: world.step(),
    lambda world, _: mien.loads(world, mien.dumps(world)),
    lambda world, _: set_number(world, 2, Pawn, "x", "5"),
    lambda _, rewind: rewind.back(),
]


@pytest.mark.parametrize("change", CHANGES)
def test_change_that_the_others_would_not_have_is_refused(change):
    rewind = Rewind(world := build())
    sessions = sessions_of([world, build()], network := Network(delay=3))
    run(sessions, network, 20)
    with pytest.raises(MienError, match=r"[Dd]uring a match"):
        change(world, rewind)
    run(sessions, network, 60)
    sessions[0].close()
    world.step(9)
    change(world, rewind)


def test_pointer_that_goes_from_zero_to_minus_zero_is_the_same_for_all():
    def script(player, tick):
        return {"pointer": (0.0 if tick < 20 else -0.0, 0.0)}

    worlds, network = [build(), build()], Network(delay=1)
    run(sessions_of(worlds, network), network, 140, script)
    assert difference(*(world.snapshot() for world in worlds)) is None


@dataclass(frozen=True)
class Loot:
    names: frozenset


class Sack:
    """Its set is in no state that a copy sees."""

    def __init__(self, names):
        self.names = set(names)

    def __getstate__(self):
        return sorted(self.names)

    __setstate__ = __init__


@pytest.mark.parametrize("tick", [0, 15])
@pytest.mark.parametrize("holder", [set, frozenset, lambda it: Loot(frozenset(it)), Sack])
def test_set_of_text_is_refused_by_its_field(holder, tick):
    def collect(world: World):
        if world.tick == tick:
            world.get(3, Pawn).seen = [holder(["gem", "key"])]

    worlds, network = [build(2, collect), build(2, collect)], Network()
    for world in worlds * (not tick):
        collect(world)
    with pytest.raises(MienError, match=r"Entity 3's Pawn\.seen has a set of text"):
        run(sessions_of(worlds, network), network, 40, lambda *_: {})


def test_damaged_and_impossible_packets_are_ignored_with_no_growth():
    random, network = Random(5), Network(delay=1)
    first, second = sessions_of([build(), build()], network)
    run([first, second], network, 20)
    sample = next(data for _, sender, _, data in network.flying if sender == 2)

    def spoilt():
        fields = msgspec.msgpack.decode(sample)
        fields[random.choice([1, 5, 6, 8])] = random.choice([10**6, 2**39, -1, "x", None, 1.5])
        cut = sample[: random.randrange(len(sample))]
        return random.choice(
            [msgspec.msgpack.encode(fields), cut, random.randbytes(60), b"\x91" * 1100]
        )

    def endure(ticks):
        for _ in range(ticks):
            network.flying += [(0, random.choice([0, 1, 2, 9]), 1, spoilt()) for _ in range(10)]
            run([first, second], network, first.world.tick + 1)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    early, late = endure(150), endure(300)
    tracemalloc.stop()
    assert late - early < 30_000
    assert difference(first.world.snapshot(), offline(build(), 2, first.world.tick)) is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda link: Session(build(), link, 3, 2), "player is from 1 to 2, not 3"),
        (lambda link: Session(build(), link, 1, 5), "players is from 2 to 4"),
        (lambda link: Session(build(), link, 1, 2, delay=-1), "delay is from 0 to 30"),
        (lambda link: Session(build(), link, 1, 2).step({"left": 2}), "strengths from 0 to 1"),
        (
            lambda link: Session(build(), link, 1, 2).step(map(str, range(999))),
            "names of actions|at most",
        ),
        (lambda link: Session(build(), link, 1, 2, timeout=0), "timeout= is from 1 to 600"),
        (lambda link: [Session(it, link, 1, 2) for it in [build()] * 2], "in a match already"),
    ],
)
def test_mistake_gets_a_clear_error(make, message):
    with pytest.raises(MienError, match=message):
        make(Network().link(1))


def test_assert_rolls_back_names_a_field_that_depends_on_outside_state():
    jumps, saves = [], []

    def leak(pawns: Query[Pawn, Input]):
        for _, pawn, keys in pawns:
            jumps.extend(keys.pressed & {"jump"} if keys.player == 2 else ())
            pawn.jumps = len(jumps)

    def save(world: World):
        world.after_tick(lambda: saves.append(world.tick))

    assert_rolls_back(lambda: build(2, save), ["left", "jump"], ticks=50)
    assert saves == list(range(1, 51))
    with pytest.raises(AssertionError, match=r"run again: entity 2: Pawn\.jumps is"):
        assert_rolls_back(lambda: build(2, leak), ["left", "jump"])


def idle(*_):
    return {}


def drop(network, is_dropped):
    """Makes `tick` lose whatever is on its way from and to the players that it picks."""

    def tick():
        network.now += 1
        network.flying = [it for it in network.flying if not is_dropped(*it[1:3])]

    network.tick = tick


def frames(sessions, network, count):
    for _ in range(count):
        network.tick()
        for session in sessions:
            session.step()


@pytest.mark.parametrize(
    ("waiting", "then"),
    [
        ([{"held": ["jump"]}, {}], {}),
        ([{"pressed": ["jump", "k", "l", "m", "n"]}, {}], {}),
        ([{"pressed": ["left"]}], {"held": ["jump"]}),
        ([{"held": ["jump"]}] * 3, {"held": ["jump"]}),
        ([{"clicks": [("x" * 100, (n, 0))]} for n in range(20)], {"held": ["jump"]}),
    ],
)
def test_press_around_a_wait_happens_once(waiting, then):
    first, second = sessions = sessions_of([build(), build()], network := Network())
    run(sessions, network, 20, idle)
    while first.step() or first.step():
        pass
    assert not any(first.step(**given) for given in waiting)
    run(sessions, network, 60, lambda player, _: then if player == 1 else {})
    assert [it.world.get(2, Pawn).jumps for it in (first, second)] == [1, 1]


@pytest.mark.parametrize("error", [KeyError, SystemExit, KeyboardInterrupt])
def test_any_error_in_a_true_tick_ends_the_match_at_the_tick_before(error):
    def fail(world: World):
        if world.tick == 22:
            raise error

    sessions = sessions_of([build(2, fail), build(2, fail)], network := Network())
    with pytest.raises(error):
        run(sessions, network, 60)
    (failed,) = (it for it in sessions if it.ended)
    assert not failed.step()
    assert difference(failed.world.snapshot(), offline(build(2, fail), 2, 22)) is None
    failed.world.spawn(Pawn())


def test_after_tick_function_can_close_the_session():
    def leave(world: World):
        if world.tick == 22 and world is sessions[0].world:
            world.after_tick(sessions[0].close)

    sessions = sessions_of([build(2, leave), build(2, leave)], network := Network(delay=5))
    for _ in range(80):
        network.tick()
        for session in sessions:
            session.step(**restless(session.player, session.world.tick))
    assert [it.left for it in sessions] == [1, 1]
    world = sessions[0].world
    assert difference(world.snapshot(), offline(build(), 2, world.tick)) is None


def test_after_tick_functions_can_start_and_close_a_recorder(tmp_path):
    path, recorders = tmp_path / "round.replay", []

    def record(world: World):
        if world is sessions[0].world and world.tick == 20:
            world.after_tick(lambda: recorders.append(Recorder(world, path)))
        if world is sessions[0].world and world.tick == 50:
            world.after_tick(recorders[0].close)

    sessions = sessions_of([build(2, record), build(2, record)], network := Network(delay=5))
    run(sessions, network, 80)
    Replay(watcher := build(2, record), path).play()
    assert difference(watcher.snapshot(), offline(build(), 2, 50)) is None


def test_world_of_a_dropped_session_can_join_another_from_its_last_true_tick():
    sessions = sessions_of([world := build(), build()], network := Network(delay=6))
    run(sessions, network, 30)
    del sessions
    Session(world, Network().link(1), 1, 2).close()
    assert world.tick < 30
    offline(expected := build(), 2, world.tick)
    Session(expected, Network().link(1), 1, 2).close()  # which clears the inputs of both
    assert difference(world.snapshot(), expected.snapshot()) is None


def test_one_who_is_never_heard_says_whom_it_waits_for():
    sessions = sessions_of([build(), build()], network := Network(delay=1))
    drop(network, lambda sender, _: sender == 1)
    frames(sessions, network, 60)
    assert [it.waiting_for for it in sessions] == [[2], [1]]


@pytest.mark.parametrize("end", [0, 1], ids=["unheard", "deaf"])
def test_one_who_is_cut_off_one_way_is_the_one_that_the_others_name(end):
    sessions = sessions_of([build(3) for _ in "abc"], network := Network(delay=1), timeout=5)
    run(sessions, network, 20)
    drop(network, lambda *players: players[end] == 3)
    frames(sessions, network, 320)
    assert [it.left for it in sessions] == [3, 3, 1]


def test_packet_from_a_step_far_in_the_future_causes_no_timeout():
    sessions = sessions_of([build(), build()], network := Network(delay=1), timeout=5)
    run(sessions, network, 20)
    fields = msgspec.msgpack.decode(next(it[3] for it in network.flying if it[1] == 2))
    fields[3] = 2**39
    network.flying.append((0, 2, 1, msgspec.msgpack.encode(fields)))
    run(sessions, network, 340)


def test_recording_goes_on_past_a_leaving_that_the_game_takes_no_notice_of(tmp_path):
    worlds, path = [World(), World()], tmp_path / "match.replay"
    with Recorder(worlds[0], path):
        first, second = sessions_of(worlds, network := Network())
        run([first, second], network, 9)
        second.close()
        first.step()
        worlds[0].step(3)
    Replay(watcher := World(), path).play()
    assert first.left == 2 and difference(watcher.snapshot(), worlds[0].snapshot()) is None
