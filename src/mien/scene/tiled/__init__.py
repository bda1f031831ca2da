"""Maps from the Tiled editor, in either of its formats, read with no window."""

from mien.scene.tiled.layers import MapLayer
from mien.scene.tiled.map import SpawnedLayer, TiledMap
from mien.scene.tiled.objects import MapObject, Shape
from mien.scene.tiled.properties import Color
