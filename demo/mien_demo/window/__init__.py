"""Everything that needs a window. It only shows what the worlds hold."""

from collections.abc import Callable
from pathlib import Path

import arcade

from mien import MienError
from mien.behaviours import Patrol, Sight
from mien.scene import Position
from mien_demo.session import Session
from mien_demo.window.base import SessionView
from mien_demo.window.game import GameView
from mien_demo.window.stealth import stealth_view
from mien_demo.window.swarm import SwarmView

VIEWS: dict[str, Callable[[Session], SessionView]] = {
    "game": GameView,
    "stealth": stealth_view,
    "swarm": SwarmView,
}


def open_window() -> None:
    window = arcade.Window(1280, 720, "mien", resizable=True, antialiasing=False)
    window.set_minimum_size(800, 480)


def show(session: Session, scene: str, inspect: bool, screenshot: Path | None) -> None:
    window = arcade.get_window()
    view = VIEWS[scene](session)
    window.show_view(view)
    if inspect:
        walkers = session.world.query(Patrol, Sight) or session.world.query(Position)
        view.inspector.open(walkers[0][0] if walkers else None)
    if screenshot is None:
        arcade.run()
        return
    while not session.is_over:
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
