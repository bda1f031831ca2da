"""`mien words`, which lists a game's texts for a translator."""

import ast
import re
from pathlib import Path

import polib
import pytest

import mien
from mien.cli import main

GAME = """
import arcade
from mien import scene
from mien.scene import Text as Label
from mien.scene.words import translatable

raise RuntimeError("the game was run")
NAME: str = "Gem Hunt"
FIRST = {"move_left": "a"}
Label("{gold} gold", 20, font="Serif", shows=Purse)
scene.Text(text='Say "hi"\\n' "to Zoë")
Menu(*MORE, Button("Yes" if sure else "No", "answer", icon="tick"), title=NAME, back="close")
Options("Settings"), SaveSlots(True, "Day {day}"), Text(""), Text(name), Text("Gem Hunt")
HINTS = [translatable("Run!"), "unmarked"]
arcade.Text("Drawn by arcade", 0, 0)
WorldView(world, controls=[FIRST, {"jump": "space"}], folder="Folder")
"""
MACHINE = """
[states.a]
components.Text = { text = "Halt!", font = "Serif" }
child.sign.fresh.Options = { title = "Knobs" }
[states.a.states.b.components.Menu]
title = "Shop"
buttons = [{ label = "Buy", action = "buy" }]
[[steps]]
components.Walk = { text = "no text" }
components.SaveSlots = { note = "Room {room}" }
"""
#: The files that make up what a player reads.
SCREENS = [
    *sorted(Path(mien.__file__).parent.glob("arcade/menus/*.py")),
    Path(mien.__file__).parent / "arcade" / "netplay.py",
]


@pytest.fixture
def words(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def words(name, text):
        Path(name).write_bytes(text.encode())
        assert main(["words", name]) == 0
        return polib.pofile(capfd.readouterr().out)

    return words


def of_the_game(template):
    return [entry.msgid for entry in template if entry.occurrences]


@pytest.mark.parametrize("text", [GAME, "\ufeff" + GAME.replace("\n", "\r\n")], ids=["lf", "bom"])
def test_python_is_read_and_not_run(words, text):
    template = words("game.py", text)
    assert set(of_the_game(template)) == {
        *("Gem Hunt", "{gold} gold", 'Say "hi"\nto Zoë', "Yes", "No", "Settings", "Day {day}"),
        *("Run!", "Move left", "Jump"),
    }
    assert template.find("Gem Hunt").occurrences == [("game.py", "8"), ("game.py", "13")]
    assert template.find("{gold} gold").flags == ["python-brace-format"]


def test_machine_file_is_read(words):
    texts = of_the_game(words("guard.toml", MACHINE))
    assert texts == ["Halt!", "Knobs", "Shop", "Buy", "Room {room}"]


def test_f_string_is_reported(words, caplog):
    assert of_the_game(words("game.py", '\nText(f"{gold} gold")')) == []
    assert "game.py, line 2: an f-string cannot be translated" in caplog.text


def test_text_of_both_the_game_and_mien_is_listed_once(words):
    assert [entry.msgid for entry in words("game.py", 'Button("Back", "back")')].count("Back") == 1


def prose_in(node):
    """The strings that start as a sentence does, but for docstrings, errors and the log."""
    match node:
        case ast.Raise() | ast.Expr(ast.Constant() | ast.Call(ast.Attribute(ast.Name("log")))):
            return
        case ast.ClassDef("Theme"):  # a font's name
            return
        case ast.Constant(str(text)) if re.search(r"\b[A-Z][a-z]|[a-z]\.$", text):
            yield text
    for child in ast.iter_child_nodes(node):
        yield from prose_in(child)


def test_every_text_of_miens_screens_is_listed_whole(words):
    listed = {entry.msgid for entry in words("empty.py", "")}
    written = {text for path in SCREENS for text in prose_in(ast.parse(path.read_bytes()))}
    assert written - listed == set(), "Write each as words.say('A whole {sentence}.', ...)."
    assert {"Full screen", "Saved.", "Waiting for player {number}"} <= written
    assert {"Options", "space"} <= listed


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("game.py", b"\nText(", "game.py, line 2"),
        ("game.py", b"Text('\xfc')", "Cannot read game.py"),
        ("game.py", b"\0", "Cannot read game.py"),
        ("guard.toml", b"\n[states", "Cannot read guard.toml"),
        ("level.tmx", b"", "neither a .py file nor a .toml file"),
        ("missing.py", None, "Cannot read missing.py"),
    ],
)
def test_bad_file_is_named_and_nothing_is_written(
    tmp_path, monkeypatch, capfd, name, data, message
):
    monkeypatch.chdir(tmp_path)
    if data is not None:
        Path(name).write_bytes(data)
    assert main(["words", name, "-o", "words.pot"]) == 1
    assert message in capfd.readouterr().err and not Path("words.pot").exists()


def test_translation_is_never_written_over(tmp_path, capfd):
    (german := tmp_path / "de.po").write_text("mine")
    assert main(["words", __file__, "-o", str(german)]) == 1
    assert "ends in .pot" in capfd.readouterr().err and german.read_text() == "mine"
