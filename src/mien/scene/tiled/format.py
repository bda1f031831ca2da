"""The shape of Tiled's files, as its JSON reference gives it, and reading one in either format."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar
from xml.etree import ElementTree

import msgspec
from msgspec import Meta, Struct, field

from mien.errors import MienError
from mien.scene.tiled.tmx import as_json

T = TypeVar("T")

MAX_BYTES = 256 * 2**20

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Whole = Annotated[int, Meta(ge=-(10**9), le=10**9)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Gid = Annotated[int, Meta(ge=0, lt=2**32)]


class Described(Struct):
    #: Before Tiled 1.2, a table of values, with their types in a second table.
    properties: list[dict[str, Any]] | dict[str, Any] | None = None
    propertytypes: dict[str, str] = {}
    #: Tiled 1.9 wrote `class` where the others write `type`.
    type: str = ""
    class_: str = field(default="", name="class")


class Point(Struct):
    x: Number = 0
    y: Number = 0


class Object(Described):
    id: Count = 0
    name: str = ""
    x: Number = 0
    y: Number = 0
    width: Number = 0
    height: Number = 0
    rotation: Number = 0
    opacity: Number = 1
    gid: Gid = 0
    visible: bool = True
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    text: dict[str, Any] | None = None


class Chunk(Struct):
    x: Whole = 0
    y: Whole = 0
    width: Count = 0
    height: Count = 0
    data: Any = None


class Pictured(Described):
    image: str = ""
    transparentcolor: str = ""
    #: Base64, for an image that is inside a TMX file.
    imagedata: str = ""


class Layer(Pictured):
    name: str = ""
    visible: bool = True
    opacity: Number = 1
    tintcolor: str = ""
    mode: str = "normal"
    x: Number = 0
    y: Number = 0
    offsetx: Number | None = None
    offsety: Number | None = None
    parallaxx: Number = 1
    parallaxy: Number = 1
    repeatx: bool = False
    repeaty: bool = False
    width: Number = 0
    height: Number = 0
    encoding: str = ""
    compression: str = ""
    data: Any = None
    chunks: list[Chunk] | None = None
    draworder: str = "topdown"
    #: Not yet `Object`s, since what one leaves out comes from its template.
    objects: list[dict[str, Any]] = []
    layers: list["Layer"] = []


class Frame(Struct):
    tileid: Count
    duration: Count


class Tile(Pictured):
    id: Count = 0
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    imagewidth: Count = 0
    imageheight: Count = 0
    animation: list[Frame] = []
    objectgroup: Layer | None = None


class Tileset(Pictured):
    firstgid: Gid = 1
    source: str = ""
    name: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    spacing: Count = 0
    margin: Count = 0
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tileoffset: Point = field(default_factory=Point)
    #: Before Tiled 1.2, these went by id, and their properties were apart from them.
    tiles: list[Tile] | dict[str, Tile] = []
    tileproperties: dict[str, dict[str, Any]] = {}
    tilepropertytypes: dict[str, dict[str, str]] = {}


class Template(Struct):
    object: dict[str, Any]
    tileset: Tileset | None = None


class Map(Described, kw_only=True):
    orientation: str
    tilewidth: Annotated[int, Meta(ge=1, le=10**6)]
    tileheight: Annotated[int, Meta(ge=1, le=10**6)]
    width: Count = 0
    height: Count = 0
    infinite: bool = False
    renderorder: str = "right-down"
    backgroundcolor: str = ""
    parallaxoriginx: Number = 0
    parallaxoriginy: Number = 0
    tilesets: list[Tileset] = []
    layers: list[Layer] = []


def read(path: Path, kind: type[T]) -> T:
    """A map, a tileset or a template. Its contents say which format it is in, not its name."""
    what = kind.__name__.lower()
    if not path.is_file():
        raise MienError(f"a {what} is missing: {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise MienError(f"{path.name} is over the limit of {MAX_BYTES // 2**20} MiB.")
    data = path.read_bytes()
    try:
        if re.match(rb"[^<{]*<", data):
            root = ElementTree.fromstring(data)
            found, document = root.tag, as_json(root)
        else:
            document = msgspec.json.decode(str(data, "utf-8-sig"), type=dict)
            found = document.get("type", what)
        if found != what:
            raise ValueError(f"it holds a {found!s:.40}")
        return convert(document, kind)
    except UnicodeError:
        raise MienError(f"{path.name} is not UTF-8 text. Save it again from Tiled.") from None
    except (ValueError, LookupError, ElementTree.ParseError, msgspec.DecodeError) as error:
        raise MienError(f"{path.name} is not a {what} that Tiled wrote: {error!s:.200}.") from None


def convert(document: Any, kind: type[T]) -> T:
    """Not strictly, because TMX has every number as text."""
    return msgspec.convert(document, kind, strict=False)
