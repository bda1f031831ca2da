"""Maps are read as Tiled's reference describes them, in either format."""

import base64
import gzip
import json
import logging
import os
import struct
import subprocess
import sys
import tracemalloc
import zlib
from ntpath import relpath as windows_relpath
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from maps import DIAGONAL, FLIP_X, draw_sheet, layer, objects, read, tileset, tmx
from mien import Machine, MienError, Owner, State, World, dumps, loads
from mien.files import replace_machine
from mien.scene import Color, Frames, Position, TiledMap
from mien.scene.tiled.cells import zstd

CELLS = [0, 1, 2 + FLIP_X, 0]
RAW = struct.pack("<4I", *CELLS)
PACKED = {
    "": RAW,
    "zlib": zlib.compress(RAW),
    "gzip": gzip.compress(RAW),
    "zstd": zstd.compress(RAW),
}


def json_map(*layers, **more):
    sets = [{"firstgid": 1, "name": "t", "tilewidth": 16, "tileheight": 16, "image": "t.png"}]
    found = {
        "orientation": "orthogonal",
        "width": 2,
        "height": 2,
        "tilewidth": 16,
        "tileheight": 16,
    }
    return json.dumps({**found, "tilesets": sets, "layers": layers, **more})


def encodings():
    size = {"type": "tilelayer", "name": "a", "width": 2, "height": 2}
    in_xml = '<layer name="a" width="2" height="2"><data {}>\n {}\n</data></layer>'.format
    yield json_map({**size, "data": CELLS})
    yield tmx(in_xml('encoding="csv"', f"0,1,\r\n{CELLS[2]},0"), size=(2, 2))
    yield tmx(in_xml("", f'<tile/><tile gid="1"/><tile gid="{CELLS[2]}"/><tile/>'), size=(2, 2))
    for name, data in PACKED.items():
        text = base64.b64encode(data).decode()
        yield json_map({**size, "encoding": "base64", "compression": name, "data": text})
        yield tmx(in_xml(f'encoding="base64" compression="{name}"', text), size=(2, 2))


@pytest.mark.parametrize("text", list(encodings()))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_every_encoding_of_a_layer_gives_the_same_tiles(tmp_path, text, encoding):
    level = read(tmp_path, text.encode(encoding), "map.txt")
    assert level.tiles("a") == {(1, 1), (0, 0)}
    assert [(c.x, c.y, c.flipped_x) for c in level.cells("a")] == [(24, 24, False), (8, 8, True)]


def test_infinite_map_is_cut_to_its_tiles_and_its_objects_move_with_them(tmp_path):
    chunk = '<chunk x="{}" y="{}" width="2" height="2">{}</chunk>'.format
    chunks = chunk(-4, -2, "0,0,0,1") + chunk(1000, 2, "2,0,0,0")
    body = f'<layer name="a"><data encoding="csv">{chunks}</data></layer>'
    body += '<layer name="empty" width="9" height="9"><data encoding="csv"/></layer>'
    level = read(
        tmp_path, tmx(body + objects('<object id="1" x="-48" y="0"/>'), attributes='infinite="1"')
    )
    assert level.tiles("a") == {(0, 3), (1003, 0)} and level.tiles("empty") == set()
    assert (level.width, level.height) == (1004 * 16, 64)
    assert (level.objects[1].x, level.objects[1].y) == (0, 48)


def test_layers_may_share_a_name_and_a_group_picks_one(tmp_path):
    groups = (
        f'<group name="{n}">{layer("walls", c)}</group>' for n, c in [["a", "1,0"], ["b", "0,2"]]
    )
    level = read(tmp_path, tmx("".join(groups)))
    assert level.tiles("walls") == {(0, 0), (1, 0)} and level.tiles("b/walls") == {(1, 0)}
    with pytest.raises(MienError, match="several layers called 'walls': 'a/walls', 'b/walls'"):
        level.layer("walls")


PROPERTIES = """<properties>
<property name="text">two
lines</property><property name="n" type="int" value="-3"/>
<property name="to" type="object" value="7"/>
<property name="on" type="bool" value="true"/><property name="part" type="float" value="0.5"/>
<property name="glow" type="color" value="#80ff0000"/><property name="unset" type="color" value=""/>
<property name="file" type="file" value="../a.png"/>
<property name="stats" type="class">
<properties><property name="hp" type="int" value="5"/></properties></property>
<property name="list" type="list">
<item type="int" value="1"/><item type="list"><item value="a"/></item></property>
</properties>"""
VALUES = {
    "text": "two\nlines",
    "n": -3,
    "to": 7,
    "on": True,
    "part": 0.5,
    "glow": Color(255, 0, 0, 128),
}
VALUES |= {"unset": "", "file": Path("../a.png"), "stats": {"hp": 5}, "list": [1, ["a"]]}


