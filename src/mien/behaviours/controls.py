"""Moving by an `Input`: its actions "left", "right", "up", "down" and "jump"."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

from mien import Entity, MienError, Query, World, required_by
from mien.behaviours.common import missing, placed, turn
from mien.behaviours.pace import Pace, factors_of
from mien.checks import AMOUNT, COUNT, HUGE, VALUE_ERRORS, Rule, check, explain, or_none
from mien.maths import Point, length
from mien.physics import Body, Gravity, Solid, Space
from mien.scene import Facing, Heading, Input, Position

#: How far under its feet a body feels for a ladder.
FEEL = 0.01
#: The part of its width by which a jump can clip a corner, and still slip past.
SLIP = 1 / 6
ARROWS = "left", "right", "down", "up"


def _are_arrows(actions: Any) -> bool:
    match actions:
        case (str(), str(), str(), str()):
            return True
    return False


_ACTIONS = Rule(_are_arrows, "four names: for left, right, down and up")
_ACTION = Rule(lambda action: isinstance(action, str), "the name of one action")


@dataclass(slots=True)
class Steer:
    """Walks by the player's `Input`, no faster on a diagonal. With Gravity, only left and right.

    >>> world = World()
    >>> hero = world.spawn(Position(0, 0), Body(16, 16), Steer(120), Input())
    >>> feed({"right"}, world)
    >>> world.step(60)
    >>> world.get(hero, Position).x
    120.0
    """

    __rules__: ClassVar = {"speed": AMOUNT, "actions": _ACTIONS, "acceleration": or_none(AMOUNT)}

    speed: float
    #: The actions for left, right, down and up.
    actions: tuple[str, str, str, str] = ARROWS
    #: How much speed it can gain or lose in a second. With None, it starts and stops at once.
    acceleration: float | None = None


@dataclass(slots=True)
class Climb:
    """Goes up and down a ladder, and off it sideways. For a state that has no Gravity."""

    __rules__: ClassVar = {"speed": AMOUNT, "actions": _ACTIONS}

    speed: float
    actions: tuple[str, str, str, str] = ARROWS


@dataclass(slots=True)
class Jump:
    """Jumps from the floor, and higher the longer the action is held.

    With `down` held on a one-way platform, it drops through instead.
    """

    __rules__: ClassVar = {
        "speed": AMOUNT,
        "coyote": AMOUNT,
        "cut": AMOUNT,
        "action": _ACTION,
        "down": _ACTION,
        "air_jumps": COUNT,
    }

    speed: float
    #: Coyote time: the seconds after leaving the floor in which it can still jump.
    coyote: float = 0.1
    #: The part of its upward speed that is left when the action is let go.
    cut: float = 0.5
    action: str = "jump"
    down: str = "down"
    _: KW_ONLY
    #: How many more times it can jump before it lands.
    air_jumps: int = 0
    #: How many of those it has used.
    used: int = field(default=0, repr=False)
    #: When it was last on the floor, unless it has jumped since, and how fast that was rising.
    floor_tick: int | None = field(default=None, repr=False)
    lift: float = field(default=0.0, repr=False)
    #: Whether it can still be cut, the speed that the jump added, and the `vy` that is due next.
    rising: bool = field(default=False, repr=False)
    gain: float = field(default=0.0, repr=False)
    expected: float = field(default=0.0, repr=False)


def steers(steering: Steer, keys: Input, gravity: Gravity | None) -> bool:
    """A condition: the player is holding a direction that the entity's Steer can walk in."""
    return any(_velocity(steering, keys, goes_up=gravity is None, speed=1))


def stands(steering: Steer, keys: Input, gravity: Gravity | None) -> bool:
    """A condition: the player is holding no direction that the entity's Steer can walk in."""
    return not steers(steering, keys, gravity)


def grabs_ladder(
    at: Position, body: Body, keys: Input, space: Space, steering: Steer | None = None
) -> bool:
    """A condition: up is held in front of a ladder, or down is held over one.

    If the entity has a Steer, its `actions` say which actions are up and down.
    """
    down, up = (ARROWS if steering is None else steering.actions)[2:]
    goes_up, goes_down = up in keys.held, down in keys.held
    if goes_up == goes_down:
        return False
    feet = at.y - body.height / 2
    low, high = (feet + FEEL, at.y) if goes_up else (feet - FEEL, feet)
    if space.ladder_top((at.x, low), (at.x, high)) is None:
        return False
    # One that could not get off the floor would let go again at once.
    return not body.on_floor or _way_past(at, body, FEEL if goes_up else -FEEL, space) is not None


