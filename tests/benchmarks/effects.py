"""Particles beside sprites, and changing texts beside arcade's own."""

from random import Random

from sprites import ART, wander
from timing import race, table

from mien import World
from mien.scene import Clip, Emitter, Facing, Position, Sprite, Text


def particles(options):
    """Each writes to the graphics card's buffers, and none draws. Particles come and go."""
    import arcade

    from mien.arcade import Clock, Sprites

    arcade.Window(64, 64)
    type(arcade.SpriteList().data).render = lambda *arguments, **options: None
    random, worlds = Random(0), {"10,000 sprites": World(systems=[wander])}
    for n in range(10_000):
        at = Position(random.uniform(0, 5000), random.uniform(0, 5000))
        worlds["10,000 sprites"].spawn(at, Sprite("robot"), Clip("walk", since=-n), Facing())
    for emitters in (1, 20, 200):
        world = worlds[f"20,000 particles, from {emitters} emitters"] = World()
        for n in range(emitters):  # a particle lasts three quarters of `seconds`, on average
            world.spawn(Position(n, 0), Emitter(rate=20_000 / emitters, seconds=4 / 3, gravity=99))
        world.step(100)
    jobs = {}
    for name, world in worlds.items():
        clock = Clock(world, on_tick=lambda: None)
        jobs[name, "before"] = lambda clock=clock: clock.update(1.03 / 60)
        jobs[name, "step"], jobs[name, "draw"] = world.step, Sprites(world, ART, clock).draw
    times = race(jobs, 61)
    costs = {name: times[name, "before"] + times[name, "draw"] for name in worlds}
    rows = [[n, f"{t * 1000:.2f}", f"{t / costs['10,000 sprites']:.2f}x"] for n, t in costs.items()]
    table(["a frame", "ms", "against the sprites"], rows)


def texts(options):
    """Each of 200 moves and changes at every frame, and both sides draw."""
    import arcade
    from pyglet.graphics import Batch

    from mien.arcade import Sprites

    window, world, batch = arcade.Window(1280, 720, antialiasing=False), World(), Batch()
    arcade.resources.load_liberation_fonts()
    for n in range(200):
        world.spawn(Position(40 + n % 20 * 60, 40 + n // 20 * 60), Text(""))
    style = {"font_size": 14, "font_name": "Liberation Sans", "anchor_x": "center", "batch": batch}
    rows = [(arcade.Text("", 0, 0, **style), *row) for row in world.query(Position, Text)]
    sprites = Sprites(world)

    def change():
        world.step()
        for _, entity, at, text in rows:
            at.y, text.text = at.y + 1, str(entity + world.tick)

    def own():
        for label, _, at, text in rows:
            label.text, label.position = text.text, (at.x, at.y)
        batch.draw()
        window.ctx.finish()

    def mien():
        sprites.draw()
        window.ctx.finish()

    times = race({"change": change, "arcade": own, "mien": mien}, 31)
    a, b = times["arcade"], times["mien"]
    header = ["200 changing texts: arcade's batch, ms", "mien, ms", "against arcade"]
    table(header, [[f"{a * 1000:.1f}", f"{b * 1000:.1f}", f"{b / a:.2f}x"]])
