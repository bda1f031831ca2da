"""Textures from images. Each file that a component names is read once."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import arcade
import numpy as np
from PIL import Image

from mien.errors import MienError, log
from mien.scene.frames import Frames, frames_in
from mien.scene.image_files import Decoded, decode
from mien.scene.images import Picture, resource_path

#: An image no longer than this is pixel art, and so is one with no more colours than this.
SMALL, FEW_COLORS = 64, 256
Reader = Callable[[str | bytes, tuple[int, ...] | None], Decoded]


def texture(image: object) -> arcade.Texture:
    """From a texture, a path, or what `Frames.sheet` lists."""
    if isinstance(image, arcade.Texture):
        return image
    return _cached(_picture(image))


def animation(image: object) -> Frames:
    """From the same, with every frame of an animated file."""
    return Frames([image]) if isinstance(image, arcade.Texture) else _animation(_picture(image))


def _picture(image: object) -> Picture:
    if not isinstance(image, str | os.PathLike | Picture):
        raise MienError(f"Expected an image's path or an arcade.Texture, not {image!r:.60}.")
    return image if isinstance(image, Picture) else Picture.named(os.fspath(image))


@cache
def _cached(picture: Picture) -> arcade.Texture:
    return cut(picture, _read_recent)


@cache
def _animation(picture: Picture) -> Frames:
    if picture.frame is not None:
        return Frames([picture])
    frames = frames_in(picture, _read_recent(picture.source, picture.clear))
    for each in frames.images:  # while the file is still at hand
        _cached(each)
    return frames


def cut(picture: Picture, read: Reader) -> arcade.Texture:
    """`read` is `read_file`, with a cache that spares reading a sheet for each of its cells."""
    file = read(picture.source, picture.clear)
    if file.durations and picture.frame is None:
        _warn_of_still(picture.source)
    if (picture.frame or 0) >= len(file.images):
        raise MienError(f"Frame {picture.frame} is missing from {picture.source!r:.200}.")
    image = file.images[picture.frame or 0]
    if picture.box:
        left, top, width, height = picture.box
        if left >= image.width or top >= image.height or not (width and height):
            raise MienError(f"The part at {left}, {top} is missing from {picture.source!r:.200}.")
        image = image.crop(
            (left, top, min(left + width, image.width), min(top + height, image.height))
        )
    if picture.canvas:  # cropping beyond the edges puts back what was trimmed
        left, top, width, height = picture.canvas
        image = image.crop((-left, -top, width - left, height - top))
    # Tracing the outline is slow, and nothing here uses it.
    made = arcade.Texture(image, hit_box_algorithm=arcade.hitbox.algo_bounding_box)
    made.file_path = resource_path(picture.source) if isinstance(picture.source, str) else None
    made.properties["pixel art"] = max(image.size) <= SMALL or file.images[0].info["pixel art"]
    return made


@cache
def _warn_of_still(source: str | bytes) -> None:
    log.warning(
        f"The image {source!r:.200} is animated, but it is a frame of another animation, so only "
        "its first frame shows. Use it by itself, or with Frames.read(file)."
    )


def read_file(source: str | bytes, clear: tuple[int, ...] | None) -> Decoded:
    file = decode(source)
    if clear:
        for number, image in enumerate(file.images):
            pixels = np.array(image)
            pixels[(pixels[..., :3] == clear).all(axis=2)] = 0
            file.images[number] = Image.fromarray(pixels)
    # Judge by the whole file: a flat-coloured cell of painted art must scale like the others.
    file.images[0].info["pixel art"] = all(map(_has_hard_edges, file.images))
    return file


_read_recent = lru_cache(4)(read_file)


def is_pixel_art(texture: arcade.Texture) -> bool:
    known: bool | None = texture.properties.get("pixel art")
    if known is not None:
        return known
    return max(texture.size) <= SMALL or _has_hard_edges(texture.image)


def _has_hard_edges(image: Image.Image) -> bool:
    """Painted art blends its edges, which takes many colours, or many degrees of opacity."""
    return bool(image.getcolors(FEW_COLORS) and image.getchannel("A").getcolors(4))


@cache
def square() -> arcade.Texture:
    return arcade.Texture(Image.new("RGBA", (4, 4), "white"))


def name_of_texture(texture: arcade.Texture) -> str:
    return repr(Path(texture.file_path).name) if texture.file_path else f"of size {texture.size}"
