"""A game made of mien's own components. fixtures/version-3.json is a save of it."""

from mien import Machine, State, World, behaviours, physics, scene, sequence, step
from mien.behaviours import (
    Chase,
    Flee,
    Jump,
    KeepApart,
    MoveTo,
    Patrol,
    Sight,
    Steer,
    Target,
    Wander,
    arrived,
    sees_target,
)
from mien.physics import Area, Body, Friction, Gravity, Grid, Solid
from mien.scene import Heading, Input, Lifetime, Position, Sprite, Text, Tint, Tween, feed

ROWS = [
    "############",
    "#..........#",
    "#..####....#",
    "#.....#....#",
    "#.....#....#",
    "#..........#",
    "############",
]


class Hero: ...


def bow(): ...


patrol = State("patrol", Patrol(70, [(48, 48), (330, 176)]), Sight(90, Hero))
chase, wait = State("chase", Chase(90), Sight(400, Hero)), State("wait", Text("Halt!"))
guard = Machine(
    "guard",
    states=[patrol, chase, wait],
    transitions=[patrol.to(chase).when(sees_target).held(0.2), chase.to(wait).when(arrived)],
)
errand = sequence(
    "errand", step(seconds=0.2), step(MoveTo((330, 100), 80), until=arrived, on_exit=bow)
)


def empty():
    return World(
        machines=[guard, errand],
        systems=[*behaviours.systems, *physics.systems, *scene.systems],
        resources=[Grid(ROWS, 32), Input()],
        types=[Hero],
        seed=3,
    )


def in_play():
    """At tick 40, with every kind of walker on its way."""
    world = empty()
    world.spawn(Position(150, 100), Body(16, 16), Hero(), Steer(20, acceleration=100), Heading())
    world.spawn(Position(48, 176), Body(16, 16), Target(), KeepApart(20), guard)
    world.spawn(Position(70, 100), Body(16, 16), Target(), KeepApart(20), guard)
    world.spawn(Position(100, 80), Body(16, 16), Area(30, 30, senses=Hero), errand)
    world.spawn(Position(120, 60), Body(12, 12), Target(), Sight(200, Hero), Flee(60))
    world.spawn(Position(300, 100), Body(12, 12, 90, 0), Friction(), Wander(40, 50))
    world.spawn(Position(260, 150), Body(12, 12), Gravity(500), Jump(200))
    world.spawn(Position(290, 60), Body(20, 8, 10, 0), Solid())
    fade = Tween(Position, "y", by=40, seconds=2, also=Tween(Tint, "alpha", to=0, seconds=2))
    world.spawn(Position(9, 9), Sprite("/opt/town/art/sign.png"), Tint(), fade, Lifetime(2))
    feed("right", world)
    world.step(40)
    return world
