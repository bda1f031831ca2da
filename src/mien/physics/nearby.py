"""For each Area, what came near enough in this tick that it may have been touched."""

from collections import defaultdict
from contextlib import suppress
from itertools import compress, count
from typing import Any

import numpy as np

from mien import Owner, World
from mien.physics.components import Area, Body
from mien.physics.overlaps import overlaps
from mien.physics.sweeps import BAD_VALUE, AreaRow, BodyRow, Sweep, Sweeps
from mien.scene import Facing, Heading, Position
from mien.scene.owners import with_owners

#: Up to this many areas and things to sense, together, are quicker without numpy.
FEW = 64
_AREA_ROW = Area | None, Position | None, Body | None, Facing | None, Heading | None, Owner | None

#: An Area, its own sweep, and the sweeps that meet that, in no fixed order.
Nearby = tuple[Area, Sweep, list[Sweep]]


def nearby(world: World, sweeps: Sweeps, rows: list[AreaRow], kind: Any) -> list[Nearby]:
    """For areas that all sense one class. Those with nothing near or inside are left out."""
    bodies = [] if kind is None else world.query(Position, Body, kind)
    bodiless = [] if kind in (None, Body) else _bodiless(world, kind)
    if len(rows) + len(bodies) + len(bodiless) > FEW:
        with suppress(*BAD_VALUE):  # which is named below
            return _all_at_once(sweeps, rows, bodies, bodiless)
    sensed = [*map(sweeps.of_body, bodies), *map(sweeps.of_area, bodiless)]
    found = []
    for row in rows:
        own, near = sweeps.of_area(row), []
        left, bottom, right, top = own[:4]
        for it in sensed:
            if it[0] <= right and it[2] >= left and it[1] <= top and it[3] >= bottom:
                near.append(it)
        if near or row[1].inside:
            found.append((row[1], own, near))
    return found


def _bodiless(world: World, kind: Any) -> list[AreaRow]:
    """Those with no Body are sensed by their Area, or else as a point, if they are anywhere."""
    return [
        row[:-1]
        for row in world.query(*_AREA_ROW, kind, without=[Body])
        if row[1]  # whose lack of a place is an error
        or row[2]
        or any(world.has(each, Position) for each in with_owners(world, row[0]))
    ]


def _all_at_once(
    sweeps: Sweeps, rows: list[AreaRow], bodies: list[BodyRow], bodiless: list[AreaRow]
) -> list[Nearby]:
    """numpy finds the pairs, so that only those who are in one need a sweep."""
    boxes, sensed_boxes = sweeps.area_boxes(rows), sweeps.body_boxes(bodies)
    if bodiless:
        sensed_boxes = np.hstack([sensed_boxes, sweeps.area_boxes(bodiless)])
    near: dict[int, list[Sweep]] = defaultdict(list)
    near.update({one: [] for one in compress(count(), [row[1].inside for row in rows])})
    sensed: dict[int, Sweep] = {}
    for ones, others in overlaps(boxes, sensed_boxes):
        for one, other in zip(ones.tolist(), others.tolist()):
            if other not in sensed:
                if other < len(bodies):
                    sensed[other] = sweeps.of_body(bodies[other])
                else:
                    sensed[other] = sweeps.of_area(bodiless[other - len(bodies)])
            near[one].append(sensed[other])
    return [(rows[one][1], sweeps.of_area(rows[one]), each) for one, each in near.items()]
