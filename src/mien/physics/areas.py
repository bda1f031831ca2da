"""The system that tells each Area what has come into it and left it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mien import Derived, Entity, Owner, Query, World, required_by
from mien.checks import HUGE, LARGEST, SMALLEST, explain
from mien.maths import Point, direction, length
from mien.physics.components import Area, Body, Entered, Exited
from mien.physics.space import Space
from mien.physics.spatial_hash import Item, SpatialHash
from mien.physics.trails import Trails, meeting_time, sweep_of
from mien.scene import Facing, Heading, Position
from mien.scene.owners import with_owners
from mien.terrain.geometry import TOUCH, Piece


class Touch(NamedTuple):
    """Touches are sorted by these fields. Ids come last, so that an older fighter has no edge."""

    #: When in the tick, from 0 to 1. It is -1 for one that has left.
    time: float
    gap: float
    places: tuple[float, ...]
    area: Entity
    other: Entity
    is_exit: bool


class Swings(Derived):
    """Empties an Area when its state begins again, so that the next swing hits the same enemy.

    When a state's Area takes another's place, the overlaps of the old one end. `add` keeps them.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._kept: dict[Entity, list[Entity]] = {e: area.inside for e, area in world.query(Area)}
        world.watch(Area, self._begin, self._end)
        self._kept.clear()  # which `_begin` has not done, if it is a load that brought them

    def _begin(self, entity: Entity, area: Area) -> None:
        if not self.world.restoring:
            area.inside = [*self._kept.pop(entity, ())]

    def _end(self, entity: Entity, area: Area) -> None:
        world = self.world
        if world.adding:
            self._kept[entity] = area.inside
        elif not world.restoring and world.exists(entity) and world.has(entity, Area):
            for other in area.inside:
                world.send(hearer_of(world, entity), Exited(other))


@required_by(Area)
def sense_bodies(
    areas: Query[Area, Position | None, Body | None, Facing | None, Heading | None],
    world: World,
    trails: Trails,
    _: Swings,
) -> None:
    sensed: dict[type | None, SpatialHash] = {None: SpatialHash([])}
    touches: list[Touch] = []
    for row in areas:
        entity, area = row[:2]
        kind = area.senses
        if not isinstance(kind, type | None):
            raise explain(entity, area)
        if kind not in sensed:
            sensed[kind] = SpatialHash([*_sensed(world, area.senses, trails)])
        own = _item(world, trails, *row)
        near = sensed[kind].meeting(*own[:4])
        if near or area.inside:
            touches += _touches(area, own, near, trails)
    if touches:
        world.send_all(
            (hearer_of(world, it.area), Exited(it.other) if it.is_exit else Entered(it.other))
            for it in sorted(touches)
        )


def hearer_of(world: World, entity: Entity) -> Entity:
    """Who gets the events for an entity: itself, or if it is a child with no machine, its owner."""
    while world.has(entity, Owner) and not world.machines(entity):
        owner = world.get(entity, Owner)
        if (owner.state and world.has(entity, Position)) or owner.entity == entity:
            break  # it lasts for a state or a room, and is no child
        entity = owner.entity
    return entity


def _touches(area: Area, own: Item, near: list[Item], trails: Trails) -> Iterator[Touch]:
    """Brings `area.inside` up to date."""
    entity, x, y, hw, hh, host, body = own[4:]
    inside, before = [], set(area.inside)
    for _, _, _, _, other, its_x, its_y, its_hw, its_hh, its_host, its_body in near:
        if its_host == host:
            continue
        across, up = hw + its_hw, hh + its_hh
        is_in = abs(its_x - x) < across - TOUCH and abs(its_y - y) < up - TOUCH
        if is_in:
            inside.append(other)
        if other not in before:
            box = Piece(x - across, y - up, x + across, y + up)
            motions = (its_body, trails.get(its_host)), (body, trails.get(host))
            time = meeting_time(box, its_x, its_y, *motions)
            if is_in or time is not None:
                order = 1.0 if time is None else time, length(its_x - x, its_y - y)
                yield Touch(*order, (x, y, its_x, its_y), entity, other, False)
                if not is_in:  # it has gone right through
                    yield Touch(*order, (x, y, its_x, its_y), entity, other, True)
    if inside != area.inside:
        area.inside = inside
        yield from (Touch(-1, 0, (x, y), entity, it, True) for it in before.difference(inside))


def _sensed(world: World, kind: Any, trails: Trails) -> Iterator[Item]:
    """Each that has such a component: by its Body, or else its Area, or else as a point."""
    for other, at, body, _ in world.query(Position, Body, kind):
        x, y, hw, hh = at.x, at.y, body.width / 2, body.height / 2
        across, up = sweep_of(body, trails.get(other))
        across, up = across + hw, up + hh
        yield x - across, y - up, x + across, y + up, other, x, y, hw, hh, other, body
    if kind is not Body:
        kinds = Area | None, Position | None, Facing | None, Heading | None
        for other, _, area, at, facing, heading in world.query(kind, *kinds, without=[Body]):
            if at or any(world.has(each, Position) for each in with_owners(world, other)):
                yield _item(world, trails, other, area, at, None, facing, heading)


def _item(
    world: World,
    trails: Trails,
    entity: Entity,
    area: Area | None,
    at: Position | None,
    body: Body | None,
    facing: Facing | None,
    heading: Heading | None,
) -> Item:
    """All that it has covered in this tick; its centre and half size now; and what moves it."""
    host = entity
    if at is None:
        host = Space.of(world).host(entity)
        at, body = world.get(host, Position), world.try_get(host, Body)
        facing = facing or world.try_get(host, Facing)
        heading = heading or world.try_get(host, Heading)
    x, y = _centre(entity, area, at, facing, heading)
    hw, hh = (0, 0) if area is None else (area.width / 2, area.height / 2)
    across, up = (0, 0) if body is None else sweep_of(body, trails.get(host))
    across, up = across + hw, up + hh
    return x - across, y - up, x + across, y + up, entity, x, y, hw, hh, host, body


def _centre(
    entity: Entity, area: Area | None, at: Position, facing: Facing | None, heading: Heading | None
) -> Point:
    try:
        dx, dy = (0, 0) if area is None else area.offset
        if heading is not None and (dx or dy):
            cos, sin = direction(heading.degrees)
            dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
        elif facing is not None and facing.direction < 0:
            dx = -dx
        x, y = at.x + dx, at.y + dy
        has_size = area is None or (
            SMALLEST <= area.width <= LARGEST and SMALLEST <= area.height <= LARGEST
        )
        if has_size and -HUGE < x < HUGE and -HUGE < y < HUGE:
            return x, y
    except (TypeError, ValueError, OverflowError):
        pass
    raise explain(entity, area, at, heading, facing)
