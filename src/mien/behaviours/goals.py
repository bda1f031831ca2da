"""The behaviours that walk. Each only picks a goal, and `walking` gets it there."""

import math
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, ClassVar, TypeAlias, TypeVar

from mien import Entity, MienError, Query, World, required_by
from mien.behaviours.common import missing, placed
from mien.behaviours.crowds import KeepApart
from mien.behaviours.pace import Pace, factors_of
from mien.behaviours.sight import Target
from mien.behaviours.walking import ARRIVED, UNREACHABLE, UNUSUAL, WALKING, Row, Walker, Walks
from mien.checks import (
    AMOUNT,
    COUNT,
    HUGE,
    POINT,
    VALUE_ERRORS,
    Rule,
    check,
    explain,
    is_point,
    or_none,
)
from mien.errors import brief
from mien.maths import Point, angle, direction, distance
from mien.physics import Body, Gravity, Solid, Space
from mien.scene import Facing, Heading, Position

T = TypeVar("T")
#: The x of the goal of one that just keeps walking. Saves hold it, so it cannot change.
FAR = 5e11
_GOAL = Rule(lambda goal: type(goal) is int or is_point(goal), f"an entity, or {POINT.words}")
_ROUTE = Rule(lambda points: isinstance(points, Sized), "a list: Patrol(speed, [(x, y), ...])")


@dataclass(slots=True)
class MoveTo(Walker):
    """Goes to a point, or follows an entity, by a quickest way.

    For a goal inside a wall, it goes up to the wall.
    """

    __rules__: ClassVar = {"goal": _GOAL, "speed": AMOUNT, "within": AMOUNT}

    goes_up_to = True
    goal: tuple[float, float] | Entity
    speed: float
    #: It has arrived at this distance from the goal.
    within: float = 0
    #: The `within` that the status is about.
    given_within: float = field(default=0, repr=False, kw_only=True)


@dataclass(slots=True)
class Patrol(Walker):
    """Walks from point to point, and round again.

    With Gravity and no points, it walks to and fro.

    >>> world = World()
    >>> guard = world.spawn(Position(0, 0), Body(16, 16), Patrol(60, points=[(60, 0), (60, 90)]))
    >>> world.step(90)  # a second to the first point, and half a second more
    >>> at = world.get(guard, Position)
    >>> round(at.x), round(at.y)
    (60, 30)
    """

    __rules__: ClassVar = {"points": _ROUTE, "speed": AMOUNT, "next": COUNT}

    goes_on = True
    speed: float
    points: Sequence[tuple[float, float]] = ()
    #: The place in `points` of the one that it is going to.
    next: int = 0


@dataclass(slots=True)
class Chase(Walker):
    """Goes to where the Target was last seen.

    >>> class Player: ...
    >>> world = World()
    >>> dog = world.spawn(Position(0, 0), Body(16, 16), Sight(200, Player), Target(), Chase(100))
    >>> thief = world.spawn(Position(150, 0), Player())
    >>> world.step(60)
    >>> round(world.get(dog, Position).x)
    100
    """

    speed: float


@dataclass(slots=True)
class Flee(Walker):
    """Goes away from where the Target was last seen."""

    goes_on = True
    speed: float
    #: Where it is running to, and from.
    goal: tuple[float, float] | None = field(default=None, repr=False)
    threat: tuple[float, float] | None = field(default=None, repr=False)


@dataclass(slots=True)
class Wander(Walker):
    """Goes to one place after another, at random, within `radius` of its `home`."""

    __rules__: ClassVar = {
        "speed": AMOUNT,
        "radius": AMOUNT,
        "home": or_none(POINT),
        "goal": or_none(POINT),
    }

    goes_on = True
    speed: float
    radius: float
    #: Unless it is given, where it first wandered.
    home: tuple[float, float] | None = None
    goal: tuple[float, float] | None = field(default=None, repr=False)


def arrived(walker: Chase | MoveTo | Patrol | Wander | Flee, target: Target | None = None) -> bool:
    """A condition: the entity's MoveTo, Chase or other such component has reached its goal.

    For a Patrol or a Wander, it is true for one tick at each point.
    """
    if isinstance(walker, MoveTo) and walker.within < walker.given_within:
        return False
    return walker.status == ARRIVED and walker.given == _given(walker, target)


def unreachable(
    walker: Chase | MoveTo | Patrol | Wander | Flee, target: Target | None = None
) -> bool:
    """A condition: the entity has no way to the goal that it walks to, or a Flee is cornered."""
    return walker.status == UNREACHABLE and walker.given == _given(walker, target)


def _given(walker: Chase | MoveTo | Patrol | Wander | Flee, target: Target | None) -> Any:
    """What it has been told to go by. A hook may have changed that since it last walked."""
    goal: Any
    if isinstance(walker, Patrol):
        goal = walker.points[walker.next % len(walker.points)] if len(walker.points) else None
    elif isinstance(walker, Chase | Flee):
        goal = target.last_seen if target else walker.given
    else:
        goal = walker.goal
    return goal if goal is None or isinstance(goal, int) else tuple(goal)


