"""The game in a real X window, played with real key presses and clicks."""

import json
import os
import subprocess
import sys
import threading
import time
from queue import Queue

import pytest
from PIL import ImageGrab

from machine_needs import need_x11

# The command itself, with the transitions of its two worlds logged to stderr.
PROGRAM = """
import logging, mien_demo.main
logging.basicConfig(format="%(message)s")
logging.getLogger("mien").setLevel("DEBUG")
raise SystemExit(mien_demo.main.main([]))
"""
PATIENCE = 60  # seconds; only a failure waits this long


class Player:
    def __init__(self, env):
        self.env, self.lines = env, Queue()
        self.game = subprocess.Popen(
            [sys.executable, "-c", PROGRAM], env=env, stderr=subprocess.PIPE, text=True
        )
        threading.Thread(
            target=lambda: [*map(self.lines.put, self.game.stderr)], daemon=True
        ).start()

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, check=True, capture_output=True, timeout=PATIENCE
        ).stdout

    def expect(self, text):
        deadline = time.monotonic() + PATIENCE
        while text not in (line := self.lines.get(timeout=max(0, deadline - time.monotonic()))):
            assert "Traceback" not in line, [line, *self.lines.queue]
        return line

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def colour(self, x, y):
        return ImageGrab.grab(xdisplay=self.env["DISPLAY"]).getpixel((x, y))[:3]

    def is_dark(self, x, y):
        return sum(self.colour(x, y)) < 200

    def click(self, x, y):
        self.xdotool("mousemove", x, y, "click", 1)


@pytest.fixture
def player(window, tmp_path):
    need_x11("Xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            env = {k: v for k, v in os.environ.items() if k != "ARCADE_HEADLESS"}
            player = Player(
                env
                | {
                    "DISPLAY": f":{server.stdout.readline().strip()}",
                    "XDG_DATA_HOME": str(tmp_path),
                }
            )
            try:
                yield player
            finally:
                player.game.kill()
                player.game.wait()
        finally:
            server.terminate()


def test_start_jump_attack_pause_save_load_and_inspect(player, tmp_path):
    window = (
        player.xdotool("search", "--sync", "--onlyvisible", "--name", "^mien$").split()[0].decode()
    )
    player.xdotool("windowmove", window, 0, 0, "windowfocus", "--sync", window)
    player.until(lambda: player.colour(20, 20) == (28, 33, 54))  # the menu of games
    player.click(640, 290)
    player.expect("-> title")
    player.xdotool("key", "Return")
    player.expect("title -> playing")
    player.xdotool("key", "space")
    player.expect("-> jump")
    player.expect("fall -> idle")
    player.click(900, 300)
    player.expect("idle -> attack")
    player.expect("settle -> idle")

    player.xdotool("keydown", "a")
    player.expect("idle -> walk")
    player.xdotool("key", "p")
    player.expect("playing -> paused")
    player.xdotool("keyup", "a", "key", "F5")
    save = tmp_path / "mien-demo" / "quick-save.json"
    player.until(save.exists)
    saved = json.loads(save.read_text())
    player.xdotool("key", "p")
    first_tick_after_the_pause = f"tick {saved['tick'] + 1}: entity 14 player"
    assert "-> idle (when stands)" in player.expect(first_tick_after_the_pause)
    player.xdotool("key", "F9")
    assert "-> idle (when stands)" in player.expect(first_tick_after_the_pause)

    player.xdotool("key", "F1")
    player.until(lambda: player.is_dark(1270, 12))
    guard_row, hurt_row = 720 - 228, 8 + 15 * 12 + 7
    player.xdotool("mousemove", 640, 20, "click", 1)  # Pause
    for x in range(640, 900, 100):  # wherever the guard has got to
        player.click(x, guard_row)
    player.until(lambda: player.is_dark(370, hurt_row))
    player.click(60, hurt_row)
    player.expect("-> hurt (change_state)")
