"""Animations for a view's `art`: listed, cut from a sheet, or read from a file."""

import math
import os
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import accumulate
from typing import Any

from mien.checks import AMOUNT, is_number
from mien.errors import MienError, brief, suggest
from mien.scene import aseprite
from mien.scene.image_files import Decoded, decode
from mien.scene.images import Picture, size_of

#: The view multiplies it by the number of images, in 64 bits.
_MOST_REPEATS = 2**32


@dataclass(frozen=True, slots=True)
class Frames:
    """An animation in a view's `art`. One that does not loop stays on its last image."""

    #: Paths, or arcade textures.
    images: Sequence[Any]
    fps: float = 10
    loop: bool = True
    #: For images that look left, so that `Facing(1)` is to the right.
    mirrored: bool = False
    _: KW_ONLY
    #: The seconds of each image, in place of `fps`.
    durations: Sequence[float] = ()
    #: How many times it plays, if it does not loop.
    repeat: int = 1

    def __post_init__(self) -> None:
        if isinstance(self.images, str) or not isinstance(self.images, Sequence) or not self.images:
            raise MienError(f"Frames takes a list of image files, not {self.images!r}.")
        if not AMOUNT.allows(self.fps):
            raise MienError(f"Frames takes a number of images a second, not fps={brief(self.fps)}.")
        if not (
            isinstance(self.durations, Sequence)
            and len(self.durations) in (0, len(self.images))
            and all(is_number(each) and 0.001 <= each <= 10**6 for each in self.durations)
        ):
            raise MienError(
                f"Frames takes seconds for each of its {len(self.images)} images, from 0.001 to a "
                f"million, not durations={brief(self.durations, 60)}."
            )
        if not isinstance(self.repeat, int) or not 1 <= self.repeat <= _MOST_REPEATS:
            raise MienError(f"Frames plays 1 or more times, not repeat={brief(self.repeat)}.")
        if self.loop and self.repeat > 1:
            raise MienError(f"Frames with repeat={self.repeat} needs loop=False, or it never ends.")

    @classmethod
    def read(
        cls,
        file: str | os.PathLike[str],
        tag: str | None = None,
        *,
        loop: bool | None = None,
        mirrored: bool = False,
    ) -> "Frames":
        """An animated GIF, PNG or WebP, or one tag of Aseprite's JSON file. It needs no window.

        It plays as often as the file says. `loop=True` makes that for ever, and `False` makes an
        endless one play once.
        """
        if not isinstance(file, str | os.PathLike):
            raise MienError(f"Frames.read takes a file's path, not {file!r:.60}.")
        name = os.fspath(file)
        if aseprite.is_sheet(name):
            clips = clips_in(name)
        else:
            picture = Picture.named(name)
            clips = {"": frames_in(picture, decode(picture.source))}
        if tag is None and len(clips) == 1:
            (tag,) = clips
        if not isinstance(tag, str) or tag not in clips:
            if "" in clips:
                raise MienError(f"{name!r} has no tags, so it has none called {brief(tag)}.")
            raise MienError(
                f"{name!r} has the tags {brief(list(clips), 200)}. Choose one, as in Frames.read("
                f"file, {next(iter(clips))!r}).{suggest(str(tag), clips) if tag else ''}"
            )
        found = clips[tag]
        loop = found.loop if loop is None else loop
        return replace(found, loop=loop, repeat=1 if loop else found.repeat, mirrored=mirrored)

    @classmethod
    def sheet(
        cls,
        file: Any,
        size: int | tuple[int, int],
        row: int = 0,
        count: int | None = None,
        fps: float = 10,
        loop: bool = True,
        *,
        column: int = 0,
        mirrored: bool = False,
        margin: int = 0,
        spacing: int = 0,
    ) -> "Frames":
        """Cells of `size` pixels from a file or a texture, where row 0 is the top.

        It takes `count` of them from `column` on, going on into the next rows, or else the rest of
        the row. `margin` is the pixels above and left of the first cell, and `spacing` those
        between cells.
        """
        is_file = isinstance(file, str | os.PathLike)
        if not is_file and not hasattr(file, "crop"):
            raise MienError(f"A sheet is an image's path or an arcade.Texture, not {file!r:.60}.")
        if not all(isinstance(each, int) for each in (row, column, count or 0)):
            raise MienError("A sheet's row, column and count are whole numbers.")
        if not all(isinstance(each, int) and each >= 0 for each in (margin, spacing)):
            raise MienError("A sheet's margin and spacing are whole numbers of pixels, 0 or more.")
        sides = tuple(size) if isinstance(size, Sequence) else (size, size)
        if len(sides) != 2 or not all(isinstance(side, int) and side > 0 for side in sides):
            raise MienError(
                f"A sheet's size is a cell's, in pixels: 16 or (16, 24), not {brief(size)}."
            )
        whole = size_of(os.fspath(file)) if is_file else file.size
        across, down = (side + spacing for side in sides)
        columns = max(whole[0] - margin + spacing, 0) // across
        rows = max(whole[1] - margin + spacing, 0) // down
        first, count = row * columns + column, columns - column if count is None else count
        if row < 0 or not 0 <= column < columns or not 1 <= count <= rows * columns - first:
            raise MienError(
                f"{file} has {rows} rows of {columns} cells of that size, so it has no "
                f"{brief(max(count, 1))} from column {brief(column)} of row {brief(row)}. "
                "Both are counted from 0."
            )
        boxes = [
            (margin + cell % columns * across, margin + cell // columns * down, *sides)
            for cell in range(first, first + count)
        ]
        images = tuple(
            f"{os.fspath(file)}#{','.join(map(str, box))}" if is_file else file.crop(*box)
            for box in boxes
        )
        return cls(images, fps, loop, mirrored)

    @property
    def seconds(self) -> float:
        """How long it takes to play, for `.after(...)`. For a loop, that is once round."""
        if self.durations:
            return round(math.fsum(self.durations) * self.repeat, 9)
        return len(self.images) * self.repeat / self.fps if self.fps else math.inf

    def at(self, seconds: float) -> Any:
        """The image to show this long after the start."""
        if not is_number(seconds):
            raise MienError(f"Frames.at takes a finite number of seconds, not {brief(seconds)}.")
        fps, starts = pace_of(self)
        passed = max(seconds, 0) * fps + 1e-6  # or rounding might hold a frame too long
        if not self.loop and passed >= len(starts) * self.repeat:
            return self.images[-1]
        return self.images[bisect_right(starts, passed % len(starts)) - 1]


def pace_of(frames: Frames) -> tuple[float, Sequence[float]]:
    """Its mean images a second, and when each image starts, counted in images of that length."""
    if not frames.durations:
        return frames.fps, range(len(frames.images))
    fps = len(frames.images) / math.fsum(frames.durations)
    return fps, [fps * start for start in accumulate(frames.durations[:-1], initial=0)]


def frames_in(picture: Picture, file: Decoded) -> Frames:
    """A picture in each frame of its file."""
    if not file.durations:
        return Frames((picture,))
    pictures = tuple(picture._replace(frame=number) for number in range(len(file.images)))
    return _timed(pictures, file.durations, file.plays)


def clips_in(sheet: str) -> dict[str, Frames]:
    """Those of Aseprite's JSON file, by tag."""
    return {name: _timed(*tagged) for name, tagged in aseprite.read_tags(sheet).items()}


def tile_animation(
    frames: Sequence[tuple[Picture, int]], animation: Callable[[Picture], Frames]
) -> Frames:
    """A Tiled tile's own frames, with their milliseconds, or else its image's. It always loops."""
    if len(frames) == 1:
        found = animation(frames[0][0])
        return found if found.loop else replace(found, loop=True, repeat=1)
    return _timed([picture for picture, _ in frames], [time / 1000 for _, time in frames], 0)


def _timed(pictures: Sequence[Picture], durations: Sequence[float], plays: int) -> Frames:
    return Frames(pictures, loop=not plays, durations=durations, repeat=plays or 1)
