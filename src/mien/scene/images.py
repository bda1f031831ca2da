"""Image files, and parts of them, with no window."""

import io
import os
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mien.codec import find_asset
from mien.errors import MienError

if TYPE_CHECKING:
    from PIL.Image import Image

_BOX = re.compile(r"(.*)#(\d+),(\d+),(\d+),(\d+)", re.DOTALL)
_TILE = re.compile(r"(.+?\.\w+(?: x[^#]+)?)#(.*):(\d+)", re.DOTALL)


class Picture(NamedTuple):
    #: A path, or the contents of a file.
    source: str | bytes
    #: Left, top, width and height, or None for all of it.
    box: tuple[int, int, int, int] | None = None
    #: A colour that stands for nothing.
    clear: tuple[int, ...] | None = None
    #: Which frame of an animated file.
    frame: int | None = None
    #: For one that was trimmed: its left and top in the whole, and that one's width and height.
    canvas: tuple[int, int, int, int] | None = None

    @classmethod
    def named(cls, name: str) -> "Picture":
        """From a path, which for a cell of a sheet has "#left,top,width,height" after it."""
        if not (match := _BOX.fullmatch(name)):
            return cls(name)
        left, top, width, height = map(int, match.groups()[1:])
        return cls(match[1], (left, top, width, height))


def tile_frames(image: object) -> list[tuple[Picture, int]] | None:
    """For a map object's `image`, "map#tileset:number": its pictures, with their milliseconds."""
    if not (match := isinstance(image, str) and "#" in image and _TILE.fullmatch(image)):
        return None
    tiles, name, number = find_asset(match[1]), match[2], int(match[3])
    with tiles.errors():
        if name not in tiles.tilesets.by_name:
            raise MienError(
                f"its tileset {name!r} is missing. If that was renamed, give it the name back, or "
                "change old saves' images in a Migration's upgrade function."
            )
        frames: list[tuple[Picture, int]] = tiles.tilesets.by_name[name].frames(number)
    return frames


def resource_path(path: str | os.PathLike[str]) -> Path:
    """Finds arcade's resources without importing arcade, which needs GL."""
    text = os.fspath(path)
    spec = find_spec("arcade") if text.startswith(":resources:") else None
    if spec and spec.origin:
        inside = text.removeprefix(":resources:").lstrip("/")
        folder = Path(spec.origin).parent / "resources"
        return folder / ("system" if (folder / "system" / inside).exists() else "assets") / inside
    if text.startswith(":") and "arcade" in sys.modules:  # a handle that the game has added
        with suppress(KeyError, OSError, ValueError):
            return Path(sys.modules["arcade"].resources.resolve(text))
    return Path(text)


@contextmanager
def opened(source: str | bytes) -> Iterator["Image"]:
    import PIL.Image  # here, so that a game with no pictures never waits for it

    name = repr(source) if isinstance(source, str) else "inside the file"
    if isinstance(source, str) and source.lower().endswith((".ase", ".aseprite")):
        raise MienError(
            f"{name} is Aseprite's own kind of file. In Aseprite, choose File > Export > Export "
            "Sprite Sheet. Under Output, tick Output File, JSON Data and Tags. Then give the "
            "view's art the .json file."
        )
    # Pillow raises all of these for a file that is damaged after its first frame.
    damaged = OSError, ValueError, EOFError, SyntaxError, IndexError, struct.error
    try:
        with PIL.Image.open(
            resource_path(source) if isinstance(source, str) else io.BytesIO(source)
        ) as image:
            yield image
    except FileNotFoundError:
        raise MienError(f"An image is missing: {name}.") from None
    except (*damaged, PIL.Image.DecompressionBombError) as error:
        raise MienError(f"Cannot load the image {name}: {error!s:.200}") from error


def size_of(source: str | bytes) -> tuple[int, int]:
    with opened(source) as image:
        return image.size
