"""Decoding an image file, which may be animated, as browsers do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from mien.scene.images import opened

if TYPE_CHECKING:
    from PIL.Image import Image

#: For one animation. That many pixels take 400 MB.
MAX_FRAMES, MAX_PIXELS = 5000, 100_000_000
#: In milliseconds. Browsers show a frame whose delay is no more than the first for the second.
NO_DELAY, USUAL_DELAY = 10, 100
#: The several images of a TIFF, a JPEG or a Photoshop file are pages or layers.
_ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")


class Decoded(NamedTuple):
    #: In RGBA. A still file has one.
    images: list["Image"]
    #: The seconds of each, if it is animated.
    durations: tuple[float, ...] = ()
    #: How many times it plays, where 0 is for ever.
    plays: int = 0


def decode(source: str | bytes) -> Decoded:
    with opened(source) as file:
        count = getattr(file, "n_frames", 1) if file.format in _ANIMATED else 1
        if count == 1:
            return Decoded([file.convert("RGBA")])
        plays = file.info.get("loop", 0)
        if file.format == "GIF":  # which counts the times after the first
            plays = 1 if "loop" not in file.info else plays and plays + 1
        images, durations = [], []
        for image in _frames(file, count):
            delay = file.info.get("duration", 0)
            images.append(image)
            durations.append((delay if delay > NO_DELAY else USUAL_DELAY) / 1000)
        return Decoded(images, tuple(durations), plays)


def check_fits(count: int, size: tuple[int, int]) -> None:
    if count > MAX_FRAMES or count * size[0] * size[1] > MAX_PIXELS:
        raise ValueError(
            f"it has {count:,} frames of {size[0]} by {size[1]} pixels. An animation can have "
            f"{MAX_FRAMES:,} frames, and {MAX_PIXELS:,} pixels in all. Shorten it, or scale it down"
        )


def _frames(file: Any, count: int) -> Iterator["Image"]:
    """A frame of a GIF or a PNG is a patch, to be drawn on what the one before it left.

    Pillow would do that, but it loses the transparency of a GIF whose first frame has none. In a
    PNG it blends translucent pixels wrongly, and lets the default image show through.
    """
    import PIL.Image

    check_fits(count, file.size)
    canvas = PIL.Image.new("RGBA", file.size)
    for number in range(bool(file.info.get("default_image")), count):
        if file.format not in ("GIF", "PNG"):
            file.seek(number)
            yield file.convert("RGBA")
            continue
        blends, disposal = (_seek_gif if file.format == "GIF" else _seek_png)(file, number)
        check_fits(count, file.size)  # a GIF can grow
        box, shown = file.dispose_extent, canvas.copy()
        (shown.alpha_composite if blends else shown.paste)(file.convert("RGBA").crop(box), box[:2])
        yield shown
        if disposal != "previous":
            canvas = shown.copy()
        if disposal == "background":
            canvas.paste(0, box)


def _seek_gif(file: Any, number: int) -> tuple[bool, str | None]:
    """Have Pillow decode the patch alone. Returns whether it blends, and its disposal."""
    import PIL.Image

    if number:
        file.disposal_method = 0  # or a frame that has none would inherit the last one's
        file.seek(number)
        if file.mode in ("RGB", "RGBA"):
            file.im = PIL.Image.new("RGBA", file.size).im
        elif (clear := file.tile[0][3][2]) >= 0:  # a grey one, whose clear pixels are skipped
            file.im, file.info["transparency"] = PIL.Image.new("L", file.size, clear).im, clear
        else:
            file.info.pop("transparency", None)
    return True, {2: "background", 3: "previous"}.get(file.disposal_method)


def _seek_png(file: Any, number: int) -> tuple[bool, str | None]:
    """As `_seek_gif`."""
    file.seek(number)
    blends, file.blend_op = bool(file.blend_op), 0
    return blends, {1: "background", 2: "previous"}.get(file.info.get("disposal"))
