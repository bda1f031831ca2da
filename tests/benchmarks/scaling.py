"""Work that could easily grow with the square of its size."""

from math import sqrt
from time import thread_time

from timing import table

from mien import Machine, State, World, behaviours, physics
from mien.behaviours import Sight, Target
from mien.physics import Body, Grid, Solid, Space
from mien.scene import Position


def crowd(count, *parts, machines=(), **options):
    """At one density, whatever the count."""
    world, side = World(machines=machines, **options), 40 * sqrt(count)
    for _ in range(count):
        at = Position(world.random.uniform(0, side), world.random.uniform(0, side))
        world.spawn(at, *(part() for part in parts), *machines)
    return world


def hooks(count):
    def hop(at: Position, space: Space) -> None:
        space.raycast(at.xy, (at.x + 60, at.y))
        at.x += len(space.in_circle(at.xy, 30)) % 2

    on = State("on")
    hopper = Machine("hopper", states=[on], transitions=[on.to(on).after(0.01).do(hop)])
    world = crowd(count, lambda: Body(9, 9), machines=[hopper], systems=physics.systems)
    for number in range(count // 10):
        world.spawn(Position(number * 20, -99), Body(9, 9), Solid())
    return world.step


def between_ticks(count):
    world = crowd(count, lambda: Body(9, 9), systems=physics.systems)

    def ask():
        for _, at in world.query(Position):
            Space.of(world).nearest(at.xy)
        world.step()

    return ask


def seers(count):
    return crowd(count, lambda: Sight(300, Target), Target, systems=behaviours.systems).step


def no_way(count):
    side = round(sqrt(count * 4000 / 3))
    rows = [".#" + "." * (side - 2), "##" + "." * (side - 2), *["." * side] * (side - 2)]
    space, goals = Space.of(World(resources=[Grid(rows)])), iter(range(99))
    return lambda: space.path((16, side * 32 - 16), (side * 16, 16 + 32 * next(goals)))


CASES = {
    "hooks that each ask `Space`, and move": hooks,
    "questions between ticks": between_ticks,
    "`Sight`, in a crowd that senses itself": seers,
    "a path with no way, on 632 or 2,000 cells a side": no_way,
}


def run(options):
    def best(job):
        times = []
        for _ in range(5):
            started = thread_time()
            job()
            times.append(thread_time() - started)
        return min(times) * 1000

    rows = []
    for name, case in CASES.items():
        few, many = best(case(300)), best(case(3000))
        rows.append([name, f"{few:.1f}", f"{many:.1f}", f"{many / few:.1f}x"])
    table(["ms, the best of five", "300 entities", "3,000", "growth"], rows)


if __name__ == "__main__":
    run(None)
