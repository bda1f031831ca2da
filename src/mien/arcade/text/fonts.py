"""Fonts."""

from functools import cache

import freetype
import uharfbuzz as hb

from mien.scene.images import resource_path


class Face:
    def __init__(self, path: str) -> None:
        self.outlines = freetype.Face(path)
        self.shaper = hb.Font(hb.Face(hb.Blob.from_file_path(path)))


@cache
def face_of(font: str, bold: bool) -> Face:
    if font.startswith("Liberation") and "." not in font:
        name = f"{font.replace(' ', '_')}_{'Bold' if bold else 'Regular'}"
        font = f":resources:fonts/ttf/Liberation/{name}.ttf"
    return Face(str(resource_path(font)))
