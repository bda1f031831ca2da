"""The light that falls on each point in view, worked out by the graphics card.

A shadow map has how far each light gets in each direction. The lights are added up by that, the
walls take the light of the floor beside them, and the darkness is drawn wherever light is lacking.
"""

import math
import struct
from collections.abc import Sequence
from functools import cache
from typing import Any

import arcade
from arcade.gl import BufferDescription, Framebuffer, Geometry, Program
from pyglet import gl

from mien.arcade.draw import light_shaders
from mien.arcade.draw.light_shaders import BATCH, DIRECTIONS
from mien.arcade.draw.occluders import PIECE
from mien.arcade.draw.projection import in_view
from mien.arcade.draw.quads import set_uniform
from mien.terrain.geometry import Box

#: A light as the shaders read it, in fours:
#: - x, y, radius, and the number of its own Solid;
#: - red, green and blue from 0 to 1, and one to spare;
#: - the point that shadows are cast from, and the normal of the wall's face if it is on one;
#: - whether the light also shines from a face to the left of that, behind it and to its right.
BEAM = struct.Struct("16f")
#: The most texels along the light map's longer side. Light is soft, so it needs few.
MAX_SIDE = 720
#: How much of its hue a light adds. Without it, an orange light on a blue floor would be grey.
GLOW = 0.22
_NO_LIGHT, _NO_SHADOW = (gl.GLfloat * 4)(), (gl.GLfloat * 1)(1)
_BEAMS_UNIT, _SHADOWS_UNIT, _LIGHT_MAP_UNIT = range(3)


class _Pass:
    """A program, and the shape that it draws."""

    def __init__(
        self,
        context: arcade.ArcadeContext,
        shaders: tuple[str, str],
        *content: BufferDescription,
        mode: int = gl.GL_TRIANGLE_STRIP,
    ) -> None:
        self._program: Program = context.program(
            vertex_shader=shaders[0], fragment_shader=shaders[1]
        )
        self._geometry: Geometry = context.geometry(content, mode=mode)
        units = {"beams": _BEAMS_UNIT, "shadows": _SHADOWS_UNIT, "light_map": _LIGHT_MAP_UNIT}
        for name, unit in units.items():
            self._program.set_uniform_safe(name, unit)

    def draw(self, vertices: int = 4, instances: int = 1, **uniforms: Any) -> None:
        for name, value in uniforms.items():
            set_uniform(self._program, name, value)
        self._geometry.render(self._program, vertices=vertices, instances=instances)


