"""The system that moves bodies."""

from math import floor
from typing import Annotated

from mien import Entity, Query, Without, World, required_by
from mien.physics.areas import Trails
from mien.physics.checks import bad_number
from mien.physics.components import Body, Gravity, Solid, Squeezed
from mien.physics.mover import FEEL, STEP, Mover
from mien.physics.walls import Walls
from mien.scene import Position
from mien.terrain.checks import HUGE, LARGEST, SMALLEST
from mien.terrain.geometry import TOUCH


@required_by(Body, Gravity, Solid, name="physics.systems")
def move_bodies(
    solids: Query[Position, Body, Gravity | None, Solid],
    bodies: Annotated[Query[Position, Body, Gravity | None], Without(Solid)],
    world: World,
    walls: Walls,
    trails: Trails,
) -> None:
    """Solids go first, and then each other body gets out of their way and makes its own move."""
    trails.clear()
    for entity, at, body, gravity, _ in solids:
        body.vy, dx, dy = _intended(entity, at, body, gravity, world.dt)
        at.x, at.y, body.moved_x, body.moved_y = at.x + dx, at.y + dy, dx, dy
        body.dx = body.dy = 0.0
    walls.refresh()
    _move_all(bodies, world, walls, trails)


def _intended(
    entity: Entity, at: Position, body: Body, gravity: Gravity | None, dt: float
) -> tuple[float, float, float]:
    """Its new `vy`, and how far it means to go."""
    try:
        vy = body.vy
        if gravity is not None:
            vy -= gravity.pull * dt
            if gravity.max_fall is not None and not 0 <= gravity.max_fall < HUGE:
                raise bad_number(entity, gravity)
            if gravity.max_fall is not None and -HUGE < vy < -gravity.max_fall:
                vy = -gravity.max_fall
        dx, dy = body.vx * dt + body.dx, vy * dt + body.dy
        has_size = SMALLEST <= body.width <= LARGEST and SMALLEST <= body.height <= LARGEST
        is_near = -HUGE < at.x + dx < HUGE and -HUGE < at.y + dy < HUGE
        if has_size and is_near and -HUGE < body.wall < HUGE:
            return vy, dx, dy
    except (TypeError, OverflowError):
        pass
    raise bad_number(entity, at, body, gravity)


def _move_all(
    bodies: Query[Position, Body, Gravity | None], world: World, walls: Walls, trails: Trails
) -> None:
    """A short move among plain boxes is done here, several times as fast as a `Mover` does it."""
    dt, boxes_in, has_solids = world.dt, walls.patterns.boxes, walls.has_solids
    width, height = walls.terrain.cell_width, walls.terrain.cell_height
    step = height * STEP
    for entity, at, body, gravity in bodies:
        vy, dx, dy = _intended(entity, at, body, gravity, dt)
        x, y, hw, hh = at.x, at.y, body.width / 2, body.height / 2
        across, up = hw + abs(dx) + FEEL, hh + abs(dy) + step
        column, row = floor((x - across) / width), floor((y - up) / height)
        boxes = boxes_in(column, floor((x + across) / width), row, floor((y + up) / height))
        to_x, to_y, wall, ground, ceiling = x + dx, y + dy, 0, False, False
        # One that has come to rest feels for what stopped it.
        lean_x = 0.0 if dx else body.wall * FEEL
        lean_y = 0.0 if dy else (body.on_ceiling - body.on_floor) * FEEL
        is_plain = boxes is not None
        if has_solids and walls.solids(x - across, y - up, x + across, y + up):
            is_plain = False
        elif boxes:
            is_plain = not (dx and dy) or abs(dx) + abs(dy) <= (hw if hw < hh else hh)
            zero_x, zero_y = column * width, row * height  # which the boxes are counted from
            feet, head = y - zero_y - hh + TOUCH, y - zero_y + hh - TOUCH
            for left, bottom, right, top in boxes:
                if top > feet and bottom < head:
                    left, right = zero_x + left - hw, zero_x + right + hw
                    if x - TOUCH <= left:
                        if to_x + lean_x > left and dx + lean_x > 0:
                            to_x, wall, is_plain = left, 1, is_plain and top > feet + step
                    elif x + TOUCH >= right:
                        if to_x + lean_x < right and dx + lean_x < 0:
                            to_x, wall, is_plain = right, -1, is_plain and top > feet + step
                    else:  # it is inside
                        is_plain = False
            back, front = to_x - zero_x - hw + TOUCH, to_x - zero_x + hw - TOUCH
            for left, bottom, right, top in boxes:
                if right > back and left < front:
                    if top <= feet:
                        if to_y + lean_y < zero_y + top + hh and dy + lean_y < 0:
                            to_y, ground = zero_y + top + hh, True
                    elif to_y + lean_y > zero_y + bottom - hh and dy + lean_y > 0:
                        to_y, ceiling = zero_y + bottom - hh, True
            if body.on_floor and gravity is not None and not ground:  # it may be a step down
                is_plain = False

        landed, pinned = ground, None
        if not is_plain:
            mover = Mover(walls, x, y, hw, hh, gravity is not None)
            mover.was_on_floor = body.on_floor and gravity is not None
            mover.pinned = body.pinned
            if body.on_floor and body.stood_height:
                mover.stand((body.height - body.stood_height) / 2)
            mover.get_clear()
            if pinned := mover.pinned:  # it can get out sideways, but goes no deeper
                dx = 0.0 if dx * pinned[1] < 0 else dx
                dy, vy = (0.0, 0.0) if dy * pinned[2] < 0 else (dy, vy)
            mover.is_dropping = body.dropping
            mover.move(dx, dy)
            mover.feel(lean_x, lean_y)
            (x, y), to_x, to_y = mover.trail[0], mover.x, mover.y
            wall, ground, landed, ceiling = mover.wall, mover.floor, mover.landed, mover.ceiling
            if abs(to_x - x) + abs(to_y - y) > min(hw, hh):
                trails[entity] = mover.trail
            if mover.squeezer:
                world.send(entity, Squeezed(mover.squeezer))
            if body.dropping and mover.carrier:  # or a lift that is going down would catch it
                vy += min(mover.carrier.dy / dt, 0)

        if wall and wall * body.vx > 0:
            body.vx = 0.0
        body.vy = 0.0 if (landed and vy < 0) or (ceiling and vy > 0) else vy
        body.wall, body.on_floor, body.on_ceiling = wall, ground, ceiling
        stands = ground and (gravity is not None or body.stood_height)
        body.stood_height, body.pinned = body.height if stands else 0.0, pinned
        at.x, at.y = to_x, to_y
        body.moved_x, body.moved_y = to_x - x, to_y - y
        body.dx, body.dy, body.dropping = 0.0, 0.0, False
