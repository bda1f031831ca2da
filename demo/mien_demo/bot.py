"""Plays the game by looking at it and holding actions down, as a person does."""

from mien import World
from mien.behaviours import Target
from mien.physics import Body, Grid
from mien.scene import Facing, Input, Position, Sprite
from mien_demo.boss import Menace
from mien_demo.combat import Health
from mien_demo.pickups import Gem, Pickup
from mien_demo.player import Purse
from mien_demo.terrain import MAP

LAVA = MAP.tiles("lava")


def choose(level: World) -> set[str]:
    ((_, me, body, facing, _),) = level.query(Position, Body, Facing, Purse)
    foes = [
        (at.x - me.x, size.width)
        for _, at, size, health, _ in level.query(Position, Body, Health, Target)
        if health.points and abs(at.x - me.x) < 330 and abs(at.y - me.y) < size.height / 2 + 60
    ]
    gems = [at.x - me.x for _, at, _, _ in level.query(Position, Pickup, Gem)]
    heading, held = _sign(gems[0]) if gems else 1, set()
    if foes and body.on_floor:
        dx, width = min(foes, key=lambda foe: abs(foe[0]))
        heading = _sign(dx) or facing.direction
        if abs(dx) < width / 2 + 80 and facing.direction == heading:
            heading = 0
            held |= {"attack"} if level.tick % 4 < 2 else set()
    elif bosses := level.query(Position, Menace):
        heading = _sign(bosses[0][1].x - me.x)
    held |= {1: {"right"}, -1: {"left"}, 0: set()}[heading]
    return held | _footwork(level, me, body, heading)


def _footwork(level: World, me: Position, body: Body, heading: int) -> set[str]:
    grid, feet = level.resource(Grid), me.y - body.height / 2

    def is_over_lava(ahead: float) -> bool:
        column, row = grid.cell((me.x + heading * ahead, feet))
        while row > 0 and grid.get(column, row) == "." and (column, row) not in LAVA:
            row -= 1
        return (column, row) in LAVA

    if not body.on_floor:
        needs_dash = body.vy < -250 and is_over_lava(130) and is_over_lava(0)
        return {"jump"} if body.vy > 0 else {"dash"} if needs_dash else set()
    incoming = any(
        abs(at.x + shot.vx * 0.25 - me.x) < 30 and abs(at.y + shot.vy * 0.25 - me.y) < 40
        for _, at, shot, look in level.query(Position, Body, Sprite)
        if look.image == "shot"
    )
    is_walled = grid.get(*grid.cell((me.x + heading * 50, feet + 8))) == "#"
    blocked = heading and (is_walled or is_over_lava(12))
    held_already = "jump" in level.resource(Input).held
    return {"jump"} if (blocked or incoming) and not held_already else set()


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)
