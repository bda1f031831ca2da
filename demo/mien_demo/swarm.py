"""Thousands of small agents that flee from the mouse, and gather while it is held down."""

import math
from collections import Counter
from dataclasses import dataclass

from mien import Machine, Query, State, World, fresh, maths
from mien.scene import Input, Position, Sprite, Tint

WIDTH, HEIGHT = 1280, 720


@dataclass(slots=True)
class Drift:
    vx: float = 0.0
    vy: float = 0.0


@dataclass(frozen=True)
class Pull:
    """Speed towards the mouse; negative is away."""

    speed: float


def mouse_is_close(at: Position, keys: Input) -> bool:
    x, y = keys.pointer
    return -90 < at.x - x < 90 and maths.length(at.x - x, at.y - y) < 90


def is_called(at: Position, keys: Input) -> bool:
    return "call" in keys.held and maths.distance((at.x, at.y), keys.pointer) < 260


def is_dismissed(keys: Input) -> bool:
    return "call" not in keys.held


def a_while(world: World) -> float:
    return world.random.uniform(1, 5)


def pick_heading(drift: Drift, world: World) -> None:
    drift.vx, drift.vy = world.random.uniform(-50, 50), world.random.uniform(-50, 50)


COLOURS = {
    "rest": Tint(70, 90, 150),
    "wander": Tint(90, 210, 170),
    "flee": Tint(255, 100, 90),
    "gather": Tint(255, 210, 80),
}
rest = State("rest", COLOURS["rest"])
wander = State("wander", COLOURS["wander"], fresh(Drift()), on_enter=pick_heading)
calm = State("calm", children=[wander, rest])
flee = State("flee", COLOURS["flee"], Pull(-260))
gather = State("gather", COLOURS["gather"], Pull(110))

agent = Machine(
    "agent",
    states=[calm, flee, gather],
    transitions=[
        wander.to(rest).after(a_while),
        rest.to(wander).after(a_while),
        calm.to(gather).when(is_called),
        calm.to(flee).when(mouse_is_close),
        flee.to(wander).after(0.5),
        gather.to(flee).when(is_dismissed),
    ],
)


def drift(drifters: Query[Position, Drift], world: World) -> None:
    dt = world.dt
    for _, at, speed in drifters:
        at.x += speed.vx * dt
        at.y += speed.vy * dt
        if not 0 < at.x < WIDTH:
            speed.vx = math.copysign(speed.vx, -at.x)
        if not 0 < at.y < HEIGHT:
            speed.vy = math.copysign(speed.vy, -at.y)


def pull(pulled: Query[Position, Pull], keys: Input, world: World) -> None:
    (x, y), dt = keys.pointer, world.dt
    for entity, at, force in pulled:
        dx, dy = x - at.x, y - at.y
        distance = maths.length(dx, dy) or 1
        if force.speed < 0 or distance > 30 + entity % 90:  # a ring each, rather than one dot
            at.x = min(max(at.x + dx / distance * force.speed * dt, 0), WIDTH)
            at.y = min(max(at.y + dy / distance * force.speed * dt, 0), HEIGHT)


def build_swarm(count: int) -> World:
    keys = Input(pointer=(WIDTH / 2, HEIGHT / 2))
    world = World(machines=[agent], systems=[drift, pull], resources=[keys])
    dot = Sprite("dot", 1.0 if count <= 5000 else 0.6)
    for _ in range(count):
        at = Position(world.random.uniform(0, WIDTH), world.random.uniform(0, HEIGHT))
        world.spawn(at, dot, agent)
    return world


def census(world: World) -> dict[str, int]:
    tints = Counter(tint for _, tint in world.query(Tint))
    return {name: tints[colour] for name, colour in COLOURS.items()}


def circle_pointer(world: World) -> None:
    """The bot: it sweeps the mouse around."""
    dx, dy = maths.direction(world.tick * 0.8)
    world.resource(Input).pointer = WIDTH / 2 + 380 * dx, HEIGHT / 2 + 200 * dy
