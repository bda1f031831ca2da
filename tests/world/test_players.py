"""One machine serves any number of players, and the computer too."""

import pytest

from levels import SYSTEMS
from mien import Machine, MienError, Query, Recorder, Replay, State, World, difference, dumps, loads
from mien.behaviours import Jump, Steer
from mien.physics import Body, Gravity, Grid
from mien.scene import Input, Position, feed, pressed
from mien.testing import assert_survives_play

idle, wave = State("idle", Steer(60), Jump(300)), State("wave")
moves = [idle.to(wave).when(pressed("wave")), wave.to(idle).after(0.2)]
fighter = Machine("fighter", states=[idle, wave], transitions=moves)


def computer(rows: Query[Input]):
    for _, keys in rows:
        if keys.player is None:
            keys.feed(["left"])


def build():
    world = World(machines=[fighter], systems=[computer, *SYSTEMS], resources=[Grid(["#" * 99])])
    for player in 1, 2, 2, None:
        world.spawn(Position(1000, 44), Body(24, 24), Gravity(), Input(player=player), fighter)
    return world


def play(world, first, second, ticks):
    for _ in range(ticks):
        feed(first, world)
        feed(second, world, player=2)
        world.step()


def test_each_entity_follows_its_own_input_also_after_a_load():
    world = build()
    play(world, ["wave"], ["right", "jump"], 5)
    loads(world, dumps(world))
    play(world, [], ["right", "jump"], 5)
    rows = world.query(Position, Input)
    assert [(round(at.x), at.y > 44) for _, at, _ in rows] == [
        (1000, False), (1010, True), (1010, True), (990, False)
    ]  # fmt: skip
    assert [world.states(e) for e, _, _ in rows] == [["wave"], ["idle"], ["idle"], ["idle"]]
    assert [str(keys) for _, _, keys in rows[2:]] == [
        "Input(player 2; held: jump right)",
        "Input(no player; held: left)",
    ]


def test_replay_has_every_player_and_chance_between_ticks(tmp_path):
    with Recorder(world := build(), path := tmp_path / "run.replay"):
        play(world, ["left"], ["right", "jump"], 70)
        at = Position(world.random.uniform(0, 999), 44)
        world.spawn(at, Body(9, 9), Steer(60), Input(player=2))
        play(world, ["wave"], {"left": 0.7}, 70)
    Replay(other := build(), path).play()
    assert difference(world.snapshot(), other.snapshot()) is None


def test_random_tester_plays_each_player_apart(tmp_path):
    def only_first_waves(world):
        return [world.states(e) for e in (2, 3)] != [["idle"], ["wave"]]

    with pytest.raises(AssertionError, match=r"to 1:\n  1 tick: wave \(player 2\)\n"):
        assert_survives_play(
            build, ["wave", "left"], invariant=only_first_waves, replay=tmp_path / "found.replay"
        )


@pytest.mark.parametrize("player", [0, "2", 1.0, True])
def test_player_is_a_number_from_one(player):
    for make in lambda: Input(player=player), lambda: feed([], World(), player=player):
        with pytest.raises(MienError, match="A player is a whole number from 1 up"):
            make()