def test_every_type_of_property_is_read_wherever_it_is(tmp_path):
    inside = objects(PROPERTIES, f'<object id="1">{PROPERTIES}</object>')
    sets = tileset(f'<tile id="0">{PROPERTIES}</tile>')
    level = read(tmp_path, tmx(PROPERTIES + inside + layer("a", "1,0"), sets))
    for thing in (level, level.layer("things"), level.objects[1], *level.cells("a")):
        assert repr(thing.properties) == repr(VALUES)


def test_json_from_before_tiled_1_2_is_read(tmp_path):
    sets = {
        "firstgid": 1,
        "tilewidth": 16,
        "tileheight": 16,
        "image": "t.png",
        "tiles": {"0": {"type": "coin"}},
    }
    sets |= {
        "tileproperties": {"0": {"glow": "#ff0000"}},
        "tilepropertytypes": {"0": {"glow": "color"}},
    }
    things = [{"gid": 1, "properties": {"n": 1}, "propertytypes": {"n": "int"}}, {"properties": {}}]
    level = read(
        tmp_path, json_map({"type": "objectgroup", "objects": things}, tilesets=[sets], version=1)
    )
    coin, _ = level.objects.values()
    assert (coin.type, coin.properties) == ("coin", {"glow": (255, 0, 0, 255), "n": 1})


def test_instance_overrides_its_template_which_may_be_in_the_other_format_and_another_folder(
    tmp_path,
):
    (tmp_path / "t").mkdir()
    (tmp_path / "t" / "items.tsx").write_text(
        tileset('<tile id="0" type="coin"/><tile id="1" type="gem"/>', 'name="items"')
    )
    properties = [{"name": "a", "value": "1"}, {"name": "f", "type": "file", "value": "x.wav"}]
    coin = {"gid": 1, "width": 16, "height": 16, "name": "gold", "properties": properties}
    (tmp_path / "t" / "c.tj").write_text(
        json.dumps({"tileset": {"firstgid": 1, "source": "items.tsx"}, "object": coin})
    )
    (tmp_path / "p.tx").write_text(
        '<template><object type="path"><polyline points="0,0 8,0"/></object></template>'
    )
    things = objects(
        '<object id="1" template="t/c.tj" y="16"/>',
        '<object id="2" template="t/c.tj" gid="5" width="32">'
        '<properties><property name="a" value="2"/></properties></object>',
        '<object id="3" template="p.tx" class="fence"><polygon points="0,0 4,0 4,4"/></object>',
    )
    one, two, three = read(
        tmp_path, tmx(things, tileset() + '<tileset firstgid="4" source="t/items.tsx"/>')
    ).objects.values()
    assert (one.type, one.name, one.x, one.y, one.properties) == (
        "coin",
        "gold",
        8,
        8,
        {"a": "1", "f": Path("t/x.wav")},
    )
    assert (two.type, two.width, two.properties["a"]) == ("gem", 32, "2")
    assert (three.type, three.shape, three.points) == (
        "fence",
        "polygon",
        [(0, 16), (4, 16), (4, 12)],
    )


SLOPE = tileset(
    '<tile id="0" type="slope"><objectgroup><object type="ice">'
    '<polygon points="0,16 16,16 16,8"/></object></objectgroup></tile>'
)


@pytest.mark.parametrize(
    ("flips", "points"),
    [
        (0, [(32, 0), (64, 0), (64, 16)]),
        (FLIP_X, [(64, 0), (32, 0), (32, 16)]),
        (DIAGONAL, [(64, 32), (64, 0), (48, 0)]),
    ],
)
def test_tiles_collision_shapes_are_placed_as_the_tile_is(tmp_path, flips, points):
    (cell,) = read(tmp_path, tmx(layer("a", f"0,{1 + flips}"), SLOPE), scale=2).cells("a")
    (shape,) = cell.shapes
    assert (cell.type, cell.layer, shape.shape, shape.type, shape.points) == (
        "slope",
        "a",
        "polygon",
        "ice",
        points,
    )


def test_object_has_its_layer_rotation_flips_and_image(tmp_path):
    things = objects(
        f'<object id="4" gid="{2 + FLIP_X}" y="0" width="32" height="32" rotation="90"/>'
    )
    found = (tiles := read(tmp_path, tmx(things))).objects[4]
    assert (found.layer, found.rotation, found.flipped_x, found.flipped_y) == (
        "things",
        90,
        True,
        False,
    )
    assert (found.x, found.y, found.scale, found.image) == (16, 0, 2, f"{tiles.name}#t:1")


