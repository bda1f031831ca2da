"""The game's rules, with no window, through `mien.testing`."""

import json
from pathlib import Path

import pytest

import mien
from mien.behaviours import Patrol, Target
from mien.inspect import explain
from mien.physics import Body
from mien.scene import Facing, GameOver, Position, feed
from mien.testing import (
    Coverage,
    assert_path,
    assert_round_trips,
    assert_same_future,
    assert_states_survive,
    assert_survives_play,
    step_until,
)
from mien_demo import bot
from mien_demo.boss import boss
from mien_demo.combat import Health, Hit
from mien_demo.critters import frog
from mien_demo.level import build_level
from mien_demo.pickups import Gem
from mien_demo.player import Purse


@pytest.fixture
def level():
    return build_level()


def the_player(level):
    return level.query(Purse)[0][0]


def the_boss(level):
    return next(e for e, health in level.query(Health) if health.most == 12)


def guards(level):
    return [e for e, _ in level.query(Health) if level.machines(e) == ["guard"]]


def drive(level):
    feed(bot.choose(level), level)


def second_guard(level):
    return guards(level)[1]


def hold(*actions):
    return lambda world: feed(actions, world)


def test_bot_wins_and_sees_most_of_the_boss(level):
    coverage = Coverage()
    coverage.watch(level)
    step_until(level, level.resources, "won", 10_000, drive)
    assert "You won" in level.resource(GameOver).text
    assert coverage.missed(boss) == []
    assert coverage.missed(frog) == []


def test_guard_that_gives_up_a_chase_goes_on_with_its_route(level):
    guard, player = second_guard(level), the_player(level)
    level.step(400)
    assert level.get(guard, Patrol).next == 0 and level.get(guard, Facing).direction == -1
    level.get(guard, Patrol).speed += 1  # so that it differs from its starting value
    route, home = repr(level.get(guard, Patrol)), level.get(player, Position)
    with assert_path(level, guard, "alert", "chase", "patrol"):
        level.add(player, Position(level.get(guard, Position).x - 250, home.y))
        step_until(level, guard, "chase")
        level.add(player, home)
        step_until(level, guard, "patrol")
    assert repr(level.get(guard, Patrol)) == route


@pytest.mark.parametrize(("column", "sees"), [(30.5, True), (32.5, False)])
def test_crate_blocks_a_guards_sight(level, column, sees):
    guard = second_guard(level)
    level.step(30)
    level.get(guard, Position).x = 28.6 * 64
    level.get(the_player(level), Position).x = column * 64
    level.step()
    assert level.get(guard, Target).visible == sees


def test_player_moves_through_its_states(level):
    player = the_player(level)
    level.step(30)
    with assert_path(
        level, player, "walk", "run", "jump", "fall", "dash", "settle", "fall", "idle"
    ):
        for state, action in [("run", "left"), ("fall", "jump"), ("dash", "dash"), ("idle", "")]:
            step_until(level, player, state, drive=hold("left", action))


def test_stunned_boss_resumes_both_regions(level):
    robot = the_boss(level)
    level.get(the_player(level), Position).x = level.get(robot, Position).x - 400
    step_until(level, robot, "crouch")
    level.step(10)
    before = level.states(robot)[:2]
    level.send(robot, Hit(3, 0))
    assert level.is_in(robot, "stunned")
    step_until(level, robot, "fighting")
    assert level.states(robot)[:2] == before and level.time_in(robot, "crouch") == 10 / 60


def test_every_characters_states_park_and_restore(level):
    by_states = {tuple(level.states(e)): e for e, _ in level.query(Position) if level.states(e)}
    assert len(by_states) >= 8
    for entity in by_states.values():
        assert_states_survive(level, entity, ticks=3)


def test_save_at_any_time_has_the_same_future():
    assert_same_future(build_level, ticks=1100, every=50, horizon=25, drive=drive)


def test_every_component_in_play_round_trips(level):
    first = guards(level)[0]
    step_until(level, first, "hurt", drive=drive)
    for entity in (the_player(level), first, level.resources):
        for held in explain(level, entity).live:
            assert_round_trips(held.component)


def is_on_the_map_and_alive_or_fallen(level):
    ((_, at, health, _),) = level.query(Position, Health, Purse)
    return at.x > 0 and at.y > 0 and 0 <= health.points <= health.most


def test_it_survives_random_play(tmp_path):
    actions, sound = ["left", "right", "jump", "attack", "dash"], is_on_the_map_and_alive_or_fallen
    missed = assert_survives_play(
        build_level, actions, games=2, invariant=sound, bot=bot.choose, replay=tmp_path / "run"
    )
    assert "guard: patrol -> alert when sees_target" not in missed


@pytest.mark.parametrize("name", ["chase", "boss"])
def test_quick_save_from_the_first_release_loads_whole_and_can_be_won(level, name):
    path = Path(__file__).with_name("fixtures") / f"version-1-{name}.json"
    old = json.loads(path.read_text())
    mien.load(level, path)
    for kind, saved, fields in [
        (Position, "mien.Position", {"x": "x", "y": "y"}),
        (Health, "Health", {"points": "points"}),
        (Purse, "Purse", {"coins": "coins"}),
        (Patrol, "Route", {"next": "next"}),
        (Body, "Body", {"vx": "vx", "vy": "vy"}),
        (Body, "Flight", {"vx": "vx", "vy": "vy"}),
    ]:
        for entity, values in old["components"].get(saved, {}).items():
            if entity not in old["components"]["Carried"]:  # the sword has no place of its own now
                now = level.get(int(entity), kind)
                assert all(getattr(now, new) == values[was] for new, was in fields.items())
    for state in (state for behaviour in old["behaviours"] for state in behaviour["states"]):
        for entity, since in state.get("since", {}).items() if "parent" in state else ():
            assert level.time_in(int(entity), state["name"]) == (old["tick"] - since) / 60
    while not level.query(Purse, Gem) and level.tick < 6000:
        drive(level)
        level.step()
    assert level.query(Purse, Gem)
