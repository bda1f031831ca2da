"""Plays the game by looking at it and holding actions down, as a person does."""

from mien import World
from mien.scene import Facing, Input, Position, feed
from mien_demo.boss import Menace
from mien_demo.combat import Health, Hitbox
from mien_demo.physics import Body, on_ground, sign
from mien_demo.pickups import Gem, Pickup
from mien_demo.player import Purse
from mien_demo.senses import Senses
from mien_demo.shots import Flight
from mien_demo.terrain import is_lava, is_wall


def drive(level: World, *others: World) -> None:
    """Feed the bot's next move to the level and any other worlds."""
    feed(choose(level), level, *others)


def choose(level: World) -> set[str]:
    if level.tick == 0:
        return {"start"}
    ((_, me, body, facing, _),) = level.query(Position, Body, Facing, Purse)
    foes = [
        (at.x - me.x, size.width, entity)
        for entity, at, size, health, _ in level.query(Position, Body, Health, Senses)
        if health.points and abs(at.x - me.x) < 330 and abs(at.y - me.y) < size.height / 2 + 60
    ]
    gems = [at.x - me.x for _, at, _, _ in level.query(Position, Pickup, Gem)]
    heading, held = sign(gems[0]) if gems else 1, set()
    if foes and on_ground(body):
        dx, width, _ = min(foes, key=lambda foe: abs(foe[0]))
        heading = sign(dx)
        if abs(dx) < width / 2 + 80 and facing.direction == heading:
            heading = 0
            held |= {"attack"} if level.tick % 4 < 2 else set()
    elif bosses := level.query(Position, Menace):
        heading = sign(bosses[0][1].x - me.x)
    held |= {1: {"right"}, -1: {"left"}, 0: set()}[heading]
    return held | _footwork(level, me, body, heading)


def _footwork(level: World, me: Position, body: Body, heading: int) -> set[str]:
    feet, ahead = me.y - body.height / 2, me.x + heading * 50
    if not on_ground(body):
        over_lava = _drop_is_lava(me.x + heading * 130, feet) and _drop_is_lava(me.x, feet)
        return {"jump"} if body.vy > 0 else {"dash"} if over_lava and body.vy < -250 else set()
    incoming = any(
        abs(at.x + flight.vx * 0.25 - me.x) < 30 and abs(at.y + flight.vy * 0.25 - me.y) < 40
        for _, at, flight, _ in level.query(Position, Flight, Hitbox)
    )
    blocked = heading and (is_wall(ahead, feet + 8) or _drop_is_lava(me.x + heading * 12, feet))
    held_already = "jump" in level.resource(Input).held
    return {"jump"} if (blocked or incoming) and not held_already else set()


def _drop_is_lava(x: float, y: float) -> bool:
    while y > 0 and not is_wall(x, y) and not is_lava(x, y):
        y -= 16
    return is_lava(x, y)
