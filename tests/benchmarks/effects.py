"""Particles beside sprites, and texts."""

from contextlib import nullcontext
from itertools import count
from random import Random

from sprites import ART, wander
from timing import no_draw_calls, race, table

from mien import World, scene
from mien.scene import Clip, Emitter, Facing, Lifetime, Position, Sprite, Text, Tint, Tween


def particles(options):
    """Each writes to the graphics card's buffers, and none draws. Particles come and go."""
    import arcade

    from mien.arcade import Clock, Sprites

    arcade.Window(64, 64)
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
    with no_draw_calls():
        times = race(jobs, 61)
    costs = {name: times[name, "before"] + times[name, "draw"] for name in worlds}
    rows = [[n, f"{t * 1000:.2f}", f"{t / costs['10,000 sprites']:.2f}x"] for n, t in costs.items()]
    table(["a frame", "ms", "against the sprites"], rows)


def damage_numbers():
    """Each rises and fades for 36 ticks, so that 14 new ones a tick make 500."""

    def hit(world: World):
        for _ in range(14):
            at = Position(world.random.uniform(0, 1280), world.random.uniform(0, 680))
            fade = Tween(Tint, "alpha", to=0, seconds=0.6)
            rise = Tween(Position, "y", by=40, seconds=0.6, also=fade)
            world.spawn(at, Text(str(world.random.randint(1, 999))), Tint(), rise, Lifetime(0.6))

    return World(systems=[hit, *scene.systems], seed=0)


def changing_texts(number_for):
    """Each of 200 moves and changes at every frame."""

    def change(world: World):
        for entity, at, text in world.query(Position, Text):
            at.y, text.text = at.y + 0.5, str(number_for(entity, world.tick))

    world = World(systems=[change])
    for n in range(200):
        world.spawn(Position(40 + n % 20 * 60, 20 + n // 20 * 60), Text(""))
    return world


def still_text():
    world = World()
    world.spawn(Text("Score: 1200", window="top left"))
    return world


def texts(options):
    """Each is drawn with no draw calls, and then in full. It runs on the last release too.

    Software GL takes about 2 microseconds to fill a glyph, whoever draws it.
    """
    import arcade

    from mien.arcade import Sprites

    window, fresh = arcade.Window(1280, 720, antialiasing=False), count(1000)
    worlds = {
        "500 damage numbers": damage_numbers(),
        "200 changing texts": changing_texts(lambda entity, tick: entity + tick),
        "200 changing texts, none ever shown before": changing_texts(lambda *_: next(fresh)),
        "One still text": still_text(),
    }
    rows = []
    for name, world in worlds.items():
        sprites = Sprites(world)

        def draw(sprites=sprites):
            sprites.draw()
            window.ctx.finish()

        world.step(40)
        rows.append(row := [name])
        draw()  # so that all of pyglet that it uses has been imported
        for mode in no_draw_calls, nullcontext:
            with mode():
                times = race({"step": world.step, "draw": draw}, 201)
            row.append(f"{times['draw'] * 1000:.2f}")
    table(["drawing a frame, ms", "the CPU's part", "in full"], rows)
