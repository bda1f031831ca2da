"""Moving by the `Input` resource: its actions "left", "right", "up", "down" and "jump"."""

import math
from dataclasses import dataclass, field

from mien import Entity, MienError, Query, World, required_by
from mien.behaviours.common import SYSTEMS, amount, lacking, turn
from mien.physics import Body, Gravity, Space
from mien.scene import Facing, Heading, Input, Position

#: How far under its feet a body feels for a ladder.
FEEL = 0.01


@dataclass(slots=True)
class Steer:
    """Walks, no faster on a diagonal. With Gravity, only left and right."""

    speed: float
    #: The actions for left, right, down and up. A second player has others.
    actions: tuple[str, str, str, str] = ("left", "right", "down", "up")


@dataclass(slots=True)
class Climb:
    """Goes up and down a ladder, and off it sideways. For a state that has no Gravity."""

    speed: float
    actions: tuple[str, str, str, str] = ("left", "right", "down", "up")


@dataclass(slots=True)
class Jump:
    """Jumps from the floor, and higher the longer the action is held.

    With `down` held on a one-way platform, it drops through instead.
    """

    speed: float
    #: Coyote time: the seconds after leaving the floor in which it can still jump.
    coyote: float = 0.1
    #: The part of its upward speed that is left when the action is let go.
    cut: float = 0.5
    action: str = "jump"
    down: str = "down"
    #: When it was last on the floor, unless it has jumped since; and whether it can still be cut.
    floor_tick: int | None = field(default=None, repr=False)
    rising: bool = field(default=False, repr=False)


def steers(steering: Steer, keys: Input, gravity: Gravity | None) -> bool:
    """The player is holding a direction that it can walk in."""
    left, right, down, up = steering.actions
    return bool(keys.axis(left, right) or (gravity is None and keys.axis(down, up)))


def stands(steering: Steer, keys: Input, gravity: Gravity | None) -> bool:
    """The player is holding no such direction."""
    return not steers(steering, keys, gravity)


def grabs_ladder(at: Position, body: Body, keys: Input, space: Space) -> bool:
    """Up is held in front of a ladder, or down is held over one."""
    feet, way = at.y - body.height / 2, keys.axis("down", "up")
    if way > 0:
        return space.ladder_top((at.x, feet + FEEL), (at.x, at.y)) is not None
    return way < 0 and space.ladder_top((at.x, feet - FEEL), (at.x, feet)) is not None


def leaves_ladder(at: Position, body: Body, space: Space) -> bool:
    """It has climbed to the top, to the floor, or off the side."""
    feet = at.y - body.height / 2
    return body.on_floor or space.ladder_top((at.x, feet), (at.x, at.y)) is None


@required_by(Steer, name=SYSTEMS)
def steer(
    rows: Query[Steer, Body | None, Gravity | None, Facing | None, Heading | None], world: World
) -> None:
    for entity, steering, body, gravity, facing, heading in rows:
        if body is None:
            raise lacking(entity, steering, Body=body)
        dx, dy = _step(world, entity, steering, goes_up=gravity is None)
        body.move(dx, dy)
        turn(facing, heading, dx, dy)


@required_by(Climb, name=SYSTEMS)
def climb(rows: Query[Climb, Position | None, Body | None], world: World, space: Space) -> None:
    for entity, climbing, at, body in rows:
        if at is None or body is None:
            raise lacking(entity, climbing, Position=at, Body=body)
        (dx, dy), feet = _step(world, entity, climbing, goes_up=True), at.y - body.height / 2
        if dy > 0:  # to just where it can stand on the top
            top = space.ladder_top((at.x, feet), (at.x, at.y + dy))
            dy = 0 if top is None else min(dy, top - feet)
        elif dy < 0 and space.ladder_top((at.x, feet - FEEL), (at.x, feet)) is not None:
            body.drop()  # a ladder may go through a platform
        body.vx = body.vy = 0.0
        body.move(dx, dy)


@required_by(Jump, name=SYSTEMS)
def jump(rows: Query[Jump, Position | None, Body | None], world: World, space: Space) -> None:
    used = []
    for entity, jumper, at, body in rows:
        if at is None or body is None:
            raise lacking(entity, jumper, Position=at, Body=body)
        keys, grace = _input(world, entity, jumper), amount(entity, jumper, "coyote") / world.dt
        if body.on_floor:
            jumper.floor_tick = world.tick
        can_jump = jumper.floor_tick is not None and world.tick - jumper.floor_tick <= grace + 1e-6
        if can_jump and keys.buffered(jumper.action):
            used.append(jumper.action)
            jumper.floor_tick = None
            if jumper.down in keys.held and space.is_on_platform(at, body):
                body.drop()
            else:
                body.vy, jumper.rising = amount(entity, jumper, "speed"), True
        elif jumper.rising and (body.vy <= 0 or jumper.action not in keys.held):
            body.vy *= amount(entity, jumper, "cut") if body.vy > 0 else 1
            jumper.rising = False
    for action in used:  # not sooner, since several may jump at one press
        world.resource(Input).take(action)


def _step(
    world: World, entity: Entity, behaviour: Steer | Climb, goes_up: bool
) -> tuple[float, float]:
    keys, (left, right, down, up) = _input(world, entity, behaviour), behaviour.actions
    dx, dy = keys.axis(left, right), keys.axis(down, up) * goes_up
    step = amount(entity, behaviour, "speed") * world.dt / max(math.hypot(dx, dy), 1)
    return dx * step, dy * step


def _input(world: World, entity: Entity, behaviour: object) -> Input:
    if not world.has(world.resources, Input):
        raise MienError(
            f"Entity {entity}'s {type(behaviour).__name__} needs the player's input. "
            "Add Input() to World(resources=...), and give the view its controls."
        )
    return world.resource(Input)
