"""Seeing, and the conditions about it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from mien import Entity, MienError, maths
from mien.checks import AMOUNT, CLASS, POINT, or_none
from mien.errors import brief
from mien.scene import Position


@dataclass(slots=True)
class Sight:
    """Finds the nearest entity with a `senses` component that is in reach and not behind a wall.

    `angle` is the whole width of its cone, round the entity's Heading or Facing.

    >>> class Player: ...
    >>> world = World()
    >>> guard = world.spawn(Position(0, 0), Sight(200, Player), Target())
    >>> thief = world.spawn(Position(150, 0), Player())
    >>> world.step()
    >>> world.get(guard, Target).entity == thief
    True
    """

    __rules__: ClassVar = {"reach": AMOUNT, "senses": CLASS, "angle": AMOUNT}

    reach: float
    senses: type
    angle: float = 360
    #: With this, such as (255, 240, 120, 80), the view draws its cone.
    color: tuple[int, ...] | None = None


@dataclass(slots=True)
class Target:
    """What the entity's Sight has found.

    Give it to `spawn`, and not to a state, so that the entity remembers it in every state.
    """

    __rules__: ClassVar = {"last_seen": or_none(POINT)}

    #: The entity that was last seen. It is None if that has been despawned.
    entity: Entity | None = None
    visible: bool = False
    last_seen: tuple[float, float] | None = None


def sees_target(target: Target) -> bool:
    """A condition: the entity's Sight found something in this tick."""
    return target.visible


def lost_target(target: Target) -> bool:
    """A condition: the entity's Sight sees nothing now."""
    return not target.visible


def near_target(distance: float) -> Callable[[Position, Target], bool]:
    """A condition: the target is in sight, and no further off than this."""
    if not (AMOUNT.allows(distance) or distance == math.inf):
        raise MienError(f"near_target() takes a distance, 0 or more, not {brief(distance)}.")

    def condition(at: Position, target: Target) -> bool:
        seen = target.last_seen if target.visible else None
        return seen is not None and maths.distance(at.xy, seen) <= distance

    condition.__name__ = f"near_target({distance})"
    return condition
