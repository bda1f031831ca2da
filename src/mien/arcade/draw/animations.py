"""From a `Sprite` and a `Clip` to animations, which are numbered so that arrays can name them."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import arcade
import numpy as np

from mien.arcade.draw.quads import Textures, grown
from mien.arcade.draw.textures import texture
from mien.errors import MienError, suggest
from mien.scene import Frames
from mien.scene.images import Picture, tile_frames
from mien.terrain.cells import Array

Image = str | Path | arcade.Texture
#: By a Sprite's `image`: one picture or animation, or several by a Clip's `name`. Of several, the
#: first plays if there is no Clip.
Art = Mapping[str, Image | Frames | Mapping[str, Image | Frames]]

#: Anticlockwise, as a `Heading` goes.
DIRECTIONS = ("_right", "_up", "_left", "_down")
_ANIMATION = np.dtype(
    [
        ("first", "i8"),
        ("count", "i8"),
        ("fps", "f8"),
        ("loops", "?"),
        ("side", "f4"),
        ("turns", "?"),
    ],
    align=True,
)


class Animations:
    def __init__(self, art: Art, textures: Textures) -> None:
        self._textures = textures
        self._art: dict[Any, dict[str, Frames]] = {
            name: _clips(name, given) for name, given in art.items()
        }
        self._chosen: dict[tuple[Image, str | None, bool], tuple[int, ...]] = {}
        #: `side` is -1 if it is to be mirrored. `turns` is whether a `Facing` mirrors it.
        self.table, self._count = np.zeros(0, _ANIMATION), 0
        #: Those that have more than one picture.
        self.moving: set[int] = set()
        #: The texture numbers of all of them, one after another.
        self._frames, self._frame_count = np.zeros(0, "i8"), 0
        for clips in self._art.values():  # so that a missing file is found at the start
            for image in (image for frames in clips.values() for image in frames.images):
                texture(image)

    def choose(self, image: Image, clip: str | None, has_heading: bool) -> tuple[int, ...]:
        """An animation for each of the four directions."""
        key = image, clip, has_heading
        if key not in self._chosen:
            self._chosen[key] = self._choose(*key)
        return self._chosen[key]

    def first_textures(self, animations: Array) -> Array:
        numbers: Array = self._frames.take(self.table["first"]).take(animations)
        return numbers

    def textures_at(self, animations: Array, seconds: Array) -> Array:
        """As `Frames.at`, for many."""
        return self.playing(animations).textures_at(seconds)

    def playing(self, animations: Array) -> "Playing":
        return Playing(self.table.take(animations), self._frames)

    def _choose(self, image: Image, clip: str | None, has_heading: bool) -> tuple[int, ...]:
        clips = self._art.get(image) or {"": self._outside_art(image)}
        if "" in clips:  # one picture, whatever the clip
            return (self._add(clips[""]),) * 4
        if clip is None:
            clip = next(iter(clips))
            clip = re.sub(f"({'|'.join(DIRECTIONS)})$", "", clip) if has_heading else clip
        directed = [
            clips.get(clip + direction) if has_heading else None for direction in DIRECTIONS
        ]
        plain = clips.get(clip)
        if not plain and not any(directed):
            needs = any(clip + direction in clips for direction in DIRECTIONS)
            hint = (
                " To choose among its directions, add a Heading." if needs else suggest(clip, clips)
            )
            raise MienError(f"The art {image!r} has no clip {clip!r}.{hint}")
        if plain and not any(directed):
            return (self._add(plain),) * 4
        return tuple(self._add_direction(index, directed, plain) for index in range(4))

    def _add_direction(
        self, index: int, directed: list[Frames | None], plain: Frames | None
    ) -> int:
        """For left: "walk_left", or else "walk", "walk_right" mirrored, or any direction."""
        if own := directed[index]:
            return self._add(own, turns=False)
        if plain:
            return self._add(plain)
        is_sideways = DIRECTIONS[index] in ("_right", "_left")
        if is_sideways and (opposite := directed[2 - index]):
            return self._add(opposite, turns=False, side=-1)
        return self._add(next(filter(None, directed)), turns=False)

    def _outside_art(self, image: Image) -> Frames:
        name = "" if isinstance(image, arcade.Texture) else os.fspath(image)
        if tile := tile_frames(name):
            return _evenly_timed(tile)
        if name and "." not in name:
            hint = (
                suggest(name, self._art) or " Pass art= to the view, or give an image file's path."
            )
            raise MienError(f"There is no art called {name!r}.{hint}")
        return Frames([image])

    def _add(self, frames: Frames, turns: bool = True, side: int = 1) -> int:
        numbers = [self._textures.number(texture(image)) for image in frames.images]
        first, end = self._frame_count, self._frame_count + len(numbers)
        self._frames, self.table = grown(self._frames, end), grown(self.table, self._count + 1)
        self._frames[first:end] = numbers
        side = -side if frames.mirrored else side
        self.table[self._count] = first, len(numbers), frames.fps, frames.loop, side, turns
        if len(numbers) > 1:
            self.moving.add(self._count)
        self._frame_count, self._count = end, self._count + 1
        return self._count - 1


class Playing:
    """Some animations, looked up once for all the frames in which they play."""

    def __init__(self, rows: Array, frames: Array) -> None:
        self.rows, self._frames = rows, frames
        self.is_moving = bool(rows["count"].max(initial=1) > 1)
        self._all_loop = self.is_moving and rows["loops"].all()

    def textures_at(self, seconds: Array) -> Array:
        rows = self.rows
        index = rows["first"]
        if self.is_moving:
            passed = (np.maximum(seconds, 0) * rows["fps"] + 1e-6).astype("i8")
            if not self._all_loop:
                passed = np.where(rows["loops"], passed, np.minimum(passed, rows["count"] - 1))
            index = index + passed % rows["count"]
        numbers: Array = self._frames.take(index)
        return numbers


def _clips(name: str, given: Image | Frames | Mapping[str, Image | Frames]) -> dict[str, Frames]:
    if not isinstance(given, Mapping):
        given = {"": given}
    if not given or any(isinstance(each, list | tuple) for each in given.values()):
        raise MienError(f"The art {name!r} needs an image, Frames([...]), or a dict of those.")
    return {
        clip: each if isinstance(each, Frames) else Frames([each]) for clip, each in given.items()
    }


def _evenly_timed(frames: list[tuple[Picture, int]]) -> Frames:
    """Tiled gives each frame a time of its own, so the longer ones are repeated."""
    times = [milliseconds for _, milliseconds in frames]
    step = max(math.gcd(*times), sum(times) / 2000)
    images = [picture for picture, time in frames for _ in range(max(round(time / step), 1))]
    return Frames(images, 1000 / step)
