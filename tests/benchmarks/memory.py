"""Bytes for a guard, and whether memory stays flat. Counted by tracemalloc."""

import gc
import tracemalloc

from game import PLAIN, SLOTTED, SPAN, roster
from single import Switch
from timing import table
from with_mien import Mien, rules

from mien import Machine, State, World, child


def traced():
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def per_guard(components, count=10_000):
    guards = roster(count, asleep=False)
    before = traced()
    game = Mien(guards, components)
    game.world.step(2 * SPAN)  # by now every guard has data parked for each state
    return (traced() - before) / count


def growth(work, rounds):
    """Bytes gained over `rounds`, after a tenth as many to warm up."""
    for _ in range(rounds // 10):
        work()
    before = traced()
    for _ in range(rounds):
        work()
    return traced() - before


def cancelling_timers():
    """A round is 100 transitions, each of which cancels a long timer and starts another."""
    a, b = State("a", SLOTTED.Route()), State("b", SLOTTED.Pursuit())
    ways = [
        way
        for one, other in ((a, b), (b, a))
        for way in (one.to(other).on(Switch), one.to(other).after(1e6))
    ]
    machine = Machine("m", states=[a, b], transitions=ways)
    world = World(machines=[machine])
    guards = [world.spawn(machine) for _ in range(100)]

    def work():
        for guard in guards:
            world.send(guard, Switch())
        world.step()

    return work


def coming_and_going():
    """A round is 100 spawns and despawns, of guards with a child and a timer."""
    guard, systems = rules(SLOTTED)
    a = State("a", child("eyes", SLOTTED.Swing()))
    eyes = Machine("eyes", states=[a], transitions=[a.to(a).after(1e6)])
    world = World(machines=[guard, eyes], systems=systems)

    def work():
        guards = [world.spawn(SLOTTED.Position(), guard, eyes) for _ in range(100)]
        world.step()
        for entity in guards:
            world.despawn(entity)

    return work


def discarding_worlds():
    machine, systems = rules(SLOTTED)

    def work():
        world = World(machines=[machine], systems=systems)
        for _ in range(20):
            world.spawn(SLOTTED.Position(), machine)
        world.step()

    return work


def run(options):
    tracemalloc.start()
    rows = [
        ["a guard with slotted components, among 10,000", per_guard(SLOTTED)],
        ["a guard with plain dataclasses", per_guard(PLAIN)],
        [
            "growth over 1,000,000 transitions that each cancel a timer",
            growth(cancelling_timers(), 10_000),
        ],
        ["growth over 100,000 spawns and despawns", growth(coming_and_going(), 1_000)],
        ["growth over 1,000 discarded worlds", growth(discarding_worlds(), 1_000)],
    ]
    tracemalloc.stop()
    table(["memory", "bytes"], [[name, f"{size:,.0f}"] for name, size in rows])
