"""The system that slows bodies down."""

from mien import Query, World, required_by
from mien.checks import HUGE, explain
from mien.maths import exp
from mien.physics.components import Body, Friction, Gravity

#: A speed below this becomes 0, or the body would creep for ever.
CREEP = 1.0


@required_by(Friction)
def slow_bodies(bodies: Query[Friction, Body, Gravity | None], world: World) -> None:
    rate: object = None
    for row in bodies:
        friction, body = row[1], row[2]
        try:
            if friction.rate is not rate or rate is None:  # most have the same as the one before
                if not 0 <= (rate := friction.rate) < HUGE:
                    raise explain(row[0], friction)
                kept = None
            if (body.vx or body.vy) and rate:
                kept = kept or exp(-friction.rate * world.dt)
                body.vx = 0.0 if abs(body.vx) < CREEP else body.vx * kept
                if row[3] is None:
                    body.vy = 0.0 if abs(body.vy) < CREEP else body.vy * kept
        except (TypeError, OverflowError):
            raise explain(row[0], friction, body) from None
