"""The one way to draw text: a quad for each glyph, on whole screen pixels."""

import struct
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from operator import iadd, itemgetter
from typing import Any

import arcade
import numpy as np
from arcade.gl import BufferDescription

from mien.arcade.text.atlas import Atlas
from mien.arcade.text.glyphs import Glyph
from mien.arcade.text.layout import Layout
from mien.arcade.text.measuring import screen_density
from mien.terrain.cells import Array

#: Each glyph is one instance of a quad. Its numbers are in screen pixels.
_VERTEX = """#version 330

uniform WindowBlock { mat4 projection; mat4 view; } window;
// The size of a screen pixel, in window pixels.
uniform vec2 pixel;

in vec2 in_origin;
in vec4 in_color;
in vec4 in_box;
in vec2 in_texel;
in float in_has_colors;

out vec2 texel;
flat out vec4 color;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * in_box.zw;
    vec2 point = (in_origin + in_box.xy + corner) * pixel;
    gl_Position = window.projection * (window.view * vec4(point, 0.0, 1.0));
    texel = in_texel + corner;
    color = vec4(in_has_colors > 0.0 ? vec3(255.0) : in_color.rgb, in_color.a) / 255.0;
}
"""

_FRAGMENT = """#version 330

uniform sampler2D atlas;

in vec2 texel;
flat in vec4 color;

out vec4 result;

void main() {
    result = texelFetch(atlas, ivec2(texel), 0) * color;
}
"""


class TextBatch:
    """Texts to draw together, each over those before it. Add them again for every frame.

    batch.add(measured("Hello", style_of("Liberation Sans", 14)), 20, 20)
    batch.draw()
    """

    def __init__(self) -> None:
        self._layouts: list[Layout] = []
        self._rows: list[bytes] = []
        #: What was last drawn, and its quads, which serve for as long as nothing changes.
        self._drawn: object = None
        self._quads = np.zeros(0)

    def __len__(self) -> int:
        return len(self._layouts)

    def add(
        self,
        layout: Layout,
        x: float,
        y: float,
        anchor: tuple[float, float] = (0, 0),
        color: Sequence[int] = (255, 255, 255),
    ) -> None:
        """`anchor` says how far across and up the text, from 0 to 1, the window's point is."""
        self._layouts.append(layout)
        self._rows.append(struct.pack("8d", x, y, *anchor, *(*color, 255)[:4]))

    def add_all(self, layouts: list[Layout], rows: Array) -> None:
        """Each has a row of x, y, its anchor and RGBA."""
        self._layouts += layouts
        self._rows.append(rows.astype("f8", copy=False).tobytes())

    def clear(self) -> None:
        self._layouts, self._rows = [], []

    def draw(self) -> None:
        """Call with the window's own camera in use. It leaves the batch empty."""
        layouts, parts = self._layouts, self._rows
        self.clear()
        if not layouts:
            return
        rows, density = b"".join(parts), screen_density()
        renderer = _renderer(arcade.get_window().ctx)
        atlas, texts = renderer.atlas, (layouts, rows, density)
        if self._drawn == (texts, atlas, atlas.version):
            return renderer.draw(self._quads, density)
        self._drawn = None
        glyphs, placed = _placed(layouts, np.frombuffer(rows).reshape(-1, 8), density)
        done = 0
        while done < len(glyphs):  # more than once only if the atlas cannot hold them all
            held = atlas.hold(glyphs[done:])
            quads = np.concatenate([placed[done : done + len(held)], held], axis=1)
            renderer.draw(quads, density)
            if len(held) == len(glyphs):
                self._drawn, self._quads = (texts, atlas, atlas.version), quads
            done += len(held)


def _placed(layouts: list[Layout], rows: Array, density: float) -> tuple[list[Glyph], Array]:
    """All the glyphs, and for each a row of its origin in screen pixels, and RGBA."""
    widths, heights, glyphs, xs, ys = (list(map(itemgetter(n), layouts)) for n in range(5))
    sizes = np.column_stack([np.fromiter(widths, "f8"), np.fromiter(heights, "f8")])
    texts = np.empty((len(rows), 6), "f4")
    # Rounded apart, so that texts of any size at one point all move by a pixel at the same moment.
    texts[:, :2] = np.rint(rows[:, :2] * density) - np.rint(rows[:, 2:4] * sizes * density)
    texts[:, 2:] = rows[:, 4:]
    placed = texts.repeat(np.fromiter(map(len, glyphs), "i8"), axis=0)
    placed[:, 0] += np.fromiter(_joined(xs), "i4", len(placed))
    placed[:, 1] += np.fromiter(_joined(ys), "i4", len(placed))
    return _joined(glyphs), placed


def _joined(lists: Iterable[list[Any]]) -> list[Any]:
    return reduce(iadd, lists, [])  # twice as quick as `chain`


class _Renderer:
    """What all the batches of a window share."""

    def __init__(self, context: arcade.ArcadeContext) -> None:
        self._context, self.atlas = context, Atlas(context)
        self._program = context.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
        self._buffer = context.buffer(reserve=13 * 4, usage="stream")
        names = ["in_origin", "in_color", "in_box", "in_texel", "in_has_colors"]
        instances = BufferDescription(self._buffer, "2f 4f 4f 2f 1f", names, instanced=True)
        self._geometry = context.geometry([instances], mode=context.TRIANGLE_STRIP)
        self._written: Array | None = None

    def draw(self, quads: Array, density: float) -> None:
        context = self._context
        if quads is not self._written:
            self._buffer.orphan(quads.nbytes)  # so as not to wait for the last ones to be drawn
            self._buffer.write(quads.tobytes())
            self._written = quads
        # arcade cuts the viewport to whole screen pixels, so this is not quite 1 / density.
        sides = arcade.get_window().size
        self._program["pixel"] = [side / max(int(side * density), 1) for side in sides]
        self.atlas.texture.use(0)
        context.enable(context.BLEND)
        context.blend_func = context.BLEND_DEFAULT
        self._geometry.render(self._program, vertices=4, instances=len(quads))
        context.disable(context.BLEND)  # type: ignore[no-untyped-call]


@cache
def _renderer(context: arcade.ArcadeContext) -> _Renderer:
    return _Renderer(context)
