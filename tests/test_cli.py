"""The installed `mien` command."""

import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from mien_demo.critters import FROG_FILE, FROG_MODULES

COMMAND = Path(sysconfig.get_path("scripts"), "mien")
GAME = """
from __future__ import annotations
from dataclasses import dataclass
from mien import Machine, State

@dataclass
class Walk:
    speed: int = 1

a, b = State("a", Walk()), State("b")
lamp = Machine("lamp", states=[a, b], transitions=[a.to(a).after(1)])
if __name__ == "__main__":
    raise RuntimeError("the game started")
"""


@pytest.fixture
def mien(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "broken.py").write_text(GAME.replace("[a, b]", "[a, a]"))
    (tmp_path / "crash.py").write_text("1 / 0")
    (tmp_path / "bad.toml").write_text("[states.a]\ncomponents.Wlak = {}")

    def run(*arguments):
        done = subprocess.run([COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.mark.parametrize("target", ["game.py:lamp", "game:lamp", "game.py"])
def test_warnings_fail_only_when_strict(mien, target):
    text = "lamp: warning: unreachable: no transition leads to 'b'\nlamp: 1 warning\n"
    assert mien("check", target) == (0, text)
    assert mien("check", "--strict", target) == (1, text)


def test_tools_run_on_the_demo(mien):
    modules = [f"--module={module.__name__}" for module in FROG_MODULES]
    assert mien("check", "--strict", FROG_FILE, *modules) == (0, "frog: no warnings\n")
    assert mien("check", "--strict", "mien_demo.boss:boss") == (0, "boss: no warnings\n")
    assert "hop<br>Clip, Leap, Area" in mien("diagram", FROG_FILE)[1]
    assert mien("diagram", "mien_demo.guard:guard", "--format", "dot")[1].startswith("digraph")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "json"], "it has no machine"),
        (["diagram", "mien_demo.player"], "several machines"),
        (["check", "game.py", "-m", "game.py"], "goes with a TOML file"),
        (["check", "nothing.py:lamp"], "no file nothing.py"),
        (["check", "nothing:lamp"], "No module named 'nothing'"),
        (["check", "game.py:lmap"], "Did you mean 'lamp'"),
        (["check", "game.py:a"], "a is a State, not a machine"),
        (["check", "broken.py:lamp"], "duplicate state name"),
        (["diagram", "crash.py:lamp"], "ZeroDivisionError"),
        (["check", "nothing.toml"], "Cannot read nothing.toml"),
        (["check", "bad.toml", "-m", "game.py"], "Did you mean 'Walk'"),
        (["diagram", "game.py:lamp", "--format", "png"], "invalid choice"),
    ],
)
def test_bad_arguments_and_files_get_one_clear_message(mien, arguments, message):
    code, text = mien(*arguments)
    assert code != 0 and message in text


@pytest.mark.parametrize("command", ["check", "diagram"])
@pytest.mark.parametrize(("file", "code"), [("дверь.toml", 0), ("дверь.py", 1)])
def test_output_is_utf_8_in_a_pipe_with_a_windows_encoding(tmp_path, command, file, code):
    (tmp_path / "дверь.toml").write_text('[states."дверь"]', "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
    done = subprocess.run([COMMAND, command, file], cwd=tmp_path, capture_output=True, env=env)
    text = (done.stdout + done.stderr).decode()
    assert done.returncode == code and "дверь" in text and "EncodingWarning" not in text


def test_closed_pipe_ends_it_quietly(closed_pipe):
    command = [COMMAND, "diagram", FROG_FILE]
    done = subprocess.run(command, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")
