"""The games' menus, save slots and cameras, worked by keys in their own views."""

import json
import shutil
from pathlib import Path

import pytest

import mien
from machine_needs import import_arcade
from mien.behaviours import Target
from mien.net import join
from mien.scene import Camera, Focus, Input, Position, Text
from mien_demo.combat import Health, Hit
from mien_demo.critters import FROG_FILE
from mien_demo.main import make_parser
from mien_demo.pickups import Gem
from mien_demo.player import Purse
from mien_demo.stealth.parts import Bag
from mien_demo.versus import Fighter, Score, build_world

arcade = import_arcade()

from players import Player, draw_unseen  # noqa: E402  # which needs arcade

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture
def start(window, tmp_path):
    from mien_demo.window import show_view

    def start(scene, *flags, folder=tmp_path):
        return show_view(scene, make_parser().parse_args(["--bind", "127.0.0.1", *flags]), folder)

    return start


def press(view, keys):
    """Returns the screen that they lead to."""
    for name in keys.split():
        for event in "on_key_press", "on_key_release":
            view.window.dispatch_event(event, getattr(arcade.key, name.upper()), 0)
            view.window.dispatch_events()
            view.clock.step()
    return view.screens.states(view.screens.resources)[0]


def notice(view):
    (pane,) = view._menus._refresh()
    return " ".join([*(row.label for row in pane.page.rows), pane.page.notice])


def test_three_slots_save_and_load(start):
    view = start("stealth")
    press(view, "enter")
    for slot in range(3):
        view.world.resource(Bag).gold = slot + 1
        press(view, "escape down enter " + "down " * slot + "enter")
        draw_unseen(view)
        assert f"{slot + 1}.  garden, {slot + 1} of" in notice(view)
        assert press(view, "escape escape") == "playing"
    for slot in range(3):
        view = start("stealth")
        assert press(view, "down enter " + "down " * slot + "enter") == "playing"
        assert view.world.resource(Bag).gold == slot + 1


def test_empty_and_damaged_slots_do_not_load(start, tmp_path):
    (tmp_path / "slot2.json").write_text("{ torn")
    view = start("stealth")
    assert press(view, "down enter enter") == "first_load"
    assert "1.  Empty 2.  Cannot be read 3.  Empty" in notice(view)
    assert press(view, "escape") == "title"


def test_the_load_screen_is_drawn_with_no_saves(start):
    view = start("stealth")
    assert press(view, "down enter") == "first_load"
    draw_unseen(view)


def test_a_save_that_fails_says_so(start, tmp_path):
    (tmp_path / "file").write_text("not a folder")
    view = start("stealth", folder=tmp_path / "file")
    press(view, "enter escape down enter enter")
    draw_unseen(view)
    assert "Cannot" in notice(view) and "slot1.json" in notice(view)


def test_the_platform_game_has_its_own_slots_and_settings(start, tmp_path):
    view = start("game")
    press(view, "enter")
    view.world.query(Purse)[0][1].coins = 7
    assert press(view, "f5 escape down enter enter escape down down enter left") == "options"
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.json")}
    assert files == {"quick-save.json", "platform/slot1.json", "platform/settings.json"}
    assert mien.read_note(tmp_path / "platform" / "slot1.json").startswith("Coins 7")


@pytest.mark.parametrize(
    ("scene", "fixture", "name", "keys", "height"),
    [
        ("stealth", "stealth-slot", "slot1", "down enter enter", 240),
        ("game", "version-1-boss", "quick-save", "f9", 720),
    ],
)
def test_a_save_with_no_camera_opens_and_is_framed(
    start, tmp_path, scene, fixture, name, keys, height
):
    old = shutil.copy(FIXTURES / f"{fixture}.json", tmp_path / f"{name}.json")
    assert "mien.Camera" not in json.loads(old.read_text())["components"]
    view = start(scene)
    draw_unseen(view)
    assert press(view, keys) == "playing"
    draw_unseen(view)
    ((_, hero, _),) = view.world.query(Position, Focus)
    assert view.world.resource(Camera).height == height == pytest.approx(view.camera.height)
    assert view.camera.point_in_view(hero.xy)


def sit_at(view):
    return Player(view.window, view)


def test_holding_r_rewinds_even_from_the_end_and_f9_goes_back_to_f5(start):
    player = sit_at(game := start("game"))
    player.tap("enter", "f9")
    assert any("Nothing saved" in label.text for _, label in game.screens.query(Text))
    player.wait(60)
    player.tap("p", "f5")
    saved, ((hero, _),) = game.world.tick, game.world.query(Purse)
    player.tap("p")
    game.world.send(hero, Hit(9, 0))
    player.wait(60)
    assert player.sees()[0] == "You fell. Hold R to rewind."
    player.hold("r", 45)
    assert player.sees() == [] and game.world.tick < saved
    assert game.world.get(hero, Health).points == 6
    player.tap("p", "f9")
    assert player.sees() == [] and saved <= game.world.tick <= saved + 2


def test_a_new_game_keeps_an_edit_to_the_frog(start, tmp_path, monkeypatch):
    (copy := tmp_path / "frog.toml").write_text(text := FROG_FILE.read_text())
    monkeypatch.setattr("mien_demo.window.game.FROG_FILE", copy)
    player = sit_at(game := start("game"))
    for before in "states.", 'o = "', 'm = "':
        text = text.replace(before + "sit", before + "rest")
    copy.write_text(text)
    player.wait(20)
    player.tap("enter")
    assert sum(game.world.states(e)[:1] == ["rest"] for e, _ in game.world.query(Target)) == 2


def test_a_save_from_before_the_level_had_an_outcome_can_be_won(start, tmp_path):
    shutil.copy(FIXTURES / "version-1-boss.json", tmp_path / "quick-save.json")
    (player := sit_at(game := start("game"))).tap("f9")
    game.world.add(game.world.query(Purse)[0][0], Gem())
    player.wait()
    assert player.sees()[0].startswith("You won!")


@pytest.mark.parametrize(("keys", "second"), [(["enter"], None), (["down", "enter"], 2)])
def test_versus_asks_who_plays_at_each_new_game(start, keys, second):
    player = sit_at(game := start("versus"))
    assert "Online" in player.sees()
    for choice in keys, ["enter"]:  # the menu remembers it
        player.tap("enter")
        assert player.sees() == ["Who plays?", "Against the computer", "Two on one keyboard"]
        player.tap(*choice)
        assert [it.player for _, it, _ in game.world.query(Input, Fighter)] == [1, second]
        assert player.sees() == [] and game.world.resource(Score).round == 1
        game.world.change_state(game.world.resources, "over")
        player.wait()


def test_versus_does_not_ask_who_plays_online(start):
    player = sit_at(game := start("versus"))
    player.pick("Online")
    player.tap("enter")
    with join(build_world(), f"127.0.0.1:{game.session.port}", game.session.code) as guest:
        player.meanwhile = guest.step
        player.wait(90)
        assert player.sees() == [] and game.world.is_in(game.world.resources, "fight")
    game.session = None


@pytest.mark.parametrize("scene", ["game", "stealth"])
def test_quit_ends_it(start, scene):
    view = start(scene)
    press(view, "up enter")
    assert view.playthrough.is_closed


@pytest.mark.parametrize("scene", ["game", "stealth"])
def test_inspect_selects_a_guard(start, scene):
    view = start(scene, "--inspect")
    assert view.world.machines(view.inspector.selected) == ["guard"]
