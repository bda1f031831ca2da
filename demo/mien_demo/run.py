"""What the command's flags come to."""

import argparse
import os
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

from platformdirs import user_data_path

from mien import MienError, Recorder, Replay, World
from mien.scene import feed
from mien_demo import bot, screens, swarm
from mien_demo.session import Session
from mien_demo.stealth import bot as stealth_bot
from mien_demo.stealth import screens as stealth_screens

#: For each game: what builds its screens and level, and its bot.
GAMES: dict[
    str, tuple[Callable[[Path], tuple[World, World]], Callable[[World], Collection[str]]]
] = {
    "game": (screens.build_game, bot.choose),
    "stealth": (stealth_screens.build_game, stealth_bot.choose),
}
#: Where a run stops if nobody is watching and no --ticks is given.
GAME_TICKS, SWARM_TICKS, SCREENSHOT_TICKS = 5 * 60 * 60, 600, 120


def run(options: argparse.Namespace) -> int:
    files = [it.resolve() for it in (options.record, options.replay, options.screenshot) if it]
    if len(set(files)) < len(files):
        raise MienError("Give --record, --replay and --screenshot a different file each.")
    if options.inspect and options.no_window:
        raise MienError("--inspect needs a window.")
    if not options.no_window and (problem := _open_window(options)):
        print(f"{problem}, so running as --bot --no-window.")
        options.no_window = True
    session = _session(options)
    with ExitStack() as stack:
        if options.record:
            stack.enter_context(Recorder(session.world, options.record))
        if options.no_window:
            return _run_without_window(session, options)
        from mien_demo.window import show

        show(session, options.scene, options.inspect, options.screenshot)
        if options.bot and session.outcome:
            print(f"{session.outcome} at tick {session.world.tick}")
    return 0


def _open_window(options: argparse.Namespace) -> str | None:
    """Returns why there can be none."""
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("ARCADE_HEADLESS")):
        if not options.screenshot:
            return "No display"
        os.environ["ARCADE_HEADLESS"] = "1"
    try:
        from mien_demo.window import open_window

        open_window()
    except Exception as error:  # pyglet has its own for each platform and missing library
        problem = f"No display or OpenGL ({' '.join(str(error).split()) or type(error).__name__})"
        if options.screenshot:
            raise MienError(f"{problem}, so there can be no screenshot.") from error
        return problem
    return None


def _session(options: argparse.Namespace) -> Session:
    folder = user_data_path("mien-demo")
    if options.scene == "swarm":
        session, choose = Session(swarm.build_swarm(options.count)), None
    else:
        build, choose = GAMES[options.scene]
        outer, level = build(folder)
        session = Session(level, outer)
        if options.inspect or options.replay or options.bot or options.no_window:
            outer.change_state(outer.resources, "playing")

    def play_by_bot() -> bool:
        if choose:
            feed(choose(session.world), session.world, session.outer)
        else:
            swarm.circle_pointer(session.world)
        session.outer.step()
        return True

    if options.replay:
        session.autopilot = Replay(session.world, options.replay).step
    elif options.bot or options.no_window:
        session.autopilot = play_by_bot
    is_unlimited = options.ticks is None and options.screenshot and not options.replay
    session.limit = SCREENSHOT_TICKS if is_unlimited else options.ticks
    return session


def _run_without_window(session: Session, options: argparse.Namespace) -> int:
    world, is_game = session.world, session.screens is not None
    if session.limit is None and not options.replay:
        session.limit = GAME_TICKS if is_game else SWARM_TICKS
    if is_game:
        world.observe(print)
    while not session.is_over and not session.outcome:
        session.tick(session.outer.step)
    if not is_game:
        print(", ".join(f"{count} {state}" for state, count in swarm.census(world).items()))
    ending = session.outcome or ("replayed, ending" if options.replay else "stopped")
    print(f"{ending} at tick {world.tick}")
    return int(ending == "lost")
