"""The usual case of seeing, with numpy: many entities that look for one of a few."""

from collections.abc import Sequence
from typing import NamedTuple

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
    ids: Array
    x: Array
    y: Array
    reach: Array
    #: The way that each looks, and its cone's angle. They are None if all see all round.
    ahead: Array | None
    cone: Array | None

    def only(self, which: Array | slice) -> "Seers":
        return Seers._make(None if each is None else each[which] for each in self)


def nearest_in_sight(
    seers: Seers, targets: Sequence[tuple[float, float, Entity]], space: Space
) -> Array:
    """For each seer, the place in `targets` of the one that it sees, or `NOBODY` or `UNSURE`.

    `targets` are in order of id, which settles a tie.
    """
    ids, x, y, reach = seers[:4]
    table = np.array(targets, float)
    # These have a row for each target, and a column for each seer.
    dx, dy = table[:, :1] - x, table[:, 1:2] - y
    far = np.sqrt(dx * dx + dy * dy)
    may_see = (far <= reach) & (table[:, 2:] != ids)
    found = np.full(len(ids), NOBODY)
    unsure: list[Array] = []
    if seers.ahead is not None and seers.cone is not None:
        target, seer = (may_see & (seers.cone < 360)).nonzero()
        degrees = np.degrees(np.arctan2(dy[target, seer], dx[target, seer]))
        outside = abs((degrees - seers.ahead[seer] + 180) % 360 - 180) - seers.cone[seer] / 2
        unsure.append(seer[(abs(outside) < MARGIN) | (far[target, seer] == 0)])
        may_see[target, seer] = outside <= 0

    def are_blocked(target: Array, seer: Array) -> Array:
        to_x, to_y, others = table[target].T
        return space.are_blocked((x[seer], y[seer]), (to_x, to_y), (ids[seer], others))

    def take_nearest(seer: Array) -> Array:
        nearest: Array = np.where(may_see[:, seer], far[:, seer], np.inf).argmin(axis=0)
        found[seer] = nearest
        return nearest

    # Most see the nearest. Only those that do not cast rays at all the rest.
    seer = may_see.any(axis=0).nonzero()[0]
    blocked = seer[are_blocked(take_nearest(seer), seer)]
    may_see[found[blocked], blocked] = False
    found[blocked] = NOBODY
    target, place = may_see[:, blocked].nonzero()
    if len(target) > MOST_RAYS * len(ids):
        unsure.append(blocked)
    elif len(target):
        may_see[target, blocked[place]] = ~are_blocked(target, blocked[place])
        take_nearest(blocked[may_see[:, blocked].any(axis=0)])
    for seer in unsure:
        found[seer] = UNSURE
    return found
