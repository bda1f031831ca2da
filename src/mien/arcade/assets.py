"""Images and sounds, each read once."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeVar

import arcade

from mien.errors import MienError, suggest
from mien.scene import Frames

T = TypeVar("T")

#: By a Sprite's `image`, then by a Clip's `name`. The first animation plays if there is no Clip.
Art = Mapping[str, Mapping[str, Frames]]


@cache
def texture(file: str) -> arcade.Texture:
    box = arcade.hitbox.algo_bounding_box  # tracing the outline is slow, and nothing here uses it
    return _load("image", file, lambda: arcade.load_texture(file, hit_box_algorithm=box))


@cache
def sound(file: str) -> arcade.Sound:
    return _load("sound", file, lambda: arcade.load_sound(file))


def _load(kind: str, file: str, load: Callable[[], T]) -> T:
    try:
        return load()
    except Exception as error:
        raise MienError(f"Cannot load the {kind} {file!r}: {error}") from error


def frames(art: Art, image: str, clip: str | None) -> Frames:
    image = os.fspath(image)
    if image not in art:
        if "." not in image:
            hint = suggest(image, art) or " Pass art= to the view, or give an image file's path."
            raise MienError(f"There is no art called {image!r}.{hint}")
        return Frames([image])
    if clip is not None and clip not in art[image]:
        raise MienError(f"The art {image!r} has no clip {clip!r}.{suggest(clip, art[image])}")
    return art[image][clip] if clip is not None else next(iter(art[image].values()))
