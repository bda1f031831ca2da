"""Everything that needs a window. It only shows what the worlds hold."""

from pathlib import Path

import arcade

from mien import MienError
from mien_demo.session import Session
from mien_demo.window.game import GameView
from mien_demo.window.swarm import SwarmView

__all__ = ["GameView", "open_window", "show"]


def open_window() -> None:
    window = arcade.Window(1280, 720, "mien", resizable=True, antialiasing=False)
    window.set_minimum_size(1024, 576)
    arcade.resources.load_liberation_fonts()


def show(session: Session, inspect: bool, screenshot: Path | None) -> None:
    window = arcade.get_window()
    view = GameView(session) if session.game else SwarmView(session)
    window.show_view(view)
    if inspect:
        view.inspect()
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
