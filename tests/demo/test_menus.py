"""Both games' menus, save slots and cameras, worked by keys in their own views."""

import json
import shutil
from argparse import Namespace
from pathlib import Path

import pytest

import mien
from machine_needs import import_arcade
from mien.scene import Camera, Focus, Position
from mien_demo.player import Purse
from mien_demo.scenes import SCENES
from mien_demo.stealth.parts import Bag

arcade = import_arcade()
FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture
def start(window, tmp_path):
    from mien_demo.window import show_view

    def start(scene, folder=tmp_path, inspect=False):
        flags = Namespace(inspect=inspect, replay=None, bot=False, no_window=False)
        return show_view(SCENES[scene].start(flags, folder), scene, inspect)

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
        view.on_draw()
        assert f"{slot + 1}.  garden, {slot + 1} of" in notice(view)
        assert press(view, "escape escape") == "playing"
    for slot in range(3):
        view = start("stealth")
        assert press(view, "down enter " + "down " * slot + "enter") == "playing"
        assert view.world.resource(Bag).gold == slot + 1


def test_empty_and_damaged_slots_do_not_load(start, tmp_path):
    (tmp_path / "slot2.json").write_text("{ torn")
    view = start("stealth")
    assert press(view, "down enter enter") == "loading"
    assert "1.  Empty 2.  Cannot be read 3.  Empty" in notice(view)
    assert press(view, "escape") == "title"


def test_the_load_screen_is_drawn_with_no_saves(start):
    view = start("stealth")
    assert press(view, "down enter") == "loading"
    view.on_draw()


def test_a_save_that_fails_says_so(start, tmp_path):
    (tmp_path / "file").write_text("not a folder")
    view = start("stealth", tmp_path / "file")
    press(view, "enter escape down enter enter")
    view.on_draw()
    assert "Cannot" in notice(view) and "slot1.json" in notice(view)


def test_the_platform_game_has_its_own_slots_and_settings(start, tmp_path):
    view = start("game")
    view.world.query(Purse)[0][1].coins = 7
    assert press(view, "enter f5 escape down enter enter escape down down enter left") == "options"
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
    view.on_draw()
    assert press(view, keys) == "playing"
    view.on_draw()
    ((_, hero, _),) = view.world.query(Position, Focus)
    assert view.world.resource(Camera).height == height == pytest.approx(view.camera.height)
    assert view.camera.point_in_view(hero.xy)


@pytest.mark.parametrize("scene", ["game", "stealth"])
def test_quit_ends_it(start, scene):
    view = start(scene)
    assert press(view, "up enter") == "closed" and view.play.is_over


@pytest.mark.parametrize("scene", ["game", "stealth"])
def test_inspect_selects_a_guard(start, scene):
    view = start(scene, inspect=True)
    assert view.world.machines(view.inspector.selected) == ["guard"]
