"""Whole frames of a tower defence game. It uses nothing that is newer than mien 0.2.0."""

import os
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import thread_time

from timing import no_draw_calls, table

from mien import Machine, Query, Recorder, State, World, behaviours, physics
from mien.behaviours import KeepApart, MoveTo, arrived
from mien.physics import Body, Grid
from mien.scene import Bar, Position, Sprite

os.environ["ARCADE_HEADLESS"] = "1"
COLUMNS, ROWS, CELL = 80, 45, 16
WALKERS, FRAMES, WARM_UP = 1000, 1200, 60


@dataclass(slots=True)
class Health:
    points: float = 100
    most: float = 100


def burn(rows: Query[Health], world: World) -> None:
    """Stands in for the towers, so that every bar keeps changing."""
    for _, health in rows:
        health.points -= 3 * world.dt


def place_towers(grid: Grid, world: World) -> None:
    """One goes up in a gap that the crowd is using, and later comes down."""
    if world.tick % 100 == 99:
        grid.set(25, 23, "#."[world.tick // 100 % 2])


def build():
    def symbol(column, row):
        return "#" if column in (25, 40, 55) and (row + column) % 15 > 2 else "."

    rows = ["".join(symbol(column, row) for column in range(COLUMNS)) for row in range(ROWS)]
    march, siege = State("march", MoveTo((1200, 360), 60)), State("siege")
    creep = Machine("creep", states=[march, siege], transitions=[march.to(siege).when(arrived)])
    systems = [burn, place_towers, *behaviours.systems, *physics.systems]
    world = World(machines=[creep], systems=systems, resources=[Grid(rows, CELL)])
    look = Sprite(":resources:images/enemies/slimeBlue.png", 0.12)
    for _ in range(WALKERS):
        at = Position(world.random.uniform(10, 380), world.random.uniform(10, 710))
        bar = Bar("points", "most", shows=Health, width=12, height=2, offset=(0, 9))
        world.spawn(at, Body(10, 10), KeepApart(12), Health(), look, bar, creep)
    return world


def run(options):
    """As in `frames`, it leaves out the graphics card's part."""
    import arcade

    from mien.arcade import WorldView

    window = arcade.Window(COLUMNS * CELL, ROWS * CELL)
    window.clear = lambda *arguments, **options: None
    window.show_view(view := WorldView(world := build(), inspector=False))
    ticks, frames = [], []
    with (
        no_draw_calls(),
        TemporaryDirectory() as folder,
        Recorder(world, Path(folder) / "crowd.replay"),
    ):
        for _ in range(WARM_UP + FRAMES):
            started = thread_time()
            view.on_update(1 / 60)
            ticks.append((thread_time() - started) * 1000)
            view.on_draw()
            frames.append((thread_time() - started) * 1000)
    rows = [
        [name, *(f"{it:.1f}" for it in (median(ms), quantiles(ms, n=100)[-1], max(ms)))]
        for name, ms in (("a tick", ticks[WARM_UP:]), ("a frame", frames[WARM_UP:]))
    ]
    table([f"{WALKERS:,} walkers", "median, ms", "99th percentile", "slowest"], rows)


if __name__ == "__main__":
    run(None)
