"""What attaching a machine and parking a room cost, beside spawning."""

import tracemalloc
from random import Random
from time import perf_counter

from game import SLOTTED as c
from memory import growth
from timing import race, table
from with_mien import rules

from mien import Machine, Owner, State, World

BATCH = 1_000
guard, systems = rules(c)
rooms = Machine("rooms", states=[State("hall"), State("cellar")])


def effect(name, component):
    on, over = State("on", component), State("over", final=True)
    return Machine(name, states=[on, over], transitions=[on.to(over).after(1e6)])


def world_of(count, machines=()):
    world = World(machines=[guard, *machines], systems=systems, resources=[rooms])
    guards = [world.spawn(c.Position(), guard) for _ in range(count)]
    world.step()
    return world, guards


def spawner(world, *more):
    def spawn():
        for _ in range(BATCH):
            world.spawn(c.Position(), guard, *more)

    return spawn


def against_spawning(title, columns):
    rows = [
        [
            job,
            *(f"{t[job] / BATCH * 1e6:.0f} ({t[job] / t['spawn']:.1f}x)" for t in columns.values()),
        ]
        for job in next(iter(columns.values()))
    ]
    table([f"{title}: µs each (against a spawn)", *(f"among {n:,}" for n in columns)], rows)


def attaching(options):
    haste = effect("haste", c.Walk(5))

    def measure(count):
        world, guards = world_of(count, [haste])
        chosen = Random(0).sample(guards, BATCH)
        jobs = {
            "spawn": spawner(world),
            "attach": lambda: [world.attach(each, haste) for each in chosen],
            "detach": lambda: [world.detach(each, haste) for each in chosen],
        }
        return race(jobs, rounds=9)

    against_spawning("a haste on a guard", {count: measure(count) for count in options.sizes})


def parking(options):
    def measure(count):
        world, other = world_of(count)[0], world_of(count)[0]
        spawner(world, Owner(world.resources, "hall", keep=True))()
        world.step()
        jobs = {
            "spawn": spawner(other, Owner(other.resources, "hall", keep=True)),
            "park": lambda: world.change_state(world.resources, "cellar"),
            "bring back": lambda: world.change_state(world.resources, "hall"),
        }
        return race(jobs, rounds=9)

    against_spawning("a room of 1,000 guards", {count: measure(count) for count in options.sizes})

    worlds = {"none": world_of(BATCH)[0], "100,000": world_of(BATCH)[0]}
    full = worlds["100,000"]
    for _ in range(100):
        spawner(full, Owner(full.resources, "cellar", keep=True))()
    ticks = race({name: world.step for name, world in worlds.items()}, rounds=40, calls=5)
    snapshots = race({name: world.snapshot for name, world in worlds.items()}, rounds=21)
    rows = [[name, f"{ticks[name] * 1000:.2f}", f"{snapshots[name] * 1000:.2f}"] for name in worlds]
    table(["parked, beside 1,000 live", "ms a tick", "ms a snapshot"], rows)


def effects(options):
    """Nearly every attach here makes a combination of machines that has not been seen."""
    machines = [effect(f"effect {n}", type(f"Mark{n}", (), {})()) for n in range(20)]
    (world, guards), random = world_of(10, machines), Random(0)

    def work():
        for _ in range(100):
            entity = random.choice(guards)
            if len(names := world.machines(entity)) > 4:
                world.detach(entity, random.choice(names[1:]))
            world.attach(entity, random.choice(machines))
        world.step()

    started = perf_counter()
    for _ in range(20):
        work()
    each = (perf_counter() - started) / 2_000
    tracemalloc.start()
    grown = growth(work, options.attaches // 100)
    tracemalloc.stop()
    rows = [
        ["µs for a detach and an attach", f"{each * 1e6:,.0f}"],
        [f"bytes of growth over {options.attaches:,} attaches", f"{grown:,}"],
    ]
    table(["20 effects in random orders, 4 at a time", "cost"], rows)