def place(at):
    return [Position(at.x, at.y)]


def test_layers_are_spawned_for_an_owner_and_a_maker_that_matches_nothing_is_reported(
    tmp_path, caplog
):
    things = objects('<object id="1" x="3"/>', '<object id="2" type="door" x="5"/>')
    level = read(tmp_path, tmx(layer("coins", "0,1") + things))
    world = World(
        resources=[Machine("rooms", states=[State("hall"), State("cellar")])], types=[Position]
    )
    makers = {"coins": place, "things": place, "door": lambda at: [Position()], "dor": place}
    with caplog.at_level(logging.WARNING):
        entities = level.spawn(world, makers, owner=Owner(world.resources, "cellar", keep=True))
    assert caplog.messages == [
        "m.tmx has no Class or layer for the maker 'dor'. Did you mean 'door'?"
    ]
    assert world.query(Position) == []
    loads(world, dumps(world))
    world.change_state(world.resources, "cellar")
    assert [world.get(e, Position) for e in entities.values()] == [
        Position(3, 16),
        Position(),
        Position(24, 8),
    ]


def test_map_is_an_asset_that_a_state_can_declare(tmp_path):
    for name in ("one/maps", "two/maps"):
        (tmp_path / name).mkdir(parents=True)
    hall, cellar = (read(tmp_path / f"{n}/maps", tmx(""), "asset.tmx") for n in ("one", "two"))
    rooms = Machine("rooms", states=[State("hall", hall), State("cellar", cellar)])
    world = World(resources=[rooms])
    for name, level in [("cellar", cellar), ("hall", hall)]:
        world.change_state(world.resources, name)
        loads(world, dumps(world))
        assert world.resource(TiledMap) is level
    replace_machine(world, Machine("rooms", states=[State("hall", cellar), State("cellar", hall)]))
    assert world.resource(TiledMap) is cellar


def bomb(width):
    data = base64.b64encode(zlib.compress(bytes(200_000_000))).decode()
    return tmx(
        f'<layer name="a" width="{width}" height="{width}">'
        f'<data encoding="base64" compression="zlib">{data}</data></layer>'
    )


