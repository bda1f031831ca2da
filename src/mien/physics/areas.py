"""The system that tells each Area what has come into it and left it."""

import math
from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import Any

from mien import Derived, Entity, MienError, Owner, Query, World, required_by
from mien.physics.checks import bad_number
from mien.physics.components import Area, Body, Entered, Exited
from mien.physics.space import Space
from mien.physics.spatial_hash import SpatialHash
from mien.scene import Facing, Heading, Position
from mien.terrain.checks import HUGE, LARGEST, SMALLEST
from mien.terrain.geometry import TOUCH, Piece, Point, sweep


class Trails(Derived, dict[Entity, list[Point]]):
    """Where each body that went far in this tick has been, which need not be a straight line."""


class Swings(Derived):
    """Empties an Area when its state begins again, so that the next swing hits the same enemy.

    When one Area takes another's place, as by covering it, the overlaps of the old one end.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._already = {id(area) for _, area in world.query(Area)}
        world.watch(Area, self._empty, self._end)

    def _empty(self, entity: Entity, area: Area) -> None:
        if id(area) in self._already:
            self._already.remove(id(area))
        elif not self.world.restoring:
            area.inside = []

    def _end(self, entity: Entity, area: Area) -> None:
        world = self.world
        if area.inside and not world.restoring and world.exists(entity) and world.has(entity, Area):
            _tell(world, entity, set(area.inside), [], set())


@required_by(Area, name="physics.systems")
def sense_bodies(
    areas: Query[Area, Position | None, Body | None, Facing | None, Heading | None],
    world: World,
    trails: Trails,
    _: Swings,
) -> None:
    sensed: dict[type, SpatialHash] = {}
    for entity, area, at, body, facing, heading in areas:
        host = entity
        if at is None:
            host, at, body, *turned = _host_of(world, entity)
            facing, heading = facing or turned[0], heading or turned[1]
        x, y = _centre(entity, area, at, facing, heading)
        hw, hh = area.width / 2, area.height / 2
        if not isinstance(kind := area.senses, type):
            raise MienError(
                f"Entity {entity}'s Area.senses is a component's class, not {kind!r:.60}."
            )
        if (bodies := sensed.get(kind)) is None:
            bodies = sensed[kind] = _swept_bodies(world, kind, trails)
        across, up = (0, 0) if body is None else _sweep_of(body, trails.get(host))
        near = bodies.meeting(x - hw - across, y - hh - up, x + hw + across, y + hh + up)
        if not near and not area.inside:
            continue

        inside, entering = [], []
        before = set(area.inside)
        for _left, _bottom, _right, _top, other, there, its in near:
            if other in (entity, host):
                continue
            across, up = hw + its.width / 2, hh + its.height / 2
            is_in = abs(there.x - x) < across - TOUCH and abs(there.y - y) < up - TOUCH
            if is_in:
                inside.append(other)
            if other not in before:
                box = Piece(x - across, y - up, x + across, y + up)
                time = _meeting_time(box, there, (its, trails.get(other)), (body, trails.get(host)))
                if is_in or time is not None:
                    entering.append((1.0 if time is None else time, other))
        if entering or inside != area.inside:
            area.inside = inside
            _tell(world, entity, before, [other for _, other in sorted(entering)], set(inside))


def _tell(
    world: World, entity: Entity, before: set[Entity], entering: list[Entity], now: set[Entity]
) -> None:
    while world.has(entity, Owner) and not world.machines(entity):
        owner = world.get(entity, Owner)
        if (owner.state and world.has(entity, Position)) or owner.entity == entity:
            break  # it lasts for a state or a room, and is no child
        entity = owner.entity
    for other in sorted(before - now):
        world.send(entity, Exited(other))
    for other in entering:
        world.send(entity, Entered(other))
        if other not in now:
            world.send(entity, Exited(other))


def _host_of(world: World, entity: Entity) -> tuple[Any, ...]:
    host = Space.of(world).host(entity)
    kinds = Position, Body, Facing, Heading
    return host, *(world.get(host, kind) if world.has(host, kind) else None for kind in kinds)


def _centre(
    entity: Entity, area: Area, at: Position, facing: Facing | None, heading: Heading | None
) -> Point:
    try:
        dx, dy = area.offset
        if heading is not None and (dx or dy):
            cos, sin = (round(f(math.radians(heading.degrees)), 15) for f in (math.cos, math.sin))
            dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
        elif facing is not None and facing.direction < 0:
            dx = -dx
        x, y = at.x + dx, at.y + dy
        has_size = SMALLEST <= area.width <= LARGEST and SMALLEST <= area.height <= LARGEST
        if has_size and -HUGE < x < HUGE and -HUGE < y < HUGE:
            return x, y
    except (TypeError, ValueError, OverflowError):
        pass
    raise bad_number(entity, area, at, heading, facing)


def _swept_bodies(world: World, kind: type, trails: Trails) -> SpatialHash:
    items = []
    for other, at, body, _ in world.query(Position, Body, kind):
        across, up = _sweep_of(body, trails.get(other))
        x, y, across, up = at.x, at.y, body.width / 2 + across, body.height / 2 + up
        items.append((x - across, y - up, x + across, y + up, other, at, body))
    return SpatialHash(items)


def _sweep_of(body: Body, trail: list[Point] | None) -> Point:
    """How far across, and how far up or down, it has been in this tick from where it is now."""
    if not trail:
        return abs(body.moved_x), abs(body.moved_y)
    x, y = trail[-1]
    return max(abs(each[0] - x) for each in trail), max(abs(each[1] - y) for each in trail)


Motion = tuple[Body | None, list[Point] | None]


def _meeting_time(box: Piece, at: Position, its: Motion, areas: Motion) -> float | None:
    """When in this tick a point was first in a box. Both are given where they ended."""
    if not its[1] and not areas[1]:  # both went straight
        dx, dy = (its[0].moved_x, its[0].moved_y) if its[0] else (0, 0)
        dx, dy = (dx - areas[0].moved_x, dy - areas[0].moved_y) if areas[0] else (dx, dy)
        hit = sweep(box, at.x - dx, at.y - dy, -TOUCH, -TOUCH, dx, dy)
        return max(hit.time, 0) if hit else None
    own, other = _timed(*its), _timed(*areas)
    times = sorted({*own[0], *other[0]})
    places = [complex(at.x, at.y) + _place(*own, time) - _place(*other, time) for time in times]
    for (start, end), (a, b) in zip(pairwise(times), pairwise(places)):
        if hit := sweep(box, a.real, a.imag, -TOUCH, -TOUCH, (b - a).real, (b - a).imag):
            return start + max(hit.time, 0) * (end - start)
    return None


def _timed(body: Body | None, trail: list[Point] | None) -> tuple[list[float], list[complex]]:
    """Times from 0 to 1, and where it was at each, counted from where it ended."""
    if not trail:
        return [0, 1], [-complex(body.moved_x, body.moved_y) if body else 0, 0]
    places = [complex(*point) - complex(*trail[-1]) for point in dict.fromkeys(trail[:-1])] + [0]
    lengths = list(accumulate((abs(b - a) for a, b in pairwise(places)), initial=0.0))
    return [length / lengths[-1] for length in lengths], places


def _place(times: list[float], places: list[complex], time: float) -> complex:
    at = bisect_left(times, time)
    if times[at] == time:
        return places[at]
    part = (time - times[at - 1]) / (times[at] - times[at - 1])
    return places[at - 1] + (places[at] - places[at - 1]) * part
