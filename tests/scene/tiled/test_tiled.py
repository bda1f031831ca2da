import pytest

from mien import MienError, World
from mien.scene import Position, TiledMap
from parts import Route

MAP = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" tiledversion="1.10.2" orientation="orthogonal" renderorder="right-down"
     width="3" height="2" tilewidth="10" tileheight="10"
     infinite="0" nextlayerid="4" nextobjectid="6">
 <tileset firstgid="1" name="t" tilewidth="10" tileheight="10" tilecount="1" columns="1">
  <image source="t.png" width="10" height="10"/>
  <tile id="0" type="coin">
   <properties><property name="worth" type="int" value="5"/></properties>
  </tile>
 </tileset>
 <layer id="1" name="walls" width="3" height="2"><data encoding="csv">0,0,1,
1,0,0</data></layer>
 <group id="2" name="g" offsetx="1" offsety="0">
  <objectgroup id="3" name="things">
   <object id="1" type="guard" name="Zoë" x="4" y="5">
    <properties><property name="speed" type="float" value="2.5"/></properties>
    <polyline points="0,0 10,5"/>
   </object>
   <object id="2" x="0" y="0" width="10" height="4"/>
   <object id="3" gid="1" x="9" y="20" width="10" height="10"/>
  </objectgroup>
 </group>
</map>
"""


def read(tmp_path, data=None):
    (tmp_path / "level.tmx").write_bytes(data or MAP.encode())
    return TiledMap(tmp_path / "level.tmx", scale=2)


@pytest.mark.parametrize(
    "data", [MAP.encode(), MAP.replace("\n", "\r\n").encode("utf-8-sig")], ids=["plain", "BOM"]
)
def test_tiles_and_objects_are_scaled_with_y_up(tmp_path, data):
    level = read(tmp_path, data)
    guard, box, coin = level.objects.values()
    assert (level.width, level.height, level.tiles("walls")) == (60, 40, {(0, 0), (2, 1)})
    assert (guard.name, guard.points, guard.properties) == (
        "Zoë",
        [(10, 30), (30, 20)],
        {"speed": 2.5},
    )
    assert (box.x, box.y, box.width, box.height) == (12, 36, 20, 8)
    assert (coin.type, coin.x, coin.y, coin.properties) == ("coin", 30, 10, {"worth": 5})


def test_objects_with_a_type_are_spawned_and_an_unknown_type_spawns_nothing(tmp_path):
    level, world = read(tmp_path), World()
    makers = {"guard": lambda at: [Route(at.points)], "coins": lambda at: [Position(at.x, at.y)]}
    with pytest.raises(
        MienError, match=r"object 3 has the unknown type 'coin'\. Did you mean 'coins'"
    ):
        level.spawn(world, makers)
    assert world.query(Route) == []
    entities = level.spawn(world, {**makers, "coin": makers["coins"]})
    assert list(entities) == [1, 3] and world.get(entities[3], Position) == Position(30, 10)


def test_bad_maps_are_named(tmp_path):
    with pytest.raises(MienError, match=r"nowhere\.tmx"):
        TiledMap(tmp_path / "nowhere.tmx")
    with pytest.raises(MienError, match="not a map"):
        read(tmp_path, MAP.encode()[:200])
    with pytest.raises(MienError, match="Did you mean 'walls'"):
        read(tmp_path).tiles("wall")


def test_arcades_own_maps_load():
    assert len(TiledMap(":resources:tiled_maps/map.json").tiles("Platforms")) > 20


@pytest.mark.parametrize(("alignment", "centre"), [("center", (20, 0)), ("topright", (10, -10))])
def test_tile_object_follows_its_tilesets_alignment(tmp_path, alignment, centre):
    text = MAP.replace('name="t"', f'name="t" objectalignment="{alignment}"')
    coin = read(tmp_path, text.encode()).objects[3]
    assert (coin.x, coin.y) == centre


def test_missing_tileset_file_is_named(tmp_path):
    text = MAP.replace("<layer", '<tileset firstgid="9" source="other.tsx"/><layer')
    with pytest.raises(MienError, match=r"other\.tsx"):
        read(tmp_path, text.encode())
