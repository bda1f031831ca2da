"""What the command's flags come to."""

import argparse
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from platformdirs import user_data_path

from mien import MienError, Recorder, Replay
from mien.net import host, join
from mien_demo import swarm
from mien_demo.play import Play
from mien_demo.scenes import SCENES

#: Where a run stops if nobody is watching and no --ticks is given.
GAME_TICKS, SWARM_TICKS, SCREENSHOT_TICKS = 5 * 60 * 60, 600, 120


def run(options: argparse.Namespace, asks: bool = False) -> int:
    """If it `asks`, and there is a window, the player chooses the scene."""
    files = [it.resolve() for it in (options.record, options.replay, options.screenshot) if it]
    if len(set(files)) < len(files):
        raise MienError("Give --record, --replay and --screenshot a different file each.")
    if (options.host is not None or options.join) and (options.scene != "versus" or options.replay):
        raise MienError("--host and --join are for --scene versus, with no --replay.")
    if options.inspect and options.no_window:
        raise MienError("--inspect needs a window.")
    if not options.no_window and (problem := _open_window(options)):
        _say(f"{problem}, so running as --bot --no-window.")
        options.no_window = True
    if options.no_window:
        play = Play(SCENES[options.scene].build(options))
        with _following(options, play):
            return _run_without_window(play, options)
    from mien_demo.window import run_chooser, run_view, show_view

    folder = user_data_path("mien-demo")
    if asks:
        run_chooser(options, folder)
        return 0
    view = show_view(options.scene, options, folder)
    with _following(options, play := view.play):
        view.session = play.session
        try:
            run_view(view, options.inspect, options.screenshot)
        finally:
            view.session = None  # it may be one from the lobby
    if options.bot and play.outcome:
        _say(f"{play.outcome} at tick {play.world.tick}")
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


@contextmanager
def _following(options: argparse.Namespace, play: Play) -> Iterator[None]:
    """Sets who plays, against whom and for how long, and records it."""
    world = play.world
    if options.replay:
        play.replay = Replay(world, options.replay)
    elif options.bot or options.no_window:
        play.bot = SCENES[options.scene].bot
    is_unlimited = options.ticks is None and options.screenshot and not options.replay
    play.limit = SCREENSHOT_TICKS if is_unlimited else options.ticks
    with ExitStack() as stack:
        if options.host is not None:
            play.session = stack.enter_context(host(world, port=options.host, bind=options.bind))
            _say(f"Join with --join ADDRESS:{play.session.port} {play.session.code}")
        elif options.join:
            play.session = stack.enter_context(join(world, *options.join))
        if options.record:
            stack.enter_context(Recorder(world, options.record))
        yield


def _run_without_window(play: Play, options: argparse.Namespace) -> int:
    world, is_game = play.world, options.scene != "swarm"
    if play.limit is None and not options.replay:
        play.limit = GAME_TICKS if is_game else SWARM_TICKS
    with ExitStack() as stack:
        if is_game:  # stops before the last line, since closing a session runs ticks again
            stack.callback(world.observe(_say))
        while not play.is_over and not play.outcome:
            play.tick()
    if not is_game:
        _say(", ".join(f"{count} {state}" for state, count in swarm.census(world).items()))
    ending = play.outcome or ("replayed, ending" if options.replay else "stopped")
    _say(f"{ending} at tick {world.tick}")
    return int(ending == "lost")


def _say(line: object) -> None:
    try:
        print(line, flush=True)
    except OSError as error:
        if error.errno == errno.EINVAL:  # which is how Windows reports a closed pipe
            raise BrokenPipeError from error
        raise
