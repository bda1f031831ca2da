"""Drawing many pictures at once, from numpy arrays."""

from contextlib import suppress
from functools import cache
from itertools import product

import arcade
import numpy as np
from arcade.gl import Buffer, BufferDescription, Geometry, Program
from pyglet.image.atlas import Allocator, AllocatorException

from mien.arcade.draw.shaders import FRAGMENT, VERTEX
from mien.arcade.draw.textures import is_pixel_art, name_of_texture
from mien.errors import MienError
from mien.terrain.cells import Array

#: Bit flags, which reach the shader as a quad's z. The diagonal flip comes before the other two.
#: A SOLID quad is a silhouette: it takes only the alpha from its texture.
SHARP, FLIP_DIAGONAL, FLIP_Y, FLIP_X, SOLID = 1, 2, 4, 8, 16
#: An atlas's capacity counts in blocks of this many textures.
BLOCK = 4096
MAX_TEXTURES = 16 * BLOCK
#: What the vertex shader takes for each quad: its name there, and its format for GL and for numpy.
_ATTRIBUTES = (
    ("in_place", "4f", "f4"),
    ("in_size", "2f", "f4"),
    ("in_color", "4f1", "u1"),
    ("in_slot", "1f", "f4"),
)
#: What each was last set to. Comparing is far cheaper than a call to the graphics card.
_UNIFORMS: dict[tuple[Program, str], object] = {}


class Textures:
    """Gives each texture a number, which indexes these arrays. Only `upload` needs a window."""

    def __init__(self, pixelated: bool | None) -> None:
        self._pixelated = pixelated
        self._numbers: dict[arcade.Texture, int] = {}
        self.listed: list[arcade.Texture] = []
        self.sizes, self.flags = np.zeros((0, 2), "f4"), np.zeros(0, "f4")
        self._slots: list[int] = []
        self.slots = np.zeros(0, "f4")
        self._atlas: arcade.DefaultTextureAtlas | None = None

    def number(self, texture: arcade.Texture) -> int:
        if texture not in self._numbers:
            number = len(self.listed)
            self.sizes, self.flags = grown(self.sizes, number + 1), grown(self.flags, number + 1)
            is_sharp = is_pixel_art(texture) if self._pixelated is None else self._pixelated
            self.sizes[number] = texture.size
            self.flags[number] = SHARP if is_sharp else 0
            self._numbers[texture] = number
            self.listed.append(texture)
        return self._numbers[texture]

    def upload(self) -> arcade.DefaultTextureAtlas:
        """Add new textures to the atlas. They always go in in one order, so `slots` stay valid."""
        # Each block slows every resize, so there is just one until a game needs more.
        has_outgrown_one_block = len(self._slots) <= BLOCK < len(self.listed)
        if self._atlas is None or has_outgrown_one_block:
            blocks = 1 if len(self.listed) <= BLOCK else MAX_TEXTURES // BLOCK
            self._atlas = arcade.DefaultTextureAtlas((256, 256), auto_resize=False, capacity=blocks)
            self._slots = []
        atlas = self._atlas
        if len(self._slots) < len(self.listed):
            for texture in self.listed[len(self._slots) :]:
                self._slots.append(_add(atlas, texture))
            self.slots = np.array(self._slots, "f4")
        return atlas


def _add(atlas: arcade.DefaultTextureAtlas, texture: arcade.Texture) -> int:
    limit = min(*atlas.max_size, atlas.ctx.info.MAX_TEXTURE_SIZE)
    most, name = limit - 2 * atlas.border, name_of_texture(texture)
    if max(texture.size) > most:
        raise MienError(f"The image {name} is over {most} pixels long, this graphics card's limit.")
    try:
        with suppress(AllocatorException):
            return atlas.add(texture)[0]
        atlas.resize(_next_size(atlas, texture, limit))
        return atlas.add(texture)[0]
    except (AllocatorException, IndexError, RuntimeError) as error:
        raise MienError(f"The graphics card has no room left for the image {name}.") from error


