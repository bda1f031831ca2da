"""Questions about where things are."""

import math
from collections.abc import Callable, Collection, Container, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mien import Derived, Entity, MienError, World
from mien.checks import HUGE, explain, is_number, is_point, is_size
from mien.errors import brief
from mien.maths import Point, length
from mien.physics.components import Body
from mien.physics.fog import FieldOfView
from mien.physics.lines import is_on_grid
from mien.physics.many_rays import Points, sort_rays
from mien.physics.mover import Mover
from mien.physics.paths import Budget, Paths, Search
from mien.physics.plain_rays import RayTest, ray_test
from mien.physics.rays import cast_ray, first_wall
from mien.physics.spatial_hash import Item, SpatialHash
from mien.physics.walls import Walls
from mien.scene import Fog, Position
from mien.scene.owners import with_owners
from mien.terrain.cell_sets import CellSet
from mien.terrain.cells import Array
from mien.terrain.geometry import LADDER, TOUCH, WALL, Hit, overlaps

#: A Body, a width and height, one number for both, or None for a point.
Size = Body | Sequence[float] | float | None
#: The part of a cell by which the path of a point stays off walls.
CLEARANCE = 0.001
#: Up to this many rays are quicker to cast one at a time.
FEW_RAYS = 50


class Contact(NamedTuple):
    """Where a ray or a box is stopped."""

    point: Point
    #: Out of the wall, with length 1. It is (0, 0) for one that starts inside.
    normal: Point
    #: The Solid, if it is one.
    entity: Entity | None


