"""From a `Sprite` and a `Clip` to animations, which are numbered so that arrays can name them."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import arcade
import numpy as np

from mien.arcade.draw.quads import Textures, grown
from mien.arcade.draw.textures import animation, texture
from mien.errors import MienError, suggest
from mien.scene.aseprite import is_sheet
from mien.scene.frames import Frames, clips_in, pace_of, tile_animation
from mien.scene.images import tile_frames
from mien.terrain.cells import Array

Image = str | Path | arcade.Texture
#: One picture or animation, or several by a Clip's `name`. Of several, the first plays if there is
#: no Clip.
Look = Image | Frames | Mapping[str, Image | Frames]
#: By a Sprite's `image`, or by a Grid's symbol. A symbol can have a list, from back to front.
Art = Mapping[str, Look | Sequence[Look]]

#: Anticlockwise, as a `Heading` goes.
DIRECTIONS = ("_right", "_up", "_left", "_down")
_ANIMATION = np.dtype(
    [
        ("first", "i8"),
        ("count", "i8"),
        ("total", "i8"),
        ("fps", "f8"),
        ("is_even", "?"),
        ("loops", "?"),
        ("side", "f4"),
        ("turns", "?"),
    ],
    align=True,
)


class Animations:
    def __init__(self, art: Art, textures: Textures) -> None:
        self._textures = textures
        self._art: dict[Any, dict[str, Frames]] = {}
        self._lists: dict[Any, list[dict[str, Frames]]] = {}
        for name, given in art.items():
            if is_symbol(name) and isinstance(given, list | tuple) and given:
                self._lists[name] = [_clips(name, each) for each in given]
            else:
                self._art[name] = _clips(name, given)
        self._chosen: dict[tuple[Image, str | None, bool], tuple[int, ...]] = {}
        #: `side` is -1 if it is to be mirrored. `turns` is whether a `Facing` mirrors it. `total`
        #: counts the pictures of all its repeats.
        self.table, self._count = np.zeros(0, _ANIMATION), 0
        #: Those that have more than one picture.
        self.moving: set[int] = set()
        #: The texture numbers of all of them, one after another.
        self._frames, self._frame_count = np.zeros(0, "i8"), 0
        #: When each starts, by `pace_of`, plus its animation's `first`. So they only go up.
        self._starts = np.zeros(0)
        self._stacks: dict[str, list[int]] = {}

    def choose(self, image: Image, clip: str | None, has_heading: bool) -> tuple[int, ...]:
        """An animation for each of the four directions."""
        key = image, clip, has_heading
        if key not in self._chosen:
            self._chosen[key] = self._choose(*key)
        return self._chosen[key]

    def stack(self, symbol: str) -> list[int]:
        """The animations of a Grid's symbol, from back to front."""
        if symbol not in self._stacks:
            looks = self._lists.get(symbol) or [self._art[symbol]]
            self._stacks[symbol] = [self._add(next(iter(clips.values()))) for clips in looks]
        return self._stacks[symbol]

    def first_textures(self, animations: Array) -> Array:
        numbers: Array = self._frames.take(self.table["first"]).take(animations)
        return numbers

    def textures_at(self, animations: Array, seconds: Array) -> Array:
        """As `Frames.at`, for many."""
        return self.playing(animations).textures_at(seconds)

    def playing(self, animations: Array) -> "Playing":
        return Playing(self.table.take(animations), self._frames, self._starts[: self._frame_count])

    def _choose(self, image: Image, clip: str | None, has_heading: bool) -> tuple[int, ...]:
        clips = self._art.get(image) or self._outside_art(image)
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

    def _outside_art(self, image: Image) -> dict[str, Frames]:
        name = "" if isinstance(image, arcade.Texture) else os.fspath(image)
        if name in self._lists:
            raise MienError(
                f"The art {name!r} is a list, which only a Grid can draw. For an animation, write "
                "Frames([...])."
            )
        if tile := tile_frames(name):
            return {"": tile_animation(tile, animation)}
        if name and "." not in name:
            hint = (
                suggest(name, self._art) or " Pass art= to the view, or give an image file's path."
            )
            raise MienError(f"There is no art called {name!r}.{hint}")
        return _clips(name, image)

    def _add(self, frames: Frames, turns: bool = True, side: int = 1) -> int:
        numbers = [self._textures.number(texture(image)) for image in frames.images]
        first, end = self._frame_count, self._frame_count + len(numbers)
        self._frames, self.table = grown(self._frames, end), grown(self.table, self._count + 1)
        fps, starts = pace_of(frames)
        self._starts = grown(self._starts, end)
        self._frames[first:end], self._starts[first:end] = numbers, np.add(first, starts)
        side = -side if frames.mirrored else side
        count, is_even = len(numbers), len(set(frames.durations)) <= 1
        total = count * frames.repeat
        self.table[self._count] = first, count, total, fps, is_even, frames.loop, side, turns
        if count > 1:
            self.moving.add(self._count)
        self._frame_count, self._count = end, self._count + 1
        return self._count - 1


class Playing:
    """Some animations, looked up once for all the frames in which they play."""

    def __init__(self, rows: Array, frames: Array, starts: Array) -> None:
        self.rows, self._frames, self._starts = rows, frames, starts
        self.is_moving = bool(rows["count"].max(initial=1) > 1)
        self._all_loop = self.is_moving and rows["loops"].all()
        self._all_even = not self.is_moving or rows["is_even"].all()

    def textures_at(self, seconds: Array) -> Array:
        rows = self.rows
        index = rows["first"]
        if self.is_moving:
            passed = np.maximum(seconds, 0) * rows["fps"] + 1e-6
            if not self._all_loop:
                passed = np.where(rows["loops"], passed, np.minimum(passed, rows["total"] - 1e-6))
            if self._all_even:
                index = index + passed.astype("i8") % rows["count"]
            else:
                within = np.minimum(passed % rows["count"], rows["count"] - 1e-6)
                index = self._starts.searchsorted(index + within, "right") - 1
        numbers: Array = self._frames.take(index)
        return numbers


def is_symbol(name: object) -> bool:
    return isinstance(name, str) and len(name) == 1


def _clips(name: str, given: object) -> dict[str, Frames]:
    if sheet := _sheet_of(given):
        clips = clips_in(sheet)
    else:
        listed = given if isinstance(given, Mapping) else {"": given}
        if not listed or any(isinstance(each, list | tuple) for each in listed.values()):
            raise MienError(
                f"The art {name!r} needs an image, Frames([...]), or a dict of those. A Grid's "
                "symbol can also have a list of them."
            )
        clips = {clip: _frames(each) for clip, each in listed.items()}
    for image in (image for frames in clips.values() for image in frames.images):
        texture(image)  # so that a missing file is found at the start
    return clips


def _frames(given: object) -> Frames:
    if isinstance(given, Frames):
        return given
    return Frames.read(sheet) if (sheet := _sheet_of(given)) else animation(given)


def _sheet_of(given: object) -> str | None:
    """The path, if it is that of Aseprite's JSON file."""
    path = os.fspath(given) if isinstance(given, str | os.PathLike) else ""
    return path if is_sheet(path) else None
