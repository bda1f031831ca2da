"""Getting to a goal: asking for a path, and following it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from itertools import pairwise
from math import dist, sqrt
from operator import itemgetter
from types import FunctionType
from typing import Any, ClassVar

from mien import Entity, World
from mien.behaviours.common import placed, turn
from mien.behaviours.sight import Target
from mien.checks import AMOUNT, HUGE, VALUE_ERRORS, check, explain
from mien.maths import Point, distance
from mien.physics import Body, Budget, Gravity, Solid, Space
from mien.scene import Facing, Heading, Position

WALKING, ARRIVED, UNREACHABLE = "walking", "arrived", "unreachable"
#: How often a walker looks at whether the walls have changed.
GLANCE = 0.25
#: The part of a step by which it can be pushed aside without needing a new path.
SLACK = 0.6
#: The width of a box that feels for a wall, and at how many places it feels for a gap in one.
SLIVER, PROBES = 0.01, 32
#: The cells that may be searched in a tick, and how many more for each walker.
CELLS, CELLS_EACH = 8000, 10
#: In place of a goal, for a walker that needs the general case.
UNUSUAL = object()
#: No two points within the limit are this far apart, across and up together.
TOO_FAR = 4 * HUGE


@dataclass(slots=True)
class Walker:
    """The state of a walk, which each behaviour that has a goal inherits."""

    __rules__: ClassVar = {"speed": AMOUNT}
    #: Fields that older saves have.
    __dropped__: ClassVar = ("beyond",)

    #: Whether it goes on to another goal after each.
    goes_on: ClassVar[bool] = False
    #: Whether, for a goal inside a wall, it goes up to the wall.
    goes_up_to: ClassVar[bool] = False
    _: KW_ONLY
    #: "walking", "arrived" or "unreachable".
    status: str = WALKING
    #: The goal that the status is about, as it was given.
    given: Any = field(default=None, repr=False)
    #: What was left of its last step when it came to its goal.
    owed: float = field(default=0.0, repr=False)
    #: The points still to go through.
    path: tuple[tuple[float, float], ...] = field(default=(), repr=False)
    #: The goal that the path is for, and where its last step should have put it.
    planned: tuple[float, float] | None = field(default=None, repr=False)
    expected_x: float = field(default=0.0, repr=False)
    expected_y: float = field(default=0.0, repr=False)
    #: With Gravity it follows no path, and this is the x that it is going to.
    planned_x: float | None = field(default=None, repr=False)
    #: `Space.checksum` when the path was last known to be clear, and `resting_checksum` when found.
    checksum: int = field(default=0, repr=False)
    resting_checksum: int = field(default=0, repr=False)
    #: While it waits for a path: the tick when it asked, and `Search.resume`.
    asked: int | None = field(default=None, repr=False)
    resume: int = field(default=0, repr=False)

    @property
    def is_kept_back(self) -> bool:
        """Whether it counts as arrived only because a crowd blocks the rest of its path."""
        return self.status == ARRIVED and bool(self.path)

    def set_off(self) -> None:
        """Find a new path and start walking again, as after being pushed off the old one."""
        self.status, self.path, self.planned = WALKING, (), None


#: A row of a query for one of those behaviours.
Row = tuple[
    Entity,
    Any,
    Position,
    Body,
    Gravity | None,
    Solid | None,
    Facing | None,
    Heading | None,
    Target | None,
]


class Walks:
    """One tick of all walkers. Call `go_straight` or `go` for each, and then `finish`."""

    def __init__(
        self,
        world: World,
        space: Space,
        factors: dict[Entity, float],
        keeps_apart: Callable[[Entity], bool],
    ) -> None:
        self._space, self._tick, self._dt = space, world.tick, world.dt
        self._factors, self._keeps_apart = factors, keeps_apart
        self._checksum, self._period = space.checksum, math.ceil(GLANCE / world.dt)
        self._resting_checksum = space.resting_checksum
        self._waiting: list[tuple[int, Entity, Row, Point]] = []
        self._count, self._has_costs = 0, space.has_costs
        #: Whether a step can be other than its walker's speed says.
        self._is_scaled = self._has_costs or bool(factors)

    def is_turn_of(self, entity: Entity) -> bool:
        """True once in each `GLANCE`, at different ticks for different entities."""
        return (self._tick + entity) % self._period == 0

    def step_of(self, row: Row) -> float:
        step: float = row[1].speed * self._factors.get(row[0], 1) * self._dt
        return step / self._space.cost(row[2].xy) if self._has_costs else step

    def stop(self, row: Row, goal: Point | None, status: str) -> None:
        _, walker, at, _, gravity = row[:5]
        walker.status, walker.path, walker.asked = status, (), None
        if gravity is None:
            walker.planned, walker.planned_x = goal, None
        else:
            walker.planned, walker.planned_x = None, goal[0] if goal else None
        walker.expected_x, walker.expected_y = at.x, at.y

    def go_straight(self, rows: Iterable[Any], goals: list[Any]) -> Iterator[Row]:
        """The usual cases: a whole step along its path, or none. Yields the rows that need more.

        A goal of None is to stay where it is. Any other that is no tuple, such as `UNUSUAL`, is
        left to the general case.
        """
        if not goals:
            return
        walker: Any = next(iter(rows))[1]
        others = _step_along_for(walker.__class__)(self, zip(rows, goals))
        self._count += len(goals) - len(others)
        for row in others:
            placed(*row[:4])
            yield row

    def _step_along(self, rows: Iterable[tuple[Any, Any]]) -> list[Row]:
        dt, is_scaled, others = self._dt, self._is_scaled, []
        checksum, resting_checksum = self._checksum, self._resting_checksum
        turn_now, period = -self._tick % self._period, self._period
        for row, goal in rows:
            _, walker, at, body, gravity, solid, facing, heading, _ = row
            path = walker.path
            try:
                if (
                    (gravity is not None or solid is not None)
                    or (walker.asked is not None or walker.owed != 0.0)
                    or (
                        row[0] % period == turn_now
                        and (walker.checksum, walker.resting_checksum)
                        != (checksum, resting_checksum)
                    )
                ):
                    others.append(row)
                    continue
                x, y = at.x, at.y
                step = self.step_of(row) if is_scaled else walker.speed * dt
                if not path or goal is None or walker.status != WALKING:
                    if (
                        not (path or body is None or walker.goes_on)
                        and ((x, y) if goal is None else goal) == walker.planned
                        and (x == walker.expected_x and y == walker.expected_y)
                        and 0 <= walker.speed < HUGE
                    ):  # it is where it stopped, with the same goal
                        walker.given, walker.owed = goal, 0.0
                    else:
                        others.append(row)
                    continue
                if goal is walker.planned:
                    follows = False
                    to_x, to_y = path[0]
                elif type(goal) is tuple:
                    # The last digit of `dist` varies by Python, so it decides no close case.
                    shift = dist(goal, walker.planned) * 1.001
                    if len(path) == 1 and shift > 0.0 and shift < body.width:
                        follows = True  # it heads for a goal that moves
                        to_x, to_y = goal
                    elif not shift or (
                        len(path) > 1 and (shift < body.width or shift * 4.0 < dist(goal, (x, y)))
                    ):
                        follows = False
                        to_x, to_y = path[0]
                    else:
                        others.append(row)
                        continue
                else:
                    others.append(row)
                    continue
                dx, dy = to_x - x, to_y - y
                far = sqrt(dx * dx + dy * dy)
                if not (step >= 0.0 and far > step + 1e-9) or (
                    (x != walker.expected_x or y != walker.expected_y)
                    and not _is_on_course(walker, at, step)
                ):
                    others.append(row)
                    continue
                dx, dy = dx * step / far, dy * step / far
                body.dx, body.dy = body.dx + dx, body.dy + dy
            except (AttributeError, *VALUE_ERRORS):  # the general case explains it
                others.append(row)
                continue
            if follows:
                walker.path, walker.planned = (goal,), goal
            walker.given, walker.owed = goal, 0.0
            walker.expected_x, walker.expected_y = x + dx, y + dy
            if dy < 0.0:
                body.dropping = True
            if heading is not None or (
                facing is not None and dx != 0.0 and facing.direction != (1 if dx > 0.0 else -1)
            ):
                turn(facing, heading, dx, dy)
        return others

    def go(self, row: Row, goal: Point) -> None:
        entity, walker, at, body, gravity, solid = row[:6]
        x, y = goal
        if not (0 <= walker.speed < HUGE and abs(x - at.x) + abs(y - at.y) < TOO_FAR):
            raise explain(entity, walker, at)
        step = self.step_of(row) if self._is_scaled else walker.speed * self._dt
        self._count += 1
        if walker.status == ARRIVED and walker.path and self._stays_in_crowd(row, goal, step):
            return
        if gravity is not None:
            return self._along_floor(row, goal, step)
        if solid is not None:  # nothing stops it
            walker.path, walker.planned = (goal,), goal
        elif walker.asked is not None or self._needs_path(entity, walker, at, body, goal, step):
            if walker.asked is None:
                walker.asked, walker.resume, walker.planned = self._tick, 0, goal
            self._waiting.append((walker.asked, entity, row, goal))
            return
        self._follow(row, goal, step)

    def finish(self) -> None:
        """Those that have waited longest search first. The rest go on as they were, for now."""
        if not self._waiting:
            return
        budget = Budget(CELLS + CELLS_EACH * self._count)
        for _, _, row, goal in sorted(self._waiting, key=itemgetter(0, 1)):
            walker, at, body = row[1:4]
            if walker.resume <= 1:  # a search that has begun keeps its goal, or it might never end
                walker.planned = goal
            try:
                found = self._space.search(
                    (at.x, at.y), walker.planned, body, budget, walker.resume, walker.goes_up_to
                )
            except VALUE_ERRORS:
                check(*row)
                raise
            walker.resume = found.resume
            if not found.resume:
                points = tuple(found.path or ())
                walker.path = points[1:] or points
                walker.asked = None
                walker.checksum, walker.resting_checksum = self._checksum, self._resting_checksum
            walker.status = WALKING if found.resume or found.path else UNREACHABLE
            walker.expected_x, walker.expected_y = at.x, at.y
            self._follow(row, goal, self.step_of(row))

    def _stays_in_crowd(self, row: Row, goal: Point, step: float) -> bool:
        """For one that is kept back. `keep_apart` sets it off when a gap opens."""
        entity, walker, at, _, gravity = row[:5]
        slack = SLACK * step + 1e-6
        if gravity is None:
            is_as_before = goal == walker.planned and abs(at.y - walker.expected_y) <= slack
        else:
            is_as_before = goal[0] == walker.planned_x
        if not is_as_before or abs(at.x - walker.expected_x) > slack:
            walker.path = ()
        elif self.is_turn_of(entity) and not self._keeps_apart(entity):
            walker.set_off()
        return bool(walker.path)

    def _needs_path(
        self, entity: Entity, walker: Walker, at: Position, body: Body, goal: Point, step: float
    ) -> bool:
        planned, path = walker.planned, walker.path
        if planned is None or not _is_on_course(walker, at, step):
            return True
        if goal != planned:
            shift = distance(goal, planned)
            if len(path) > 1:
                if shift > max(body.width, distance(goal, (at.x, at.y)) / 4):
                    return True
            elif walker.status == UNREACHABLE:
                return shift > body.width or self.is_turn_of(entity)
            elif shift > body.width:
                return True
            else:  # on the last stretch, it heads for a goal that moves
                walker.path, walker.planned = (goal,), goal
        is_stale = walker.resting_checksum != self._resting_checksum
        if is_stale and (len(path) > 1 or (path and self._has_costs)):
            return self.is_turn_of(entity)  # there may be a quicker way now
        if walker.checksum == self._checksum or not self.is_turn_of(entity):
            return False
        walker.checksum, legs = self._checksum, pairwise([(at.x, at.y), *walker.path])
        is_blocked = any(self._space.boxcast(a, b, body) for a, b in legs)
        return is_blocked or walker.status == UNREACHABLE

    def _follow(self, row: Row, goal: Point, step: float) -> None:
        _, walker, at, body, _, _, facing, heading, _ = row
        left = _take_owed(walker, step)
        if not (path := walker.path):
            return
        (x, y), walker.status = path[0], WALKING
        dx, dy = x - at.x, y - at.y
        if (far := sqrt(dx * dx + dy * dy)) > left + 1e-9:
            dx, dy = dx * left / far, dy * left / far
        else:
            corner, (x, y), rest, left = _walked(at.xy, path, left)
            if len(path) > 1 and self._space.boxcast(at.xy, (x, y), body):
                # A move is straight, and would clip the wall. So it is put at the corner first.
                if self._space.boxcast(at.xy, corner, body):
                    (x, y), rest = path[0], path[1:]
                else:
                    at.xy = corner
            dx, dy = x - at.x, y - at.y
            walker.path = rest
            walker.owed = min(left, 2 * step) if walker.goes_on else 0.0
            if not walker.path and walker.asked is None and walker.planned == goal:
                walker.status = ARRIVED
        walker.expected_x, walker.expected_y = at.x + dx, at.y + dy
        body.dx += dx
        body.dy += dy
        if dy < 0:
            body.dropping = True  # no path goes round a one-way platform
        if facing is not None or heading is not None:
            turn(facing, heading, dx, dy)

    def _along_floor(self, row: Row, goal: Point, step: float) -> None:
        _, walker, at, body, _, _, facing, heading, _ = row
        is_done = walker.status == ARRIVED and walker.planned_x == goal[0]
        walker.planned, walker.planned_x, walker.path = None, goal[0], ()
        left = _take_owed(walker, step)
        if is_done and abs(at.x - walker.expected_x) <= SLACK * step:
            return  # a wall may have stopped it short of the goal
        ahead = goal[0] - at.x
        dx = min(max(ahead, -left), left)
        walker.expected_x = at.x + dx
        turn(facing, heading, dx, 0)
        is_blocked = (dx > 0 and body.wall > 0) or (dx < 0 and body.wall < 0)
        if abs(ahead) < 1e-6:
            walker.status = ARRIVED
        elif is_blocked and walker.goes_up_to and self._is_wall_as_far_as(goal[0], at, body):
            walker.status, walker.expected_x = ARRIVED, at.x
        elif body.on_floor and self._space.is_ledge(at, body, dx):
            walker.status = UNREACHABLE
        else:
            body.move(dx, 0)  # also against a wall, to find out when that goes
            is_last = abs(ahead) <= left + 1e-9
            if is_blocked:
                walker.status = UNREACHABLE
            else:
                walker.status = ARRIVED if is_last else WALKING
            if walker.status == ARRIVED and walker.goes_on:
                walker.owed = min(max(left - abs(ahead), 0), 2 * step)

    def _is_wall_as_far_as(self, x: float, at: Position, body: Body) -> bool:
        """Whether the wall that it is against reaches to that x, with no gap."""
        face = at.x + body.wall * body.width / 2
        depth, size = max(body.wall * (x - face), 0), (SLIVER, body.height)
        depths = (SLIVER + depth * n / PROBES for n in range(PROBES, -1, -1))
        places = ((face + body.wall * each, at.y) for each in depths)
        return all(self._space.boxcast(place, place, size) for place in places)


@cache
def _step_along_for(kind: Any) -> Callable[..., list[Row]]:
    """A copy for each class of walker, since Python tunes code to one class at a time."""
    return FunctionType(Walks._step_along.__code__.replace(), globals())  # noqa: SLF001


def _take_owed(walker: Walker, step: float) -> float:
    """How far it goes in this tick. One that is held still loses what it was owed."""
    owed, walker.owed = walker.owed, 0.0
    return step + owed if step else 0.0


def _is_on_course(walker: Walker, at: Position, step: float) -> bool:
    """False if it has bumped into something, or has been moved."""
    slack = SLACK * step + 1e-6
    return abs(at.x - walker.expected_x) <= slack and abs(at.y - walker.expected_y) <= slack


def _walked(
    here: Point, path: tuple[Point, ...], left: float
) -> tuple[Point, Point, tuple[Point, ...], float]:
    """The last point that it passes, where it gets to, the rest of the path, and what is spare."""
    while path and (far := distance(here, path[0])) <= left + 1e-9:
        here, path, left = path[0], path[1:], max(left - far, 0)
    if not path:
        return here, here, path, left
    (x, y), part = here, left / far
    return here, (x + (path[0][0] - x) * part, y + (path[0][1] - y) * part), path, 0
