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

        return run(make_parser().parse_args(arguments), asks=not arguments)
    except MienError as error:
        print(f"mien-demo: {error}", file=sys.stderr)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    return 1


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) > 10**6:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number up to a million")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    from mien_demo.scenes import SCENES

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
    add("--ticks", type=_count, metavar="N", help="stop after this many ticks")
    add("--inspect", action="store_true", help="start with the inspector open on a guard")
    add("--record", type=Path, metavar="FILE", help="write a replay")
    player("--bot", action="store_true", help="play by itself")
    player("--replay", type=Path, metavar="FILE", help="play a recording back")
    output("--no-window", action="store_true", help="let the bot play flat out; print transitions")
    output("--screenshot", type=Path, metavar="FILE", help="save a PNG of the last tick, and exit")
    match = parser.add_mutually_exclusive_group().add_argument
    match("--host", type=int, nargs="?", const=7770, metavar="PORT", help="host a versus match")
    match("--join", nargs=2, metavar=("ADDRESS:PORT", "CODE"), help="join a versus match")
    add("--bind", default="0.0.0.0", metavar="ADDRESS", help="where to host it")
    add("--count", type=_count, default=3000, metavar="N", help="agents in the swarm")
    return parser
