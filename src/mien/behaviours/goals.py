"""The behaviours that walk. Each only picks a goal, and `walking` gets it there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from mien import MienError, Query, World, required_by
from mien.behaviours.common import MOST, SYSTEMS, Point, amount, lacking, number, place_of, point
from mien.behaviours.sight import Target
from mien.behaviours.walking import ARRIVED, UNREACHABLE, WALKING, Row, Walker, Walks
from mien.errors import brief
from mien.physics import Body, Gravity, Solid, Space
from mien.scene import Facing, Heading, Position

T = TypeVar("T")
#: As far as anything walks in one direction.
FAR = MOST / 2


@dataclass(slots=True)
class MoveTo(Walker):
    """Goes to a point, round walls."""

    goal: tuple[float, float]
    speed: float


@dataclass(slots=True)
class Patrol(Walker):
    """Goes from point to point, and round again. With Gravity and no points, to and fro."""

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

    speed: float
    #: Where it is running to, and from.
    goal: tuple[float, float] | None = field(default=None, repr=False)
    threat: tuple[float, float] | None = field(default=None, repr=False)


@dataclass(slots=True)
class Wander(Walker):
    """Goes to one place after another, at random, within `radius` of its `home`."""

    speed: float
    radius: float
    #: Unless it is given, where it first wandered.
    home: tuple[float, float] | None = None
    goal: tuple[float, float] | None = field(default=None, repr=False)


def arrived(walker: Chase | MoveTo | Patrol | Wander | Flee) -> bool:
    """It is at its goal. For a Patrol or a Wander, that is one tick at each point."""
    return walker.status == ARRIVED


def unreachable(walker: Chase | MoveTo | Patrol | Wander | Flee) -> bool:
    """There is no way to its goal, or a Flee is cornered."""
    return walker.status == UNREACHABLE


Walkers: TypeAlias = Query[
    T, Position | None, Body | None, Gravity | None, Solid | None, Facing | None, Heading | None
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
    walks = Walks(world, space)
    row: Any
    target_of = dict(targets) if chasers or fleers else {}
    blocks = (
        {e: (at, body) for e, at, body, solid in solids if not solid.one_way} if chasers else {}
    )
    for row in movers:
        walks.go(row, point(row[0], row[1], "goal", row[1].goal))
    for row in patrols:
        walks.go(row, _patrol_goal(row, walks))
    for row in chasers:
        if (target := target_of.get(row[0])) is None:
            raise lacking(row[0], row[1], Target=target)
        goal = _own_or(row, target.last_seen)
        if blocks and target.entity in blocks:
            goal = _beside(row, goal, *blocks[target.entity], space)
        walks.go(row, goal)
    for row in fleers:
        if (target := target_of.get(row[0])) is None:
            raise lacking(row[0], row[1], Target=target)
        _flee(row, target, walks, space)
    for row in wanderers:
        walks.go(row, _wander_goal(row, walks, world, space))
    walks.finish()


def _own_or(row: Row, goal: Point | None, name: str = "Target.last_seen") -> Point:
    """With no goal, it stays where it is."""
    entity, walker, at, body = row[:4]
    if at is None or body is None:
        raise lacking(entity, walker, Position=at, Body=body)
    return place_of(entity, at) if goal is None else point(entity, walker, name, goal)


def _beside(row: Row, goal: Point, there: Position, its: Body, space: Space) -> Point:
    """A goal that is inside a Solid target moves to the middle of one of its sides."""
    entity, chase, _, body, gravity, solid, _, _ = row
    here, x, y = _own_or(row, None), there.x, there.y
    if solid is not None or abs(goal[0] - x) > its.width / 2 or abs(goal[1] - y) > its.height / 2:
        return goal
    across = (its.width + amount(entity, body, "width")) / 2
    up = (its.height + amount(entity, body, "height")) / 2
    if gravity is not None:
        return min(max(here[0], x - across), x + across), y
    sides = [(x - across, y), (x + across, y), (x, y - up), (x, y + up)]
    if chase.planned in sides and chase.status != UNREACHABLE:
        return sides[sides.index(chase.planned)]  # or a detour might keep changing its mind
    sides.sort(key=lambda side: math.dist(side, here))
    free = [side for side in sides if not space.boxcast(side, side, body)] or sides
    return next((side for side in free if not space.raycast(here, side)), free[0])


def _patrol_goal(row: Row, walks: Walks) -> Point:
    entity, patrol, _, _, gravity, solid, facing, _ = row
    falls = gravity is not None and solid is None
    is_stopped = patrol.status == UNREACHABLE and (falls or walks.is_turn_of(entity))
    try:
        if count := len(patrol.points):
            patrol.next = (patrol.next + (is_stopped or patrol.status == ARRIVED)) % count
            return point(entity, patrol, "points", patrol.points[patrol.next])
    except (TypeError, KeyError):
        raise MienError(
            f"Entity {entity}'s Patrol has points={brief(patrol.points)} and "
            f"next={brief(patrol.next, 20)}. "
            "Write Patrol(speed, [(x, y), ...]); next is a whole number."
        ) from None
    if not falls:
        return _own_or(row, None)
    goes_left = number(entity, facing, "direction") < 0 if facing is not None else patrol.next == 1
    patrol.next = int(goes_left != is_stopped)
    return -FAR if patrol.next else FAR, 0


def _wander_goal(row: Row, walks: Walks, world: World, space: Space) -> Point:
    entity, wander, _, body, gravity, _, _, _ = row
    is_stopped = wander.status == UNREACHABLE and walks.is_turn_of(entity)
    if wander.goal is None or wander.status == ARRIVED or is_stopped:
        x, y = wander.home = _own_or(row, wander.home, "home")
        distance = amount(entity, wander, "radius") * math.sqrt(world.random.random())
        angle = world.random.uniform(0, math.tau)
        goal = x + distance * math.cos(angle), y + distance * math.sin(angle)
        # As far as a wall, so that a wanderer stays in its room and seldom needs a search.
        wall = gravity is None and space.boxcast((x, y), goal, body)
        wander.goal = wall.point if wall and any(wall.normal) else goal
    return point(entity, wander, "goal", wander.goal)


def _flee(row: Row, target: Target, walks: Walks, space: Space) -> None:
    entity, flee, _, body, gravity, _, _, _ = row
    here, threat = _own_or(row, None), _own_or(row, target.last_seen)
    if target.last_seen is None:
        return walks.go(row, here)
    if gravity is not None:
        return walks.go(row, (FAR if here[0] >= threat[0] else -FAR, 0))
    width = amount(entity, body, "width")
    has_moved = flee.threat is None or math.dist(threat, flee.threat) > width
    is_stopped = flee.goal is None and walks.is_turn_of(entity)
    if has_moved or is_stopped or (flee.goal and flee.status != WALKING):
        flee.goal, flee.threat = _refuge(here, threat, body, space), threat
    if flee.goal:
        walks.go(row, flee.goal)
    else:
        flee.status, flee.planned, flee.path, flee.asked = UNREACHABLE, None, (), None


def _refuge(here: Point, threat: Point, body: Body, space: Space) -> Point | None:
    """Of the places a short run off, the one that is furthest from the threat, if any is better."""
    away, run = math.atan2(here[1] - threat[1], here[0] - threat[0]), 4 * body.width
    best, furthest, notch = None, math.dist(here, threat) + 1, math.pi / 8
    # Straight away, or else at round angles, since those are the ones that walls go at.
    others = ((round(away / notch) + turns) * notch for turns in range(-5, 6))
    for angle in (away, *others):
        end = here[0] + round(run * math.cos(angle), 9), here[1] + round(run * math.sin(angle), 9)
        if not (wall := space.boxcast(here, end, body)) and angle == away and space.path(end, end):
            return end
        end = wall.point if wall else end
        if (distance := math.dist(end, threat)) > furthest and space.path(end, end):
            best, furthest = end, distance
    return best
