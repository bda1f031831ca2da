"""What one event, one spawn and one despawn cost."""

from functools import partial
from random import Random

from game import SLOTTED as c
from timing import race, table
from with_mien import rules

from mien import Machine, State, World

COUNT = 10_000


class Switch:
    pass


def switching_world(count):
    """Each event parks one component and restores another, and two queries follow."""
    walk = c.Walk()
    patrol, chase = State("patrol", walk, c.Route()), State("chase", walk, c.Pursuit())
    transitions = [patrol.to(chase).on(Switch), chase.to(patrol).on(Switch)]
    machine = Machine("guard", states=[patrol, chase], transitions=transitions)
    world = World(machines=[machine], systems=rules(c)[1])
    guards = [world.spawn(c.Position(), machine) for _ in range(count)]
    world.step()
    return world, guards


def events(options):
    import transitions

    class Model:
        pass

    world, guards = switching_world(COUNT)
    ways = [["switch", "patrol", "chase"], ["switch", "chase", "patrol"]]
    models = [Model() for _ in guards]
    transitions.Machine(models, ["patrol", "chase"], "patrol", ways, auto_transitions=False)
    guards, models = (Random(0).sample(each, COUNT) for each in (guards, models))

    def with_mien():
        for guard in guards:
            world.send(guard, Switch())

    def with_transitions():
        for model in models:
            model.switch()

    times = race({"mien": with_mien, "transitions": with_transitions}, rounds=21)
    assert [world.states(guard) for guard in guards] == [[model.state] for model in models]
    rows = [[n, f"{t / COUNT * 1e6:.2f}", f"{t / times['mien']:.2f}x"] for n, t in times.items()]
    table([f"one event, for each of {COUNT:,}", "µs", "against mien"], rows)


def spawning(options):
    machine, systems = rules(c)

    def spawn(count):
        world = World(machines=[machine], systems=systems)
        world.step()
        for _ in range(count):
            world.spawn(c.Position(), machine)

    times = race({count: partial(spawn, count) for count in options.sizes}, rounds=3)
    table(["guards", "µs a spawn"], [[f"{n:,}", f"{t / n * 1e6:.1f}"] for n, t in times.items()])


def despawning(options):
    def world_with(queries):
        world = World()
        for kind in (c.Position, *(type(f"Other{n}", (), {}) for n in range(queries))):
            world.query(kind)
        return world

    def churn(world):
        for _ in range(COUNT):
            world.despawn(world.spawn(c.Position()))

    times = race({queries: partial(churn, world_with(queries)) for queries in (2, 200)}, rounds=7)
    rows = [[str(n), f"{t / COUNT * 1e6:.1f}", f"{t / times[2]:.2f}x"] for n, t in times.items()]
    table(["other queries", "µs to spawn and despawn a bullet", "against 2"], rows)
