"""What a match of the versus game costs."""

import gc
import sys
from collections import deque
from pathlib import Path
from statistics import mean, median
from time import thread_time

import crowd
from timing import table

sys.path.append(str(Path(__file__).parents[1]))
from links import Network
from mien.net import Session
from mien.scene import Position, feed
from mien_demo import versus
from mien_demo.versus import Score, choose

HOUR = 60 * 60 * 60
WARM_UP, DELAY = 40, 2


def build_world(*players):
    """A bout that nobody wins, since time stands still after a `GameOver`."""
    world = versus.build_world(*players)
    score = world.resource(Score)
    score.one = score.two = -HOUR
    return world


def match(network):
    return [Session(build_world(), network.link(player), player, 2, window=12) for player in (1, 2)]


def frames_with_rollback(ticks):
    """Both wiggle a stick, so that every guess is wrong. A plain world takes turns with them."""
    network, plain = Network(delay=ticks + 3), build_world()
    sessions, frames, steps = match(network), [], []
    for frame in range(2400):
        network.tick()
        for session in sessions:
            held = dict.fromkeys(choose(session.world, session.player) if frame > 30 else (), 1.0)
            undone, started = session._rollback.undone, thread_time()
            session.step(held | {"wiggle": 0.1 + frame % 30 / 100})
            if session._rollback.undone - undone == ticks:
                frames.append(thread_time() - started)
        for player in 1, 2:
            feed(choose(plain, player) if frame > 30 else (), plain, player=player)
        started = thread_time()
        plain.step()
        steps.append(thread_time() - started)
    return median(frames), ticks * median(steps)


def steps_with_no_rollback(build, play, lag, frames):
    """The seconds of a step, of feeding and stepping a plain world, and of its tick alone.

    They are means, since only some steps take a snapshot. The plain world plays the same game.
    """
    network, plain = Network(delay=lag), build()
    sessions = [Session(build(), network.link(player), player, 2, DELAY) for player in (1, 2)]
    steps, feeds, ticks, inputs = [], [], [], [deque([()] * DELAY) for _ in sessions]
    for frame in range(-WARM_UP, frames):
        if frame == 0:
            steps, feeds, ticks, rollbacks = [], [], [], sessions[0].rollbacks
        network.tick()
        for session, waiting in zip(sessions, inputs):
            held, started = play(session.world, session.player), thread_time()
            if session.step(held):
                steps.append(thread_time() - started)
                waiting.append(held)
        if plain.steps < sessions[0].world.steps:
            helds, started = [waiting.popleft() for waiting in inputs], thread_time()
            for player, held in enumerate(helds, 1):
                feed(held, plain, player=player)
            fed = thread_time()
            plain.step()
            ticks.append(thread_time() - fed)
            feeds.append(fed - started)
    assert sessions[0].rollbacks == rollbacks
    assert plain.query(Position) == sessions[0].world.query(Position)
    return mean(steps), mean(feeds) + mean(ticks), mean(ticks)


def hold_right(world, player):
    return ["right"]


def step_rows():
    """For every guess to prove right, the players hold one key, and the computer fights."""
    cases = {
        "no guesses": (build_world, choose, 1, 1600),
        "right guesses": (lambda: build_world((None, None)), hold_right, 6, 1600),
        "no guesses, and 1,000 walkers": (crowd.build, hold_right, 1, 96),
        "right guesses, and 1,000 walkers": (crowd.build, hold_right, 6, 96),
    }
    for name, case in cases.items():
        step, fed, tick = steps_with_no_rollback(*case)
        ratios = f"{step / fed:.2f}x `feed` and a plain tick, {step / tick:.2f}x the tick alone"
        yield [f"a step with {name}", f"{step * 1000:.2f} ms ({ratios})"]


def hour():
    """The bytes that one player sends in a second, and the growth in Python's memory blocks."""
    sessions, blocks = match(network := Network(delay=3)), []
    for frame in range(HOUR):
        network.tick()
        for session in sessions:
            session.step(choose(session.world, session.player) if frame > 30 else ())
        if frame in (HOUR // 60, HOUR - 1):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    return network.sent / 2 / 3600, blocks


def run(options):
    frame, plain = frames_with_rollback(8)
    rows = [
        *step_rows(),
        ["eight plain ticks", f"{plain * 1000:.2f} ms"],
        [
            "a frame that goes back eight, and runs nine",
            f"{frame * 1000:.2f} ms ({frame / plain:.1f}x)",
        ],
    ]
    if options:
        sent, (early, late) = hour()
        rows.append(
            ["sent by each, at a ping of 100 ms, before UDP's own", f"{sent:,.0f} bytes a second"]
        )
        rows.append(["memory blocks, after a minute and after an hour", f"{early:,} and {late:,}"])
    table(["the versus game", "cost"], rows)


if __name__ == "__main__":
    run(None)
