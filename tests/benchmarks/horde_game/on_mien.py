"""As the manual would have it. It lists mien's systems, so that older releases can run it too."""

from dataclasses import dataclass

from horde_game import level
from horde_game.level import PIXELS, Score
from mien import Entity, Machine, Query, State, World, behaviours, despawn, physics, scene
from mien.arcade import WorldView
from mien.behaviours import Chase, KeepApart, Sight, Target, sees_target
from mien.physics import Area, Body, Entered, Friction, Grid
from mien.scene import Emitter, Flash, Focus, Lifetime, Position, Sprite, Text, Tint, Tween


class Player: ...


class Enemy: ...


class Bullet: ...


@dataclass(slots=True)
class Health:
    points: int = 6


@dataclass(slots=True)
class Hit:
    vx: float
    vy: float


@dataclass(slots=True)
class Horde:
    size: int
    has_walls: bool


def wound(hit: Hit, health: Health, body: Body, at: Position, score: Score, world: World):
    health.points -= 1
    score.hits += 1
    body.vx, body.vy = hit.vx, hit.vy
    rise = Tween(Position, "y", by=40, seconds=0.6, also=Tween(Tint, "alpha", to=0, seconds=0.6))
    world.spawn(Position(at.x, at.y), Text("1"), Tint(), rise, Lifetime(0.6))


def is_beaten(health: Health):
    return health.points <= 0


def drop_gem(at: Position, score: Score, world: World):
    score.kills += 1
    parts = Body(10, 10), Target(), Sprite("gem", 32 / PIXELS), Lifetime(2)
    world.spawn(Position(at.x, at.y), *parts, gem)


def collect(score: Score):
    score.gems += 1


def strike(touch: Entered, me: Entity, body: Body, world: World):
    world.send(touch.other, Hit(body.vx * 0.6, body.vy * 0.6))
    world.despawn(me)


hunt, hurt = State("hunt", Sight(5000, Player), Chase(70)), State("hurt", Flash())
alive = State("alive", Enemy(), KeepApart(24), children=[hunt, hurt])
dead = State("dead", Emitter(12), on_enter=despawn)
enemy = Machine(
    "enemy",
    states=[alive, dead],
    transitions=[
        hunt.to(hurt).on(Hit).do(wound),
        hurt.on(Hit).do(wound),
        hurt.to(dead).after(0.15).when(is_beaten).do(drop_gem),
        hurt.to(hunt).after(0.15),
    ],
)
lying, taken = State("lying", Sight(300, Player)), State("taken", on_enter=despawn)
pulled = State("pulled", Sight(2000, Player), Chase(420), Area(16, 16, senses=Player))
gem = Machine(
    "gem",
    states=[lying, pulled, taken],
    transitions=[lying.to(pulled).when(sees_target), pulled.to(taken).on(Entered).do(collect)],
)
flying = State("flying", Area(8, 8, senses=Enemy))
bullet = Machine("bullet", states=[flying], transitions=[flying.on(Entered).do(strike)])


def top_up(horde: Horde, enemies: Query[Enemy], world: World):
    for _ in range(horde.size - len(enemies)):
        at = Position(*level.spawn_point(world.random, horde.has_walls))
        parts = Body(22, 22), Friction(), Target(), Health(), Sprite("enemy", 22 / PIXELS)
        world.spawn(at, *parts, enemy)


def fight(horde: Horde, heroes: Query[Position, Body, Player], shots: Query[Bullet], world: World):
    for n, (_, at, body, _) in enumerate(heroes):
        body.move(*level.stride(world.tick, n))
        for vx, vy in level.volley(world.random, n, horde.size, len(shots)):
            parts = Body(8, 8, vx, vy), Bullet(), Sprite("bullet", 8 / PIXELS), Lifetime(1.5)
            world.spawn(Position(at.x, at.y), *parts, bullet)


def make_view(size, has_walls=False):
    walls = [Grid(level.ROWS, level.CELL)] if has_walls else []
    world = World(
        machines=[enemy, gem, bullet],
        systems=[top_up, fight, *behaviours.systems, *physics.systems, *scene.systems],
        resources=[Horde(size, has_walls), Score(), *walls],
        seed=0,
    )
    for x, y in level.STARTS:
        world.spawn(Position(x, y), Body(24, 24), Player(), Sprite("hero", 48 / PIXELS))
    world.spawn(Position(level.MIDDLE, level.MIDDLE), Focus())
    return WorldView(world, art=level.ART, height=level.SHOWN)
