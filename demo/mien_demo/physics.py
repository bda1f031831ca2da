"""Boxes that move, fall and stop at walls."""

from dataclasses import dataclass

from mien import Owner, Query, World
from mien.scene import Facing, Position
from mien_demo.terrain import TILE, is_wall

FRICTION = 0.85  # of speed kept each tick, unless something keeps pushing
TOP_FALL = 1100


@dataclass
class Body:
    width: float
    height: float
    vx: float = 0.0
    vy: float = 0.0
    #: Ticks since it last stood on something.
    airtime: int = 0


@dataclass
class Gravity:
    pull: float = 2400.0


@dataclass
class Solid:
    """Blocks bodies from the sides, as a closed gate does."""

    width: float
    height: float


@dataclass
class Carried:
    """Keeps a child entity this far in front of and above its owner."""

    ahead: float
    above: float


def on_ground(body: Body) -> bool:
    return body.airtime == 0


def in_air(body: Body) -> bool:
    return body.airtime > 0


def sign(value: float) -> int:
    return (value > 0) - (value < 0)


def fall(bodies: Query[Body, Gravity], world: World) -> None:
    for _, body, gravity in bodies:
        body.vy = max(body.vy - gravity.pull * world.dt, -TOP_FALL)


def move(bodies: Query[Position, Body], solids: Query[Position, Solid], world: World) -> None:
    for _, at, body in bodies:
        half_width, half_height = body.width / 2, body.height / 2
        at.x += body.vx * world.dt
        side = sign(body.vx)
        edge = at.x + side * half_width
        if side and any(is_wall(edge, at.y + dy) for dy in (1 - half_height, 0, half_height - 1)):
            at.x, body.vx = _tile_face(edge, side) - side * half_width, 0.0
        for _, wall, solid in solids:
            reach = half_width + solid.width / 2
            if abs(at.x - wall.x) < reach and abs(at.y - wall.y) < half_height + solid.height / 2:
                at.x = wall.x + (reach if at.x > wall.x else -reach)
        body.vx *= FRICTION

        at.y += body.vy * world.dt
        side = sign(body.vy)
        edge = at.y + side * half_height
        body.airtime += 1
        if side and any(is_wall(at.x + dx, edge) for dx in (1 - half_width, 0, half_width - 1)):
            at.y, body.vy = _tile_face(edge, side) - side * half_height, 0.0
            if side < 0:
                body.airtime = 0


def _tile_face(edge: float, side: int) -> float:
    return (edge // TILE + (side < 0)) * TILE


def carry(items: Query[Position, Facing, Carried, Owner], world: World) -> None:
    for _, at, facing, carried, owner in items:
        holder = world.get(owner.entity, Position)
        facing.direction = world.get(owner.entity, Facing).direction
        at.x, at.y = holder.x + carried.ahead * facing.direction, holder.y + carried.above
