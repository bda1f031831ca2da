"""The box round all that an Area or a Body has covered in a tick: one by one, or as an array."""

import struct
from bisect import bisect_left
from typing import Any

import numpy as np

from mien import Entity, Owner, World
from mien.checks import HUGE, LARGEST, SMALLEST, explain
from mien.maths import Point, direction
from mien.physics.components import Area, Body
from mien.physics.space import Space
from mien.physics.trails import Trails, covered
from mien.scene import Facing, Heading, Position
from mien.terrain.arrays import checked, columns, packer, unpacked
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

#: What the arrays raise, with no word of whose value it is.
BAD_VALUE = ValueError, struct.error
#: Up to this many children are quicker to look up one by one.
FEW_CHILDREN = 100
#: A centre, a size and a move. Most of the cost is in fetching them, so each is visited once.
_pack = packer(6)
#: Keeps the place of one that has a sweep.
_BLANK = _pack(0, 0, 1, 1, 0, 0)
#: Stands in for the Body of an Area that has none.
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

    def body_boxes(self, rows: list[BodyRow]) -> Array:
        """For rows that are in order of id. A bad value raises one of BAD_VALUE."""
        records = [
            _pack(at.x, at.y, body.width, body.height, body.moved_x, body.moved_y)
            for _, at, body, _ in rows
        ]
        return _boxes(records, {n: self.of_body(rows[n]) for n in self._with_trails(rows)})

    def area_boxes(self, rows: list[AreaRow]) -> Array:
        """The same. An Area that is centred on its own Position needs no `of_area`.

        One whose Facing holds no plain number does, so that a bad value is named.
        """
        records: list[bytes] = []
        rest, centred = self._with_trails(rows), (0.0, 0.0)
        for _, area, at, body, facing, _, _ in rows:
            if (
                area is not None
                and at is not None
                and (area.offset is centred or _is_zero(area.offset))
                and (facing is None or type(facing.direction) in (int, float))
            ):
                centred = area.offset  # most have the very same one as the one before
                if body is None:
                    body = _STILL
                records.append(
                    _pack(at.x, at.y, area.width, area.height, body.moved_x, body.moved_y)
                )
            else:
                rest.append(len(records))
                records.append(_BLANK)
        if not self._hosts and sum(rows[n][2] is None for n in rest) > FEW_CHILDREN:
            hosts = self._world.query(Position, Body | None, Facing | None, Heading | None)
            self._hosts = {host[0]: host for host in hosts}
        return _boxes(records, {n: self.of_area(rows[n]) for n in rest})

    def _with_trails(self, rows: list[Any]) -> list[int]:
        """The numbers of those that may not have gone straight."""
        places = ((bisect_left(rows, (entity,)), entity) for entity in self._trails)
        return [n for n, entity in places if n < len(rows) and rows[n][0] == entity]


def _is_zero(offset: object) -> bool:
    return type(offset) is tuple and offset == (0.0, 0.0)  # an array's `==` gives no one answer


def _boxes(records: list[bytes], sweeps: dict[int, Sweep]) -> Array:
    """As `covered`, for those that went straight. The others have sweeps, by their numbers."""
    fields = checked(unpacked(6, records))
    centre, half, moved = fields[:2], checked(fields[2:4], SMALLEST, LARGEST) / 2, fields[4:]
    low, high = centre - half - np.maximum(moved, 0), centre + half - np.minimum(moved, 0)
    boxes = np.concatenate([low, high])
    if sweeps:
        boxes[:, list(sweeps)] = checked(columns(4, (it[:4] for it in sweeps.values())))
    return boxes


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
