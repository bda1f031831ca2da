"""Snapshots and restores of a small world at every tick, and of a large one with nested data."""

from dataclasses import dataclass, field, make_dataclass

from timing import race, table

from mien import Machine, Query, State, World, child, physics, scene
from mien.physics import Area, Body, Gravity, Grid
from mien.scene import Clip, Facing, Input, Position, Sprite, feed


@dataclass
class Item:
    name: str
    count: int


@dataclass
class Bag:
    items: list[Item] = field(default_factory=lambda: [Item(f"item {n}", n) for n in range(6)])
    counts: dict[str, int] = field(default_factory=lambda: {"hits": 0, "jumps": 0, "falls": 0})


@dataclass
class Walk:
    speed: float
    steps: int = 0


def walk(walkers: Query[Walk, Body, Facing]) -> None:
    for _, it, body, facing in walkers:
        facing.direction = -body.wall or facing.direction
        it.steps += 1
        body.vx = it.speed * facing.direction


def count(bags: Query[Bag]) -> None:
    for _, bag in bags:
        bag.counts["hits"] += 1


def is_stopped(body: Body) -> bool:
    return body.on_wall


def small_world():
    """Eight entities, each with a machine and a class of its own, a body and a child."""
    machines, parts = [], []
    for n in range(8):
        own = make_dataclass(f"Own{n}", [("level", int, n), ("charge", float, 0.5)])
        moving = State("moving", Walk(60 + 10 * n), Clip("walk"), child("feet", Area(8, 8)))
        resting = State("resting", Clip("idle"), child("feet", Area(4, 4)))
        moves = [
            moving.to(resting).when(is_stopped).after(0.2),
            moving.to(resting).after(1 + n / 7),
            resting.to(moving).after(0.3),
        ]
        machines.append(Machine(f"kind {n}", states=[moving, resting], transitions=moves))
        parts.append([own(), Position(64 + 60 * n, 64), Body(20, 30), Gravity(), Facing()])
        parts[-1] += [Sprite("hero", offset=(0, 4)), *([Bag()] if n % 2 else [])]
    room = Grid(["#" + "." * 18 + "#"] * 5 + ["#" * 20])
    systems = [walk, count, *physics.systems, *scene.systems]
    world = World(machines=machines, systems=systems, resources=[room, Input()])
    for machine, own in zip(machines, parts):
        world.spawn(*own, machine)
    for _ in range(200):
        play(world)
    return world


def play(world):
    feed(["left"] if world.tick % 40 < 20 else ["right", "jump"], world)
    world.step()


def large_world():
    world = World()
    for n in range(10_000):
        world.spawn(Position(n, 0.5), Bag())
    return world


def measure():
    """Seconds, by job."""
    ticking, saving, summing, restoring, rolling = (small_world() for _ in range(5))
    start, past, taken = restoring.snapshot(), [rolling.snapshot()], []

    def roll_back():
        rolling.restore(past[0])
        past[:] = [(play(rolling), rolling.snapshot())[1] for _ in range(8)]

    jobs = {
        "a tick": lambda: play(ticking),
        "a snapshot": saving.snapshot,
        "a restore": lambda: restoring.restore(start),
        "a restore, then eight ticks with a snapshot each": roll_back,
    }
    if hasattr(start, "checksum"):  # so that an earlier mien can be measured too
        taken += ((play(summing), summing.snapshot())[1] for _ in range(500))
        jobs["a checksum"] = lambda: taken.pop().checksum
    times = race(jobs, rounds=50, calls=10)
    large = large_world()
    jobs = {"a snapshot of 10,000 with nested data": large.snapshot}
    if taken == [] and "a checksum" in times:
        snapshots = [large.snapshot() for _ in range(7)]
        jobs["its checksum"] = lambda: snapshots.pop().checksum
    return times | race(jobs, rounds=7)


def run(options):
    times = measure()
    rows = [[job, f"{t * 1000:.3f}", f"{t / times['a tick']:.1f}x"] for job, t in times.items()]
    table(["eight unlike entities", "ms", "against a tick"], rows)
