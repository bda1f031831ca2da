"""Moving by the `Input` resource: its actions "left", "right", "up", "down" and "jump"."""

import math
from dataclasses import dataclass, field

from mien import Entity, MienError, Query, World, required_by
from mien.behaviours.common import SYSTEMS, amount, lacking, place_of, turn
from mien.physics import Body, Gravity, Space
from mien.scene import Facing, Heading, Input, Position

#: How far under its feet a body feels for a ladder.
FEEL = 0.01
ARROWS = "left", "right", "down", "up"


@dataclass(slots=True)
class Steer:
    """Walks, no faster on a diagonal. With Gravity, only left and right."""

    speed: float
    #: The actions for left, right, down and up. A second player has others.
    actions: tuple[str, str, str, str] = ARROWS


@dataclass(slots=True)
class Climb:
    """Goes up and down a ladder, and off it sideways. For a state that has no Gravity."""

    speed: float
    actions: tuple[str, str, str, str] = ARROWS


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


def grabs_ladder(
    at: Position, body: Body, keys: Input, space: Space, steering: Steer | None = None
) -> bool:
    """Up is held in front of a ladder, or down is held over one. A Steer names those actions."""
    down, up = (ARROWS if steering is None else steering.actions)[2:]
    feet, way = at.y - body.height / 2, (up in keys.held) - (down in keys.held)
    low, high = (feet + FEEL, at.y) if way > 0 else (feet - FEEL, feet)
    if not way or space.ladder_top((at.x, low), (at.x, high)) is None:
        return False
    # One that could not get off the floor would let go again at once.
    return not body.on_floor or _way_past(at, body, way * FEEL, space) is not None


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
        dx, dy = _step(world, entity, climbing, goes_up=True)
        feet = place_of(entity, at)[1] - amount(entity, body, "height") / 2
        is_on_ladder = False
        if dy > 0:  # to just where it can stand on the top
            top = space.ladder_top((at.x, feet), (at.x, at.y + dy))
            dy, is_on_ladder = (0, False) if top is None else (min(dy, top - feet), True)
        elif dy < 0 and space.ladder_top((at.x, feet - FEEL), (at.x, feet)) is not None:
            body.drop()  # a ladder may go through a platform
            is_on_ladder = True
        if is_on_ladder and space.boxcast((at.x, at.y), (at.x + dx, at.y + dy), body):
            x = _way_past(at, body, dy, space)
            at.x, dx = (at.x, dx) if x is None else (x, 0)
        body.vx = body.vy = 0.0
        body.move(dx, dy)


@required_by(Jump, name=SYSTEMS)
def jump(rows: Query[Jump, Position | None, Body | None], world: World, space: Space) -> None:
    used = []
    for entity, jumper, at, body in rows:
        if at is None or body is None:
            raise lacking(entity, jumper, Position=at, Body=body)
        keys, grace = _input(world, entity, jumper), amount(entity, jumper, "coyote") / world.dt
        if not (isinstance(jumper.action, str) and isinstance(jumper.down, str)):
            raise MienError(
                f"Entity {entity}'s Jump.action and Jump.down each name one action, "
                f"not {jumper.action!r:.40} and {jumper.down!r:.40}."
            )
        if body.on_floor:
            jumper.floor_tick = world.tick
        can_jump = jumper.floor_tick is not None and world.tick - jumper.floor_tick <= grace + 1e-6
        if can_jump and keys.buffered(jumper.action):
            used.append(jumper.action)
            jumper.floor_tick = None
            if keys.held & {jumper.down} and space.is_on_platform(at, body):
                body.drop()
            else:
                body.vy, jumper.rising = amount(entity, jumper, "speed"), True
        elif jumper.rising and (body.vy <= 0 or jumper.action not in keys.held):
            body.vy *= amount(entity, jumper, "cut") if body.vy > 0 else 1
            jumper.rising = False
    for action in used:  # not sooner, since several may jump at one press
        world.resource(Input).take(action)


def _way_past(at: Position, body: Body, dy: float, space: Space) -> float | None:
    """The nearest x from which it can climb this far, if only the edge of a hole is in the way."""
    x, y, half = at.x, at.y, body.width / 2
    if not space.boxcast((x, y), (x, y + dy), body):
        return x
    for side in -1, 1:  # a sliver at its middle feels for the edge
        edge = space.boxcast((x, y + dy), (x + side * half, y + dy), (FEEL, body.height))
        if edge and edge.normal == (-side, 0):
            to = round(edge.point[0] + side * (FEEL / 2 - half), 9)
            legs = ((x, y), (to, y)), ((to, y), (to, y + dy))
            return None if any(space.boxcast(a, b, body) for a, b in legs) else to
    return None


def _step(
    world: World, entity: Entity, behaviour: Steer | Climb, goes_up: bool
) -> tuple[float, float]:
    keys, actions = _input(world, entity, behaviour), behaviour.actions
    if not isinstance(actions, tuple | list) or [isinstance(a, str) for a in actions] != [True] * 4:
        raise MienError(
            f"Entity {entity}'s {type(behaviour).__name__}.actions is {actions!r:.60}, "
            "and must be four names: for left, right, down and up."
        )
    left, right, down, up = actions
    dx, dy = keys.axis(left, right), keys.axis(down, up) if goes_up else 0
    step = amount(entity, behaviour, "speed") * world.dt / max(math.hypot(dx, dy), 1)
    return dx * step, dy * step


def _input(world: World, entity: Entity, behaviour: object) -> Input:
    if not world.has(world.resources, Input):
        raise MienError(
            f"Entity {entity}'s {type(behaviour).__name__} needs the player's input. "
            "Add Input() to World(resources=...), and give the view its controls."
        )
    return world.resource(Input)
