"""Where mien's own tick goes, by timing the engine's steps from inside."""

from contextlib import ExitStack
from statistics import median
from time import perf_counter
from unittest.mock import patch

from game import roster
from timing import table
from with_mien import Mien

from mien.world import tick


def timed(method, seconds):
    def wrapper(*arguments):
        started = perf_counter()
        result = method(*arguments)
        seconds.append(perf_counter() - started)
        return result

    return wrapper


def measure(count, asleep):
    world = Mien(roster(count, asleep)).world
    engine = world._engine
    steps = {
        "systems": (tick, "run_systems"),
        "updating the condition rows": (engine.conditions, "refresh"),
        "conditions, and two thirds of the transitions": (engine.conditions, "scan"),
        "timers, and the other third": (tick, "fire_due_timers"),
    }
    times = {label: [] for label in steps}
    with ExitStack() as stack:
        for label, (owner, name) in steps.items():
            stack.enter_context(
                patch.object(owner, name, timed(getattr(owner, name), times[label]))
            )
        world.step(200)
    return {label: median(seconds) for label, seconds in times.items()}


def run(options):
    cases = {
        "10,000 awake": (10_000, False),
        "10,000 asleep": (10_000, True),
        "100,000 asleep": (100_000, True),
    }
    results = [measure(*case) for case in cases.values()]
    rows = [[label, *(f"{result[label] * 1000:.2f}" for result in results)] for label in results[0]]
    table(["ms a tick, run alone", *cases], rows)
