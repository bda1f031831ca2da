"""Saves and snapshots beside pickle, and what rewind costs the demo."""

import pickle
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import esper
from game import PLAIN, SLOTTED, SPAN, roster
from timing import alone, race, table
from with_mien import Mien

import mien


def measure(count, label):
    components = {"slotted": SLOTTED, "plain": PLAIN}[label]
    world = Mien(roster(count, asleep=False), components).world
    world.step(2 * SPAN)  # by now every guard has data parked for each state
    data, target = mien.dumps(world), Mien([], components).world
    mien.loads(target, data)  # pickle gets copies, since it leaves its mark on plain objects
    live = {entity: esper.components_for_entity(entity) for entity in esper.get_entities()}
    pickled = pickle.dumps(live)
    jobs = {
        "pickle.dumps": partial(pickle.dumps, pickle.loads(pickled)),
        "pickle.loads": partial(pickle.loads, pickled),
        "world.snapshot": world.snapshot,
        "world.restore": partial(target.restore, target.snapshot()),
        "mien.dumps": partial(mien.dumps, world),
        "mien.loads": partial(mien.loads, target, data),
    }
    times = race(jobs, rounds=11 if count <= 10_000 else 3)
    assert mien.dumps(target) == data
    return times


def run(options):
    sizes = [count for count in options.sizes if count >= 10_000] or options.sizes
    for label in ("slotted", "plain"):
        times = {count: alone(measure, count, label) for count in sizes}
        rows = [
            [
                job,
                *(
                    f"{t[job] * 1000:,.0f} ({t[job] / t['pickle.dumps']:.1f}x)"
                    for t in times.values()
                ),
            ]
            for job in times[sizes[0]]
        ]
        table([f"{label}: ms (against pickle.dumps)", *(f"{count:,}" for count in sizes)], rows)


@dataclass
class Level:
    solid: set


def cells(options):
    level = Level({(x, y) for x in range(100) for y in range(100)})
    world, pickled = mien.World(resources=[level]), pickle.dumps(level)
    other, mine = (mien.World(resources=[pickle.loads(pickled)]) for _ in range(2))

    def dig_and_snapshot():
        mine.resource(Level).solid.pop()
        mine.snapshot()

    jobs = {
        "pickle.dumps": partial(pickle.dumps, level),
        "world.snapshot": world.snapshot,
        "world.snapshot, when the set has changed": dig_and_snapshot,
        "world.restore": partial(other.restore, other.snapshot()),
        "mien.dumps": partial(mien.dumps, world),
    }
    times = race(jobs, rounds=21)
    assert other.resource(Level) == level
    rows = [
        [job, f"{t * 1000:.1f}", f"{t / times['pickle.dumps']:.1f}x"] for job, t in times.items()
    ]
    table(["a set of 10,000 cells", "ms", "against pickle.dumps"], rows)


def rewind(options):
    from mien_demo import bot
    from mien_demo.level import build_level

    def play(level):
        for _ in range(60):
            mien.scene.feed(bot.choose(level), level)
            level.step()

    bare, rewound = build_level(), build_level()
    history = mien.Rewind(rewound)
    times = race({"bare": partial(play, bare), "rewound": partial(play, rewound)}, rounds=25)
    size, snapshots = history.size, len(history.ticks)
    started = perf_counter()
    history.back()
    while history.back():
        pass
    restore = (perf_counter() - started) / snapshots
    rows = [
        ["a tick with the bot, without rewind", f"{times['bare'] / 60 * 1000:.2f} ms"],
        ["with a snapshot every 0.1 s", f"{times['rewound'] / 60 * 1000:.2f} ms"],
        ["going back one snapshot", f"{restore * 1000:.1f} ms"],
        [f"10 s, as {snapshots} snapshots", f"{size / 1000:,.0f} kB"],
    ]
    table(["the demo", "cost"], rows)
