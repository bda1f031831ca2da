"""Everything that needs a window. It only shows what the worlds hold."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import arcade

from mien import MienError
from mien.arcade import Game
from mien.behaviours import Patrol, Sight
from mien.scene import Position
from mien_demo.scenes import SCENES
from mien_demo.window.base import PlayView
from mien_demo.window.chooser import ChooserView
from mien_demo.window.game import GemKeep
from mien_demo.window.stealth import Moonstone
from mien_demo.window.swarm import SwarmView
from mien_demo.window.versus import Versus

VIEWS: dict[str, Callable[[Namespace, Path], PlayView]] = {
    "game": GemKeep,
    "stealth": Moonstone,
    "versus": Versus,
    "swarm": SwarmView,
}


def open_window() -> None:
    window = arcade.Window(1280, 720, "mien", resizable=True, antialiasing=False)
    window.set_minimum_size(800, 480)


def show_view(scene: str, flags: Namespace, folder: Path) -> PlayView:
    """`folder` has the player's files."""
    view = VIEWS[scene](flags, folder)
    arcade.get_window().show_view(view)
    is_online = flags.host is not None or flags.join
    if isinstance(view, Game) and (flags.bot or flags.replay or flags.inspect or is_online):
        view.start()
    if flags.inspect:
        # A guard who is resting has parked his Patrol.
        world = view.world
        found = world.query(Patrol, Sight) or world.query(Sight) or world.query(Position)
        view.inspector.open(found[0][0] if found else None)
    return view


def run_chooser(flags: Namespace, folder: Path) -> None:
    labels = {name: scene.label for name, scene in SCENES.items()}
    chosen: list[PlayView] = []
    try:
        arcade.run(ChooserView(labels, lambda name: chosen.append(show_view(name, flags, folder))))
    finally:
        for view in chosen:
            view.session = None  # so that the other player is told at once


def run_view(view: PlayView, inspect: bool, screenshot: Path | None) -> None:
    if screenshot is None:
        arcade.run()
        return
    while not view.play.is_over:
        view.clock.step()
    view.clock.paused = not inspect  # draw the last tick itself, not the way to it
    for _ in range(3):  # the first builds everything, the second is timed, and the third says so
        view.on_draw()
    try:
        arcade.get_image().convert("RGB").save(screenshot)
    except (OSError, ValueError) as error:
        raise MienError(f"Cannot write {screenshot}: {error}") from error
    finally:
        view.window.close()
