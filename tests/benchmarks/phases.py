"""Where mien's own tick goes, by timing the engine's steps from inside."""

from statistics import median
from time import perf_counter

from game import roster
from timing import table
from with_mien import Mien


def timed(owner, name, seconds):
    method = getattr(owner, name)

    def wrapper(*arguments):
        started = perf_counter()
        result = method(*arguments)
        seconds.append(perf_counter() - started)
        return result

    setattr(owner, name, wrapper)


def measure(count, asleep):
    world = Mien(roster(count, asleep)).world
    engine = world._engine
    steps = {
        "systems": (engine, "_run_systems"),
        "updating the condition rows": (engine.conditions, "refresh"),
        "conditions, and two thirds of the transitions": (engine.conditions, "scan"),
        "timers, and the other third": (engine, "_fire_timers"),
    }
    times = {label: [] for label in steps}
    for label, (owner, name) in steps.items():
        timed(owner, name, times[label])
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
