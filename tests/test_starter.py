"""`mien new`, and the game that it makes. `.ci/run` also installs and freezes one."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import polib
import pytest

from mien.cli import main
from mien.files.translations import read_translations

ROOT = Path(__file__).parent.parent
TOUR = """
import arcade
import mien.arcade.clock
from level import Player, Progress
from mien.behaviours import Target
from mien.physics import Area
from mien.scene import Position

mien.arcade.clock.perf_counter = lambda: 0.0  # or a busy computer would run fewer ticks a frame
window = arcade.Window(640, 480)
from main import game

level, screens = game.world, game.screens
window.show_view(game)

def settle(screen):
    for _ in range(3):
        game.on_update(0.1)
        game.on_draw()
    assert screen in screens.states(screens.resources)[-1], screens.states(screens.resources)

def press(keys, screen):
    for key in keys.split():
        for event in ("on_key_press", "on_key_release"):
            window.dispatch_event(event, getattr(arcade.key, key), 0)
            window.dispatch_events()
            game.on_update(0.1)
            game.on_draw()
    settle(screen)

def visit(entity, screen):
    level.add(level.query(Player)[0][0], Position(*level.get(entity, Position).xy))
    settle(screen)

def gems():
    return [entity for entity, _ in level.query(Area) if not level.has(entity, Target)]

settle("title")
press("DOWN DOWN ENTER", "options")
press("ESCAPE", "title")
press("UP UP ENTER", "playing")
visit(gems()[0], "playing")
press("ESCAPE DOWN ENTER", "saving")
press("ENTER ESCAPE", "paused")
press("ESCAPE", "playing")
visit(level.query(Target)[0][0], "over")
assert game.playthrough.verdict == "Caught!"
press("DOWN ENTER ENTER", "playing")
assert level.resource(Progress) == Progress(gems_left=4)
for gem in gems():
    visit(gem, "playing" if len(gems()) > 1 else "over")
assert game.playthrough.verdict == "You won!"
press("UP ENTER", "playing")
assert len(gems()) == level.resource(Progress).gems_left == 5
"""


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    def install(origin):
        info = tmp_path / "mien.dist-info"
        info.mkdir(exist_ok=True)
        if origin is not None:
            (info / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.at(info))

    return install


@pytest.fixture
def game(tmp_path):
    assert main(["new", str(tmp_path / "gem-hunt")]) == 0
    return tmp_path / "gem-hunt"


def settings(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))


def test_game_has_its_name_and_miens_override(game):
    texts = [file.read_text("utf-8") for file in game.iterdir() if file.is_file()]
    assert not any("$" in text for text in texts)
    lines = (game / "main.py").read_text("utf-8").splitlines()
    assert len(lines) <= 35 and any('Game(build, "gem-hunt"' in line for line in lines)
    assert settings(game)["tool"]["uv"] == settings(ROOT)["tool"]["uv"]


def test_game_can_be_saved_lost_loaded_and_won(game, window):
    command, env = [sys.executable, "-c", TOUR], os.environ | {"XDG_DATA_HOME": str(game)}
    done = subprocess.run(command, cwd=game, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_german_has_every_text_of_the_game_and_of_mien(game, tmp_path):
    listed = tmp_path / "words.pot"
    assert main(["words", str(game / "main.py"), str(game / "level.py"), "-o", str(listed)]) == 0
    texts = {entry.msgid for entry in polib.pofile(listed)} - {"gem-hunt"}
    assert read_translations(game / "assets" / "languages" / "de.po").keys() == texts


def test_game_starts_in_german_on_a_german_computer(game, window):
    code = "import runpy; print(runpy.run_path('main.py', run_name='__main__')['game'].language)"
    env = os.environ | {"LANGUAGE": "de_DE", "XDG_DATA_HOME": str(game)}
    said = subprocess.check_output([sys.executable, "-c", code, "--check"], cwd=game, env=env)
    assert said.decode().splitlines() == ["gem-hunt works.", "de"]


def test_game_runs_with_nowhere_to_print_as_a_build_for_windows_does(game, window):
    code = "import sys; sys.stdout = sys.stderr = None; import main"
    env = os.environ | {"XDG_DATA_HOME": str(game)}
    subprocess.run([sys.executable, "-c", code, "--check"], cwd=game, env=env, check=True)


GREETING = """
from level import build
from mien.net import Session

class Link:
    def send(self, player, data):
        print(data.hex())

    def receive(self):
        return []

Session(build(), Link(), 1, 2).step([])
"""


def test_copies_in_two_folders_offer_the_same_game_to_a_match(game, tmp_path):
    copy = shutil.copytree(game, tmp_path / "elsewhere" / "copy")
    command = [sys.executable, "-c", GREETING]
    one, other = (subprocess.check_output(command, cwd=folder) for folder in (game, copy))
    assert one == other != b""


@pytest.mark.parametrize(
    ("origin", "url"),
    [
        ({"url": "file:///my%20mien", "dir_info": {"editable": True}}, "file:///my%20mien"),
        ({"url": "file:///mien-1.whl", "archive_info": {}}, "file:///mien-1.whl"),
        (
            {
                "url": "file:///r",
                "vcs_info": {"vcs": "git", "commit_id": "c0"},
                "subdirectory": "m",
            },
            "git+file:///r@c0#subdirectory=m",
        ),
    ],
)
def test_game_depends_on_where_mien_came_from(installed_from, tmp_path, origin, url):
    installed_from(origin)
    assert main(["new", str(tmp_path / "game")]) == 0
    assert settings(tmp_path / "game")["project"]["dependencies"] == [f"mien @ {url}"]


@pytest.mark.parametrize("origin", [None, {}])
def test_mien_of_unknown_origin_makes_nothing(installed_from, tmp_path, capfd, origin):
    installed_from(origin)
    assert main(["new", str(tmp_path / "game")]) == 1
    assert "no record of where this mien was installed from" in capfd.readouterr().err
    assert not (tmp_path / "game").exists()


@pytest.mark.parametrize("name", ["", ".", "..", "my game", "game-", "a.b", 'a"b', "jeu-é"])
def test_bad_name_makes_nothing(tmp_path, monkeypatch, capfd, name):
    monkeypatch.chdir(tmp_path)
    assert main(["new", name]) == 1
    assert f"{name or '.'!r} cannot be a game's name" in capfd.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["con", "NUL", "Aux", "prn", "com1", "lpt9"])
def test_name_of_a_windows_device_is_refused_on_every_system(tmp_path, monkeypatch, capfd, name):
    monkeypatch.chdir(tmp_path)
    assert main(["new", name]) == 1
    assert "Windows keeps it for a device" in capfd.readouterr().err
    assert main(["new", f"{name}-game"]) == 0
    assert os.listdir() == [f"{name}-game"]


def test_commands_work_where_pip_installs_for_the_user_by_default(game):
    for file in (game / "README.md", ROOT / "README.md", ROOT / ".ci" / "run"):
        text = file.read_text("utf-8")
        assert text.count("--no-user --target") == text.count("--target") > 0, file


def test_nothing_is_overwritten(game, capfd):
    mine = game / "README.md"
    mine.write_text("mine")
    assert main(["new", str(game)]) == 1
    assert "gem-hunt already exists" in capfd.readouterr().err
    assert main(["new", str(mine / "game")]) == 1
    assert capfd.readouterr().err.startswith("mien: ")
    assert mine.read_text() == "mine"
