"""The installed `mien-demo` command."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from PIL import Image

from mien.testing import assert_replays
from mien_demo.level import build_level

COMMAND = Path(sysconfig.get_path("scripts"), "mien-demo")
linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="other systems always have a display"
)


def demo(*arguments, **variables):
    env = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "ARCADE_HEADLESS")
    } | variables
    done = subprocess.run(
        [COMMAND, *arguments], capture_output=True, text=True, env=env, timeout=300
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, (done.stdout + done.stderr).splitlines()


def test_bot_wins_and_its_recording_replays(tmp_path):
    code, lines = demo("--bot", "--no-window", "--record", tmp_path / "run")
    assert code == 0 and re.fullmatch(r"won at tick \d+", lines[-1])
    assert any("guard: patrol -> alert (when sees_target)" in line for line in lines)
    code, again = demo("--no-window", "--replay", tmp_path / "run")
    assert code == 0 and again[:-1] == lines[:-1]
    assert_replays(build_level(), tmp_path / "run")


@linux_only
def test_with_no_display_it_says_so_and_lets_the_bot_play():
    code, lines = demo("--ticks", "100")
    assert (code, lines[0]) == (0, "No display, so running as --bot --no-window.")
    assert lines[-1] == "stopped at tick 100"


def test_with_no_window_it_does_not_import_arcade():
    code, lines = demo("--no-window", "--ticks", "1", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in lines}
    assert code == 0 and "mien_demo.run" in imported and "arcade" not in imported


def test_swarm_runs_without_a_window():
    code, lines = demo("--scene", "swarm", "--count", "200", "--no-window", "--ticks", "200")
    counts = [int(count) for count in re.findall(r"\d+", lines[0])]
    assert code == 0 and sum(counts) == 200 and min(counts[:3]) > 0


@linux_only
@pytest.mark.parametrize(
    "flags",
    [["--bot", "--inspect"], *(["--scene", it, "--inspect"] for it in ("swarm", "stealth"))],
)
def test_screenshot_works_headless(window, tmp_path, flags):
    code, _ = demo(*flags, "--ticks", "30", "--screenshot", tmp_path / "a.png", ARCADE_HEADLESS="1")
    image = Image.open(tmp_path / "a.png")
    assert code == 0 and image.size == (1280, 720) and len(image.getcolors(10**6)) > 500


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--ticks", "-1"], "whole number"), (["--no-window", "--replay", "nowhere"], "nowhere")],
)
def test_bad_arguments_get_one_clear_message(flags, message):
    code, lines = demo(*flags)
    assert code != 0 and message in lines[-1]


def test_bot_wins_the_stealth_game():
    code, lines = demo("--scene", "stealth", "--bot", "--no-window")
    assert code == 0 and re.fullmatch(r"won at tick \d+", lines[-1])
    assert all(line.startswith("tick ") for line in lines[:-1])  # so nothing was warned of


def test_closed_pipe_ends_it_quietly(closed_pipe):
    command = [COMMAND, "--no-window", "--ticks", "100"]
    done = subprocess.run(command, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")
