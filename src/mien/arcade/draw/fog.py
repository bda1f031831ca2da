"""Drawing a `Fog`, and telling the rest of the picture what it hides."""

from functools import cache

import arcade
import numpy as np
from arcade.gl import Geometry, Program, geometry

from mien.arcade.draw.projection import in_view
from mien.errors import log
from mien.physics import Grid, Space
from mien.scene import Fog
from mien.terrain.cell_sets import CellSet
from mien.terrain.cells import Array, Terrain
from mien.terrain.grid import terrain_of
from mien.world import Derived, World, internals

#: How opaque the fog is over a cell that was seen earlier, out of 255.
DIM = 150

_VERTEX = """#version 330
uniform WindowBlock { mat4 projection; mat4 view; } window;
// The texture's corner in the world, and the size of a cell.
uniform vec2 origin, cell_size;
in vec2 in_vert;
out vec2 cell;

void main() {
    gl_Position = vec4(in_vert, 0.0, 1.0);
    cell = ((inverse(window.projection * window.view) * gl_Position).xy - origin) / cell_size;
}
"""

_FRAGMENT = """#version 330
uniform sampler2D opacities;
in vec2 cell;
out vec4 result;

// A cell's fog covers it wholly, and thins out over the near half of each neighbour.
void main() {
    ivec2 last = textureSize(opacities, 0) - 1;
    float opacity = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 corner = floor(cell - 0.5) + vec2(i & 1, i >> 1);
        float gap = length(max(abs(cell - corner - 0.5) - 0.5, 0.0));
        float its = texelFetch(opacities, clamp(ivec2(corner), ivec2(0), last), 0).r;
        opacity = max(opacity, its * (1.0 - smoothstep(0.0, 0.5, gap)));
    }
    result = vec4(0.0, 0.0, 0.0, opacity);
}
"""


class FogLayer(Derived):
    """Beyond the Grid's edge, the fog is as it is on the nearest cell."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        #: None while there is no Fog.
        self.visible: CellSet | None = None
        self._seen, self._terrain = CellSet(), Terrain(0, 0, 1, 1)
        self._texture: arcade.gl.Texture2D | None = None
        #: The columns and rows that the texture has, unless it is out of date.
        self._written: tuple[range, range] | None = None
        self._has_warned = False

    def update(self) -> None:
        """The Fog's own fields are as the last tick left them, and there may have been none."""
        if (fog := internals(self.world).resource(Fog)) is None:
            self.visible = None
            return
        visible, seen = Space.of(self.world).cells_of(fog)
        if visible is not self.visible or seen is not self._seen:
            self.visible, self._seen, self._written = visible, seen, None
            self._terrain = terrain_of(self.world.resource(Grid))
            self._warn_if_rooms_share_it()

    def shows(self, x: Array, y: Array) -> Array:
        """Whether each of these points is in sight."""
        if self.visible is None:
            return np.ones(len(x), bool)
        terrain = self._terrain
        columns = np.nan_to_num(x // terrain.cell_width).clip(0, terrain.columns - 1)
        rows = np.nan_to_num(y // terrain.cell_height).clip(0, terrain.rows - 1)
        return self.visible.has(columns.astype("i8"), rows.astype("i8"))

    def draw(self) -> None:
        """Call with the world's camera in use."""
        if self.visible is None:
            return
        context, terrain = arcade.get_window().ctx, self._terrain
        x, y, across, up = in_view(context)
        columns = _cells_between(x - across, x + across, terrain.cell_width, terrain.columns)
        rows = _cells_between(y - up, y + up, terrain.cell_height, terrain.rows)
        if self._texture is None or self._written != (columns, rows):
            cells = np.array(columns), np.array(rows)[:, None]
            opacities = np.select([self.visible.has(*cells), self._seen.has(*cells)], [0, DIM], 255)
            size, data = (len(columns), len(rows)), opacities.astype("u1").tobytes()
            if self._texture is None or self._texture.size != size:
                self._texture = context.texture(size, components=1)
            self._texture.write(data)
            self._written = columns, rows
        program, screen = _program(context)
        program["origin"] = columns.start * terrain.cell_width, rows.start * terrain.cell_height
        program["cell_size"] = terrain.cell_width, terrain.cell_height
        self._texture.use(0)
        # It leaves the picture's own alpha, or a screenshot would be see-through there.
        blend = context.blend_func
        context.blend_func = context.ZERO, context.ONE_MINUS_SRC_ALPHA, context.ZERO, context.ONE
        with context.enabled(context.BLEND):
            screen.render(program)
        context.blend_func = blend

    def _warn_if_rooms_share_it(self) -> None:
        declarer, resources = internals(self.world).states.declarer, self.world.resources
        if not self._has_warned and declarer(resources, Grid) and not declarer(resources, Fog):
            self._has_warned = True
            log.warning(
                "Each state has its own Grid, but they share one Fog, so what was seen in one "
                "will show in the others. Declare a Fog beside each Grid."
            )


def _cells_between(low: float, high: float, size: float, count: int) -> range:
    """On one axis, with one more at each end for the soft edge."""
    first, last = (int(min(max(it, 0), count - 1)) for it in (low // size - 1, high // size + 1))
    return range(first, last + 1)


@cache
def _program(context: arcade.ArcadeContext) -> tuple[Program, Geometry]:
    return context.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT), geometry.quad_2d_fs()