def leaves_ladder(at: Position, body: Body, space: Space) -> bool:
    """A condition: the entity has climbed to a ladder's top, to the floor, or off the side."""
    feet = at.y - body.height / 2
    return body.on_floor or space.ladder_top((at.x, feet), (at.x, at.y)) is None


@required_by(Steer)
def steer(
    rows: Query[
        Steer,
        Body | None,
        Position | None,
        Input | None,
        Gravity | None,
        Facing | None,
        Heading | None,
    ],
    paces: Query[Pace, Steer],
    world: World,
    space: Space,
) -> None:
    factors = factors_of(paces)
    for entity, steering, body, at, own, gravity, facing, heading in rows:
        if body is None:
            raise missing(entity, steering, Body, "width, height")
        keys = own or _shared_input(entity, steering, world)
        try:
            if not (0 <= steering.speed < HUGE and _are_arrows(steering.actions)):
                raise explain(entity, steering)
            factor = factors.get(entity, 1)
            speed = steering.speed * factor / (space.cost(at.xy) if at else 1)
            vx, vy = _velocity(steering, keys, gravity is None, speed)
            turn(facing, heading, vx, vy)
            if steering.acceleration is not None and factor:  # a Pace of 0 stops it at once
                if not 0 <= steering.acceleration < HUGE:
                    raise explain(entity, steering)
                most = steering.acceleration * world.dt
                vx, vy = _towards(_steered(body, world.tick), vx, vy, most)
                vy = vy if gravity is None else 0
            body.steered = world.tick, vx, vy
            body.move(vx * world.dt, vy * world.dt)
        except VALUE_ERRORS:
            check(entity, steering, at, body)
            raise


@required_by(Climb)
def climb(
    rows: Query[Climb, Position | None, Body | None, Input | None, Solid | None, Gravity | None],
    paces: Query[Pace, Climb],
    world: World,
    space: Space,
) -> None:
    factors = factors_of(paces)
    for entity, climbing, at, body, own, solid, gravity in rows:
        at, body = placed(entity, climbing, at, body)
        if solid and not gravity:
            raise MienError(
                f"Entity {entity} is a Solid with no Gravity, so no floor would end its Climb. "
                "Put Gravity(0) beside the Climb."
            )
        keys = own or _shared_input(entity, climbing, world)
        try:
            if not (0 <= climbing.speed < HUGE and _are_arrows(climbing.actions)):
                raise explain(entity, climbing)
            step = climbing.speed * factors.get(entity, 1) * world.dt
            dx, dy = _velocity(climbing, keys, goes_up=True, speed=step)
            _climb_by(dx, dy, at, body, space)
        except VALUE_ERRORS:
            check(entity, climbing, at, body)
            raise


@required_by(Jump)
def jump(
    rows: Query[Jump, Position | None, Body | None, Input | None, Gravity | None],
    world: World,
    space: Space,
) -> None:
    taken = []
    for entity, jumper, at, body, own, gravity in rows:
        at, body = placed(entity, jumper, at, body)
        keys = own or _shared_input(entity, jumper, world)
        try:
            if body.on_floor:
                jumper.floor_tick, jumper.lift, jumper.used = world.tick, space.lift(at, body), 0
            if not isinstance(jumper.action, str):
                raise explain(entity, jumper)
            is_pressed = keys.buffered(jumper.action)
            if is_pressed:
                check(entity, jumper, body)
            if is_pressed and _take_off(jumper, at, body, keys, world, space):
                taken.append((keys, jumper.action))
            elif jumper.rising:
                if not 0 <= jumper.cut < HUGE:
                    raise explain(entity, jumper)
                _cut(jumper, body, jumper.action in keys.held, falls=gravity is not None)
            if jumper.rising:
                jumper.expected = body.vy - (gravity.pull * world.dt if gravity else 0)
            if body.vy > 0:
                _slip_past_corner(at, body, world.dt, space)
        except VALUE_ERRORS:
            check(entity, jumper, at, body, gravity)
            raise
    for keys, action in taken:  # not sooner, since several may jump at one press
        keys.take(action)


def _shared_input(entity: Entity, control: Steer | Climb | Jump, world: World) -> Input:
    keys = world.try_get(world.resources, Input)
    if keys is None:
        raise MienError(
            f"Entity {entity}'s {type(control).__name__} needs the player's input. "
            "Add Input() to World(resources=...), and give the view its controls."
        )
    return keys


