"""Animated files and Aseprite sheets, for tests."""

import json

from PIL import Image

from maps import BLUE, GREEN, RED, WHITE

COLORS = [RED, GREEN, BLUE, WHITE]


def animated(path, times=(100, 300, 50), size=(16, 16), **options):
    """Red, green and blue."""
    first, *rest = (Image.new("RGB", size, color) for color in COLORS[: len(times)])
    options = {"loop": 0, "lossless": True, **options}
    options = {name: value for name, value in options.items() if value is not None}
    first.save(path, save_all=True, append_images=rest, duration=list(times), **options)
    return str(path)


def tag(name, first, last, direction="forward", **more):
    return {"name": name, "from": first, "to": last, "direction": direction, **more}


def exported(folder, *tags, form=dict, names="hero {}.aseprite", image="hero.png", **changes):
    """Four frames of 16 pixels, one of each of `COLORS`, that last 100, 200, 300 and 400 ms."""
    sheet, frames = Image.new("RGB", (64, 16)), {}
    for number, color in enumerate(COLORS):
        sheet.paste(color, (16 * number, 0, 16 * number + 16, 16))
        frames[names[number] if isinstance(names, list) else names.format(number)] = {
            "frame": {"x": 16 * number, "y": 0, "w": 16, "h": 16},
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0, "w": 16, "h": 16},
            "sourceSize": {"w": 16, "h": 16},
            "duration": 100 * (number + 1),
            **changes,
        }
    sheet.save(folder / "hero.png")
    listed = [{"filename": name, **frame} for name, frame in frames.items()]
    meta = {"image": image, "size": {"w": 64, "h": 16}, "scale": "1", "frameTags": tags}
    path = folder / "hero.json"
    path.write_text(json.dumps({"frames": frames if form is dict else listed, "meta": meta}))
    return path