BROKEN = {
    "isometric": (lambda: tmx("").replace("orthogonal", "isometric"), "isometric.*orthogonal"),
    "bomb": (lambda: bomb(2), "more tiles than its size"),
    "huge": (lambda: bomb(100_000), "over 33,554,432 cells"),
    "short": (lambda: tmx(layer("a", "1,2").replace("1,2", "1")), "fewer tiles"),
    "text for a tile": (lambda: tmx(layer("a", "1,x")), "layer 'a' is damaged"),
    "circle of templates": (
        lambda: tmx(objects('<object template="a.tx"/>')),
        r"template a\.tx refers to itself",
    ),
    "map for a tileset": (
        lambda: tmx("", '<tileset source="m.tmx"/>'),
        "not a tileset.*holds a map",
    ),
    "no tileset": (lambda: tmx(objects('<object gid="1"/>'), ""), "tileset for tile 1 is missing"),
    "deep": (lambda: tmx("<group>" * 5000 + "</group>" * 5000), "nested too deep"),
    "colour": (lambda: tmx(layer("a", "1,2", 'tintcolor="red"')), "'red' is not a colour"),
    "number": (lambda: tmx(objects('<object id="3" x="nan"/>')), "object 3 is damaged"),
    "UTF-16 JSON": (lambda: json_map().encode("utf-16"), "not UTF-8"),
    "empty": (lambda: b"", "not a map"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_map_gets_a_short_error_that_names_it_and_the_cause(tmp_path, name):
    for one, other in ("ab", "ba"):
        (tmp_path / f"{one}.tx").write_text(f'<template><object template="{other}.tx"/></template>')
    text, cause = BROKEN[name][0](), BROKEN[name][1]
    tracemalloc.start()
    try:
        with pytest.raises(MienError, match=rf"m\.tmx.*{cause}") as caught:
            read(tmp_path, text)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000 and len(str(caught.value)) < 300
    finally:
        tracemalloc.stop()


WHOLE = tmx(
    PROPERTIES
    + layer("a", "1,2", 'opacity="1"')
    + objects('<object id="1" gid="1"/><object><polyline points="0,0 1,1"/></object>'),
    SLOPE,
)


@settings(max_examples=400)
@given(
    st.integers(0, len(WHOLE) - 1),
    st.sampled_from(["", "-1", "1e999", "x", '"', "0", "9" * 30, "/"]),
    st.integers(0, 3),
)
def test_any_slip_in_a_file_loads_or_is_a_readable_error(tmp_path_factory, at, new, length):
    try:
        level = read(tmp_path_factory.getbasetemp(), WHOLE[:at] + new + WHOLE[at + length :])
        assert len(level.cells("a")) <= 2
    except MienError as error:
        assert "m.tmx" in str(error)


def test_sheet_is_cut_into_frames_that_know_their_length(tmp_path):
    file = draw_sheet(tmp_path / "t.png")
    assert Frames.sheet(file, 16).seconds == 0.3
    frames = Frames.sheet(file, (12, 8), row=1, count=2, fps=4, loop=False, column=1)
    assert frames.seconds == 0.5 and frames.at(9) == f"{file}#24,8,12,8"
    for arguments in [(16, 1), (16, 0, 4), (64,), (16, 0, 0)]:
        with pytest.raises(MienError, match=r"t\.png has \d rows of \d cells"):
            Frames.sheet(file, *arguments)
    with pytest.raises(MienError, match=r"missing: 'nowhere\.png'"):
        Frames.sheet("nowhere.png", 16)


def test_maps_and_sheets_need_no_window():
    code = """
import sys
from mien.scene import Frames, TiledMap
TiledMap(":resources:tiled_maps/map.json").cells("Platforms")
Frames.sheet(":resources:images/spritesheets/explosion.png", 256)
print(*sys.modules)
"""
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"arcade", "pyglet"}.isdisjoint(imported)


def test_one_file_can_be_two_rooms(tmp_path):
    inside = read(tmp_path, tmx(layer("roof", "1,1")))
    outside = TiledMap(inside.path, front=["roof"])
    world = World(resources=[Machine("rooms", states=[State("in", inside), State("out", outside)])])
    loads(world, dumps(world))
    assert world.resource(TiledMap) is inside


def test_maker_serves_a_class_and_a_tile_layer_and_is_told_of_a_stretch(tmp_path):
    spike = '<object id="1" type="spikes" gid="1" width="48" height="16"/>'
    tiles, scales = read(tmp_path, tmx(layer("spikes", "1,0") + objects(spike))), []
    tiles.spawn(World(), {"spikes": lambda at: scales.append(at.scale) or [Position()]})
    assert scales == [(3, 1), 1]
    with pytest.raises(MienError, match="A maker returns a list of components, not None"):
        tiles.spawn(World(), {"spikes": lambda at: None})


def test_tile_has_the_size_of_its_image_rather_than_the_one_noted(tmp_path):
    pictures = '<tile id="0"><image source="t.png" width="5" height="5"/></tile>'
    sets = f'<tileset firstgid="1" name="c" tilewidth="5" tileheight="5">{pictures}</tileset>'
    (tile,) = read(tmp_path, tmx(layer("a", "1,0"), sets)).cells("a")
    assert (tile.width, tile.height) == Image.open(tmp_path / "t.png").size


def test_rooms_share_their_makers_quietly_and_an_object_can_be_found_by_name(tmp_path, caplog):
    for name in ("bat", "rat"):
        text = tmx(objects(f'<object id="1" type="{name}" name="first {name}" x="3"/>'))
        (tmp_path / f"{name}s.tmx").write_text(text)
    cave, cellar = TiledMap(tmp_path / "bats.tmx"), TiledMap(tmp_path / "rats.tmx")
    world, makers = World(), dict.fromkeys(["bat", "rat", "Misspelt"], lambda at: [])
    cave.spawn(world, makers, owner=Owner(world.spawn()))
    assert [message.split("'")[1] for message in caplog.messages] == ["Misspelt"]
    assert cellar.named("first rat").x == 3
    with pytest.raises(MienError, match=r"0 objects called 'first bat'\. Did you mean 'first rat'"):
        cellar.named("first bat")


def test_tileset_and_template_on_another_drive_load(tmp_path, monkeypatch):
    def on_two_drives(path, start):
        drives = ("D:/" if Path(it) == art else "C:/" for it in (path, start))
        return windows_relpath(*drives)

    (art := tmp_path / "art").mkdir()
    draw_sheet(art / "t.png")
    named = '<properties><property name="{0}" type="file" value="{0}.ogg"/></properties>'.format
    (art / "t.tsx").write_text(tileset(f'<tile id="0">{named("step")}</tile>', 'name="t"'), "utf-8")
    (art / "o.tx").write_text(f"<template><object>{named('cry')}</object></template>", "utf-8")
    monkeypatch.setattr(os.path, "relpath", on_two_drives)
    things = objects(f'<object id="1" gid="1" template="{art / "o.tx"}"/>')
    level = read(tmp_path, tmx(things, f'<tileset firstgid="1" source="{art / "t.tsx"}"/>'))
    assert level.objects[1].properties == {"step": art / "step.ogg", "cry": art / "cry.ogg"}
