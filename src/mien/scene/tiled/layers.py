"""A map's layers as a flat list. Each inherits its groups' offsets, tints and visibility."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mien.scene.images import Picture
from mien.scene.tiled import format
from mien.scene.tiled.cells import Block
from mien.scene.tiled.objects import MapObject, Resolved
from mien.scene.tiled.properties import color_of, properties_of


@dataclass(eq=False)
class MapLayer:
    """One of a map's layers. Its groups' offsets, tints and so on have been added to its own."""

    name: str
    #: With its groups' names: "group/name".
    path: str
    #: "tiles", "objects", "image" or "group".
    kind: str
    #: Its Class in Tiled.
    type: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    visible: bool = True
    #: Red, green, blue and opacity, each from 0 to 1.
    tint: tuple[float, ...] = (1, 1, 1, 1)
    #: In the map's pixels, going down.
    offset: tuple[float, float] = (0, 0)
    parallax: tuple[float, float] = (1, 1)
    objects: list[MapObject] = field(default_factory=list, repr=False)
    #: What the renderer needs: its tiles, its tile objects in the order to draw, or its image.
    blocks: list[Block] = field(default_factory=list, repr=False)
    tile_objects: list[tuple[MapObject, Resolved]] = field(default_factory=list, repr=False)
    picture: Picture | None = None
    repeats: tuple[bool, bool] = (False, False)

    def is_called(self, name: str) -> bool:
        return f"/{self.path}".endswith(f"/{name}")

    def is_in(self, name: str) -> bool:
        """Whether it has this name, or one of its groups has."""
        return f"/{name}/" in f"/{self.path}/"


_KINDS = {"tilelayer": "tiles", "objectgroup": "objects", "imagelayer": "image"}


def flatten(
    layers: list[format.Layer], group: MapLayer | None = None
) -> Iterator[tuple[MapLayer, format.Layer]]:
    """Back to front."""
    above = group or MapLayer("", "", "group")
    for found in layers:
        kind = _KINDS.get(found.type, "group")
        # Before Tiled 0.15, an image layer had an x and a y in place of an offset.
        x, y = (found.x, found.y) if kind == "image" else (0, 0)
        x = x if found.offsetx is None else found.offsetx
        y = y if found.offsety is None else found.offsety
        tint = [part / 255 for part in color_of(found.tintcolor or "ffffff")]
        tint[3] *= min(max(found.opacity, 0), 1)
        layer = MapLayer(
            found.name,
            f"{group.path}/{found.name}" if group else found.name,
            kind,
            found.class_,
            properties_of(found, Path()),
            above.visible and found.visible,
            tuple(outer * own for outer, own in zip(above.tint, tint)),
            (above.offset[0] + x, above.offset[1] + y),
            (above.parallax[0] * found.parallaxx, above.parallax[1] * found.parallaxy),
            repeats=(found.repeatx, found.repeaty),
        )
        yield layer, found
        yield from flatten(found.layers, layer)
