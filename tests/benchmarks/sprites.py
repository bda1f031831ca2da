"""Keeping sprites in step with a world, beside a bare arcade loop; and drawing a large map."""

import os
import tempfile
from pathlib import Path
from random import Random
from time import perf_counter

from timing import alone, no_draw_calls, race, table

from mien import Query, World
from mien.scene import Clip, Facing, Focus, Frames, Position, Sprite, TiledMap

os.environ["ARCADE_HEADLESS"] = "1"
COUNT = 10_000
WALK = [f":resources:images/animated_characters/robot/robot_walk{n}.png" for n in range(8)]
ART = {"robot": {"walk": Frames(WALK, fps=12), "stand": WALK[0]}}


def wander(rows: Query[Position, Facing], world: World):
    for entity, at, facing in rows:
        at.x += facing.direction
        at.y += entity % 3 - 1.0
        if (world.tick + entity) % 100 == 0:
            facing.direction *= -1


def measure(case):
    """Both sides write to the graphics card's buffers, and neither draws."""
    import arcade

    from mien.arcade import Clock, Sprites

    window = arcade.Window(64, 64)
    world, random = World(systems=[] if case == "at rest" else [wander]), Random(0)
    for n in range(COUNT):
        at = Position(random.uniform(0, 5000), random.uniform(0, 5000))
        clip = Clip("stand") if case == "at rest" else Clip("walk", since=-n)
        world.spawn(at, Sprite("robot", y_sort=case == "sorted by y"), clip, Facing())
    clock = Clock(world, on_tick=lambda: None)
    sprites, own = Sprites(world, ART, clock), arcade.SpriteList()
    sprites.draw()
    right = list(map(arcade.load_texture, WALK))
    textures = {1: right, -1: [texture.flip_left_right() for texture in right]}
    rows = [(arcade.Sprite(right[0]), *row) for row in world.query(Position, Facing)]
    own.extend(row[0] for row in rows)

    def bare():
        tick = world.tick * (case != "at rest")
        for sprite, entity, at, facing in rows:
            sprite.position = at.x, at.y
            sprite.texture = textures[facing.direction][(tick + entity) // 5 % 8]
        own.draw()

    def before_tick():
        clock.update(world.dt * 1.03)  # a tick and a bit, so that there is something to blend

    jobs = {"before": before_tick, "step": world.step, "bare": bare, "mien": sprites.draw}
    with no_draw_calls():
        times = race(jobs, 31)
    window.close()
    return times["bare"], times["before"] + times["mien"]


def run(options):
    times = {case: alone(measure, case) for case in ("moving", "sorted by y", "at rest")}
    rows = [
        [c, f"{a * 1000:.1f}", f"{b * 1000:.2f}", f"{b / a:.2f}x"] for c, (a, b) in times.items()
    ]
    table([f"{COUNT:,} sprites", "a bare loop, ms", "mien, ms", "against the loop"], rows)


def write_map(folder, side):
    from PIL import Image

    random = Random(0)
    Image.frombytes("RGB", (256, 256), random.randbytes(256 * 256 * 3)).save(folder / "tiles.png")
    size = f'width="{side}" height="{side}"'
    layers = ""
    for share in (1, 0.3, 0.1):
        cells = (random.randint(1, 64) * (random.random() < share) for _ in range(side * side))
        layers += f'<layer {size}><data encoding="csv">{",".join(map(str, cells))}</data></layer>'
    tile = 'tilewidth="32" tileheight="32"'
    sets = f'<tileset firstgid="1" {tile}><image source="tiles.png"/></tileset>'
    path = folder / f"{side}.tmx"
    path.write_text(f'<map orientation="orthogonal" {size} {tile}>{sets}{layers}</map>')
    return path


def maps(options):
    """The camera pans all the time, and each frame waits for the drawing to end."""
    import arcade

    from mien.arcade import WorldView

    window, jobs, opening = arcade.Window(1280, 720, antialiasing=False), {}, {}
    WorldView(World()).on_draw()
    with tempfile.TemporaryDirectory() as folder:
        for side in (60, 500):
            path, world = write_map(Path(folder), side), World()
            world.spawn(at := Position(640, 360), Focus())
            started = perf_counter()
            view = WorldView(world, tiles=TiledMap(path))

            def frame(view=view, at=at):
                at.x, at.y = 640 + (at.x - 632) % 640, 360 + (at.y - 352) % 1000
                view.on_draw()
                window.ctx.finish()

            frame()
            opening[side], jobs[side] = perf_counter() - started, frame
    times = race(jobs, rounds=100)
    rows = [[f"{n} by {n}", f"{opening[n]:.2f}", f"{t * 1000:.1f}"] for n, t in times.items()]
    table(["a map of three layers", "seconds to open", "ms a frame, with software GL"], rows)
