"""The glyphs that are kept on the graphics card, in one texture of bounded size."""

from collections.abc import Sequence

import arcade
import numpy as np
from pyglet.image.atlas import Allocator, AllocatorException

from mien.arcade.text.glyphs import Glyph, bitmap_of
from mien.errors import MienError
from mien.terrain.cells import Array

#: The texture's side in pixels, at first and at most. At most, it takes 16 MiB.
FIRST_SIDE, MAX_SIDE = 512, 2048


class Atlas:
    """When it is full, it starts again from empty, and twice as large if it may be."""

    def __init__(self, context: arcade.ArcadeContext) -> None:
        self._context = context
        #: Changes whenever it is emptied, after which its earlier answers are wrong.
        self.version = 0
        self.texture = context.texture((FIRST_SIDE, FIRST_SIDE))
        self._allocator = Allocator(FIRST_SIDE, FIRST_SIDE)
        #: Each glyph's row for `hold`, as bytes, since those are quick to join.
        self._rows: dict[Glyph, bytes] = {}

    def hold(self, glyphs: Sequence[Glyph]) -> Array:
        """A row for each of the first glyphs: for all of them, unless they cannot fit at once.

        A row has the picture's left and bottom from the glyph's origin, its width and height, its
        corner in the texture, and whether it has colours of its own.
        """
        try:
            rows = b"".join(map(self._rows.__getitem__, glyphs))
        except KeyError:
            count = self._make_room_for(glyphs)
            rows = b"".join(map(self._rows.__getitem__, glyphs[:count]))
        return np.frombuffer(rows, "f4").reshape(-1, 7)

    def _make_room_for(self, glyphs: Sequence[Glyph]) -> int:
        """Returns how many of them it now holds."""
        count = self._add_all(glyphs)
        while count < len(glyphs):
            self._empty(min(2 * self.texture.width, MAX_SIDE))
            count = self._add_all(glyphs)
            if self.texture.width == MAX_SIDE:
                break
        if count == 0:  # one vast glyph, which has a texture to itself until that is full
            self._empty(max(bitmap_of(glyphs[0]).pixels.shape[:2]))
            count = self._add_all(glyphs)
        return count

    def _add_all(self, glyphs: Sequence[Glyph]) -> int:
        """Returns the index of the first that did not fit, or else their number."""
        for glyph in dict.fromkeys(glyphs):
            if glyph not in self._rows:
                try:
                    self._add(glyph)
                except AllocatorException:
                    return glyphs.index(glyph)
        return len(glyphs)

    def _add(self, glyph: Glyph) -> None:
        left, bottom, pixels = bitmap_of(glyph)
        height, width = pixels.shape[:2]
        x, y = self._allocator.alloc(max(width, 1), max(height, 1))
        has_colors = pixels.ndim == 3
        if not has_colors:
            pixels = np.dstack([np.full((height, width, 3), 255, "u1"), pixels])
        if pixels.size:
            self.texture.write(pixels[::-1].tobytes(), viewport=(x, y, width, height))
        row = left, bottom, width, height, x, y, has_colors
        self._rows[glyph] = np.array(row, "f4").tobytes()

    def _empty(self, side: int) -> None:
        if side > (limit := self._context.info.MAX_TEXTURE_SIZE):
            raise MienError(f"A letter is over {limit} pixels long, this graphics card's limit.")
        if side != self.texture.width:
            self.texture.delete()  # type: ignore[no-untyped-call]
            self.texture = self._context.texture((side, side))
        self._allocator, self._rows = Allocator(side, side), {}
        self.version += 1
