"""The system that moves bodies."""

from collections.abc import Iterable
from contextlib import closing
from math import floor
from typing import Annotated

from mien import Derived, Entity, Query, Without, World, required_by
from mien.checks import HUGE, LARGEST, SMALLEST, explain
from mien.physics.components import Area, Body, Gravity, Solid, Squeezed
from mien.physics.crates import in_turn
from mien.physics.free_moves import Row, move_freely
from mien.physics.mover import FEEL, STEP, Mover
from mien.physics.trails import Trails
from mien.physics.walls import Walls
from mien.scene import Position
from mien.scene.tweens import gliding
from mien.terrain.geometry import TOUCH


class Swaps(Derived):
    """A Body that takes another's place, as in a crouching state, has grown or shrunk from it."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        world.watch(Body, removed=self._hand_over)

    def _hand_over(self, entity: Entity, old: Body) -> None:
        if not self.world.restoring and (new := self.world.try_get(entity, Body)):
            new.fit_width, new.fit_height, new.fit_up = old.fit_width, old.fit_height, old.fit_up
            new.on_floor, new.stood_height = old.on_floor, old.stood_height
            new.left_at, new.steered = old.left_at, old.steered


@required_by(Body, Gravity, Solid, Area)  # an Area must not find the trails of an earlier tick
def move_bodies(
    solids: Annotated[Query[Position, Body, Solid], Without(Gravity)],
    crates: Query[Position, Body, Gravity, Solid],
    bodies: Annotated[Query[Position, Body, Gravity | None], Without(Solid)],
    world: World,
    walls: Walls,
    trails: Trails,
    _swaps: Swaps,
) -> None:
    """Solids go first, then crates, and then the other bodies, which get out of their way."""
    trails.clear()
    tweened = gliding(world) if solids or crates else set()
    for entity, at, body, _ in solids:
        dx, dy = _intended(entity, at, body, None, world.dt)[1:]
        across, up = _glide(at, body, entity in tweened)
        at.x, at.y, body.moved_x, body.moved_y = at.x + dx, at.y + dy, dx + across, dy + up
        body.dx, body.dy, body.left_at = 0.0, 0.0, (at.x, at.y, entity in tweened)
    for crate in crates:
        crate[2].moved_x = crate[2].moved_y = 0.0
    walls.refresh()
    if crates:
        with closing(in_turn(list(crates), walls)) as each:
            _move_all(each, world, walls, trails)
        walls.read_solids()
    _move_all(move_freely(bodies, walls, world.dt), world, walls, trails)


def _glide(at: Position, body: Body, is_tweened: bool) -> tuple[float, float]:
    """How far a Tween has taken it since the last tick. Any other new Position is a jump."""
    x, y, was_tweened = body.left_at or (at.x, at.y, False)
    return (at.x - x, at.y - y) if is_tweened or was_tweened else (0.0, 0.0)


def _intended(
    entity: Entity, at: Position, body: Body, gravity: Gravity | None, dt: float
) -> tuple[float, float, float]:
    """Its new `vy`, and how far it means to go."""
    try:
        vy = body.vy
        if gravity is not None:
            vy -= gravity.pull * dt
            if gravity.max_fall is not None and not 0 <= gravity.max_fall < HUGE:
                raise explain(entity, gravity)
            if gravity.max_fall is not None and -HUGE < vy < -gravity.max_fall:
                vy = -gravity.max_fall
        dx, dy = body.vx * dt + body.dx, vy * dt + body.dy
        has_size = SMALLEST <= body.width <= LARGEST and SMALLEST <= body.height <= LARGEST
        is_near = -HUGE < at.x + dx < HUGE and -HUGE < at.y + dy < HUGE
        if has_size and is_near and -HUGE < body.wall < HUGE:
            return vy, dx, dy
    except (TypeError, OverflowError):
        pass
    raise explain(entity, at, body, gravity)


def _move_all(
    bodies: Iterable[Row],
    world: World,
    walls: Walls,
    trails: Trails,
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

        if body.fit_width != body.width or body.fit_height != body.height or body.fit_up:
            if body.fit_width:
                is_plain = False
            else:  # it is new
                body.fit_width, body.fit_height = body.width, body.height

        landed, pinned = ground, None
        if not is_plain:
            mover = _cleared(walls, x, y, body, gravity is not None)
            if pinned := mover.pinned:  # it can get out sideways, but goes no deeper
                dx = 0.0 if dx * pinned[1] < 0 else dx
                dy, vy = (0.0, 0.0) if dy * pinned[2] < 0 else (dy, vy)
            mover.is_dropping = body.dropping
            mover.move(dx, dy)
            mover.feel(lean_x, lean_y)
            mover.resize(hw, hh, 0, -body.fit_up)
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


def _cleared(walls: Walls, x: float, y: float, body: Body, falls: bool) -> Mover:
    """A Mover that is clear of the walls. With no room to grow, it keeps the size that fitted."""
    hw, hh, up = body.width / 2, body.height / 2, body.fit_up
    mover = Mover(walls, x, y, hw, hh, falls)
    mover.was_on_floor, mover.pinned = body.on_floor and falls, body.pinned
    old_hw, old_hh = min(body.fit_width / 2, hw), min(body.fit_height / 2, hh)
    if body.on_floor and body.stood_height:
        mover.stand((body.height - body.stood_height) / 2)
        up += (body.stood_height - body.fit_height) / 2 + old_hh - hh  # the feet stay put
    if (old_hw, old_hh, up) != (hw, hh, 0):
        mover.resize(old_hw, old_hh, 0, up)
        mover.get_clear()
        if not mover.grow(hw, hh, -up):
            body.fit_width, body.fit_height, body.fit_up = 2 * old_hw, 2 * old_hh, up
            return mover
    else:
        mover.get_clear()
    body.fit_width, body.fit_height, body.fit_up = body.width, body.height, 0.0
    return mover