Walkers: TypeAlias = Query[
    T,
    Position | None,
    Body | None,
    Gravity | None,
    Solid | None,
    Facing | None,
    Heading | None,
    Target | None,
]


@required_by(MoveTo, Patrol, Chase, Flee, Wander)
def walk(
    movers: Walkers[MoveTo],
    patrols: Walkers[Patrol],
    chasers: Walkers[Chase],
    fleers: Walkers[Flee],
    wanderers: Walkers[Wander],
    solids: Query[Position, Body, Solid],
    paces: Query[Pace],
    world: World,
    space: Space,
) -> None:
    walks = Walks(world, space, factors_of(paces), lambda entity: world.has(entity, KeepApart))
    blocks = {}
    if chasers or movers:
        blocks = {entity: (at, body) for entity, at, body, solid in solids if not solid.one_way}
    row: Any = (0,)
    try:
        for row in walks.go_straight(movers, _usual_goals(movers)):
            _move_to(row, walks, blocks, world, space)
        for row in walks.go_straight(patrols, _usual_points(patrols)):
            walks.go(row, _patrol_goal(row, walks))
        for row in walks.go_straight(chasers, _usual_prey(chasers, blocks)):
            _chase(row, walks, blocks, space)
        for row in fleers:
            placed(*row[:4])
            _flee(row, _target_of(row), walks, space)
        for row in walks.go_straight(wanderers, [row[1].goal for row in wanderers]):
            row[1].given = goal = _wander_goal(row, walks, world, space)
            walks.go(row, goal)
    except VALUE_ERRORS:
        check(*row)
        raise
    walks.finish()


def _usual_goals(movers: Walkers[MoveTo]) -> list[Any]:
    moves = [row[1] for row in movers]
    return [
        move.goal if move.goal is not None and move.within == move.given_within == 0 else UNUSUAL
        for move in moves
    ]


def _usual_points(patrols: Walkers[Patrol]) -> list[Any]:
    """The next point of each that is heading straight for it."""
    try:
        return [
            point
            if (path := it.path)
            and it.next >= 0
            and (path[0] is (point := it.points[it.next]) or path[0] == point)
            else UNUSUAL
            for it in map(itemgetter(1), patrols)
        ]
    except (LookupError, *VALUE_ERRORS):  # one has a bad value, or fewer points than before
        return [UNUSUAL] * len(patrols)


def _usual_prey(chasers: Walkers[Chase], blocks: dict[Any, Any]) -> list[Any]:
    return [
        UNUSUAL if target is None or (blocks and target.entity in blocks) else target.last_seen
        for target in map(itemgetter(8), chasers)
    ]


def _target_of(row: Row) -> Target:
    if (target := row[8]) is None:
        raise missing(row[0], row[1], Target)
    return target


def _chase(row: Row, walks: Walks, blocks: dict[Any, Any], space: Space) -> None:
    chase, at, target = row[1], row[2], _target_of(row)
    chase.given = seen = _given(chase, target)
    goal = at.xy if seen is None else seen
    if target.entity in blocks:
        goal = _beside(row, goal, blocks[target.entity], space)
    walks.go(row, goal)


def _move_to(row: Row, walks: Walks, blocks: dict[Any, Any], world: World, space: Space) -> None:
    entity, move, at, _, gravity = row[:5]
    if not 0 <= move.within < HUGE:
        raise explain(entity, move)
    if move.within < move.given_within and move.status == ARRIVED:
        walks.stop(row, None, WALKING)  # it has further to go
    goal = _given(move, None)
    move.given, move.given_within = goal, move.within
    host = None
    if type(goal) is int:
        if not world.exists(move.goal):
            return walks.stop(row, None, UNREACHABLE)
        host = space.host(move.goal)
        there = world.get(host, Position)
        if not is_point(goal := there.xy):
            raise explain(host, there)
    if move.within and distance(at.xy, goal) <= move.within:
        walks.stop(row, goal, ARRIVED)
    elif host in blocks and (gravity or _is_moving(blocks[host][1])):
        walks.go(row, _beside(row, goal, blocks[host], space))
    else:  # a Solid at rest is a wall, and the search finds a side that can be reached
        walks.go(row, goal)


def _is_moving(body: Body) -> bool:
    return bool(body.moved_x or body.moved_y)


def _beside(row: Row, goal: Point, block: tuple[Position, Body], space: Space) -> Point:
    """A goal that is inside a Solid target moves to the middle of one of its sides."""
    _, chase, at, body, gravity, solid = row[:6]
    (there, its), here = block, at.xy
    x, y = there.xy
    is_inside = abs(goal[0] - x) <= its.width / 2 and abs(goal[1] - y) <= its.height / 2
    if not is_inside or (solid and not gravity):
        return goal
    across = (its.width + body.width) / 2
    up = (its.height + body.height) / 2
    if gravity is not None:
        return min(max(here[0], x - across), x + across), y
    sides = [(x - across, y), (x + across, y), (x, y - up), (x, y + up)]
    if chase.planned in sides and chase.status != UNREACHABLE:
        return sides[sides.index(chase.planned)]  # or a detour might keep changing its mind
    sides.sort(key=lambda side: distance(side, here))
    free = [side for side in sides if not space.boxcast(side, side, body)] or sides
    return next((side for side in free if not space.raycast(here, side)), free[0])


