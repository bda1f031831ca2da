"""A world that uses all of mien that does arithmetic. As a program, it prints its checksums."""

from levels import SYSTEMS, Heard, Player, listener
from mien import World, scene
from mien.behaviours import (
    Chase,
    Flee,
    Jump,
    KeepApart,
    MoveTo,
    Pace,
    Patrol,
    Sight,
    Steer,
    Target,
    Wander,
)
from mien.physics import Area, Body, Friction, Gravity, Grid, Solid
from mien.scene import Angle, Heading, Input, Position, Tween, feed
from mien.scene.easings import EASINGS

ROWS = [
    "#" * 24,
    *["#" + "." * 22 + "#", "#...##....#....###.....#"] * 5,
    "#./#\\" + "." * 18 + "#",
]


def checksums():
    grid = Grid([*ROWS, "#" * 24])
    world = World(
        systems=[*scene.systems, *SYSTEMS], machines=[listener], resources=[grid, Input()]
    )
    hero = Steer(170, acceleration=700), Heading(), Player()
    world.spawn(Position(300, 180), Body(20, 20), *hero)
    world.spawn(Position(60, 90), Body(20, 20), Gravity(), Steer(130), Jump(500, air_jumps=1))
    world.spawn(Position(400, 50), Body(30, 30, vx=333), Gravity(), Solid(), Friction(1.7))
    world.spawn(Position(500, 120), Body(40, 9), Solid(), Tween(Position, "x", by=99, loop=True))
    for ease in EASINGS:
        world.spawn(Angle(), Tween(Angle, "degrees", 77.7, 1.3, ease, loop=True))
    for number in range(40):
        walks = [
            Chase(91),
            Flee(83),
            Wander(77, 150),
            MoveTo((700, 370), 111),
            Patrol(97, [(50, 370), (333, 111), (700, 240)]),
        ]
        senses = Sight(300, Player, 200), Target(), Area(30, 30, offset=(17, 5)), listener, Heard()
        at = Position(200 + number // 2 * 9.1, 240)
        moves = walks[number % 5], KeepApart(21), Pace(0.7 + number % 3 * 0.3)
        world.spawn(at, Body(14, 14), Heading(), *moves, *senses)
    for tick in range(240):
        feed([["up", "left"], ["right", "jump"], ["down"]][tick // 23 % 3], world)
        grid.set(12, 8, "#."[tick // 50 % 2])
        world.step()
        if tick % 40 == 39:
            yield world.snapshot().checksum


if __name__ == "__main__":
    print(*checksums())
