"""The box round all that an Area or a Body has covered in a tick: one by one, or as an array."""

from typing import Any

import numpy as np

from mien import Entity, Owner, World
from mien.checks import HUGE, LARGEST, SMALLEST, explain
from mien.maths import Point, direction
from mien.physics.components import Area, Body
from mien.physics.space import Space
from mien.physics.trails import Trails, covered
from mien.scene import Facing, Heading, Position
from mien.terrain.arrays import floats
from mien.terrain.cells import Array

#: The box's left, bottom, right and top; the entity; its centre and half size now; and the entity
#: and the Body that move it.
Sweep = tuple[float, float, float, float, Entity, float, float, float, float, Entity, Body | None]
#: An entity, its Area, and its own Position, Body, Facing, Heading and Owner. Any can be None.
AreaRow = tuple[Any, ...]
#: An entity, its Position and Body, and the component that it is sensed by.
BodyRow = tuple[Entity, Position, Body, Any]
#: The nearest owner of a child that has a Position, and what the child can borrow from it.
Host = tuple[Entity, Position, Body | None, Facing | None, Heading | None]

#: Up to this many children are quicker to look up one by one.
FEW_CHILDREN = 100
_STILL = Body(1, 1)


class Sweeps:
    """For one tick."""

    def __init__(self, world: World, trails: Trails) -> None:
        self._world, self._trails = world, trails
        #: Kept since a hurtbox is asked for twice: as an Area, and as something to sense.
        self._of_areas: dict[Entity, Sweep] = {}
        #: Every entity with a Position, if there are so many children that it pays to list them.
        self._hosts: dict[Entity, Host] = {}

    def of_body(self, row: BodyRow) -> Sweep:
        entity, at, body, _ = row
        x, y, hw, hh = at.x, at.y, body.width / 2, body.height / 2
        left, bottom, right, top = covered(x, y, hw, hh, body, self._trails.get(entity))
        return left, bottom, right, top, entity, x, y, hw, hh, entity, body

    def of_area(self, row: AreaRow) -> Sweep:
        """With no Area, it is a point. A child makes do with its owner's components."""
        entity, area, at, body, facing, heading, owner = row
        if known := self._of_areas.get(entity):
            return known
        host = entity
        if at is None:
            found = owner and self._hosts.get(owner.entity)
            host, at, body, its_facing, its_heading = found or self._host_of(entity, owner)
            facing, heading = facing or its_facing, heading or its_heading
        x, y = _centre(entity, area, at, facing, heading)
        hw, hh = (0, 0) if area is None else (area.width / 2, area.height / 2)
        left, bottom, right, top = covered(x, y, hw, hh, body, self._trails.get(host))
        sweep = left, bottom, right, top, entity, x, y, hw, hh, host, body
        self._of_areas[entity] = sweep
        return sweep

    def _host_of(self, child: Entity, owner: Owner | None) -> Host:
        world, get = self._world, self._world.try_get
        if owner and (at := get(owner.entity, Position)):
            host = owner.entity
        else:
            host = Space.of(world).host(child)
            at = world.get(host, Position)
        return host, at, get(host, Body), get(host, Facing), get(host, Heading)

    def body_boxes(self, rows: list[BodyRow]) -> tuple[list[BodyRow], Array]:
        """The rows in a new order, and their boxes. Only a body with a trail needs `of_body`."""
        plain, rest = rows, []
        if trails := self._trails:
            plain = [row for row in rows if row[0] not in trails]
            rest = [row for row in rows if row[0] in trails]
        bodies = [row[2] for row in plain]
        boxes = _boxes([row[1] for row in plain], bodies, bodies)
        return plain + rest, _joined(boxes, [*map(self.of_body, rest)])

    def area_boxes(self, rows: list[AreaRow]) -> tuple[list[AreaRow], Array]:
        """The same. An Area that is centred on its own Position needs no `of_area`."""
        plain, rest, trails = [], [], self._trails
        for row in rows:
            offset = row[1] and row[1].offset
            # An offset can be an array, which `==` would not give one answer for.
            if row[2] and type(offset) is tuple and offset == (0.0, 0.0) and row[0] not in trails:
                plain.append(row)
            else:
                rest.append(row)
        if not self._hosts and sum(row[2] is None for row in rest) > FEW_CHILDREN:
            hosts = self._world.query(Position, Body | None, Facing | None, Heading | None)
            self._hosts = {host[0]: host for host in hosts}
        floats([row[4].direction for row in plain if row[4]])  # only to refuse a bad Facing
        areas, bodies = [row[1] for row in plain], [row[3] or _STILL for row in plain]
        boxes = _boxes([row[2] for row in plain], areas, bodies)
        return plain + rest, _joined(boxes, [*map(self.of_area, rest)])


def _boxes(places: list[Position], shapes: list[Any], bodies: list[Body]) -> Array:
    """As `covered`, for those that went straight. It raises ValueError for a bad value."""
    if not places:
        return np.empty((4, 0))
    centre = np.array([floats([at.x for at in places]), floats([at.y for at in places])])
    sides = [shape.width for shape in shapes], [shape.height for shape in shapes]
    half = np.array([floats(side, SMALLEST, LARGEST) for side in sides]) / 2
    moves = [body.moved_x for body in bodies], [body.moved_y for body in bodies]
    moved = np.array([floats(move) for move in moves])
    low, high = centre - half - np.maximum(moved, 0), centre + half - np.minimum(moved, 0)
    return np.concatenate([low, high])


def _joined(boxes: Array, sweeps: list[Sweep]) -> Array:
    if not sweeps:
        return boxes
    return np.hstack([boxes, [floats([sweep[side] for sweep in sweeps]) for side in range(4)]])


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
