"""The usual case of seeing, with numpy: many entities that look for one of a few."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mien import Entity
from mien.physics import Space
from mien.terrain.cells import Array

#: In place of the target that a seer has found.
NOBODY, UNSURE = -1, -2
#: In degrees. numpy's angles differ between computers, so they decide nothing this near an edge.
MARGIN = 1e-6
#: Past this many rays for each seer, the k-d tree's shadows are cheaper.
MOST_RAYS = 6


class Seers(NamedTuple):
    #: A query's, so each begins with the entity, and they are in its order.
    rows: list[Any]
    x: Array
    y: Array
    reach: Array
    #: The way that each looks, and its cone's angle. They are None if all see all round.
    ahead: Array | None = None
    cone: Array | None = None


def nearest_in_sight(
    seers: Seers, targets: Sequence[tuple[float, float, Entity]], space: Space
) -> Array:
    """For each seer, the place in `targets` of the one that it sees, or `NOBODY` or `UNSURE`.

    `targets` are in order of id, which settles a tie.
    """
    rows, x, y, reach = seers[:4]
    to_x, to_y, _ = np.array(targets, float).T
    # These have a row for each target, and a column for each seer.
    dx, dy = to_x[:, None] - x, to_y[:, None] - y
    far = np.sqrt(dx * dx + dy * dy)
    may_see = far <= reach
    for place, (_, _, entity) in enumerate(targets):  # none sees itself
        number = bisect_left(rows, (entity,))
        if number < len(rows) and rows[number][0] == entity:
            may_see[place, number] = False
    unsure = [] if seers.cone is None else [_keep_to_cones(seers, may_see, dx, dy)]

    def are_blocked(target: Array, seer: Array) -> Array:
        def ends(ray: int) -> tuple[Entity, Entity]:
            return rows[seer[ray]][0], targets[target[ray]][2]

        return space.are_blocked((x[seer], y[seer]), (to_x[target], to_y[target]), ends)

    def nearest(seer: Array) -> Array:
        places: Array = np.where(may_see, far, np.inf).take(seer, axis=1).argmin(axis=0)
        return places

    # Most see the nearest. Only those that do not cast rays at all the rest.
    found, has_choice = np.full(len(rows), NOBODY), len(targets) > 1
    if has_choice:
        target = nearest(seer := may_see.any(axis=0).nonzero()[0])
    else:
        target, seer = may_see.nonzero()
    is_blocked = are_blocked(target, seer)
    found[seer] = np.where(is_blocked, NOBODY, target)
    if has_choice and len(blocked := seer[is_blocked]):
        may_see[target[is_blocked], blocked] = False
        target, place = may_see[:, blocked].nonzero()
        if len(target) > MOST_RAYS * len(rows):
            unsure.append(blocked)
        elif len(target):
            may_see[target, blocked[place]] = ~are_blocked(target, blocked[place])
            seer = blocked[may_see[:, blocked].any(axis=0)]
            found[seer] = nearest(seer)
    for seer in unsure:
        found[seer] = UNSURE
    return found


def _keep_to_cones(seers: Seers, may_see: Array, dx: Array, dy: Array) -> Array:
    """Clears `may_see` outside each cone. Returns those with a target too near an edge to say."""
    assert seers.ahead is not None and seers.cone is not None
    target, seer = (may_see & (seers.cone < 360)).nonzero()
    dx, dy = dx[target, seer], dy[target, seer]
    degrees = np.degrees(np.arctan2(dy, dx))
    outside = abs((degrees - seers.ahead[seer] + 180) % 360 - 180) - seers.cone[seer] / 2
    may_see[target, seer] = outside <= 0
    unsure: Array = seer[(abs(outside) < MARGIN) | (dx * dx + dy * dy == 0)]
    return unsure
