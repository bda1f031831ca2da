"""The behaviours that walk. Each only picks a goal, and `walking` gets it there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from mien import Entity, Query, World, required_by
from mien.behaviours.common import MOST, SYSTEMS, as_point
from mien.behaviours.crowds import KeepApart
from mien.behaviours.sight import Target
from mien.behaviours.walking import ARRIVED, UNREACHABLE, WALKING, Row, Walker, Walks
from mien.maths import Point, angle, direction, distance
from mien.physics import Body, Gravity, Solid, Space
from mien.scene import Facing, Heading, Position

T = TypeVar("T")
#: As far as anything walks in one direction.
FAR = MOST / 2


@dataclass(slots=True)
class MoveTo(Walker):
    """Goes to a point, or follows an entity, by a quickest way.

    For a goal inside a wall, it goes up to the wall.
    """

    goes_up_to = True
    goal: tuple[float, float] | Entity
    speed: float
    #: It has arrived at this distance from the goal.
    within: float = 0
    #: The `within` that the status is about.
    given_within: float = field(default=0, repr=False, kw_only=True)


@dataclass(slots=True)
class Patrol(Walker):
    """Goes from point to point, and round again. With Gravity and no points, to and fro."""

    goes_on = True
    speed: float
    points: Sequence[tuple[float, float]] = ()
    #: The place in `points` of the one that it is going to.
    next: int = 0


@dataclass(slots=True)
class Chase(Walker):
    """Goes to where the Target was last seen."""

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

    goes_on = True
    speed: float
    radius: float
    #: Unless it is given, where it first wandered.
    home: tuple[float, float] | None = None
    goal: tuple[float, float] | None = field(default=None, repr=False)


def arrived(walker: Chase | MoveTo | Patrol | Wander | Flee, target: Target | None = None) -> bool:
    """It is at its goal. For a Patrol or a Wander, that is one tick at each point."""
    if isinstance(walker, MoveTo) and walker.within < walker.given_within:
        return False
    return walker.status == ARRIVED and walker.given == _given(walker, target)


def unreachable(
    walker: Chase | MoveTo | Patrol | Wander | Flee, target: Target | None = None
) -> bool:
    """There is no way to its goal, or a Flee is cornered."""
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
    T, Position, Body, Gravity | None, Solid | None, Facing | None, Heading | None
]


@required_by(MoveTo, Patrol, Chase, Flee, Wander, name=SYSTEMS)
def walk(
    movers: Walkers[MoveTo],
    patrols: Walkers[Patrol],
    chasers: Walkers[Chase],
    fleers: Walkers[Flee],
    wanderers: Walkers[Wander],
    targets: Query[Target],
    solids: Query[Position, Body, Solid],
    world: World,
    space: Space,
) -> None:
    walks = Walks(world, space, lambda entity: world.has(entity, KeepApart))
    target_of = dict(targets) if chasers or fleers else {}
    blocks = {row[0]: row[1:3] for row in solids if not row[3].one_way} if chasers or movers else {}
    row: Any
    for row in movers:
        move = row[1]
        if type(goal := move.goal) is tuple and not (move.within or move.given_within):  # as most
            move.given = goal
            walks.go(row, goal)
        else:
            _move_to(row, walks, blocks, world, space)
    for row in patrols:
        walks.go(row, _patrol_goal(row, walks))
    for row in chasers:
        target = target_of[row[0]]
        row[1].given = _given(row[1], target)
        goal = row[1].given or row[2].xy
        if target.entity in blocks:
            goal = _beside(row, goal, blocks[target.entity], space)
        walks.go(row, goal)
    for row in fleers:
        row[1].given = _given(row[1], target_of[row[0]])
        _flee(row, walks, space)
    for row in wanderers:
        row[1].given = goal = _wander_goal(row, walks, world, space)
        walks.go(row, goal)
    walks.finish()


def _move_to(row: Row, walks: Walks, blocks: dict[Any, Any], world: World, space: Space) -> None:
    entity, move, at, _, gravity = row[:5]
    if move.within < move.given_within and move.status == ARRIVED:
        walks.stop(row, None, WALKING)  # it has further to go
    goal = _given(move, None)
    move.given, move.given_within = goal, move.within
    host = None
    if type(goal) is int:
        if not world.exists(move.goal):
            return walks.stop(row, None, UNREACHABLE)
        host = space.host(move.goal)
        goal = as_point(entity, move, "goal's Position", world.get(host, Position).xy)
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
    _, chase, at, body, gravity, solid, _, _ = row
    (there, its), here = block, at.xy
    x, y = there.xy
    if (
        (solid and not gravity)
        or abs(goal[0] - x) > its.width / 2
        or abs(goal[1] - y) > its.height / 2
    ):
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
    _, patrol, at, _, gravity, _, facing, _ = row
    is_stopped = patrol.status == UNREACHABLE and (bool(gravity) or walks.is_turn_of(row[0]))
    if len(patrol.points):
        patrol.next = (patrol.next + (is_stopped or patrol.status == ARRIVED)) % len(patrol.points)
        goal = as_point(row[0], patrol, "points", patrol.points[patrol.next])
        if abs(goal[0] - at.x) <= (step := walks.step_of(row) + patrol.owed + 1e-9):
            goal = _furthest_point(row, step)
        patrol.given = goal
        return goal
    patrol.given = None
    if gravity is None:
        return at.xy
    goes_left = facing.direction < 0 if facing is not None else patrol.next == 1
    patrol.next = int(goes_left != is_stopped)
    return -FAR if patrol.next else FAR, 0


def _furthest_point(row: Row, step: float) -> Point:
    """Its next point, or a later one that this step reaches too, where they are close together."""
    entity, patrol, at, _, gravity = row[:5]
    count, here, route = len(patrol.points), at.xy, 0.0
    for number in range(first := patrol.next, first + max(count - 1, 1)):
        x, y = as_point(entity, patrol, "points", patrol.points[number % count])
        route += distance(here, here := (x, at.y if gravity else y))
        if number == first or route <= step:
            patrol.next, goal, shortcut = number % count, (x, y), route - distance(at.xy, here)
        if route > step:
            break
    patrol.owed -= shortcut
    return goal


def _wander_goal(row: Row, walks: Walks, world: World, space: Space) -> Point:
    entity, wander, at, body, gravity, _, _, _ = row
    is_stopped = wander.status == UNREACHABLE and walks.is_turn_of(entity)
    if wander.goal is None or wander.status == ARRIVED or is_stopped:
        x, y = wander.home = at.xy if wander.home is None else tuple(wander.home)
        far = wander.radius * math.sqrt(world.random.random())
        across, up = direction(world.random.uniform(0, 360))
        goal = x + far * across, y + far * up
        # As far as a wall, so that a wanderer stays in its room and seldom needs a search.
        wall = gravity is None and space.boxcast((x, y), goal, body)
        wander.goal = wall.point if wall and any(wall.normal) else goal
    return as_point(entity, wander, "goal", wander.goal)


def _flee(row: Row, walks: Walks, space: Space) -> None:
    entity, flee, at, body, gravity, _, _, _ = row
    if (threat := flee.given) is None:
        return walks.go(row, at.xy)
    if gravity is not None:
        return walks.go(row, (FAR if at.x >= threat[0] else -FAR, 0))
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
