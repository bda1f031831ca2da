"""The Asteroids example, played through its Input with no window."""

import runpy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from machine_needs import import_arcade
from mien import Entity, World
from mien.scene import Position, feed
from mien.testing import assert_path, assert_same_future, assert_states_survive, step_until

import_arcade()

EXAMPLE = Path(__file__).parents[2] / "demo" / "examples" / "asteroids.py"


@pytest.fixture
def game(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Any:
    monkeypatch.chdir(tmp_path)
    game = SimpleNamespace(**runpy.run_path(str(EXAMPLE), run_name="asteroids"))
    game.level = game.new_level()
    return game


@pytest.fixture
def ship(game: Any) -> Entity:
    entity: Entity = game.level.query(game.Helm)[0][0]
    return entity


def play(game: Any, *held: str, ticks: int = 1) -> None:
    for _ in range(ticks):
        feed(held, game.level)
        game.level.step()


def totals(game: Any) -> Any:
    return game.level.resource(game.Tally)


def drop_rock_on(game: Any, entity: Entity) -> None:
    game.add_rock(game.level, game.level.get(entity, Position), size=0)


def test_a_shot_splits_a_rock_and_scores(game: Any) -> None:
    game.add_rock(game.level, Position(640, 480), size=2)
    play(game, "fire")
    play(game, ticks=15)
    assert [rock.size for _, rock in game.level.query(game.Rock)] == [1, 1]
    assert totals(game).score == 20


def test_a_rock_wrecks_the_ship_only_once_its_shield_is_down(game: Any, ship: Entity) -> None:
    drop_rock_on(game, ship)
    step_until(game.level, ship, "charging")
    assert totals(game).lives == 3
    with assert_path(game.level, ship, "wrecked", "shielded"):
        drop_rock_on(game, ship)
        step_until(game.level, ship, "shielded")
    assert totals(game).lives == 2


def test_hyperspace_moves_the_ship_and_keeps_its_shield_time(game: Any, ship: Entity) -> None:
    play(game, ticks=59)
    play(game, "jump")
    play(game, "fire", ticks=10)
    assert game.level.states(ship) == ["hyperspace", "loaded"]
    step_until(game.level, ship, "shielded")
    assert game.level.get(ship, Position) != Position(640, 360)
    assert step_until(game.level, ship, "charging") == 60


def test_the_ship_wraps_round_the_screen(game: Any, ship: Entity) -> None:
    game.level.add(ship, Position(640, 719))
    play(game, "thrust", ticks=20)
    assert game.level.get(ship, Position).y < 50


def test_the_saucer_raids_and_is_worth_500(game: Any) -> None:
    [(saucer, _)] = game.level.query(game.Bounty)
    step_until(game.level, saucer, "aiming", limit=720)
    before = totals(game).score
    game.level.send(saucer, game.Hit("player"))
    assert game.level.states(saucer) == ["away"]
    assert totals(game).score == before + 500


@pytest.fixture
def player(game: Any, window: Any, tmp_path: Path) -> Any:
    from players import Player

    view = game.Asteroids(game.new_level, "Asteroids", controls=game.CONTROLS, folder=tmp_path)
    game.level = view.world
    (player := Player(window, view)).tap("enter")
    return player


@pytest.mark.parametrize(("key", "lives"), [("enter", 3), ("f9", 1)])
def test_game_over_ends_with_a_restart_or_a_load(
    game: Any, player: Any, ship: Entity, key: str, lives: int
) -> None:
    totals(game).lives = 1
    player.tap("f5")
    game.level.change_state(ship, "charging")
    drop_rock_on(game, ship)
    player.wait(70)
    assert player.sees()[0] == "Game over"
    player.tap(key)
    assert player.sees() == [] and totals(game).lives == lives


def test_a_missing_or_damaged_save_changes_nothing(game: Any, player: Any) -> None:
    before = game.level.tick
    player.tap("f9")
    game.SAVE.write_text("{")
    player.tap("f9")
    assert game.level.tick == before + 6


def test_a_save_has_the_same_future(game: Any, ship: Entity) -> None:
    def drive(world: World) -> None:
        feed({"fire", "left", "thrust"}, world)

    assert_same_future(game.new_level, ticks=900, every=100, drive=drive)
    assert_states_survive(game.level, ship)
