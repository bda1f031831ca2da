"""What fog adds to a tick and to a frame, on a small map and a large one."""

from dataclasses import dataclass
from itertools import product
from random import Random

from timing import no_draw_calls, race, table

from mien import Query, World
from mien.physics import Grid
from mien.scene import Focus, Fog, Position, Sprite

SIZE = 32


@dataclass
class Hero: ...


def dungeon(side, has_fog, cells_a_tick):
    """A tenth of the cells are walls, and all but one row of them have been seen."""
    random = Random(0)
    rows = ["".join(random.choices("#.", [1, 9], k=side)) for _ in range(side)]
    fog = Fog(10 * SIZE, Hero, seen=set(product(range(side), range(1, side))))
    middle = side * SIZE / 2

    def walk(world: World, heroes: Query[Position, Hero]):
        for _, at, _ in heroes:
            at.x = middle + world.tick % 10 * cells_a_tick * SIZE

    world = World(systems=[walk], resources=[Grid(rows, SIZE), *[fog] * has_fog])
    world.spawn(Position(middle, middle), Hero(), Focus())
    for _ in range(100):
        at = Position(middle + random.uniform(-600, 600), middle + random.uniform(-340, 340))
        world.spawn(at, Sprite("rat"))
    return world


def run(options):
    import arcade

    from mien.arcade import WorldView

    window, jobs = arcade.Window(1280, 720, antialiasing=False), {}
    window.clear = lambda *_, **__: None  # which is the graphics card's work too
    art = {"rat": arcade.make_circle_texture(8, arcade.color.WHITE)}
    paces = {"stays in its cell": 0, "enters a new cell at every tick": 1}
    for case in product(paces, (50, 500), (False, True)):
        world = dungeon(case[1], case[2], paces[case[0]])
        jobs[*case, "tick"], jobs[*case, "snapshot"] = world.step, world.snapshot
        jobs[*case, "draw"] = WorldView(world, art=art).on_draw
    with no_draw_calls():
        times = race(jobs, 201)
    parts, rows = ("tick", "snapshot", "draw"), []
    for pace, side in product(paces, (50, 500)):
        added = (times[pace, side, True, it] - times[pace, side, False, it] for it in parts)
        rows.append([pace, f"{side} by {side}", *(f"{it * 1000:.3f}" for it in added)])
    table(["the hero", "cells", *(f"ms added to a {it}" for it in parts)], rows)
