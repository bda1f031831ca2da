"""The system for those that have a `KeepApart`."""

import math

from mien import Query, World, required_by
from mien.behaviours.common import placed
from mien.behaviours.crowds import Crowd, KeepApart
from mien.behaviours.gaps import close_gaps
from mien.behaviours.goals import Chase, Flee, MoveTo, Patrol, Wander
from mien.behaviours.huddles import Huddle
from mien.behaviours.pace import Pace, factors_of
from mien.behaviours.path_lengths import PathLengths
from mien.behaviours.pushing import push_apart
from mien.behaviours.walking import GLANCE, Walker
from mien.checks import VALUE_ERRORS, check_rows
from mien.physics import Body, Gravity, Space
from mien.scene import Position


@required_by(KeepApart)
def keep_apart(
    rows: Query[
        KeepApart,
        Position | None,
        Body | None,
        Gravity | None,
        Chase | None,
        MoveTo | None,
        Patrol | None,
        Flee | None,
        Wander | None,
    ],
    paces: Query[Pace, KeepApart],
    world: World,
    space: Space,
    paths: PathLengths,
) -> None:
    looks_for_gaps = world.tick % math.ceil(GLANCE / world.dt) == 0
    for row in rows:
        if row[2] is None or row[3] is None:
            placed(*row[:4])
    if len(rows) > 1 or (len(rows) and looks_for_gaps):
        try:
            crowd = Crowd(list(rows), paths)
            if looks_for_gaps:
                close_gaps(crowd)
            if len(crowd.one):
                push_apart(Huddle(crowd, factors_of(paces)), world.dt, space)
        except VALUE_ERRORS:
            check_rows(rows, KeepApart, Position, Body, Walker)
            raise
