"""Everything that needs a window. It only shows what the worlds hold."""

from collections.abc import Callable
from pathlib import Path

import arcade

from mien import MienError
from mien.behaviours import Patrol, Sight
from mien.scene import Position
from mien_demo.play import Play
from mien_demo.scenes import SCENES
from mien_demo.window.base import PlayView
from mien_demo.window.chooser import ChooserView
from mien_demo.window.game import GameView
from mien_demo.window.stealth import stealth_view
from mien_demo.window.swarm import SwarmView
from mien_demo.window.versus import versus_view

__all__ = [
    "GameView",
    "SwarmView",
    "open_window",
    "show",
    "show_chooser",
    "stealth_view",
    "versus_view",
]


def open_window() -> None:
    window = arcade.Window(1280, 720, "mien", resizable=True, antialiasing=False)
    window.set_minimum_size(800, 480)


def show_view(play: Play, scene: str, inspect: bool = False) -> PlayView:
    view: PlayView = globals()[SCENES[scene].view](play)
    arcade.get_window().show_view(view)
    if inspect:
        # A guard who is resting has parked his Patrol.
        world = play.world
        found = world.query(Patrol, Sight) or world.query(Sight) or world.query(Position)
        view.inspector.open(found[0][0] if found else None)
    return view


def show_chooser(build: Callable[[str], Play]) -> None:
    labels = {name: scene.label for name, scene in SCENES.items()}
    arcade.run(ChooserView(labels, lambda name: show_view(build(name), name)))


def show(play: Play, scene: str, inspect: bool, screenshot: Path | None) -> None:
    window, view = arcade.get_window(), show_view(play, scene, inspect)
    if screenshot is None:
        arcade.run()
        return
    while not play.is_over:
        view.clock.step()
    view.clock.paused = not inspect  # draw the last tick itself, not the way to it
    for _ in range(3):  # the first builds everything, the second is timed, and the third says so
        view.on_draw()
    try:
        arcade.get_image().convert("RGB").save(screenshot)
    except (OSError, ValueError) as error:
        raise MienError(f"Cannot write {screenshot}: {error}") from error
    finally:
        window.close()
