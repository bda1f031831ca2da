"""Textures from images. Each file that a component names is read once."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import arcade
import numpy as np
from PIL import Image

from mien.errors import MienError
from mien.scene.images import Picture, opened, resource_path

#: An image no longer than this is pixel art, and so is one with no more colours than this.
SMALL, FEW_COLORS = 64, 256


def texture(image: object) -> arcade.Texture:
    """From a texture, a path, or what `Frames.sheet` lists."""
    if isinstance(image, arcade.Texture):
        return image
    if not isinstance(image, str | os.PathLike | Picture):
        raise MienError(f"Expected an image's path or an arcade.Texture, not {image!r:.60}.")
    return _cached(image if isinstance(image, Picture) else Picture.named(os.fspath(image)))


@cache
def _cached(picture: Picture) -> arcade.Texture:
    return cut(picture, _recent_image)


def cut(picture: Picture, load: Callable[[Picture], Image.Image]) -> arcade.Texture:
    """`load` is `read_image`, with a cache that spares reading a sheet for each of its cells."""
    image = load(picture._replace(box=None))
    if picture.box:
        left, top, width, height = picture.box
        if left >= image.width or top >= image.height or not (width and height):
            raise MienError(f"The part at {left}, {top} is missing from {picture.source!r:.200}.")
        image = image.crop(
            (left, top, min(left + width, image.width), min(top + height, image.height))
        )
    # Tracing the outline is slow, and nothing here uses it.
    made = arcade.Texture(image, hit_box_algorithm=arcade.hitbox.algo_bounding_box)
    made.file_path = resource_path(picture.source) if isinstance(picture.source, str) else None
    # Judge by the whole sheet: a flat-coloured cell of painted art must scale like the others.
    made.properties["pixel art"] = (
        max(image.size) <= SMALL or load(picture._replace(box=None)).info["pixel art"]
    )
    return made


def read_image(picture: Picture) -> Image.Image:
    with opened(picture.source) as file:
        image = file.convert("RGBA")
    if picture.clear:
        pixels = np.array(image)
        pixels[(pixels[..., :3] == picture.clear).all(axis=2)] = 0
        image = Image.fromarray(pixels)
    image.info["pixel art"] = _has_hard_edges(image)
    return image


_recent_image = lru_cache(4)(read_image)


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
