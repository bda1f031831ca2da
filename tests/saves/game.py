"""A small game that uses all that a save can hold. fixtures/version-1.json is a save of it."""

import enum
import math
import random
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from mien import ANY, Entity, Machine, Owner, Query, State, World, asset, child, fresh
from mien.scene import Input


class Kind(enum.Enum):
    SWORD = enum.auto()
    BOW = enum.auto()


class Side(enum.Flag):
    LEFT = enum.auto()
    RIGHT = enum.auto()


class Spot(NamedTuple):
    x: int
    y: int


@dataclass
class Position:
    x: float = 0.0


@dataclass(slots=True)
class Walk:
    speed: float = 1.0


@dataclass
class Route:
    stops: list = field(default_factory=list)
    laps: int = 0


@dataclass
class Pursuit:
    target: Entity | None = None


@dataclass
class Swing:
    frames: int = 0


@dataclass(frozen=True)
class Cone:
    reach: int


@dataclass
class Score:
    points: int = 0


@dataclass
class Hit:
    damage: int = 1


@dataclass
class Bag:
    items: object


class Seal:
    def __init__(self, code):
        self.code = code

    def __getstate__(self):
        return [self.code]

    def __setstate__(self, state):
        (self.code,) = state


class Spark: ...


class Siren: ...


def roam(movers: Query[Position, Walk], keys: Input, world: World):
    for _, position, walk in movers:
        position.x += walk.speed * world.random.uniform(-1, 1) + keys.axis("left", "right")


def count(routes: Query[Route], swings: Query[Swing], world: World):
    for entity, route in routes:
        route.laps += 1
        if world.random.random() < 0.02:
            world.send(entity, Hit())
    for _, swing in swings:
        swing.frames += 1


def is_east(position: Position):
    return position.x > 0


def nap(world: World):
    return world.random.uniform(0.1, 0.5)


def aim(pursuit: Pursuit, entity: Entity, world: World):
    pursuit.target = entity
    world.spawn(Spark(), Owner(entity, "chase"))


def wound(hit: Hit, score: Score):
    score.points += hit.damage


walk = Walk()
sleep = State("sleep")
patrol = State("patrol", walk, Route(), child("eyes", Cone(260)))
chase = State("chase", walk, Pursuit(), child("eyes", Cone(390)), on_enter=aim)
attack = State("attack", fresh(Swing()))
able = State("able", children=[patrol, sleep, chase, attack])
hurt = State("hurt")
guard = Machine(
    "guard",
    states=[able, hurt],
    transitions=[
        sleep.to(patrol).after(nap),
        patrol.to(chase).when(is_east).held(0.2),
        chase.to(attack).after(0.25),
        attack.to(sleep).after(0.5),
        ANY.to(hurt).on(Hit).do(wound),
        hurt.to(able.resume()).after(0.4),
    ],
)

still, running = State("still"), State("running", Walk(3.0))
legs, arms = State("legs", Walk(0.5), children=[still, running]), State("arms")
up, down = State("up", children=[legs, arms], parallel=True), State("down")
body = Machine(
    "body",
    states=[up, down],
    transitions=[
        still.to(running).after(0.1),
        up.to(down).on(Hit),
        down.to(up.history(deep=True)).after(1.0),
    ],
)
glow, dark = State("glow", child("lamp", Spark())), State("dark")
torch = Machine("torch", states=[glow, dark], transitions=[glow.to(dark).after(2.0)])

calm, raised = State("calm"), State("raised", Siren())
alarm = Machine("alarm", states=[calm, raised], transitions=[calm.to(raised).after(1.5)])


def empty(**options):
    return World(
        machines=[guard, body, torch],
        systems=[roam, count],
        resources=[Score(), Input(), alarm],
        **options,
    )


rooms = Machine("rooms", states=[State("hall"), State("cellar")])
jab, cross = State("jab", Walk(9.0)), State("cross", final=True)
combo = Machine(
    "combo", states=[jab, cross], transitions=[jab.to(cross).on(Hit).after(0.5).buffered()]
)
SEAL = asset("fixture seal", Seal(0))


def composed():
    """With what format version 2 added. fixtures/version-2.json is a save of it."""
    world = World(machines=[guard, combo], systems=[roam], resources=[Score(2.5), Input(), rooms])
    fighter = world.spawn(Position(), Walk(2.0), Bag([SEAL, SimpleNamespace(b=1, a=2)]))
    world.spawn(Position(), guard.using(start="attack"), Owner(world.resources, "hall", keep=True))
    world.attach(fighter, combo)
    world.step(10)
    world.send(fighter, Hit())
    world.change_state(world.resources, "cellar")
    world.step(5)
    return world


def treasures():
    loot = ["gem"]
    marked = Position(1.0)
    marked.note = "undeclared"
    bare = Bag(None)
    del bare.items
    return {
        "scalars": [None, True, 3, 3.0, "é", b"\xff", 2**70, math.inf, "\ud800"],
        "containers": [(1,), {"b", "a"}, frozenset([1]), {1: "one"}, deque([1], maxlen=4)],
        "more": [Counter("aab"), defaultdict(list, a=[1]), Path("a/b.png"), range(3)],
        "named": [Kind.BOW, Side.LEFT | Side.RIGHT, Spot(1, 2), Kind],
        "objects": [marked, bare, Seal(7)],
        "shared": [loot, loot],
    }


def in_play():
    """At tick 36, with entities in every kind of situation."""
    world = empty(seed=1)
    lamp = world.spawn(Position())
    player = world.spawn(Position(), body, torch.using(child("lamp", lamp)))
    world.despawn(world.spawn())
    world.spawn(Bag(treasures()), Spot(3, 4), Owner(player))
    world.spawn(Bag([world.random, random.Random(5)]))
    stunned = world.spawn(Position(), guard.using(Route([0, 400]), start="chase"))
    world.step(25)
    for state in ("patrol", "chase", "sleep"):
        world.spawn(Position(50.0), guard.using(start=state))
    world.step(4)
    world.send(stunned, Hit(2))
    world.send(player, Hit())
    world.get(world.resources, Input).feed({"right"})
    world.step(3)
    world.spawn(Position(), guard.using(start="sleep"))
    world.step(4)
    return world


@dataclass
class Pool:
    numbers: set[int] = field(default_factory=set)
    taken: int = 0


def churn(pool: Pool, world: World):
    """What it takes depends on the set's order, and so on when the world was last saved."""
    pool.numbers |= {world.random.randrange(0, 4000, 8) for _ in range(3)}
    pool.taken = pool.numbers.pop()


def recordable():
    """The game of fixtures/version-2.replay and version-3.replay."""
    return World(
        machines=[guard, body, combo],
        systems=[roam, count, churn],
        resources=[Score(), Input(), Pool(), rooms],
    )
