"""What the command's flags come to."""

import argparse
import os
import sys
from contextlib import ExitStack

from platformdirs import user_data_path

from mien import MienError, Recorder, Replay, World
from mien_demo import bot, swarm
from mien_demo.screens import Game, Outcome, build_game
from mien_demo.session import Session

#: Where a run stops if nobody is watching and no --ticks is given.
GAME_TICKS, SWARM_TICKS, SCREENSHOT_TICKS = 5 * 60 * 60, 600, 120


def run(options: argparse.Namespace) -> int:
    if options.record and options.replay and options.record.resolve() == options.replay.resolve():
        raise MienError("--record would overwrite the file that --replay is playing.")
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

        show(session, options.inspect, options.screenshot)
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
    game: Game | None = None
    if options.scene == "swarm":
        world = outer = swarm.build_swarm(options.count)
    else:
        outer, game = build_game(user_data_path("mien-demo") / "quick-save.json")
        world = game.level
        if options.inspect or options.replay:
            outer.change_state(outer.resources, "playing")

    def play_by_bot() -> bool:
        if game:
            bot.drive(world, outer)
        else:
            swarm.circle_pointer(world)
        outer.step()
        return True

    session = Session(world, outer, None, game, options.ticks)
    if options.replay:
        session.autopilot = Replay(world, options.replay).step
    elif options.bot or options.no_window:
        session.autopilot = play_by_bot
    if options.screenshot and session.limit is None:
        session.limit = SCREENSHOT_TICKS
    return session


def _run_without_window(session: Session, options: argparse.Namespace) -> int:
    world, outer = session.world, session.outer
    if session.limit is None and not options.replay:
        session.limit = GAME_TICKS if session.game else SWARM_TICKS
    if session.game:
        session.game.rewind.close()  # nobody can hold R
        world.observe(print)
    while not session.is_over and not _outcome(outer):
        session.tick(outer.step)
    if not session.game:
        print(", ".join(f"{count} {state}" for state, count in swarm.census(world).items()))
    ending = _outcome(outer) or ("replayed, ending" if options.replay else "stopped")
    print(f"{ending} at tick {world.tick}")
    return int(ending == "lost")


def _outcome(screens: World) -> str | None:
    return next((outcome.word for _, outcome in screens.query(Outcome)), None)