def _patrol_goal(row: Row, walks: Walks) -> Point:
    entity, patrol, at, _, gravity, _, facing = row[:7]
    if patrol.next < 0:
        raise explain(entity, patrol)
    is_stopped = patrol.status == UNREACHABLE and (bool(gravity) or walks.is_turn_of(entity))
    if len(patrol.points):
        if is_stopped or patrol.status == ARRIVED:
            patrol.next += 1
        patrol.next %= len(patrol.points)
        goal = _point_of(entity, patrol, patrol.next)
        step = walks.step_of(row) + patrol.owed + 1e-9
        if abs(goal[0] - at.x) <= step:
            goal = _furthest_point(row, step)
        patrol.given = goal
        return goal
    patrol.given = None
    if gravity is None:
        return at.xy
    goes_left = facing.direction < 0 if facing is not None else patrol.next == 1
    if is_stopped:
        goes_left = not goes_left
    patrol.next = 1 if goes_left else 0
    return _far_off(at, -1 if goes_left else 1)


def _far_off(at: Position, way: int) -> Point:
    """A goal for walking on and on: to the right if `way` is 1, and to the left if it is -1."""
    return way * (FAR if way * at.x < FAR else HUGE), 0


def _point_of(entity: Entity, patrol: Patrol, number: int) -> Point:
    """No rule covers these, since the error for a long route would not show which is wrong."""
    point = patrol.points[number]
    try:
        x, y = point
        if -HUGE < x < HUGE and -HUGE < y < HUGE:
            return point if type(point) is tuple else (x, y)
    except (TypeError, ValueError):
        pass
    raise MienError(
        f"Entity {entity}'s Patrol has {brief(point, 60)} for a point, as its points[{number}]. "
        f"A point is {POINT.words}."
    )


def _furthest_point(row: Row, step: float) -> Point:
    """Its next point, or a later one that this step reaches too, where they are close together."""
    entity, patrol, at, _, gravity = row[:5]
    count, first, here, route = len(patrol.points), patrol.next, at.xy, 0.0
    for number in range(first, first + max(count - 1, 1)):
        x, y = point = _point_of(entity, patrol, number % count)
        last, here = here, (x, at.y if gravity else y)
        route += distance(last, here)
        if number == first or route <= step:
            patrol.next, goal, shortcut = number % count, point, route - distance(at.xy, here)
        if route > step:
            break
    if not math.isfinite(shortcut):
        raise explain(entity, at)
    patrol.owed -= shortcut
    return goal


def _wander_goal(row: Row, walks: Walks, world: World, space: Space) -> Point:
    entity, wander, at, body, gravity = row[:5]
    is_stopped = wander.status == UNREACHABLE and walks.is_turn_of(entity)
    if wander.goal is None or wander.status == ARRIVED or is_stopped:
        check(entity, wander, at)
        x, y = wander.home = at.xy if wander.home is None else tuple(wander.home)
        far = wander.radius * math.sqrt(world.random.random())
        across, up = direction(world.random.uniform(0, 360))
        goal = x + far * across, y + far * up
        # As far as a wall, so that a wanderer stays in its room and seldom needs a search.
        wall = gravity is None and space.boxcast((x, y), goal, body)
        wander.goal = wall.point if wall and any(wall.normal) else goal
    x, y = wander.goal
    return x, y


def _flee(row: Row, target: Target, walks: Walks, space: Space) -> None:
    entity, flee, at, body, gravity = row[:5]
    flee.given = threat = _given(flee, target)
    if threat is None:
        return walks.go(row, at.xy)
    if not is_point(threat):
        raise explain(entity, target)
    if gravity is not None:
        return walks.go(row, _far_off(at, 1 if at.x >= threat[0] else -1))
    has_moved = flee.threat is None or distance(threat, flee.threat) > body.width
    is_stopped = flee.goal is None and walks.is_turn_of(entity)
    if has_moved or is_stopped or (flee.goal and flee.status != WALKING):
        flee.goal, flee.threat = _refuge(at.xy, threat, body, space), threat
    if flee.goal:
        walks.go(row, flee.goal)
    else:
        walks.stop(row, None, UNREACHABLE)


def _refuge(here: Point, threat: Point, body: Body, space: Space) -> Point | None:
    """Of the places a short run off, the one that is furthest from the threat, if any is better."""
    away, run = angle(here[0] - threat[0], here[1] - threat[1]), 4 * body.width
    best, furthest, notch = None, distance(here, threat) + 1, 22.5
    # Straight away, or else at round angles, since those are the ones that walls go at.
    others = ((round(away / notch) + turns) * notch for turns in range(-5, 6))
    for degrees in (away, *others):
        across, up = direction(degrees)
        end = here[0] + run * across, here[1] + run * up
        wall = space.boxcast(here, end, body)
        if not wall and degrees == away and space.path(end, end):
            return end
        end = wall.point if wall else end
        if (far := distance(end, threat)) > furthest and space.path(end, end):
            best, furthest = end, far
    return best
