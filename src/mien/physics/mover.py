"""One body's move among pieces of any kind: slopes, platforms and Solids."""

import math

from mien import Entity
from mien.maths import Point
from mien.physics.escape import room_near, stuck_in, way_out
from mien.physics.walls import Walls
from mien.terrain.geometry import LADDER, LADDER_TOP, NOTHING, TOUCH, WALL, Hit, Piece, gaps, sweep

#: The most that a floor can rise for each unit across. Anything steeper is a wall.
STEEPEST = 8
#: The part of a cell's height that a walker steps over, since collision shapes are drawn by hand.
STEP = 1 / 16
#: A move that is just long enough to meet what a body is touching.
FEEL = 10 * TOUCH
#: How many times one move can be turned aside.
MAX_TURNS = 500


class Mover:
    """A box at (x, y). `hw` and `hh` are half its width and height."""

    def __init__(self, walls: Walls, x: float, y: float, hw: float, hh: float, falls: bool) -> None:
        self._walls, self.x, self.y, self._hw, self._hh, self._falls = walls, x, y, hw, hh, falls
        self._step = walls.terrain.cell_height * STEP
        self.is_dropping = self.was_on_floor = self._rides = False
        #: The Solid that is moving it, and so is not in its way.
        self._ignored: Piece | None = None
        #: Where it has been.
        self.trail: list[Point] = [(x, y)]
        #: What stopped its own move. `floor` is whether it is still on one at the end.
        self.wall, self.floor, self.landed, self.ceiling = 0, False, False, False
        #: The Solid that it stands on, and one that it cannot get out of.
        self.carrier: Piece | None = None
        self.squeezer: Entity | None = None
        #: As `Body.pinned`.
        self.pinned: tuple[Entity, float, float] | None = None

    def stand(self, sunk: float) -> None:
        """It has been standing, and a change of height has put its feet this much lower."""
        self._rides = True
        if not sunk:
            return
        high = self.y + max(sunk, 0)
        move = self.x, high, self._hw, self._hh, 0, -abs(sunk)
        floors = (p.shifted(-p.dx, -p.dy) for p in self._walls.along(*move) if p.kind != LADDER)
        times = [hit.time for piece in floors if (hit := sweep(piece, *move)) and hit.ny > 0]
        self.y = high - abs(sunk) * min(times, default=1)
        self.trail = [(self.x, self.y)]

    def resize(self, hw: float, hh: float, dx: float, dy: float) -> None:
        """Become another box, whose centre is this far off. That is no move."""
        self._hw, self._hh, self.x, self.y = hw, hh, self.x + dx, self.y + dy
        self.trail = [(x + dx, y + dy) for x, y in self.trail]

    def grow(self, hw: float, hh: float, up: float) -> bool:
        """Only to a box that has this one in it, and so is on the same side of every wall.

        It tries first with its centre this far `up`. One that is standing keeps its feet in place.
        """
        x, y, across, most = self.x, self.y, hw - self._hw, hh - self._hh
        least = most if self._rides else -most
        within = x - across, y + least, x + across, y + most
        if place := room_near(self._walls, x, y + min(max(up, least), most), hw, hh, within):
            self.resize(hw, hh, place[0] - x, place[1] - y)
        return place is not None

    def get_clear(self) -> None:
        """Go with the Solids that have moved, and come out of whatever it is inside."""
        walls, hw, hh = self._walls, self._hw, self._hh
        box = self.x - hw, self.y - hh - TOUCH, self.x + hw, self.y + hh
        if moving := [solid for solid in walls.solids(*box) if solid.dx or solid.dy]:
            self._go_with(moving)
        stuck, pinned = stuck_in(walls, self.x, self.y, hw, hh), self.pinned
        self.pinned = None
        if not stuck:
            return
        if all(piece.entity for piece in stuck):
            solid = next((each for each in stuck if pinned and each.entity == pinned[0]), None)
            self._leave_solid(solid or stuck[0], pinned[1:] if pinned and solid else None)
        else:
            self.x, self.y = way_out(walls, self.x, self.y, hw, hh)
            self.trail = [(self.x, self.y)]

    def move(self, dx: float, dy: float) -> None:
        """Across and then up or down, which for a short move is as good as straight."""
        from_x, sinks = self.x, dy <= 0
        short = min(self._hw, self._hh)
        for _ in range(MAX_TURNS):
            if not (dx and dy) or abs(dx) + abs(dy) <= short:
                break
            hit = self._shift(dx, dy)
            left = 1 - hit.time if hit else 0
            part = min(left, short / (abs(dx) + abs(dy)))
            self._move_across(dx * part)
            self._move_up(dy * part)
            dx = 0 if self.wall else dx * (left - part)
            dy = 0 if self.landed or self.ceiling else dy * (left - part)
        else:
            dx = dy = 0
        self._move_across(dx)
        self._move_up(dy or -FEEL * self.landed)
        if self.was_on_floor and sinks and not self.floor:
            self._follow_slope(from_x)

    def feel(self, dx: float, dy: float) -> None:
        """Note what it is touching in these directions, without moving."""
        if dx and (hit := self._first_hit(dx, 0)) and abs(hit.nx) > STEEPEST * hit.ny:
            self.wall = 1 if dx > 0 else -1
        if dy and self._first_hit(0, dy):
            self.floor, self.ceiling = dy < 0, dy > 0

    def has_floor_at(self, dx: float) -> bool:
        """Whether there would be floor under its front edge if it walked this far."""
        hw, feet = self._hw, self.y - self._hh
        front = self.x + dx + math.copysign(hw, dx)
        depth = self._fall_of_slopes(self.x - math.copysign(hw, dx), front)
        probe = front, feet + self._step, 2 * TOUCH, 0, 0, -depth - self._step
        return any(p.kind != LADDER and sweep(p, *probe) for p in self._walls.along(*probe))

    def _go_with(self, solids: list[Piece]) -> None:
        hw, hh = self._hw, self._hh
        under = [
            solid
            for solid in (solids if self.was_on_floor or self._rides else ())
            if abs(self.y - hh - (solid.top - solid.dy)) <= TOUCH
            and solid.left - solid.dx - hw + TOUCH < self.x < solid.right - solid.dx + hw - TOUCH
        ]
        if under:
            self._ignored = self.carrier = carrier = max(under, key=self._support)
            if self._slide(0, carrier.top + hh - self.y if carrier.dy else 0) and carrier.dy > 0:
                self._pin(carrier, 0.0, 1.0)
            self._slide(carrier.dx, 0)
        for solid in solids:
            # As the Solid sees it, the body has moved the other way.
            before = self.x + solid.dx, self.y + solid.dy
            hit = solid is not self.carrier and sweep(solid, *before, hw, hh, -solid.dx, -solid.dy)
            if hit and self._blocks(hit):
                self._ignored = solid
                sides = gaps(solid, self.x, self.y, hw, hh)
                gap = next(gap for nx, ny, gap in sides if (nx, ny) == (hit.nx, hit.ny))
                if self._slide(-hit.nx * gap, -hit.ny * gap) and solid.kind == WALL:
                    self.squeezer = solid.entity
                    self._pin(solid, hit.nx, hit.ny)
        self._ignored = None

    def _support(self, solid: Piece) -> tuple[float, float, float]:
        """The Solid that rises fastest carries it, or else the one that it stands on most."""
        left, right = solid.left - solid.dx, solid.right - solid.dx
        return solid.dy, min(right, self.x + self._hw) - max(left, self.x - self._hw), left

    def _pin(self, solid: Piece, nx: float, ny: float) -> None:
        if solid.entity and solid.kind == WALL:
            self.pinned = solid.entity, nx, ny

    def _leave_solid(self, solid: Piece, pushing: Point | None) -> None:
        """Never through a wall. One that moves is left only by its nearest side.

        One that has squeezed it is left only by the side that was `pushing`, even once it stops.
        """
        sides = sorted(gaps(solid, self.x, self.y, self._hw, self._hh), key=lambda side: -side[2])
        if pushing:
            sides = [side for side in sides if side[:2] == pushing]
        elif solid.dx or solid.dy:
            sides = sides[:1]
        for nx, ny, gap in sides:
            if not self._first_hit(-nx * gap, -ny * gap):
                self._shift(-nx * gap, -ny * gap)
                return
        self.squeezer = solid.entity
        if len(sides) == 1:
            self._pin(solid, *sides[0][:2])

    def _move_across(self, dx: float) -> None:
        if self._slide(dx, 0):
            self.wall = 1 if dx > 0 else -1

    def _move_up(self, dy: float) -> None:
        is_stopped = self._slide(0, dy)
        self.floor = is_stopped and dy < 0
        self.landed |= self.floor
        self.ceiling |= is_stopped and dy > 0

    def _slide(self, dx: float, dy: float) -> bool:
        """Move along one axis, and round the slopes that allow it. True if it was stopped."""
        for _ in range(MAX_TURNS):
            if abs(dx + dy) < NOTHING or not (hit := self._shift(dx, dy)):
                return False
            dx, dy = dx * (1 - hit.time), dy * (1 - hit.time)
            if not (self._turn_aside(hit, dx, dy) or self._step_up(hit, dx)):
                break
        return True

    def _turn_aside(self, hit: Hit, dx: float, dy: float) -> bool:
        """Go sideways as far as the slope that it has hit calls for."""
        piece, (ahead, aside) = hit.piece, (hit.nx, hit.ny) if dx else (hit.ny, hit.nx)
        limit = 1 if not self._falls else STEEPEST if dx else 1 / STEEPEST
        if not aside or abs(ahead / aside) > limit + TOUCH:
            return False
        side = (0 if aside > 0 else 1) + (0 if dx else 2)
        to_clear = -gaps(piece, self.x, self.y, self._hw, self._hh)[side][2]
        distance = math.copysign(min(abs((dx + dy) * ahead / aside), to_clear), aside)
        stop = self._shift(0, distance) if dx else self._shift(distance, 0)
        return not stop or abs(distance) * stop.time > TOUCH

    def _step_up(self, hit: Hit, dx: float) -> bool:
        if not (dx and self.was_on_floor) or hit.ny:
            return False
        lift = min(self._step, hit.piece.top - (self.y - self._hh))  # a slope may have a lip
        ahead = self.x + math.copysign(FEEL, dx), self.y + lift
        if self._first_hit(0, lift) or stuck_in(self._walls, *ahead, self._hw, self._hh):
            return False
        return not self._shift(0, lift)

    def _follow_slope(self, from_x: float) -> None:
        """Stay on a floor that goes down, rather than hop down it."""
        depth = self._fall_of_slopes(from_x, self.x)
        hit = self._first_hit(0, -depth)
        if hit and abs(hit.nx) <= STEEPEST * hit.ny + TOUCH:
            self._shift(0, -depth)
            self.floor = self.landed = True

    def _fall_of_slopes(self, from_x: float, to_x: float) -> float:
        """The most that the floor can fall from one place to another, by the slopes at its feet."""
        feet, (left, right) = self.y - self._hh, sorted((from_x, to_x))
        box = left - self._hw, feet - self._step - TOUCH, right + self._hw, feet + self._step
        rises = [
            abs(nx / ny)
            for piece in self._walls.near(*box)
            for nx, ny, _ in piece.slants
            if abs(nx) <= STEEPEST * ny + TOUCH
        ]
        return max(rises, default=0) * (right - left) + self._step

    def _shift(self, dx: float, dy: float) -> Hit | None:
        """Move in a straight line, as far as the first thing in the way."""
        hit = self._first_hit(dx, dy)
        time = hit.time if hit else 1
        self.x, self.y = self.x + dx * time, self.y + dy * time
        if hit and not hit.nx:  # exactly, with no rounding
            self.y = hit.piece.top + self._hh if hit.ny > 0 else hit.piece.bottom - self._hh
        elif hit and not hit.ny:
            self.x = hit.piece.right + self._hw if hit.nx > 0 else hit.piece.left - self._hw
        self.trail.append((self.x, self.y))
        return hit

    def _first_hit(self, dx: float, dy: float) -> Hit | None:
        move, first = (self.x, self.y, self._hw, self._hh, dx, dy), None
        for piece in self._walls.along(*move):
            if piece is not self._ignored and (hit := sweep(piece, *move)) and self._blocks(hit):
                first = hit if first is None or hit.time < first.time else first
        return first

    def _blocks(self, hit: Hit) -> bool:
        """What it is already inside does not, so it can always get out."""
        piece, kind = hit.piece, hit.piece.kind
        if kind == WALL:
            return hit.time >= 0
        if piece.dy < 0 and self.trail[0][1] - self._hh < piece.top - piece.dy - TOUCH:
            return False  # the platform has come down past its feet, as it does after a drop
        is_platform = kind != LADDER and (self._falls or kind != LADDER_TOP)
        return is_platform and hit.ny > 0 and not self.is_dropping
