"""Two copies of the starter play each other by real keys. Every socket is on 127.0.0.1."""

import json
import os
import random
import select
import shutil
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import ExitStack, contextmanager
from threading import Event, Thread

from machine_needs import need_x11

HERE = "127.0.0.1"
#: In seconds. It only bounds a failure.
PATIENCE = 60

#: Runs `main.py` with its lobby kept to this computer, and writes down what the player sees.
LAUNCHER = """
import functools, json, os, runpy, sys
import arcade, mien.arcade, pyglet
from mien.scene import Lobby, Position

def report(_):
    game = arcade.get_window().current_view
    pane = next(reversed(game._panes.live), None)
    seen = {
        "screen": game.screens.states(game.screens.resources)[-1],
        "title": pane and pane.page.title,
        "focus": pane and pane.row and pane.row.label,
        "news": game.playthrough.news,
        "seed": game.playthrough.seed,
        "tick": game.world.tick,
        "places": [at.xy for _, at in game.world.query(Position)],
    }
    for row in pane.page.rows if pane else ():
        seen[row.label] = row.text_box.text if row.text_box else row.value
    with open("seen.new", "w") as file:
        json.dump(seen, file)
    os.replace("seen.new", "seen.json")

pyglet.clock.schedule_interval(report, 0.02)
mien.arcade.Game = functools.partial(mien.arcade.Game, lobby=Lobby(port=0, bind="127.0.0.1"))
runpy.run_path("main.py", run_name="__main__")
"""

#: Behind the guard, who walks away from them to the right, and more slowly than they can.
HEROES = """type="Hero" x="540" y="120"><point/></object>
<object id="3" type="Hero" x="540" y="224">
<properties><property name="player" type="int" value="2"/></properties>"""


def new_game_for_two(folder):
    command = [sys.executable, "-m", "mien", "new", folder.name]
    subprocess.run(command, cwd=folder.parent, check=True, capture_output=True, timeout=PATIENCE)
    for name, old, new in [
        ("assets/level.tmx", 'type="Hero" x="224" y="608">', HEROES),
        ("main.py", "art=ART,", "players=2, art=ART,"),
    ]:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Computer:
    """A display of its own, with the game running on it."""

    def __init__(self, stack, folder):
        self.folder = folder
        log = stack.enter_context((folder / "log.txt").open("w"))
        xvfb = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24"
        display = stack.enter_context(running(*xvfb.split(), stdout=subprocess.PIPE, stderr=log))
        self.env = {name: value for name, value in os.environ.items() if name != "ARCADE_HEADLESS"}
        self.env["DISPLAY"] = f":{int(display.stdout.readline())}"
        self.env["XDG_DATA_HOME"] = str(folder / "home")
        self.game = stack.enter_context(
            running(sys.executable, "-c", LAUNCHER, cwd=folder, env=self.env, stderr=log)
        )

    def xdotool(self, *words):
        subprocess.run(["xdotool", *words], env=self.env, check=True, timeout=PATIENCE)

    def sees(self, **expected):
        """Waits until it does, and returns all that it sees."""
        file, seen, deadline = self.folder / "seen.json", {}, time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self.game.poll() is None:
            seen = json.loads(file.read_text()) if file.exists() else {}
            if expected.items() <= seen.items():
                return seen
            time.sleep(0.01)
        raise AssertionError(
            f"{expected} is not in {seen}\n{(self.folder / 'log.txt').read_text()}"
        )

    def press(self, key, **expected):
        self.xdotool("key", "--delay", "0", key)
        return self.sees(**expected)

    def open_lobby(self, size):
        self.sees(screen="title", focus="Play")
        window = "search --sync --onlyvisible --name ^hunt$"
        self.xdotool(*f"{window} windowsize %1 {size} windowfocus --sync %1".split())
        self.press("Down", focus="Load")
        self.press("Down", focus="Online")
        self.press("Return", screen="lobby", focus="Host a game")


@contextmanager
def bad_link(port, delay=0.05, loss=0.15):
    """Gives the port of a relay between one guest and the host at `port`."""
    host, chance, stop = (HERE, port), random.Random(1), Event()

    def carry():
        guest, flying = None, deque()
        while not stop.is_set():
            if select.select([relay], [], [], 0.005)[0]:
                data, sender = relay.recvfrom(2000)
                guest = guest if sender == host else sender
                if chance.random() >= loss:
                    flying.append(
                        (time.monotonic() + delay, data, guest if sender == host else host)
                    )
            while flying and flying[0][0] <= time.monotonic():
                relay.sendto(*flying.popleft()[1:])

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as relay:
        relay.bind((HERE, 0))
        (thread := Thread(target=carry)).start()
        try:
            yield relay.getsockname()[1]
        finally:
            stop.set()
            thread.join()


def walk_into_the_guard(host, guest):
    """Returns the level as it has ended, which is the same for both."""
    for each in host, guest:
        each.sees(screen="playing")
    guest.xdotool("keydown", "d")
    ends = [each.sees(screen="over", title="Caught!") for each in (host, guest)]
    guest.xdotool("keyup", "d")
    first, second = ({name: it[name] for name in ("seed", "tick", "places")} for it in ends)
    assert first == second
    return first


def test_two_copies_of_the_starter_meet_in_the_lobby_play_to_the_end_and_have_a_rematch(tmp_path):
    need_x11("Xvfb", "xdotool")
    new_game_for_two(original := tmp_path / "hunt")
    copy = shutil.copytree(original, tmp_path / "a friend's" / "copy")
    with ExitStack() as stack:
        host, guest = Computer(stack, original), Computer(stack, copy)
        for each in host, guest:
            each.open_lobby("480 360")  # small, since the processor has to draw it

        shown = host.press("Return", title="Host a game")
        port = stack.enter_context(bad_link(int(shown["Address"].removeprefix(f"{HERE}:"))))
        guest.press("Down", focus="Join a game")
        guest.press("Return", focus="Address")
        for label, text in ("Address", f"{HERE}:{port}"), ("Code", shown["Code"]):
            guest.sees(focus=label)
            guest.xdotool("type", text)
            guest.sees(**{label: text})
            guest.press("Return")
        first = walk_into_the_guard(host, guest)

        guest.press("Return", news="Waiting for player 1")
        host.sees(news="Player 2 wants to play again")
        host.press("Return")
        assert walk_into_the_guard(host, guest)["seed"] != first["seed"]

        host.press("Down", focus="Title")
        host.press("Return", screen="title")
        guest.sees(title="Caught!", news="Player 1 has left.")
