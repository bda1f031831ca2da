"""Keeping sprites in step with a world, beside a bare loop that sets `sprite.position`."""

from timing import race, table

from mien import Query, World
from mien.scene import Position, Sprite

COUNT, IMAGE = 10_000, ":resources:images/items/star.png"


def drift(rows: Query[Position]):
    for _, at in rows:
        at.x += 1.0


def run(options):
    import arcade

    from mien.arcade import Clock, Sprites

    world = World(systems=[drift])
    for n in range(COUNT):
        world.spawn(Position(n, n), Sprite(IMAGE))
    clock = Clock(world, on_tick=lambda: None)
    sprites = Sprites(world, clock=clock)
    sprites.sync()
    texture, own = arcade.load_texture(IMAGE), arcade.SpriteList(lazy=True)
    pairs = [(arcade.Sprite(texture), at) for _, at in world.query(Position)]
    own.extend(sprite for sprite, _ in pairs)

    def bare():
        for sprite, at in pairs:
            sprite.position = at.x, at.y

    def remember():
        clock.update(world.dt * 1.03)  # a tick and a bit, so that there is something to blend

    # Every sprite moves between frames: arcade skips one that has not.
    times = race({"remember": remember, "step": world.step, "bare": bare, "sync": sprites.sync}, 31)
    synced = times["remember"] + times["sync"]
    rows = [
        ["a bare loop", f"{times['bare'] * 1000:.1f}", "1.00x"],
        ["mien, with interpolation", f"{synced * 1000:.1f}", f"{synced / times['bare']:.2f}x"],
    ]
    table([f"{COUNT:,} moving sprites", "ms", "against the loop"], rows)
