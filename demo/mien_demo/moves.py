"""Ways of getting about that enemies share."""

from dataclasses import dataclass, field

from mien import Query
from mien.scene import Facing, Position
from mien_demo.physics import Body, Gravity, on_ground, sign
from mien_demo.senses import Senses
from mien_demo.terrain import is_wall


@dataclass
class Walk:
    speed: float


@dataclass
class Route:
    """Places to go to in turn, as distances along the level."""

    stops: list[float] = field(default_factory=list)
    next: int = 0


@dataclass(frozen=True)
class Pursuit:
    """Goes for the prey, and stops this short of it."""

    gap: float = 40


@dataclass(frozen=True)
class Leap:
    """Takes off when its state is entered, given `take_off` as the hook, and flies ahead."""

    up: float
    ahead: float = 0.0


def take_off(leap: Leap, body: Body) -> None:
    body.vy, body.airtime = leap.up, 1


def follow_route(walkers: Query[Position, Body, Facing, Walk, Route]) -> None:
    for _, at, body, facing, walk, route in walkers:
        if route.stops and walk.speed:
            if abs(route.stops[route.next] - at.x) < 4:
                route.next = (route.next + 1) % len(route.stops)
            facing.direction = sign(route.stops[route.next] - at.x) or facing.direction
            body.vx = facing.direction * walk.speed


def pursue(chasers: Query[Body, Facing, Senses, Walk, Pursuit]) -> None:
    for _, body, facing, senses, walk, pursuit in chasers:
        facing.direction = sign(senses.dx) or facing.direction
        if abs(senses.dx) > pursuit.gap:
            body.vx = facing.direction * walk.speed


def fly_ahead(leapers: Query[Body, Facing, Leap]) -> None:
    for _, body, facing, leap in leapers:
        body.vx = facing.direction * leap.ahead


def mind_the_edge(enemies: Query[Position, Body, Gravity, Senses]) -> None:
    for _, at, body, _, _ in enemies:
        toes = at.x + sign(body.vx) * (body.width / 2 + 8)
        if on_ground(body) and not is_wall(toes, at.y - body.height / 2 - 8):
            body.vx = 0.0
