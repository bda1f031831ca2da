"""The system that finds what each `Sight` sees."""

import math
from collections import defaultdict
from collections.abc import Iterator
from math import nextafter, sqrt
from typing import Annotated, Any

import numpy as np

from mien import Entity, MienError, Query, Without, World, maths, required_by
from mien.behaviours.common import missing
from mien.behaviours.many_seers import UNSURE, Seers, nearest_in_sight
from mien.behaviours.nearest import LEAF, Tree
from mien.behaviours.shadows import Walls, outside_cone
from mien.behaviours.sight import Sight, Target
from mien.checks import HUGE, VALUE_ERRORS, check, explain
from mien.maths import Point
from mien.physics import Space
from mien.scene import Facing, Heading, Position
from mien.terrain.arrays import checked, floats, packer, unpacked

#: Trying more shadows than this takes longer than a ray.
MOST_SHADOWS = 12
#: For up to this many seers with no cone, and this many targets, a plain loop is the quickest.
PLAIN_SEERS, PLAIN_TARGETS = 500, 4
#: From this many other seers on, numpy is quicker, as long as there are few enough targets.
MANY, FEW_TARGETS = 40, 64
#: The points and the box of a crowd of none.
_NONE: tuple[list[Any], tuple[float, ...]] = [], (0.0, 0.0, 0.0, 0.0)


@required_by(Sight, Target)
def look(
    seers: Query[Sight, Position | None, Target | None, Facing | None, Heading | None],
    blind: Annotated[Query[Target], Without(Sight)],
    world: World,
    space: Space,
) -> None:
    there: set[Entity | None] = {None}
    for _, unused in blind:  # it may have a child that sees
        _lose(world, unused, there)
    rows: list[Any] = list(seers)
    looks = _Looks(world, space, there)
    if len(rows) <= PLAIN_SEERS:
        rows = looks.look_plainly(rows)
    if len(rows) >= MANY:
        looks.look_together(rows)
    else:
        for row in rows:
            looks.look_alone(row)


class _Looks:
    """One tick of all seers."""

    def __init__(self, world: World, space: Space, there: set[Entity | None]) -> None:
        self._world, self._space, self._there = world, space, there
        self._crowds: dict[type, Tree | None] = {}
        self._walls = Walls(world)

    def look_plainly(self, rows: list[Any]) -> list[Any]:
        """The usual case, of one that sees all round and has few to look for. Returns the rest."""
        space, there, others = self._space, self._there, []
        is_blocked = space.ray_test()
        kind: object = object()
        for row in rows:
            entity, sight, at, target, _, _ = row
            try:
                if sight.senses is not kind:  # most are like the one before
                    crowd, kind = self._crowd(sight.senses), sight.senses
                    points, box = (crowd.points, crowd.box) if crowd else _NONE
                    left, bottom, right, top = box
                    are_many = len(points) > PLAIN_TARGETS
                x, y, reach = at.x, at.y, sight.reach + 0.0  # two floats compare the quickest
                if (are_many or target is None or sight.angle != 360) or not (
                    reach >= 0.0 and x * x + y * y + reach < HUGE
                ):
                    others.append(row)
                    continue
            except (AttributeError, *VALUE_ERRORS):  # a child has no Position, or a value is bad
                others.append(row)
                continue
            seen = None
            if (
                left - x <= reach
                and x - right <= reach
                and bottom - y <= reach
                and y - top <= reach
            ):
                for to_x, to_y, other in points:  # in order of id, which settles a tie
                    dx, dy = to_x - x, to_y - y
                    far = sqrt(dx * dx + dy * dy)
                    if far > reach or other == entity:
                        continue
                    if (wall := is_blocked(x, y, to_x, to_y)) is None:
                        wall = space.raycast((x, y), (to_x, to_y), (entity, other)) is not None
                    if not wall:
                        seen, reach = (other, (to_x, to_y)), nextafter(far, -1.0)
            if seen is not None:
                (target.entity, target.last_seen), target.visible = seen, True
            elif target.visible or (target.entity is not None and target.entity not in there):
                _lose(self._world, target, there)
        return others

    def look_together(self, rows: list[Any]) -> None:
        try:
            found, sightings = self._find_all(rows)
        except VALUE_ERRORS:  # each looks alone, and the one with the bad value explains it
            found, sightings = [UNSURE] * len(rows), []
        there = self._there
        for row, place in zip(rows, found):
            target = row[3]
            if place >= 0:
                target.entity, target.last_seen = sightings[place]
                target.visible = True
            elif place == UNSURE:
                self.look_alone(row)
            elif target.visible or target.entity not in there:
                _lose(self._world, target, there)

    def _find_all(self, rows: list[Any]) -> tuple[list[int], list[tuple[Entity, Point]]]:
        """For each row, `NOBODY`, `UNSURE` or a place in the second list, of whom it sees where."""
        found, sightings = np.full(len(rows), UNSURE), list[tuple[Entity, Point]]()
        for kind, numbers, seers in _by_kind(rows):
            crowd = self._crowd(kind)
            if crowd and len(crowd.points) <= FEW_TARGETS:
                seen = nearest_in_sight(seers, crowd.points, self._space)
                found[numbers] = np.where(seen < 0, seen, seen + len(sightings))
                sightings += [(entity, (x, y)) for x, y, entity in crowd.points]
        return found.tolist(), sightings

    def look_alone(self, row: tuple[Any, ...]) -> None:
        world, (entity, sight) = self._world, row[:2]
        host, at, target, facing, heading = _eye_of(world, row)
        if target is None:
            raise missing(entity, sight, Target)
        try:
            if not (0 <= sight.reach < HUGE and -HUGE < at.x < HUGE and -HUGE < at.y < HUGE):
                raise explain(entity, sight, at)
            ahead = 0.0 if sight.angle == 360 else _ahead(entity, sight, facing, heading)
            crowd = self._crowd(sight.senses)
        except VALUE_ERRORS:
            check(entity, sight, *row[2:])  # its own, and then those that a child borrows
            check(host, at, facing, heading)
            raise
        if crowd and (seen := self._nearest(crowd, host, (at.x, at.y), sight, ahead)):
            target.entity, target.last_seen = seen
            target.visible = True
        elif host == entity or world.has(entity, Target):
            _lose(world, target, self._there)

    def _nearest(
        self, crowd: Tree, host: Entity, eye: Point, sight: Sight, ahead: float
    ) -> tuple[Entity, Point] | None:
        is_large = len(crowd.points) > LEAF  # or rays are cheaper than shadows
        shadows = outside_cone(ahead, sight.angle) if is_large else []
        for other, place in crowd.outward(eye, sight.reach, shadows):
            if other == host or (sight.angle < 360 and _aside(eye, place, ahead) > sight.angle / 2):
                continue
            if not (hit := self._space.raycast(eye, place, (host, other))):
                return other, place
            if is_large and len(shadows) < MOST_SHADOWS:
                shadow = self._walls.shadow(eye, hit, crowd.box)
                if shadow and shadow not in shadows:
                    shadows.append(shadow)
        return None

    def _crowd(self, kind: type) -> Tree | None:
        if kind not in self._crowds:
            if not isinstance(kind, type):
                raise TypeError
            self._crowds[kind] = _crowd(self._world, kind)
        return self._crowds[kind]


