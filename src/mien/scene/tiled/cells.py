"""A tile layer's data, in any of its encodings."""

import base64
import sys
import zlib
from array import array
from typing import Any, NamedTuple

from mien.errors import MienError
from mien.scene.tiled.format import Chunk, Layer

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

#: In all of a map's layers.
MAX_CELLS = 2**25


class Block(NamedTuple):
    """A rectangle of tile ids, top row first. An infinite map's layer has several."""

    #: In tiles from Tiled's origin, going down.
    left: int
    top: int
    width: int
    height: int
    gids: "array[int]"


def chunks_of(layer: Layer) -> list[Chunk]:
    if layer.chunks is not None or layer.data is None:
        return layer.chunks or []
    return [Chunk(0, 0, max(int(layer.width), 0), max(int(layer.height), 0), layer.data)]


def block_of(chunk: Chunk, layer: Layer) -> Block | None:
    """None for the layer of an infinite map that has nothing in it."""
    count = chunk.width * chunk.height
    try:
        gids = _decode(chunk.data, layer, count)
    except (ValueError, TypeError, OverflowError, zlib.error, zstd.ZstdError) as error:
        raise MienError(
            f"the data of layer {layer.name!r:.60} is damaged: {error!s:.100}."
        ) from None
    if gids and len(gids) != count:
        amount = "more" if len(gids) > count else "fewer"
        size = f"{chunk.width} by {chunk.height}"
        raise MienError(f"layer {layer.name!r:.60} has {amount} tiles than its size of {size}.")
    return Block(chunk.x, chunk.y, chunk.width, chunk.height, gids) if gids else None


def _decode(data: Any, layer: Layer, count: int) -> "array[int]":
    if not isinstance(data, str):
        return array("I", data)
    if layer.encoding == "csv" or not data.strip():
        return array("I", map(int, filter(str.strip, data.split(",", count + 1))))
    if layer.encoding != "base64":
        raise ValueError(f"its encoding {layer.encoding!r:.20} is unknown")
    packed = base64.b64decode(data)
    # Stop just past the expected size, so that a zip bomb cannot fill memory.
    if layer.compression in ("zlib", "gzip"):
        packed = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, 4 * count + 4)
    elif layer.compression == "zstd":
        packed = zstd.ZstdDecompressor().decompress(packed, 4 * count + 4)
    elif layer.compression:
        raise ValueError(f"its compression {layer.compression!r:.20} is unknown")
    if not packed:
        raise ValueError("it is cut short")
    gids = array("I", packed)
    if sys.byteorder == "big":
        gids.byteswap()
    return gids
