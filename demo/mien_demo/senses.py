"""What enemies know of the player."""

import math
from dataclasses import dataclass

from mien import Owner, Query, World
from mien.scene import Facing, Position
from mien_demo.terrain import clear_distance

FAR = 9999.0


@dataclass(frozen=True)
class Prey:
    """Marks whom enemies go for."""


@dataclass
class Senses:
    #: From here to the prey.
    dx: float = FAR
    dy: float = 0.0
    #: The distance at which its eyes see the prey, or FAR.
    seen: float = FAR


@dataclass(frozen=True)
class Cone:
    """What a pair of eyes takes in: this far ahead, and `spread` up and down for each step."""

    reach: float
    spread: float = 0.35


def is_near(senses: Senses) -> bool:
    return abs(senses.dx) < 420 and abs(senses.dy) < 320


def face_prey(senses: Senses, facing: Facing) -> None:
    facing.direction = 1 if senses.dx > 0 else -1


def sense(sensers: Query[Position, Senses], prey: Query[Position, Prey]) -> None:
    for _, at, senses in sensers:
        senses.dx, senses.dy, senses.seen = FAR, 0.0, FAR
        for _, target, _ in prey:
            senses.dx, senses.dy = target.x - at.x, target.y - at.y


def look(eyes: Query[Owner, Cone], world: World) -> None:
    for _, owner, cone in eyes:
        senses, at = world.get(owner.entity, Senses), world.get(owner.entity, Position)
        ahead = senses.dx * world.get(owner.entity, Facing).direction
        if 0 <= ahead <= cone.reach and abs(senses.dy) <= ahead * cone.spread + 30:
            distance = math.sqrt(senses.dx * senses.dx + senses.dy * senses.dy)
            if clear_distance(at.x, at.y, senses.dx, senses.dy) >= distance:
                senses.seen = distance
