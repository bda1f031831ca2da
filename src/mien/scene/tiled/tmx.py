"""TMX, which is XML, in the shape of Tiled's JSON, so that one reader serves both."""

from typing import Any
from xml.etree.ElementTree import Element

_LAYERS = {"layer": "tilelayer", **{tag: tag for tag in ("objectgroup", "imagelayer", "group")}}
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects"}


def as_json(element: Element) -> dict[str, Any]:
    found: dict[str, Any] = dict(element.attrib)
    if element.tag in _LAYERS:
        found["type"] = _LAYERS[element.tag]
    for child in element:
        tag = child.tag
        if element.tag in ("template", "tile") and tag in ("tileset", "object", "objectgroup"):
            found[tag] = as_json(child)
        elif tag in _LAYERS or tag in _LISTS:
            found.setdefault(_LISTS.get(tag, "layers"), []).append(as_json(child))
        else:
            found |= _part(child)
    return found


def _part(element: Element) -> dict[str, Any]:
    match element.tag:
        case "properties":
            return {"properties": [_property(each) for each in element.findall("property")]}
        case "image":
            names = {"source": "image", "trans": "transparentcolor"}
            image = {names.get(key, f"image{key}"): value for key, value in element.items()}
            return image | {"imagedata": element.findtext("data", "")}
        case "data":
            chunks = [{**each.attrib, "data": _cells(each)} for each in element.findall("chunk")]
            return {
                **element.attrib,
                **({"chunks": chunks} if chunks else {"data": _cells(element)}),
            }
        case "polygon" | "polyline":
            points = element.get("points", "").split()
            return {element.tag: [dict(zip("xy", map(float, p.split(",")))) for p in points]}
        case "ellipse" | "capsule" | "point":
            return {element.tag: True}
        case "text":
            return {"text": {"text": element.text or ""}}
        case "tileoffset":
            return {"tileoffset": dict(element.attrib)}
        case "animation":
            return {"animation": [dict(frame.attrib) for frame in element]}
    return {}


def _cells(element: Element) -> str | list[int]:
    return [int(tile.get("gid", 0)) for tile in element.findall("tile")] or element.text or ""


def _property(element: Element) -> dict[str, Any]:
    """A class's members stay a list of properties, which says more than JSON's table of values."""
    value: Any = element.get("value", element.text or "")
    if element.get("type") == "class":
        value = [_property(member) for member in element.findall("properties/property")]
    elif element.get("type") == "list":
        value = [_property(item) for item in element.findall("item")]
    return {**element.attrib, "value": value}
