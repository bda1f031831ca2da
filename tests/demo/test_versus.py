"""The fighting game, on one computer and across a network."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from links import Network
from mien import Pause, Replay, difference
from mien.net import Session
from mien.scene import GameOver, Position, feed
from mien.testing import assert_rolls_back, assert_survives_play
from mien_demo import bot, level, swarm
from mien_demo.stealth import bot as stealth_bot
from mien_demo.stealth import level as stealth_level
from mien_demo.versus import CONTROLS, Fighter, Score, build_world, choose


def face_to_face():
    world = build_world()
    world.step(62)
    for (_, at, _), x in zip(world.query(Position, Fighter), (540, 610)):
        at.x = x
    return world


def play(world, first, second, ticks):
    for _ in range(ticks):
        feed(first, world)
        feed(second, world, player=2)
        world.step()
    return [each.health for _, each in world.query(Fighter)]


@pytest.mark.parametrize(
    ("first", "second", "health"),
    [(["punch"], [], [10, 8]), (["punch"], ["punch"], [8, 8]), (["block"], ["punch"], [10, 10])],
)
def test_punch_lands_once_and_fairly_unless_it_is_blocked(first, second, health):
    assert play(face_to_face(), first, second, 50) == health


@pytest.mark.parametrize("second", [[], ["punch"]])
def test_a_blow_stops_the_fight_for_a_tenth_of_a_second_and_so_do_two_at_once(second):
    world = face_to_face()
    play(world, ["punch"], second, 50)
    assert world.steps - world.tick == 6 and not world.query(Pause)


def test_computer_beats_a_player_who_does_nothing():
    world = build_world((1, None))
    while not world.is_in(world.resources, "over"):
        world.step()
    assert (world.resource(Score).one, world.resource(Score).two) == (0, 2)
    assert world.resource(GameOver).text == "Player 2 wins the match"


def test_match_over_a_bad_link_is_the_one_that_is_played_offline():
    network, chosen = Network(3, delay=6, jitter=12, loss=0.3, repeats=0.2), {}
    sessions = [Session(build_world(), network.link(player), player, 2) for player in (1, 2)]
    while min(session.world.steps for session in sessions) < 640:
        network.tick()
        for it in sessions:
            held = choose(it.world, it.player) if it.world.steps < 600 else []
            it.step(chosen.setdefault((it.player, it.world.steps + 2), held))
    offline = build_world()
    for session in sorted(sessions, key=lambda it: it.world.steps):
        while offline.steps < session.world.steps:
            play(offline, *(chosen.get((player, offline.steps), []) for player in (1, 2)), 1)
        assert difference(session.world.snapshot(), offline.snapshot()) is None
    assert "wins" in offline.resource(Score).news


def test_it_survives_play(tmp_path):
    assert_survives_play(build_world, CONTROLS[0], games=1, replay=tmp_path / "found.replay")


@pytest.mark.parametrize(
    ("build", "actions", "player"),
    [
        (build_world, CONTROLS[0], lambda world: choose(world, 1)),
        (level.build_level, ["left", "right", "jump", "attack", "dash"], bot.choose),
        (stealth_level.build_level, ["left", "right", "up", "confirm"], stealth_bot.choose),
        (lambda: swarm.build_swarm(20), ["call"], None),
    ],
)
def test_every_demo_rolls_back(build, actions, player):
    assert_rolls_back(build, actions, ticks=300, bot=player, pointer=(900, 600))


def last_lines(host, guest):
    """Plays a match between two commands. Each is Python's arguments, before the flags."""

    def start(seed, command, *flags):
        command = [sys.executable, *command, "--scene", "versus", "--no-window", *flags]
        env = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)

    with start("1", host, "--host", "0", "--bind", "127.0.0.1") as first:
        address, code = first.stdout.readline().replace("ADDRESS", "127.0.0.1").split()[-2:]
        with start("2", guest, "--join", address, code) as second, ThreadPoolExecutor() as pool:
            return list(pool.map(lambda it: it.communicate()[0].splitlines()[-1], [first, second]))


# The command, from half a second before the end of a bout, with a bot that takes time to think.
LAST_MOMENTS = """
import time
from mien_demo import main, versus
level, choose = versus.build_world(), versus.choose
level.resource(versus.Score).one = versus.WINS
level.change_state(level.resources, "knock_out")
level.step(60)
versus.build_world = lambda: level
versus.choose = lambda *given: time.sleep({seconds}) or choose(*given)
main.main()
"""


def test_both_bots_see_the_bout_end_though_the_guest_is_slow():
    host, guest = (["-c", LAST_MOMENTS.format(seconds=it)] for it in (0, 0.06))
    assert last_lines(host, guest) == ["won at tick 90"] * 2


def test_two_processes_play_a_whole_match_over_udp(tmp_path):
    lines = last_lines(*(["-m", "mien_demo", "--record", tmp_path / seed] for seed in "12"))
    assert all(line.startswith("won at tick") for line in lines)
    ends = []
    for seed in "12":
        replay = Replay(world := build_world(), tmp_path / seed)
        while not world.is_in(world.resources, "over"):
            # Before the step: after it comes the next tick's input, which only one may have run.
            last = world.snapshot()
            assert replay.step()
        ends.append(last)
    assert difference(*ends) is None
