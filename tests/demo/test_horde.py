"""The Horde example, played through its Input with no window."""

import runpy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from machine_needs import import_arcade
from mien import Entity, World
from mien.behaviours import Steer
from mien.scene import Menu, Position, choose, feed
from mien.testing import assert_same_future, step_until

import_arcade()

EXAMPLE = Path(__file__).parents[2] / "demo" / "examples" / "horde.py"


@pytest.fixture
def game() -> Any:
    game = SimpleNamespace(**runpy.run_path(str(EXAMPLE), run_name="horde"))
    game.level = game.new_level()
    return game


@pytest.fixture
def hero(game: Any) -> Entity:
    entity: Entity = game.level.query(game.Player)[0][0]
    return entity


def play(game: Any, *held: str, ticks: int = 1) -> None:
    for _ in range(ticks):
        feed(held, game.level)
        game.level.step()


def totals(game: Any) -> Any:
    return game.level.resource(game.Run)


def add_enemy_by(game: Any, hero: Entity, dx: float, health: int) -> Entity:
    at = game.level.get(hero, Position)
    enemy: Entity = game.add_enemy(game.level, at.x + dx, at.y)
    game.level.add(enemy, game.Health(health, health))
    return enemy


def test_the_hero_runs_where_he_is_steered(game: Any, hero: Entity) -> None:
    play(game, "right", ticks=20)
    assert game.level.get(hero, Position).xy == pytest.approx((game.SIDE / 2 + 70, game.SIDE / 2))
    assert game.level.is_in(hero, "running")


def test_the_hero_slays_an_enemy_by_himself_and_its_gem_comes_to_him(
    game: Any, hero: Entity
) -> None:
    enemy = add_enemy_by(game, hero, 110, health=2)
    play(game, ticks=60)
    assert not game.level.exists(enemy)
    assert (totals(game).kills, totals(game).gems) == (1, 1)


def test_the_weapon_fires_by_the_numbers_in_its_component(game: Any, hero: Entity) -> None:
    game.level.add(hero, game.Weapon(damage=7, shots=3, reload=0.1))
    add_enemy_by(game, hero, 400, health=100)
    step_until(game.level, hero, "reloading")
    assert [shot.damage for _, shot in game.level.query(game.Shot)] == [7, 7, 7]
    assert step_until(game.level, hero, "aiming") == 6


def test_an_enemy_that_stays_close_bites_again(game: Any, hero: Entity) -> None:
    game.level.add(hero, game.Weapon(shots=0))
    add_enemy_by(game, hero, 10, health=2)
    play(game, ticks=60)
    health = game.level.get(hero, game.Health)
    assert health.points == health.most - 2


def test_the_horde_grows_to_a_thousand_and_no_further(game: Any, hero: Entity) -> None:
    totals(game).seconds = 600
    for n in range(995):
        game.add_enemy(game.level, 200 + n % 60 * 40, 200 + n // 60 * 40)
    play(game, ticks=8)
    assert len(game.level.query(game.Enemy)) == totals(game).enemies == 1000


def test_ten_gems_stop_the_arena_until_one_of_three_upgrades_is_chosen(
    game: Any, hero: Entity
) -> None:
    enemy = add_enemy_by(game, hero, 300, health=100)
    totals(game).gems = 10
    play(game)
    before = game.level.get(enemy, Position).xy, totals(game).seconds
    play(game, "left", ticks=30)
    assert (game.level.get(enemy, Position).xy, totals(game).seconds) == before
    offers = game.level.get(hero, game.Rank).offers
    assert len({offer.label for offer in offers}) == 3
    choose(game.level, offers[0].label)
    play(game, ticks=2)
    assert not game.level.query(Menu) and totals(game).seconds > before[1]


def test_each_upgrade_changes_its_own_number(game: Any, hero: Entity) -> None:
    totals(game).gems = 250
    for upgrade in game.UPGRADES:
        step_until(game.level, hero, "choosing")
        game.level.get(hero, game.Rank).offers = [upgrade]
        choose(game.level, upgrade.label)
        play(game)
    weapon = game.level.get(hero, game.Weapon)
    assert (weapon.damage, weapon.shots, weapon.reload) == pytest.approx((3, 7, 0.17))
    assert game.level.get(hero, game.Health) == game.Health(25, 25)
    assert game.level.get(hero, Steer).speed == 240


def test_the_last_bite_ends_the_game_and_the_best_time_is_kept(
    game: Any, hero: Entity, window: Any, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    from players import Player

    monkeypatch.setattr("mien.arcade.game.user_data_path", lambda: tmp_path)
    monkeypatch.setattr("mien.arcade.view.user_data_path", lambda: tmp_path)
    player = Player(window, game.make_game())
    game.level = player.view.world
    for seconds in 40, 20:
        player.tap("enter")
        assert game.level.get(hero, game.Health) == game.Health(20, 20)
        totals(game).seconds, game.level.get(hero, game.Health).points = seconds, 1
        add_enemy_by(game, hero, 10, health=100)
        player.wait(60)
        assert player.sees()[0] == f"You lasted {seconds + 1} seconds"
    later = runpy.run_path(str(EXAMPLE), run_name="horde")["make_game"]()
    assert round(later.profile.seconds) == 41


def test_a_save_has_the_same_future(game: Any) -> None:
    def drive(world: World) -> None:
        feed({"left"}, world)

    assert_same_future(game.new_level, ticks=180, every=60, drive=drive)
