"""The place, size, texture and order of each sprite's quad, all worked out at once."""

from typing import Any, NamedTuple

import numpy as np

from mien.arcade.draw.animations import Animations, Playing
from mien.arcade.draw.quads import FLIP_X, Textures
from mien.arcade.draw.sprite_rows import Rows
from mien.terrain.cells import Array


class _Poses(NamedTuple):
    """What stays the same for each row until some sprite is replaced, or a Heading turns."""

    playing: Playing
    offset_x: Array
    offset_y: Array
    #: The `offset_x` while it faces left, or None if no sprite has one.
    left_x: Array | None
    is_mirrored: Array


class SpriteQuads:
    def __init__(self, rows: Rows, animations: Animations, textures: Textures) -> None:
        self._rows, self._animations, self._textures = rows, animations, textures
        #: The arguments for `Quads.write`.
        self.places, self.sizes = np.zeros((0, 4), "f4"), np.zeros((0, 2), "f4")
        self.numbers = self.order = self._by_layer = np.zeros(0, "i8")
        #: Whether they will differ at another blend, and at another tick.
        self.is_interpolating = self.is_animated = False
        #: Whether any row is fixed in the window.
        self.has_fixed = False
        self._poses: _Poses | None = None
        #: The places in `_by_layer` of the rows that have `y_sort`.
        self._y_sorted = self.order

    def before_new_rows(self) -> None:
        self._by_layer, self._poses = self._by_layer[:0], None

    def after_turn(self) -> None:
        """A Heading has changed."""
        self._poses = None

    def compute(self, tick: int, dt: float, blend: float) -> None:
        rows = self._rows
        places = self.places = np.zeros((len(rows), 4), "f4")
        if not len(rows):
            self.order = self.order[:0]
            return
        if len(self._by_layer) != len(rows):
            self._sort_by_layer()
        (now_x, now_y), last_x, last_y = rows.positions.arrays, rows["last_x"], rows["last_y"]
        self.is_interpolating = (
            now_x.tobytes() != last_x.tobytes() or now_y.tobytes() != last_y.tobytes()
        )
        x, y = now_x + (last_x - now_x) * (1 - blend), now_y + (last_y - now_y) * (1 - blend)
        playing, offset_x, offset_y, left_x, is_mirrored = self._poses = (
            self._poses or self._posed()
        )
        self.is_animated = playing.is_moving
        numbers = playing.textures_at((tick * rows["pace"] - rows["start"]) * dt)
        angles: Any = rows.angles.arrays[0] if rows.angles.used else 0
        if rows.facings.used:
            is_left = rows.facings.arrays[0] < 0
            is_mirrored = is_mirrored ^ (is_left & playing.rows["turns"])
            if left_x is not None:
                offset_x = np.where(is_left, left_x, offset_x)
            angles = np.where(is_left, -angles, angles) if rows.angles.used else 0
        places[:, 0], places[:, 1] = x + offset_x, y + offset_y
        # Mirrored by a flag and not by its width, so that the sizes seldom need to be sent again.
        places[:, 2] = self._textures.flags.take(numbers) + is_mirrored * np.float32(FLIP_X)
        places[:, 3] = angles
        sizes = self._textures.sizes.take(numbers, axis=0) * rows["scale"]
        self.sizes, self.numbers, self.order = sizes, numbers, self._draw_order(y)

    def _posed(self) -> _Poses:
        rows = self._rows
        animations = rows["animations"][:, 0]
        offset_x, offset_y = rows["offset_x"], rows["offset_y"]
        if rows.headings.used:
            degrees = np.nan_to_num(rows.headings.arrays[0], posinf=0, neginf=0)
            # Halves round to even, so a diagonal heading shows the left or right clip.
            directions = np.rint(degrees / 90 % 4).astype("i8") % 4
            animations = rows["animations"][np.arange(len(rows)), directions]
            if rows["orbits"].any():
                rotations = np.exp(1j * np.radians(degrees) * rows["orbits"])
                turned = (offset_x + 1j * offset_y) * rotations
                offset_x, offset_y = turned.real, turned.imag
        left_x = np.where(rows["orbits"], offset_x, -offset_x) if offset_x.any() else None
        playing = self._animations.playing(animations)
        return _Poses(playing, offset_x, offset_y, left_x, playing.rows["side"] < 0)

    def _sort_by_layer(self) -> None:
        rows = self._rows
        by_age = rows["entity"].argsort()  # apart, since `lexsort` is slow on a key in no order
        keys = rows["is_sorted"].take(by_age), rows["layer"].take(by_age)
        self._by_layer = by_age.take(np.lexsort(keys))
        self._y_sorted = np.flatnonzero(rows["is_sorted"].take(self._by_layer))
        self.has_fixed = not np.isnan(rows["anchor"]).all()

    def _draw_order(self, y: Array) -> Array:
        """Rows from back to front, by layer. In each, `y_sort` sprites go last, highest first."""
        order, places = self._by_layer, self._y_sorted
        if len(places):
            order, chosen = order.copy(), order.take(places)
            chosen = chosen.take(np.argsort(-y.take(chosen), kind="stable"))
            layers = self._rows["layer"].take(chosen)
            if layers.min() != layers.max():
                chosen = chosen.take(np.argsort(layers, kind="stable"))
            order[places] = chosen
        return order
