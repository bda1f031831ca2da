"""The `mien-demo` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mien import MienError


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        from mien_demo.run import run  # here, since importing the game reads its files

        return run(_parser().parse_args(arguments), asks=not arguments)
    except MienError as error:
        print(f"mien-demo: {error}", file=sys.stderr)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    return 1


def _parser() -> argparse.ArgumentParser:
    from mien_demo.scenes import SCENES, count

    parser = argparse.ArgumentParser(
        prog="mien-demo",
        description="Games made with mien. With no flags, it opens a menu of them.",
    )
    add, player, output = (
        parser.add_argument,
        parser.add_mutually_exclusive_group().add_argument,
        parser.add_mutually_exclusive_group().add_argument,
    )
    add("--scene", choices=list(SCENES), default="game")
    add("--ticks", type=count, metavar="N", help="stop after this many ticks")
    add("--inspect", action="store_true", help="start with the inspector open on a guard")
    add("--record", type=Path, metavar="FILE", help="write a replay")
    player("--bot", action="store_true", help="play by itself")
    player("--replay", type=Path, metavar="FILE", help="play a recording back")
    output("--no-window", action="store_true", help="let the bot play flat out; print transitions")
    output("--screenshot", type=Path, metavar="FILE", help="save a PNG of the last tick, and exit")
    for scene in SCENES.values():
        scene.flags(parser)
    return parser