def _climb_by(dx: float, dy: float, at: Position, body: Body, space: Space) -> None:
    feet, is_on_ladder = at.y - body.height / 2, False
    if dy > 0:  # to just where it can stand on the top
        top = space.ladder_top((at.x, feet), (at.x, at.y + dy))
        dy, is_on_ladder = (0, False) if top is None else (min(dy, top - feet), True)
    elif dy < 0 and space.ladder_top((at.x, feet - FEEL), (at.x, feet)) is not None:
        body.drop()  # a ladder may go through a platform
        is_on_ladder = True
    if is_on_ladder and space.boxcast((at.x, at.y), (at.x + dx, at.y + dy), body):
        x = _way_past(at, body, dy, space)
        if x is not None:
            at.x, dx = x, 0
    body.vx = body.vy = 0.0
    body.move(dx, dy)


def _take_off(
    jumper: Jump, at: Position, body: Body, keys: Input, world: World, space: Space
) -> bool:
    since = None if jumper.floor_tick is None else world.tick - jumper.floor_tick
    is_from_floor = since is not None and since <= jumper.coyote / world.dt + 1e-6
    if is_from_floor and keys.held & {jumper.down} and space.is_on_platform(at, body):
        jumper.floor_tick = None
        body.drop()
        return True
    lift = jumper.lift if is_from_floor else 0
    if body.vy >= jumper.speed + lift or not (is_from_floor or jumper.used < jumper.air_jumps):
        return False
    jumper.floor_tick = None
    if not is_from_floor:
        jumper.used += 1
    jumper.rising, jumper.gain = True, min(jumper.speed + lift - body.vy, jumper.speed)
    body.vy = jumper.speed + lift
    if body.on_floor:  # the lift still carries it in this tick
        body.move(0, -lift * world.dt)
    return True


def _cut(jumper: Jump, body: Body, is_held: bool, falls: bool) -> None:
    """It takes back only what the jump gave, and nothing once a spring or a blow has set `vy`."""
    off = body.vy - jumper.expected
    # With no Gravity, the game has a pull of its own, and only more speed is a sign of a spring.
    is_own = body.vy > 0 and (abs(off) if falls else off) < 1e-6
    if is_own and not is_held:
        body.vy -= min(body.vy, jumper.gain) * (1 - jumper.cut)
    jumper.rising = is_own and is_held


def _slip_past_corner(at: Position, body: Body, dt: float, space: Space) -> None:
    x = _way_past(at, body, body.vy * dt, space)
    if x is not None and 0 < abs(x - at.x) <= SLIP * body.width:
        is_heading_in = (x - at.x) * (body.dx + body.vx * dt) < 0
        at.x = at.x if is_heading_in else x


def _way_past(at: Position, body: Body, dy: float, space: Space) -> float | None:
    """The nearest x from which it can go this far up, if only the edge of a hole is in the way."""
    x, y, half = at.x, at.y, body.width / 2
    if not space.boxcast((x, y), (x, y + dy), body):
        return x
    for side in -1, 1:  # a sliver at its middle feels for the edge
        edge = space.boxcast((x, y + dy), (x + side * half, y + dy), (FEEL, body.height), body)
        if edge and edge.normal == (-side, 0):
            to = round(edge.point[0] + side * (FEEL / 2 - half), 9)
            legs = ((x, y), (to, y)), ((to, y), (to, y + dy))
            return None if any(space.boxcast(a, b, body) for a, b in legs) else to
    return None


def _velocity(behaviour: Steer | Climb, keys: Input, goes_up: bool, speed: float) -> Point:
    left, right, down, up = behaviour.actions
    dx, dy = keys.axis(left, right), keys.axis(down, up) if goes_up else 0
    speed /= max(length(dx, dy), 1)
    return dx * speed, dy * speed


def _steered(body: Body, tick: int) -> Point:
    """What is left of the last tick's steering, after any wall."""
    when, vx, vy = body.steered or (None, 0, 0)
    if when != tick - 1:
        return 0, 0
    is_stopped = body.on_ceiling if vy > 0 else body.on_floor
    return 0 if vx * body.wall > 0 else vx, 0 if is_stopped else vy


def _towards(old: Point, x: float, y: float, most: float) -> Point:
    dx, dy = x - old[0], y - old[1]
    if (change := length(dx, dy)) <= most:
        return x, y
    return old[0] + dx * most / change, old[1] + dy * most / change
