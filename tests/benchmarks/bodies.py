"""Bodies, areas and rays beside arcade's; guards that see and chase; and ten times as much."""

import math
import os
from functools import partial
from random import Random
from statistics import mean, quantiles
from time import perf_counter

from timing import race, table

from mien import Machine, Query, State, World, behaviours, physics
from mien.behaviours import Chase, Patrol, Sight, Target, Wander, arrived, lost_target, sees_target
from mien.physics import Area, Body, Gravity, Grid, Space
from mien.scene import Facing, Position

os.environ["ARCADE_HEADLESS"] = "1"


class Player:
    pass


def platforms(columns, rows):
    """A box with a broken floor in every fifth row."""
    random = Random(0)

    def floor():
        return "".join(random.choice(["####"] * 3 + ["...."]) for _ in range(columns // 4))

    inner = [floor() if row % 5 == 4 else "." * columns for row in range(rows - 2)]
    return ["#" * columns, *(f"#{row[1:-1]}#" for row in inner), "#" * columns]


def rooms(side):
    """Rooms of 10 by 10 cells, with a pillar and a doorway in each wall."""

    def is_wall(column, row):
        across, up = column % 10, row % 10
        is_edge = column in (0, side - 1) or row in (0, side - 1)
        return is_edge or (not across and up not in (4, 5)) or (not up and across not in (4, 5))

    def cell(column, row):
        return "#" if is_wall(column, row) or (column % 10, row % 10) == (3, 7) else "."

    return ["".join(cell(column, row) for column in range(side)) for row in range(side)]


def free_places(rows, count, random):
    cells = [(c, r) for r, row in enumerate(reversed(rows)) for c, s in enumerate(row) if s == "."]
    return [(c * 32 + 16, r * 32 + 16) for c, r in random.choices(cells, k=count)]


def turn_at_walls(bodies: Query[Body]):
    for _, body in bodies:
        if body.wall:
            body.vx = -120 * body.wall


def falling(rows, count, systems=()):
    """They run along the floors and fall through the gaps."""
    random = Random(1)
    world = World(systems=[*systems, *physics.systems], resources=[Grid(rows)])
    for x, y in free_places(rows, count, random):
        world.spawn(Position(x, y), Body(24, 24, random.choice([-120, 120])), Gravity())
    return world


def sprite(arcade, x, y, side):
    return arcade.SpriteSolidColor(side, side, x, y)


def wall_sprites(arcade, rows):
    walls = arcade.SpriteList(use_spatial_hash=True, lazy=True)
    for r, row in enumerate(reversed(rows)):
        walls.extend(
            sprite(arcade, c * 32 + 16, r * 32 + 16, 32) for c, s in enumerate(row) if s == "#"
        )
    return walls


def race_bodies(arcade):
    rows = platforms(100, 60)
    world, walls, engines = falling(rows, 500, [turn_at_walls]), wall_sprites(arcade, rows), []
    for _, at, body in world.query(Position, Body):
        runner = sprite(arcade, at.x, at.y, 24)
        runner.change_x = body.vx / 60
        engines.append(arcade.PhysicsEnginePlatformer(runner, None, 2000 / 3600, None, walls))

    def theirs():
        for engine in engines:
            runner, before = engine.player_sprite, engine.player_sprite.center_x
            engine.update()
            if runner.center_x == before:
                runner.change_x *= -1

    return race({"arcade": theirs, "mien": world.step}, rounds=20, calls=5)


def race_areas(arcade):
    """Both sides move 500 boxes, and find which of them each of 500 others overlaps."""
    random, world = Random(2), World(systems=physics.systems)
    movers, areas = arcade.SpriteList(use_spatial_hash=True, lazy=True), []
    for _ in range(500):
        x, y, other_x, other_y = (random.uniform(0, 2000) for _ in range(4))
        vx, vy = random.uniform(-120, 120), random.uniform(-120, 120)
        world.spawn(Position(x, y), Body(24, 24, vx, vy), Player())
        world.spawn(Position(other_x, other_y), Area(40, 40, Player))
        movers.append(mover := sprite(arcade, x, y, 24))
        mover.velocity = vx / 60, vy / 60
        areas.append(sprite(arcade, other_x, other_y, 40))

    def theirs():
        movers.update()
        return [arcade.check_for_collision_with_list(area, movers) for area in areas]

    return race({"arcade": theirs, "mien": world.step}, rounds=20, calls=5)


def race_rays(arcade):
    """Rays of 300 pixels, asked between ticks, where mien has the most to check."""
    rows, random = rooms(60), Random(3)
    space, walls = Space.of(falling(rows, 0)), wall_sprites(arcade, rows)
    rays = [
        ((x, y), (x + 300 * math.cos(angle), y + 300 * math.sin(angle)))
        for angle, (x, y) in enumerate(free_places(rows, 100, random))
    ]
    jobs = {
        "arcade": lambda: [arcade.has_line_of_sight(a, b, walls) for a, b in rays],
        "mien": lambda: [space.raycast(a, b) for a, b in rays],
    }
    return {name: seconds / len(rays) for name, seconds in race(jobs, 5, calls=3).items()}


def beside_arcade(options):
    import arcade

    races = {
        "500 bodies under gravity, a tick": race_bodies,
        "500 areas and 500 bodies, a tick": race_areas,
        "A ray": race_rays,
    }
    times = {name: measure(arcade).values() for name, measure in races.items()}
    rows = [
        [n, f"{a * 1e6:,.0f}", f"{b * 1e6:,.1f}", f"{a / b:.1f}x"] for n, (a, b) in times.items()
    ]
    table(["", "arcade, µs", "mien, µs", "mien is faster by"], rows)


patrol = State("patrol", Patrol(speed=70), Sight(260, senses=Player))
chase = State("chase", Chase(speed=180), Sight(400, senses=Player))
search = State("search", Chase(speed=100), Sight(300, senses=Player))
guard = Machine(
    "guard",
    states=[patrol, chase, search],
    transitions=[
        patrol.to(chase).when(sees_target),
        chase.to(search).when(lost_target).held(1),
        search.to(chase).when(sees_target),
        search.to(patrol).when(arrived).held(2),
        search.to(patrol).after(8),
    ],
)


def guarded(side, count):
    """For each 20 guards there is a player, who starts among them and runs faster than they do."""
    rows, random = rooms(side), Random(4)
    systems = [*behaviours.systems, *physics.systems]
    world = World(machines=[guard], systems=systems, resources=[Grid(rows)])
    for x, y in free_places(rows, count // 20, random):
        world.spawn(Position(x, y), Body(24, 24), Player(), Wander(200, 600))
        left, bottom = x // 320 * 320, y // 320 * 320
        for _ in range(20):
            points = [
                (left + random.uniform(48, 272), bottom + random.uniform(48, 272)) for _ in "ab"
            ]
            own = guard.using(Patrol(70, points))
            world.spawn(Position(*points[0]), Body(24, 24), Target(), Facing(), own)
    return world


def guards(options):
    """Means, since the ticks that search for paths cost more than the median."""
    worlds = {
        "1,000 falling bodies, 200 by 200": falling(platforms(200, 200), 1000),
        "1,000 guards, 200 by 200": guarded(200, 1000),
        "10,000 falling bodies, 632 by 632": falling(platforms(632, 632), 10_000),
        "10,000 guards, 632 by 632": guarded(632, 10_000),
    }
    times = {name: [] for name in worlds}

    def tick(name):
        started = perf_counter()
        worlds[name].step()
        times[name].append(perf_counter() - started)

    race({name: partial(tick, name) for name in worlds}, rounds=10, calls=30)
    first, rows = mean(next(iter(times.values()))), []
    for name, seconds in times.items():
        chasing = len(worlds[name].query(Chase))
        figures = mean(seconds) * 1000, quantiles(seconds, n=100)[-1] * 1000, mean(seconds) / first
        rows.append([name, *(f"{each:.1f}" for each in figures), f"{chasing:,}"])
    table(["", "mean tick, ms", "99th percentile", "times the first", "chasing at the end"], rows)
