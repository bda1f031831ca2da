"""A level that uses all of physics and behaviours at once."""

from random import Random

from levels import SYSTEMS, Heard, Player, box, faller, listener
from mien import Machine, State, World
from mien.behaviours import (
    Chase,
    Flee,
    KeepApart,
    Patrol,
    Sight,
    Target,
    Wander,
    arrived,
    lost_target,
    sees_target,
)
from mien.physics import Area, Grid, Solid
from mien.scene import Heading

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
shut, opened = State("shut", Solid()), State("open")
door = Machine(
    "door",
    states=[shut, opened],
    transitions=[shut.to(opened).after(0.4), opened.to(shut).after(0.3)],
)


def dig(world: World, grid: Grid):
    if world.tick % 13 == 0:
        grid.set(*(world.random.randrange(1, 29) for _ in "xy"), world.random.choice("#./"))


def build():
    random = Random(1)
    inner = ("".join(random.choices("..........#/-", k=28)) for _ in range(28))
    grid = Grid(["#" * 30, *(f"#{row}#" for row in inner), "#" * 30])
    world = World(systems=[dig, *SYSTEMS], machines=[guard, door, listener], resources=[grid])

    def place():
        return random.uniform(50, 900), random.uniform(50, 900)

    for _ in range(3):
        box(world, *place(), Player(), Wander(200, 400))
        box(world, *place(), door, size=(32, 64))
        box(world, *place(), Solid(), Patrol(90, [place(), place()]), size=(64, 16))
        box(world, *place(), Flee(100), Sight(300, Player, 200), Target(), Heading())
        faller(world, *place(), Patrol(80), Area(90, 90), listener, Heard())
    for _ in range(12):
        box(world, *place(), guard.using(Patrol(70, [place(), place()])), Target(), KeepApart(26))
    return world