def _eye_of(world: World, row: tuple[Any, ...]) -> tuple[Any, ...]:
    """Who a Sight is on, with the Position, Target, Facing and Heading that a child may borrow."""
    entity, _, *parts = row
    if parts[0] is not None:
        return entity, *parts
    host, kinds = Space.of(world).host(entity), (Position, Target, Facing, Heading)
    return host, *(part or world.try_get(host, kind) for part, kind in zip(parts, kinds))


def _lose(world: World, target: Target, there: set[Entity | None]) -> None:
    """`there` has the entities that are known to exist."""
    target.visible = False
    if target.entity is not None and target.entity not in there:
        if world.exists(target.entity):
            there.add(target.entity)
        else:
            target.entity = None


def _by_kind(rows: list[Any]) -> Iterator[tuple[type, list[int] | slice, Seers]]:
    """Each class that is looked for, the numbers of the rows that look for it, and those seers."""
    first, pack = rows[0][1].senses, packer(3)
    records = [
        pack(at.x, at.y, sight.reach)
        for _, sight, at, target, _, _ in rows
        if sight.senses is first and sight.angle == 360 and at is not None and target is not None
    ]
    if len(records) == len(rows):
        yield first, slice(None), _seers(rows, records)
        return
    numbers = defaultdict[type, list[int]](list)
    for number, (_, sight, at, target, _, _) in enumerate(rows):
        if at is not None and target is not None:  # a child looks alone, as it may borrow those
            numbers[sight.senses].append(number)
    for kind, own in numbers.items():
        alike = [rows[number] for number in own]
        records = [pack(at.x, at.y, sight.reach) for _, sight, at, _, _, _ in alike]
        yield kind, own, _with_cones(_seers(alike, records))


def _seers(rows: list[Any], records: list[bytes]) -> Seers:
    x, y, reach = checked(unpacked(3, records))
    return Seers(rows, x, y, checked(reach, least=0))


def _with_cones(seers: Seers) -> Seers:
    angles = [row[1].angle for row in seers.rows]
    if angles.count(360) == len(angles):
        return seers
    aheads = [
        0.0 if sight.angle == 360 else _ahead(entity, sight, facing, heading)
        for entity, sight, _, _, facing, heading in seers.rows
    ]
    return seers._replace(ahead=floats(aheads), cone=floats(angles))


def _ahead(entity: Entity, sight: Sight, facing: Facing | None, heading: Heading | None) -> float:
    """The way that a cone points. Whole turns are left out, as they would swamp a small angle."""
    if not (heading or facing):
        raise MienError(
            f"Entity {entity}'s Sight has an angle, so it needs a Heading() or a Facing()."
        )
    if 0 <= sight.angle < HUGE:
        if heading and -HUGE < heading.degrees < HUGE:
            return math.fmod(heading.degrees, 360)
        if facing and not heading and -HUGE < facing.direction < HUGE:
            return 180 if facing.direction < 0 else 0
    raise explain(entity, sight, heading, facing)


def _aside(eye: Point, place: Point, ahead: float) -> float:
    """The degrees between straight ahead and a place."""
    degrees = maths.angle(place[0] - eye[0], place[1] - eye[1])
    return 0 if place == eye else round(abs((degrees - ahead + 180) % 360 - 180), 9)


def _crowd(world: World, kind: type) -> Tree | None:
    rows: list[Any] = world.query(Position, kind)
    points = []
    for entity, at, _ in rows:
        try:
            if not (-HUGE < at.x < HUGE and -HUGE < at.y < HUGE):
                raise explain(entity, at)
        except (TypeError, ValueError):
            raise explain(entity, at) from None
        points.append((at.x, at.y, entity))
    return Tree(points) if points else None