def _next_size(
    atlas: arcade.DefaultTextureAtlas, texture: arcade.Texture, limit: int
) -> tuple[int, int]:
    """The smallest atlas size with room for the texture. arcade would always double both sides.

    A failed `resize` ruins the atlas, so each size is first tried on a spare allocator, in the
    order that `resize` packs.
    """
    boxes = [*sorted((it.image.size for it in atlas.images), key=lambda box: box[1]), texture.size]
    sides = ({min(side << n, limit) for n in range(limit.bit_length())} for side in atlas.size)
    larger = set(product(*sides)) - {atlas.size}
    for width, height in sorted(larger, key=lambda size: (size[0] * size[1], max(size), size)):
        with suppress(AllocatorException):
            allocator = Allocator(width, height)
            for box in boxes:
                allocator.alloc(box[0] + 2 * atlas.border, box[1] + 2 * atlas.border)
            return width, height
    raise AllocatorException


def grown(array: Array, count: int) -> Array:
    """The same array if it has this many rows, or else a longer copy."""
    if len(array) >= count:
        return array
    longer = np.zeros((max(2 * count, 16), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Quads:
    def __init__(self, textures: Textures) -> None:
        self._textures = textures
        self._geometry: Geometry | None = None
        self._count = 0
        #: What each buffer holds. Comparing is far cheaper than a call to the graphics card.
        self._written: dict[Buffer, bytes] = {}

    def write(
        self, places: Array, sizes: Array, colors: Array, numbers: Array, order: Array | None = None
    ) -> None:
        """`places` has x, y, flags and a clockwise angle. `order` lists rows from back to front."""
        atlas, self._count = self._textures.upload(), len(places)
        if not self._count:
            return
        if self._geometry is None:
            self._geometry, buffers = _geometry(atlas.ctx)
            self._written = dict.fromkeys(buffers, b"")
        columns = places, sizes, colors, self._textures.slots.take(numbers)
        for buffer, values, (_, _, kind) in zip(self._written, columns, _ATTRIBUTES):
            in_order = values if order is None else values.take(order, axis=0)
            content = in_order.astype(kind, copy=False).tobytes()
            if content != self._written[buffer]:
                buffer.orphan(len(content))  # so as not to wait for the last frame to be drawn
                buffer.write(content)
                self._written[buffer] = content

    def draw(
        self,
        origin: tuple[float, float] = (0, 0),
        scale: float = 1,
        tint: tuple[float, ...] = (1, 1, 1, 1),
        snap: bool = True,
    ) -> None:
        """`origin` and `scale` say how the quads' own coordinates lie in the world.

        `snap` puts pixel art on whole screen pixels, which in a map could open gaps between tiles.
        """
        if not (self._count and self._geometry):
            return
        atlas = self._textures.upload()
        context, program = atlas.ctx, _program(atlas.ctx, snap)
        set_uniform(program, "placement", (*origin, scale, snap))
        set_uniform(program, "tint", tint)
        if snap:  # the public `viewport` is in points, and rounded
            set_uniform(program, "pixels", context.active_framebuffer._viewport[2:])  # noqa: SLF001
        atlas.texture.use(0)
        atlas.use_uv_texture(1)
        context.enable(context.BLEND)
        context.blend_func = context.BLEND_DEFAULT
        self._geometry.render(program, vertices=4, instances=self._count)
        context.disable(context.BLEND)  # type: ignore[no-untyped-call]


def _geometry(context: arcade.ArcadeContext) -> tuple[Geometry, list[Buffer]]:
    """With a buffer for each attribute, since most of them seldom change."""
    buffers = [context.buffer(reserve=16, usage="stream") for _ in _ATTRIBUTES]
    layouts = [
        BufferDescription(buffer, form, [name], instanced=True)
        for buffer, (name, form, _) in zip(buffers, _ATTRIBUTES)
    ]
    return context.geometry(layouts, mode=context.TRIANGLE_STRIP), buffers


def set_uniform(program: Program, name: str, value: object) -> None:
    if _UNIFORMS.get((program, name)) != value:
        program[name] = _UNIFORMS[program, name] = value


@cache
def _program(context: arcade.ArcadeContext, snap: bool) -> Program:
    """arcade's own has one filter for a whole list, and lets a neighbour in the atlas bleed in.

    Maps and sprites differ in `snap`, and get one each, so that a uniform seldom has to be set.
    """
    program = context.program(vertex_shader=context.shader_inc(VERTEX), fragment_shader=FRAGMENT)
    program["sprite_texture"], program["uv_texture"] = 0, 1
    return program
