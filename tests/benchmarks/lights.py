"""What 50 moving lights add to a frame, among walls and doors."""

from itertools import count
from random import Random

from timing import no_draw_calls, race, table

from mien import World
from mien.physics import Body, Grid, Solid
from mien.scene import Camera, Darkness, Focus, Light, Position, Sprite, Tween

SIZE = 32


def dungeon(side, is_dark):
    """A tenth of the cells are walls. All the lights are in view, and drift through walls too."""
    random = Random(0)
    rows = ["".join(random.choices("#/.", [9, 1, 90], k=side)) for _ in range(side)]
    world = World(resources=[Grid(rows, SIZE), Camera(720), *[Darkness()] * is_dark])
    middle = side * SIZE / 2

    def somewhere():
        return Position(middle + random.uniform(-600, 500), middle + random.uniform(-340, 340))

    world.spawn(Position(middle, middle), Focus())
    for _ in range(20):
        world.spawn(somewhere(), Body(32, 8), Solid())
    for _ in range(50):
        drift = Tween(Position, "x", by=100, seconds=random.uniform(1, 2), loop=True)
        light = Light(random.uniform(80, 200), tuple(random.choices(range(256), k=3)))
        world.spawn(somewhere(), Sprite("lamp"), drift, *[light] * is_dark)
    return world


def frame_times(window, side, is_edited, rounds):
    """The milliseconds of a frame, less its tick: with no darkness, and with it."""
    import arcade

    from mien.arcade import WorldView

    art, jobs = {"lamp": arcade.make_circle_texture(8, arcade.color.WHITE)}, {}
    for is_dark in False, True:
        world, turns = dungeon(side, is_dark), count()
        view = WorldView(world, art=art)
        view.clock.on_tick = lambda: None

        def step(world=world, turns=turns):
            if is_edited:
                turn = next(turns)
                world.resource(Grid).set(side // 2 + turn % 9, side // 2, "#."[turn % 2])
            world.step()

        def draw(view=view):
            view.on_draw()
            window.ctx.finish()

        jobs[is_dark, "before"] = lambda view=view: view.clock.update(1.03 / 60)
        jobs[is_dark, "step"], jobs[is_dark, "draw"] = step, draw
    times = race(jobs, rounds)
    return [(times[it, "before"] + times[it, "draw"]) * 1000 for it in (False, True)]


def run(options):
    import arcade

    window, rows = arcade.Window(1280, 720, antialiasing=False), []
    window.clear = lambda *_, **__: None  # which is the graphics card's work too
    for side, is_edited in (50, False), (500, False), (50, True), (500, True):
        with no_draw_calls():
            plain, lit = frame_times(window, side, is_edited, 201)
        name = f"{side} by {side} cells" + ", one edited at each tick" * is_edited
        rows.append([name, f"{plain:.2f}", f"{lit:.2f}", f"{lit - plain:.2f}"])
    plain, lit = frame_times(window, 50, False, 21)
    name = f"50 by 50 cells, drawn by {window.ctx.info.RENDERER}"
    rows.append([name, f"{plain:.2f}", f"{lit:.2f}", f"{lit - plain:.2f}"])
    table(["a frame", "ms by day", "ms with 50 lights", "added"], rows)