class Space(Derived):
    """Answers questions about a world's walls and bodies, such as what a ray hits.

    Get it with `Space.of(world)`, or as a parameter.

    It notes where the entities are at a system's first question, and does not see that system
    change a Position's fields afterwards. The hooks, `do` functions and conditions between two
    systems count as one system. It sees a spawn, a despawn and `world.add` at once.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._walls = Walls.of(world)
        self._indexes: dict[type, _Index] = {}

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self._walls)

    @property
    def checksum(self) -> int:
        """A number that changes when the cells that block paths do. A load gives the same one."""
        self._walls.refresh()
        return self._walls.checksum

    @property
    def resting_checksum(self) -> int:
        """A number like `checksum`, which leaves out the Solids that are moving."""
        self._walls.refresh()
        return self._walls.resting_checksum

    @property
    def has_costs(self) -> bool:
        """Whether any cell can have a cost other than 1."""
        self._walls.refresh()
        return self._walls.has_costs

    def cost(self, point: Point) -> float:
        """How many times as long as plain ground the cell at a point takes to cross."""
        self._walls.refresh()
        return self._walls.terrain.cost_at(*_line(point, point)[:2])

    def raycast(self, a: Point, b: Point, ignore: Container[Any] = ()) -> Contact | None:
        """The first wall or Solid on the line from `a` to `b`, or None if the way is clear.

        The ray passes over low walls, and through the entities in `ignore`.
        """
        x, y, dx, dy = _line(a, b)
        self._walls.refresh()
        hit = cast_ray(self._walls, x, y, dx, dy, ignore)
        return hit and _contact(hit, x, y, dx, dy)

    def are_blocked(self, a: Points, b: Points, ignore: Callable[[int], Container[Any]]) -> Array:
        """Whether `raycast` would find anything, for many rays at once.

        `a` and `b` are each a numpy array of x and one of y. `ignore` is given a ray's number.
        """
        test = self.ray_test()
        if len(a[0]) > FEW_RAYS:
            is_clear, is_blocked = sort_rays(self._walls, a, b)
        else:
            is_clear, is_blocked = np.zeros((2, len(a[0])), bool)
        for ray in (is_clear == is_blocked).nonzero()[0].tolist():
            x, y, to_x, to_y = a[0].item(ray), a[1].item(ray), b[0].item(ray), b[1].item(ray)
            if (found := test(x, y, to_x, to_y)) is None:
                found = self.raycast((x, y), (to_x, to_y), ignore(ray)) is not None
            is_blocked[ray] = found
        return is_blocked

    def ray_test(self) -> RayTest:
        """A quick way to the same answer for most rays, one by one, until a wall changes."""
        self._walls.refresh()
        return ray_test(self._walls)

    def boxcast(self, a: Point, b: Point, size: Size, own: Body | None = None) -> Contact | None:
        """The first wall or Solid that a box would hit from `a` to `b`. Low walls count too.

        The Contact's `point` is where the box's centre stops. So that a Solid does not hit itself,
        give its Body as `size` or as `own`.
        """
        (x, y, dx, dy), half = _line(a, b), self._half(size)
        move = x, y, *half, dx, dy
        pieces = self._walls.along(*move)
        hit = first_wall(pieces, *move)
        if hit and hit.piece.entity and isinstance(body := own or size, Body):
            body_of = self.world.try_get
            others = (it for it in pieces if not it.entity or body_of(it.entity, Body) is not body)
            hit = first_wall(others, *move)
        return hit and _contact(hit, x, y, dx, dy)

    def path(self, a: Point, b: Point, size: Size = None) -> list[Point] | None:
        """The points of a quickest way from `a` to `b`, or None if there is no way.

        If a box of this `size` would be partly in a wall at `b`, it ends as near as it can.
        """
        _line(a, b)
        self._half(size)  # which refuses a bad size, and brings the walls up to date
        if not is_on_grid(self._walls, a):
            return None
        return self.search(a, b, size, Budget(math.inf)).path

    def search(
        self, a: Point, b: Point, size: Size, budget: Budget, resume: int = 0, up_to: bool = False
    ) -> Search:
        """As `path`, but it stops when the budget is spent, and can go on in a later tick.

        With `up_to`, the path to a point inside a wall ends against that wall.
        """
        if not isinstance(resume, int):
            raise MienError(f"resume is 0, or the last Search's, not {brief(resume)}.")
        if budget.short <= 0:  # at once, since hundreds may be waiting
            return Search(None, max(resume, 1))
        _line(a, b)
        a, b = (a[0], a[1]), b if type(b) is tuple else (b[0], b[1])
        found = self._paths.search(a, b, self._half(size), budget, resume, up_to)
        if size is None and found.path and found.path[-1] != b and not up_to:
            found.path.append(b)
        return found

    def in_box(self, centre: Point, size: Size, having: type = Body) -> list[Entity]:
        """The entities that have a `having` component and overlap a box, in order of id.

        One that has no Body counts as a point.
        """
        x, y, _, _ = _line(centre, centre)
        hw, hh = (0, 0) if size in (None, 0, (0, 0)) else self._half_of(size)
        left, bottom, right, top = x - hw, y - hh, x + hw, y + hh
        near = self._index(having).meeting(left, bottom, right, top)
        return [i[4] for i in near if i[0] < right and i[2] > left and i[1] < top and i[3] > bottom]

    def in_circle(self, centre: Point, radius: float, having: type = Body) -> list[Entity]:
        """The entities that have a `having` component and overlap a circle, in order of id."""
        x, y, _, _ = _line(centre, centre)
        near = self._within(x, y, radius, having)
        return [
            entity
            for left, bottom, right, top, entity, _, _, _, _ in near
            if length(max(left - x, 0, x - right), max(bottom - y, 0, y - top)) < radius
            or (left < x < right and bottom < y < top)
        ]

    def nearest(
        self,
        point: Point,
        having: type = Body,
        reach: float = math.inf,
        ignore: Container[Any] = (),
    ) -> Entity | None:
        """The nearest entity that has a `having` component, by Position. A lower id wins a tie."""
        x, y, _, _ = _line(point, point)
        index = self._index(having)
        radius = index.size
        while True:
            near = self._within(x, y, min(reach, radius), having, index)
            found = [(length(i[5] - x, i[6] - y), i[4]) for i in near if i[4] not in ignore]
            distance, entity = min(found, default=(math.inf, None))
            if distance <= radius or radius >= reach or len(near) == len(index.items):
                return entity if distance <= reach else None
            radius *= 4

    def is_ledge(self, at: Position, body: Body, dx: float) -> bool:
        """Whether the front of a body that walked this far would be over a drop."""
        hw, hh = self._half(body)
        _line((at.x, at.y), (dx, 0))
        return not Mover(self._walls, at.x, at.y, hw, hh, falls=True).has_floor_at(dx)

    def is_on_platform(self, at: Position, body: Body) -> bool:
        """Whether a body stands only on what it could drop through."""
        (x, y, _, _), (hw, hh) = _line((at.x, at.y), (0, 0)), self._half(body)
        feet = x, y - hh, hw, 10 * TOUCH
        under = self._walls.near(x - hw, y - hh - 10 * TOUCH, x + hw, y - hh)
        under = [it for it in under if it.bottom < y - hh - TOUCH]  # so not a crate's own box
        kinds = {piece.kind for piece in under if overlaps(piece, *feet)} - {LADDER}
        return bool(kinds) and WALL not in kinds

    def lift(self, at: Position, body: Body) -> float:
        """How fast the Solid that a body stands on is rising, or else 0."""
        self._walls.refresh()
        if not self._walls.has_solids:
            return 0
        (x, y, _, _), (hw, hh) = _line((at.x, at.y), (0, 0)), self._half(body)
        under = self._walls.solids(x - hw + TOUCH, y - hh - TOUCH, x + hw - TOUCH, y - hh)
        rises = [solid.dy for solid in under if abs(solid.top - (y - hh)) <= TOUCH]
        return max([0, *rises]) / self.world.dt

    def ladder_top(self, a: Point, b: Point) -> float | None:
        """The top of the highest part of a ladder that is in the box between two points, if any."""
        x, y, dx, dy = _line(a, b)
        self._walls.refresh()
        box = x + dx / 2, y + dy / 2, abs(dx) / 2 + 2 * TOUCH, abs(dy) / 2
        near = self._walls.along(x, y, 2 * TOUCH, 0, dx, dy)
        return max((p.top for p in near if p.kind == LADDER and overlaps(p, *box)), default=None)

    def cells_of(self, fog: Fog) -> tuple[CellSet, CellSet]:
        """What its `visible` and `seen` would be, if a tick ended now."""
        return FieldOfView.of(self.world).cells(fog)

    def host(self, entity: Entity) -> Entity:
        """The entity whose Position says where this one is: itself, or else its nearest owner."""
        for each in with_owners(self.world, entity):
            if self.world.has(each, Position):
                return each
        raise MienError(f"Entity {entity} needs a Position, or an Owner that has one.")

    def _half(self, size: Any) -> Point:
        self._walls.refresh()
        if size is None:
            terrain = self._walls.terrain
            return terrain.cell_width * CLEARANCE, terrain.cell_height * CLEARANCE
        return self._half_of(size)

    def _half_of(self, size: Any) -> Point:
        if type(size) is Body and is_size(size.width) and is_size(size.height):
            return size.width / 2, size.height / 2
        sides = (size.width, size.height) if isinstance(size, Body) else size
        sides = (size, size) if is_number(size) else sides
        if not is_point(sides) or not all(map(is_size, sides)):
            for entity, body in self.world.query(Body):
                if body is size:
                    raise explain(entity, body)
            raise MienError(
                f"A size is a Body, or a width and height above 0, not {brief(size, 80)}."
            )
        return sides[0] / 2, sides[1] / 2

    def _within(
        self, x: float, y: float, radius: float, having: type, index: SpatialHash | None = None
    ) -> list[Any]:
        if not (is_number(radius) and radius >= 0):
            raise MienError(f"A distance is a finite number, 0 or more, not {brief(radius)}.")
        return (index or self._index(having)).meeting(
            x - radius, y - radius, x + radius, y + radius
        )

    def _index(self, having: type) -> SpatialHash:
        if not isinstance(having, type):
            raise MienError(f"having= takes one of the component classes, not {having!r:.60}.")
        if (index := self._indexes.get(having)) is None:
            index = self._indexes[having] = _Index(self, having)
        return index.now(self.world)


class _Index:
    """The boxes of the entities that have one class of component."""

    def __init__(self, space: Space, having: type) -> None:
        self._having, self._boxes = having, SpatialHash([])
        self._writes = space.writes_to(Position, Body, having)

    def now(self, world: World) -> SpatialHash:
        try:
            if (written := self._writes.take()) is None:
                self._read_all(world)
            elif written:
                self._read(world, written)
        except MienError:  # for a bad number, which leaves it half updated
            self._writes.rebuild()
            raise
        return self._boxes

    def _read_all(self, world: World) -> None:
        rows = world.query(Position, Body | None, self._having)
        if not _is_current(self._boxes.items, rows):
            self._boxes = SpatialHash([_item(entity, at, body) for entity, at, body, _ in rows])

    def _read(self, world: World, entities: set[Entity]) -> None:
        for entity in sorted(entities):
            item = None
            if world.has(entity, self._having) and world.has(entity, Position):
                item = _item(entity, world.get(entity, Position), world.try_get(entity, Body))
            self._boxes.replace(entity, item)


def _is_current(items: Collection[Item], rows: list[Any]) -> bool:
    for (_, _, _, _, was, x, y, width, height), (entity, at, body, _) in zip(items, rows):
        if at.x != x or at.y != y or entity != was:
            return False
        if body is None:
            if width or height:
                return False
        elif body.width != width or body.height != height:
            return False
    return len(items) == len(rows)


def _item(entity: Entity, at: Position, body: Body | None) -> Item:
    try:
        x, y = at.x, at.y
        width, height = (0, 0) if body is None else (body.width, body.height)
        hw, hh = width / 2, height / 2
        if 0 <= hw < HUGE and 0 <= hh < HUGE and -HUGE < x < HUGE and -HUGE < y < HUGE:
            return x - hw, y - hh, x + hw, y + hh, entity, x, y, width, height
    except (TypeError, OverflowError):
        pass
    raise explain(entity, at, body)


def _line(a: Point, b: Point) -> tuple[float, float, float, float]:
    """Its start, and how far it goes."""
    try:
        (x, y), (to_x, to_y) = a, b
        if -HUGE < x < HUGE and -HUGE < y < HUGE and -HUGE < to_x < HUGE and -HUGE < to_y < HUGE:
            return x, y, to_x - x, to_y - y
    except (TypeError, ValueError):
        pass
    wrong = b if is_point(a) else a
    hint = " Write (at.x, at.y)." if isinstance(wrong, Position) else ""
    raise MienError(f"A point is a tuple of two finite numbers, not {brief(wrong, 60)}.{hint}")


def _contact(hit: Hit, x: float, y: float, dx: float, dy: float) -> Contact:
    time = max(hit.time, 0)
    return Contact((x + dx * time, y + dy * time), (hit.nx, hit.ny), hit.piece.entity)
