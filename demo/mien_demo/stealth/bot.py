"""A player with no memory: it looks at the level, and says which actions to hold."""

from collections.abc import Iterator

from mien import World, maths, scene
from mien.behaviours import Sight
from mien.physics import Body, Space
from mien.scene import Heading, Input, Position, Say
from mien_demo.stealth.guards import chase, rest
from mien_demo.stealth.hero import arriving, hidden
from mien_demo.stealth.parts import MOONSTONE, Bag, Guard, Hero, Point
from mien_demo.stealth.rooms import Exit, Room
from mien_demo.stealth.things import Item, Lock

ONWARD = {"garden": "hall", "hall": "vault", "vault": "garden"}
AHEAD = 36  # ticks, in which the hero walks about as many pixels


def goals(level: World) -> Iterator[Point]:
    """Places worth going to, best first. Some may be out of reach."""
    items = level.resource(Bag).items
    for _, _, at in sorted(level.query(Item, Position), key=lambda row: "key" in row[1].name):
        yield at.xy  # tools before keys
    for door, lock, at in level.query(Lock, Position):
        if lock.key in items and level.is_in(door, "locked"):
            yield from ((at.x, at.y - 15), (at.x, at.y + 15))
    best = "home" if MOONSTONE in items else "", ONWARD[level.resource(Room).name]
    exits = {way.to: at.xy for _, way, at in level.query(Exit, Position)}
    yield from (exits[to] for to in (*best, *exits) if to in exits)


def danger(level: World, here: Point, there: Point) -> float:
    """How much of a short walk would be in guards' cones, if they kept on as they are going."""
    total, space = 0.0, Space.of(level)
    for guard, sight, at, body, heading in level.query(Sight, Position, Body, Heading):
        spread = 180 if level.is_in(guard, rest) else sight.angle / 2 + 6  # he may turn any way
        for part in (0.3, 0.6, 1.0):
            x, y = here[0] + (there[0] - here[0]) * part, here[1] + (there[1] - here[1]) * part
            eye = at.x + body.moved_x * AHEAD * part, at.y + body.moved_y * AHEAD * part
            gap, bearing = maths.distance((x, y), eye), maths.angle(x - eye[0], y - eye[1])
            off = abs((bearing - heading.degrees + 180) % 360 - 180)
            in_cone = gap < sight.reach + 4 and off < spread
            if gap < 16 or (in_cone and not space.raycast(eye, (x, y))):
                total += 1 + 20 / (gap + 1)
    return total


def stride(space: Space, here: Point, degrees: float) -> Point:
    dx, dy = maths.direction(degrees)
    end = here[0] + AHEAD * dx, here[1] + AHEAD * dy
    wall = space.boxcast(here, end, 7)
    return wall.point if wall else end


def push(degrees: float) -> dict[str, float]:
    """The stick, pushed all the way in a direction."""
    x, y = maths.direction(degrees)
    return {"right": max(x, 0), "left": max(-x, 0), "up": max(y, 0), "down": max(-y, 0)}


def tap(level: World, action: str) -> dict[str, float]:
    """A press counts only after a release."""
    return {} if action in level.resource(Input).held else {action: 1}


def choose(level: World) -> dict[str, float]:
    if line := level.try_get(level.resources, Say):
        scene.choose(level, "Goodbye" if line.buttons else None)
        return {}
    ((hero, _, at),) = level.query(Hero, Position)
    here, space = at.xy, Space.of(level)
    path: list[Point] = next(filter(None, (space.path(here, to, 10) for to in goals(level))), [])
    x, y = next((point for point in path if maths.distance(point, here) > 1), here)
    onward = maths.angle(x - at.x, y - at.y)
    if any(level.is_in(guard, chase) for guard in space.in_circle(here, 36, Guard)):
        return push(onward) | tap(level, "smoke")
    if level.is_in(hero, arriving) or not danger(level, here, stride(space, here, onward)):
        return push(onward)
    if level.is_in(hero, hidden) or not danger(level, here, here):
        return {}  # wait for him to pass
    ways = [onward + turn for turn in (0, 45, -45, 90, -90, 135, -135, 180)]
    return push(min(ways, key=lambda way: danger(level, here, stride(space, here, way))))
