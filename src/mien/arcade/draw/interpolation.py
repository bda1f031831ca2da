"""Where each Position is drawn, which is between where it was at the last two ticks."""

from collections.abc import Sequence
from itertools import compress

import arcade
import numpy as np

from mien.arcade.camera import FollowCamera
from mien.arcade.clock import Clock
from mien.arcade.draw.sprite_changes import SpriteChanges
from mien.arcade.draw.sprite_rows import Rows
from mien.checks import HUGE, VALUE_ERRORS
from mien.entity import Entity
from mien.maths import Point
from mien.scene import Focus, Position
from mien.scene.checks import check_numbers
from mien.terrain.arrays import packed
from mien.terrain.cells import Array
from mien.world import World, internals


class Interpolation:
    """Only sprites' rows keep a last place, so a Position that places no sprite does not glide."""

    def __init__(
        self, world: World, clock: Clock | None, rows: Rows, changes: SpriteChanges
    ) -> None:
        self._world, self._clock, self._rows, self._changes = world, clock, rows, changes
        #: The world's tick before the clock last ticked. Under a pause menu it stays the same.
        self.tick_before = world.tick
        #: `restores` when the rows were last brought up to date.
        self._restores = 0
        #: The Positions last given to `all_drawn_at`, and a row that each places, or else -1.
        self._asked: tuple[tuple[Position, ...], Array] | None = None
        #: The rows that the Focus places, and how far `steadied` has moved them.
        self._hero_rows: list[int] = []
        self._nudge = 0.0, 0.0

    @property
    def blend(self) -> float:
        return self._clock.blend if self._clock else 1.0

    @property
    def now(self) -> float:
        """The tick that is being drawn, which is somewhere between the last two."""
        tick = self._world.tick
        return tick - 1 + self.blend if self._clock and tick == self.tick_before + 1 else tick

    @property
    def restores(self) -> int:
        """A rollback replaces every Position, as a teleport does one, but is glided through."""
        return match.restores if (match := internals(self._world).match) else 0

    def before_new_rows(self) -> None:
        self._asked = None

    def after_new_rows(self) -> None:
        self._restores = self.restores

    def last_place(self, entity: Entity, position: Position) -> Point:
        """Where a Position was before the last tick, if its entity or a child has been drawn."""
        if (row := self._row_placed_by(entity, position)) < 0:
            return float(position.x), float(position.y)
        return self._rows.last_place(row)

    def drawn_at(self, entity: Entity, now: Position) -> Point:
        return self._between(self.last_place(entity, now), now)

    def hosts_drawn_at(
        self, hosts: Sequence[Entity], positions: Sequence[Position]
    ) -> tuple[Array, Array]:
        """`drawn_at` for many at once, which come and go from frame to frame."""
        rows = np.full(len(hosts), -1)
        if placing := self._changes.placing_sprites(hosts):
            for index, host in enumerate(hosts):
                if host in placing:
                    rows[index] = self._row_placed_by(host, positions[index])
        return self._glided(positions, rows)

    def all_drawn_at(self, positions: tuple[Position, ...]) -> tuple[Array, Array]:
        """The same for a tuple that is given again in each frame."""
        if self._asked is None or self._asked[0] is not positions:
            by_id = {id(each): row for row, each in enumerate(self._rows.positions.components)}
            self._asked = positions, np.array([by_id.get(id(each), -1) for each in positions])
        return self._glided(positions, self._asked[1])

    def steadied(self, places: Array) -> Array:
        """With a moving Focus on a real pixel, as the camera is, or it would tremble."""
        camera, self._hero_rows = arcade.get_window().current_camera, []
        if not (isinstance(camera, FollowCamera) and internals(self._world).has_any(Focus)):
            return places
        places = places.copy()
        for entity, now, _ in self._world.query(Position, Focus)[:1]:
            last = self.last_place(entity, now)
            x, y = camera.way_to_pixel(self._between(last, now))
            x, y = self._nudge = x * (now.x != last[0]), y * (now.y != last[1])
            for each in {entity, *self._changes.dependents(entity)}:
                row = self._rows.by_entity.get(each)
                if row is not None and self._rows.positions.components[row] is now:
                    self._hero_rows.append(row)
                    places[row, 0] = places.item(row, 0) + x
                    places[row, 1] = places.item(row, 1) + y
        return places

    def _between(self, last: Point, now: Position) -> Point:
        (x, y), blend = last, self.blend
        return x + (now.x - x) * blend, y + (now.y - y) * blend

    def _glided(self, positions: Sequence[Position], rows: Array) -> tuple[Array, Array]:
        """`rows` has a row that each places, or else -1. Those have been read already."""
        x, y = both = np.empty((2, len(rows)))
        if rows.max() >= 0:
            for axis, now, name in zip(both, self._rows.positions.arrays, ("last_x", "last_y")):
                last = self._rows[name][rows]
                axis[:] = last + (now[rows] - last) * self.blend
            for row in self._hero_rows:
                x[rows == row] += self._nudge[0]
                y[rows == row] += self._nudge[1]
        if (is_unread := rows < 0).any():
            unread = list(compress(positions, is_unread.tobytes()))
            try:
                x[is_unread] = np.frombuffer(packed([it.x for it in unread]))
                y[is_unread] = np.frombuffer(packed([it.y for it in unread]))
            except VALUE_ERRORS:
                both[:, is_unread] = np.nan
        if not abs(both).max() < HUGE:
            for position in positions:
                check_numbers(position, "x", "y")
        return x, y

    def _row_placed_by(self, entity: Entity, position: Position) -> int:
        """Its own row or a child's, or else -1."""
        for each in (entity, *self._changes.dependents(entity)):
            row = self._rows.by_entity.get(each)
            if row is not None and (
                self._rows.positions.components[row] is position or self._restores != self.restores
            ):
                return row
        return -1
