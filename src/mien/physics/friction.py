"""The system that slows bodies down."""

from mien import Query, World, required_by
from mien.checks import HUGE, explain
from mien.maths import exp
from mien.physics.components import Body, Friction, Gravity

#: A speed below this becomes 0, or the body would creep for ever.
CREEP = 1.0


@required_by(Friction)
def slow_bodies(bodies: Query[Friction, Body, Gravity | None], world: World) -> None:
    dt = world.dt
    for entity, friction, body, gravity in bodies:
        try:
            if not 0 <= friction.rate < HUGE:
                raise explain(entity, friction)
            if (body.vx or body.vy) and friction.rate:
                kept = exp(-friction.rate * dt)
                body.vx = 0.0 if abs(body.vx) < CREEP else body.vx * kept
                if gravity is None:
                    body.vy = 0.0 if abs(body.vy) < CREEP else body.vy * kept
        except (TypeError, OverflowError):
            raise explain(entity, friction, body) from None