class LightMap:
    """It keeps nothing from frame to frame that matters, so all views share one."""

    def __init__(self, context: arcade.ArcadeContext) -> None:
        self._context = context
        self._pieces, self._written = context.buffer(reserve=PIECE.size, usage="stream"), b""
        names = ["in_box", "in_slant", "in_other_slant", "in_solid"]
        pieces = BufferDescription(self._pieces, "4f 3f 3f 1f", names, instanced=True)
        self._shadows = _Pass(context, light_shaders.SHADOWS, pieces, mode=context.LINES)
        self._walls = _Pass(context, light_shaders.WALLS, pieces)
        self._lights = _Pass(context, light_shaders.LIGHTS)
        self._faces = _Pass(context, light_shaders.FACES)
        self._darkness = _Pass(context, light_shaders.DARKNESS)
        nearest = context.NEAREST, context.NEAREST
        self._beams = context.texture((4, BATCH), dtype="f4", filter=nearest)
        self._distances = context.depth_texture((DIRECTIONS, BATCH))
        self._distances.compare_func, self._distances.wrap_x = None, context.REPEAT
        self._distances.filter = nearest
        unused = context.texture((DIRECTIONS, BATCH), components=1)  # arcade insists on a colour
        self._shadow_map = context.framebuffer(
            color_attachments=[unused], depth_attachment=self._distances
        )
        self._maps: list[Framebuffer] = []
        self._area, self._face_depth = (0.0, 0.0, 1.0, 1.0), 1.0

    def cover_view(self, face_depth: float) -> Box:
        """Lay it over what the camera shows, and return the part of the world that it covers."""
        context = self._context
        pixels = context.viewport[2:]
        shrink = max(math.ceil(max(pixels) / MAX_SIDE), 1)
        size = max(pixels[0] // shrink, 8), max(pixels[1] // shrink, 8)
        if not self._maps or self._maps[0].size != size:
            self._maps = [self._new_map(size), self._new_map(size)]
        x, y, across, up = in_view(context)
        margin = min(face_depth, up / 2)  # a wall in view may be lit by a floor that is not
        texel = 2 * max((across + margin) / (size[0] - 2), (up + margin) / (size[1] - 2))
        # Texels keep their places in the world, or shadows would crawl as the camera moves.
        left, bottom = (
            round(x / texel - size[0] / 2) * texel,
            round(y / texel - size[1] / 2) * texel,
        )
        width, height = size[0] * texel, size[1] * texel
        self._area, self._face_depth = (left, bottom, width, height), face_depth / texel
        return left, bottom, left + width, bottom + height

    def _new_map(self, size: tuple[int, int]) -> Framebuffer:
        context, edge = self._context, self._context.CLAMP_TO_EDGE
        texture = context.texture(size, wrap_x=edge, wrap_y=edge)
        return context.framebuffer(color_attachments=[texture])

    def draw(
        self,
        color: Sequence[float],
        alpha: float,
        shadowed: list[bytes],
        unshadowed: list[bytes],
        pieces: bytes,
    ) -> None:
        """Darken what has been drawn. Colours are from 0 to 1, and each light is a `BEAM`."""
        context = self._context
        screen, blend = context.active_framebuffer, context.blend_func
        try:
            with context.enabled_only(context.BLEND):
                self._add_up(shadowed, unshadowed, pieces)
                screen.use()
                # Each channel has its own opacity, so it takes one draw to dim and one to tint.
                context.blend_func = gl.GL_ZERO, gl.GL_ONE_MINUS_SRC_COLOR
                self._darkness.draw(area=self._area, darkness=(alpha,) * 3, glow=0.0)
                context.blend_func = gl.GL_ONE, gl.GL_ONE
                tint = tuple(part * alpha for part in color)
                self._darkness.draw(darkness=tint, glow=GLOW * alpha)
        finally:
            screen.use()
            context.blend_func = blend

    def _add_up(self, shadowed: list[bytes], unshadowed: list[bytes], pieces: bytes) -> None:
        context, count = self._context, len(pieces) // PIECE.size
        if not count:
            shadowed, unshadowed = [], shadowed + unshadowed
        elif pieces != self._written:
            self._pieces.orphan(size=len(pieces))
            self._pieces.write(pieces)
            self._written = pieces
        self._maps[0].use()
        gl.glClearBufferfv(gl.GL_COLOR, 0, _NO_LIGHT)
        if shadowed:
            self._add_lights(shadowed, count)
            context.blend_func = gl.GL_ONE, gl.GL_ZERO
            self._walls.draw(instances=count, area=self._area)
            self._light_faces((1, 0), *self._maps)
            self._light_faces((0, 1), *reversed(self._maps))
        if unshadowed:
            self._add_lights(unshadowed, 0)
        self._maps[0].color_attachments[0].use(_LIGHT_MAP_UNIT)

    def _light_faces(self, axis: tuple[int, int], source: Framebuffer, target: Framebuffer) -> None:
        target.use()
        source.color_attachments[0].use(_LIGHT_MAP_UNIT)
        self._faces.draw(reach=(*axis, self._face_depth))

    def _add_lights(self, beams: list[bytes], pieces: int) -> None:
        context = self._context
        # Each lights a share of what is still dark. A plain sum would clip, in rings of odd hues.
        context.blend_func = gl.GL_ONE, gl.GL_ONE_MINUS_SRC_COLOR
        for start in range(0, len(beams), BATCH):
            batch = beams[start : start + BATCH]
            self._beams.write(b"".join(batch), viewport=(0, 0, 4, len(batch)))
            self._beams.use(_BEAMS_UNIT)
            if pieces:
                self._shadow_map.use()
                gl.glClearBufferfv(gl.GL_DEPTH, 0, _NO_SHADOW)
                with context.enabled(context.DEPTH_TEST):
                    self._shadows.draw(4 * len(batch), pieces)
                self._maps[0].use()
            self._distances.use(_SHADOWS_UNIT)
            self._lights.draw(instances=len(batch), area=self._area, has_shadows=bool(pieces))


@cache
def light_map_of(context: arcade.ArcadeContext) -> LightMap:
    return LightMap(context)
