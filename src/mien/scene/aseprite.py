"""The JSON file that Aseprite exports with a sheet, as a hash or as an array."""

import re
from itertools import cycle, islice
from math import prod
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct, field

from mien.errors import MienError
from mien.scene.image_files import MAX_FRAMES, check_fits
from mien.scene.images import Picture, resource_path, size_of

Count = Annotated[int, Meta(ge=0, le=10**6)]
Positive = Annotated[int, Meta(ge=1, le=10**6)]
#: The name that Aseprite gives a frame unless told otherwise: "title (layer) #tag number.ase".
_NAME = re.compile(r".*?(?: \((?P<layer>.*)\))?(?: #.*?)?(?: (?P<number>\d{1,6}))?\.\w+")


class _Size(Struct):
    w: Positive
    h: Positive


class _Box(Struct):
    x: Count
    y: Count
    w: Positive
    h: Positive


class _Frame(Struct, rename="camel"):
    frame: _Box
    #: The part of the artist's canvas that was left after trimming, and the size of that canvas.
    sprite_source_size: _Box
    source_size: _Size
    #: In milliseconds.
    duration: Positive
    rotated: bool = False
    filename: str = ""


class _Tag(Struct):
    name: str
    first: Count = field(name="from")
    last: Count = field(name="to")
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: Count = 0


class _Meta(Struct, rename="camel"):
    image: str = ""
    frame_tags: list[_Tag] = []


class _Sheet(Struct):
    frames: dict[str, _Frame] | list[_Frame]
    meta: _Meta


class Tagged(NamedTuple):
    pictures: tuple[Picture, ...]
    #: In seconds.
    durations: tuple[float, ...]
    #: How many times it plays, where 0 is for ever.
    plays: int


def is_sheet(file: str) -> bool:
    return file.lower().endswith(".json")


def read_tags(file: str) -> dict[str, Tagged]:
    """By name. A sheet with no tags has all its frames under ""."""
    path = resource_path(file)
    try:
        document = msgspec.json.decode(path.read_text("utf-8-sig"))
        # Not strictly, because `repeat` is a number in quotes.
        return _tags(msgspec.convert(document, _Sheet, strict=False), path)
    except FileNotFoundError:
        raise MienError(f"An Aseprite sheet is missing: {file!r}.") from None
    except UnicodeError:
        raise MienError(f"{file!r} is not UTF-8 text. Export it again from Aseprite.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise MienError(f"{file!r} is not a sheet that Aseprite wrote: {error!s:.200}.") from None
    except (OSError, ValueError, MienError) as error:
        raise MienError(f"Cannot use the sheet {file!r}: {str(error).rstrip('.')}.") from None


def _tags(sheet: _Sheet, path: Path) -> dict[str, Tagged]:
    if isinstance(sheet.frames, dict):
        names, frames = list(sheet.frames), list(sheet.frames.values())
    else:
        names, frames = [each.filename for each in sheet.frames], sheet.frames
    if not frames:
        raise ValueError("it has no frames")
    check_fits(len(frames), max(((f.source_size.w, f.source_size.h) for f in frames), key=prod))
    tags = sheet.meta.frame_tags
    frames = [frames[place] for place in _in_order(names, bool(tags))]
    if len({"", *(tag.name for tag in tags)}) <= len(tags):
        raise ValueError("each tag needs a name of its own, which is the name of its clip")
    image = str(_image_of(path, sheet.meta.image))
    size = size_of(image)
    pictures = [_picture(frame, image, size) for frame in frames]
    found = {}
    for tag in tags or [_Tag("", 0, len(frames) - 1)]:
        order, plays = _order(tag, len(frames))
        durations = tuple(frames[number].duration / 1000 for number in order)
        found[tag.name] = Tagged(tuple(pictures[number] for number in order), durations, plays)
    return found


def _in_order(names: list[str], has_tags: bool) -> list[int]:
    """The frames' places in the file, whose keys a formatter may have sorted.

    Only their names tell whether the sheet has each of the artist's frames just once.
    """
    matches = [match for name in names if (match := _NAME.fullmatch(name[-300:]))]
    if len({match["layer"] for match in matches}) > 1:
        raise ValueError("its layers are apart. Export it again without Split Layers")
    numbers = [int(match["number"]) for match in matches if match["number"]]
    places = list(range(len(names)))
    if len(numbers) < len(names):
        return places
    if min(numbers) <= 1 and sorted(numbers) == [min(numbers) + place for place in places]:
        return sorted(places, key=numbers.__getitem__)
    if has_tags:
        raise ValueError(
            "frames are left out or repeated, so its tags would show the wrong ones. "
            "Export all frames, without Split Tags or Ignore Empty"
        )
    return places


def _image_of(path: Path, noted: str) -> Path:
    """Aseprite may note a full path on the artist's computer, so one beside the sheet is next."""
    image = PureWindowsPath(noted or path.with_suffix(".png").name)  # takes either kind of slash
    beside, as_noted = path.parent / image.name, path.parent / image.as_posix()
    candidates = (beside, as_noted) if image.anchor else (as_noted, beside)
    return next(filter(Path.is_file, candidates), candidates[0])


def _picture(frame: _Frame, image: str, size: tuple[int, int]) -> Picture:
    box, kept, whole = frame.frame, frame.sprite_source_size, frame.source_size
    if frame.rotated:
        raise ValueError("it has rotated frames. Pack it again without rotation")
    if box.x + box.w > size[0] or box.y + box.h > size[1]:
        raise ValueError(f"it has a frame outside {Path(image).name}. Export the two together")
    # The box is larger than what was kept by any Inner Padding.
    left, top = kept.x - (box.w - kept.w) // 2, kept.y - (box.h - kept.h) // 2
    return Picture(image, (box.x, box.y, box.w, box.h), canvas=(left, top, whole.w, whole.h))


def _order(tag: _Tag, count: int) -> tuple[list[int], int]:
    """The numbers of its frames, and how many times those play."""
    if not tag.first <= tag.last < count:
        raise ValueError(
            f"its tag {tag.name!r:.60} is from frame {tag.first} to {tag.last}, but it has "
            f"frames 0 to {count - 1}. Export all frames, without Ignore Empty"
        )
    order = list(range(tag.first, tag.last + 1))
    if tag.direction.endswith("reverse"):
        order.reverse()
    if not tag.direction.startswith("pingpong") or len(order) == 1:
        return order, tag.repeat
    there_and_back = order + order[-2:0:-1]
    if not tag.repeat:
        return there_and_back, 0
    # Each way counts as one repeat, and the frame at a turn is shown once.
    length = 1 + tag.repeat * (len(order) - 1)
    if length > MAX_FRAMES:
        raise ValueError(f"its tag {tag.name!r:.60} repeats for over {MAX_FRAMES:,} frames")
    return list(islice(cycle(there_and_back), length)), 1
