"""Who plays the fighting game: its flags, its menus, and its session."""

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mien import Machine, State, World
from mien.net import host, join
from mien.scene import Button, Input, Menu, Options, feed, pressed
from mien_demo.play import Play
from mien_demo.versus import build_world, choose

modes = Button("Against the computer", "alone"), Button("Two on one keyboard", "together")
choices = Button("Resume", "pause"), Button("Options", "options"), Button("Quit", "quit")
title, playing = State("title", Menu(*modes, title="Versus")), State("playing")
paused, settings = State("paused", Menu(*choices, title="Paused")), State("options", Options())
won, lost, closed = State("won"), State("lost"), State("closed")


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--host", type=int, nargs="?", const=7770, metavar="PORT", help="host a versus match")
    add("--join", nargs=2, metavar=("ADDRESS:PORT", "CODE"), help="join a versus match")
    parser.add_argument("--bind", default="0.0.0.0", metavar="ADDRESS", help="where to host it")


def start(options: Namespace, folder: Path) -> Play:
    level, session, has_bot = build_world(), None, options.bot or options.no_window
    if options.host is not None:
        session = host(level, port=options.host, bind=options.bind)
        print(f"Join with --join ADDRESS:{session.port} {session.code}", flush=True)
    elif options.join:
        session = join(level, *options.join)

    def step(world: World) -> None:
        if world.is_in(world.resources, playing) and not session:
            level.step()

    def let_computer_play() -> None:
        level.restore(build_world((1, None)).snapshot())

    def is_over() -> bool:
        return has_bot and level.is_in(level.resources, "over")

    moves = [
        title.to(playing).when(pressed("alone")).do(let_computer_play),
        title.to(playing).when(pressed("together")),
        playing.to(paused).when(pressed("pause")),
        playing.to(won).when(is_over).held(0.3),
        playing.to(lost).when(
            lambda: bool(has_bot and session and session.ended and not is_over())
        ),
        paused.to(playing).when(pressed("pause")),
        paused.to(settings).when(pressed("options")),
        paused.to(closed).when(pressed("quit")),
        settings.to(paused).when(pressed("back")),
    ]
    states = [title, playing, paused, settings, won, lost, closed]
    screens = Machine("screens", states=states, transitions=moves)
    first = playing if session or has_bot or options.inspect or options.replay else title
    outer = World(systems=[step], resources=[screens.using(start=first), Input()])
    return Play(level, outer, folder=folder / "versus", session=session)


def bot(play: Play) -> None:
    world, session = play.world, play.session
    if session is None:
        for player in 1, 2:
            feed(choose(world, player), world, player=player)
    elif not session.step(choose(world, session.player or 1)):
        time.sleep(world.dt)  # since a session counts time in steps
