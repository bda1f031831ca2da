"""A map is drawn as Tiled draws it."""

import json

import arcade
import numpy as np
import pytest
from PIL import Image

from maps import (
    BLACK,
    BLUE,
    DIAGONAL,
    FLIP_X,
    FLIP_Y,
    GREEN,
    RED,
    WHITE,
    layer,
    objects,
    read,
    tileset,
    tmx,
)
from mien import Machine, Owner, State, World, dumps, loads
from mien.arcade import WorldView
from mien.physics import Grid
from mien.scene import Focus, Position, Sprite


def show(window, world=None, at=(640, 360), zoom=1, **options):
    window.show_view(view := WorldView(world or World(), **options))
    view.camera.follow = lambda point: None
    view.camera.position, view.camera.zoom = at, zoom
    return view


def colors(view, *points):
    view.on_draw()
    return [tuple(arcade.get_pixel(*point))[:3] for point in points or [(8, 8), (24, 8)]]


IMAGE = '<imagelayer name="i" {}><image source="green.png"/></imagelayer>'.format
CASES = {
    "plain": (layer("a", "1,2"), [RED, GREEN]),
    "one name twice": (layer("a", "1,0") + layer("a", "0,2"), [RED, GREEN]),
    "hidden group": (f'<group visible="0">{layer("a", "1,2")}</group>', [BLACK, BLACK]),
    "tint": (f'<group tintcolor="#00ff00">{layer("a", "1,2")}</group>', [BLACK, GREEN]),
    "opacity": (
        f'<group opacity="0.5">{layer("a", "1,0", "opacity={!r}".format("0.8"))}</group>',
        [(102, 0, 0), BLACK],
    ),
    "offset": (f'<group offsetx="16">{layer("a", "1,0")}</group>', [BLACK, RED]),
    "tile object": (objects('<object gid="2" x="16" y="16"/>'), [BLACK, GREEN]),
    "lower object in front": (
        objects('<object gid="2" y="17"/><object gid="1" y="16"/>'),
        [GREEN, BLACK],
    ),
    "object with a class, or hidden": (
        objects('<object gid="2" y="16" type="x"/><object gid="1" x="16" y="16" visible="0"/>'),
        [BLACK, BLACK],
    ),
    "image": (IMAGE('offsetx="22" offsety="6"'), [BLACK, GREEN]),
    "repeating image": (IMAGE('repeatx="1" repeaty="1" offsetx="300"'), [GREEN, GREEN]),
}


@pytest.mark.parametrize("name", CASES)
def test_layers_are_drawn_as_in_tiled(window, tmp_path, name):
    Image.new("RGB", (5, 5), GREEN).save(tmp_path / "green.png")
    assert colors(show(window, tiles=read(tmp_path, tmx(CASES[name][0])))) == CASES[name][1]


def test_image_repeats_in_a_json_map_too(window, tmp_path):
    found = {
        "orientation": "orthogonal",
        "width": 2,
        "height": 1,
        "tilewidth": 16,
        "tileheight": 16,
    }
    found["layers"] = [{"type": "imagelayer", "image": "t.png", "repeatx": True}]
    view = show(window, tiles=read(tmp_path, json.dumps(found), "m.json"))
    assert colors(view, (48 * 20 + 8, 8), (8, 24)) == [RED, BLACK]


def test_tilesets_offset_and_transparent_colour_apply(window, tmp_path):
    sets = tileset('<tileoffset x="-16" y="0"/>', image='trans="00ff00"')
    assert colors(show(window, tiles=read(tmp_path, tmx(layer("a", "0,1,2"), sets, (3, 1))))) == [
        RED,
        BLACK,
    ]


@pytest.mark.parametrize(
    ("flips", "white"),
    [
        (0, (6, 14)),
        (FLIP_X, (10, 14)),
        (FLIP_Y, (6, 1)),
        (DIAGONAL, (1, 10)),
        (DIAGONAL + FLIP_X, (14, 10)),
        (DIAGONAL + FLIP_X + FLIP_Y, (14, 6)),
    ],
)
def test_flipped_tile_looks_the_same_as_scenery_and_as_an_entity(window, tmp_path, flips, white):
    from mien.scene import Angle, Facing

    def make(at):
        # A flip of y is a mirror and half a turn, and a mirror turns the other way.
        side = -1 if at.flipped_x != at.flipped_y else 1
        turn = Angle((at.rotation + 180 * at.flipped_y) * side)
        return [Position(at.x, at.y), Sprite(at.image, at.scale), turn, Facing(side)]

    level = read(tmp_path, tmx(layer("a", f"{3 + flips},0")))
    view = show(window, tiles=level)
    assert colors(view, white, (8, 8)) == [WHITE, BLUE]
    scenery = arcade.get_image(0, 0, 16, 16).tobytes()
    level.spawn(view.world, {"a": make})
    view.on_draw()
    assert arcade.get_image(0, 0, 16, 16).tobytes() == scenery


def test_animated_tile_runs_on_world_time_as_scenery_and_as_an_entity(window, tmp_path):
    frames = '<frame tileid="0" duration="100"/><frame tileid="1" duration="400"/>'
    sets = tileset(f'<tile id="0"><animation>{frames}</animation></tile>')
    level = read(tmp_path, tmx(layer("a", "1,0") + layer("b", "0,1"), sets))
    view = show(window, tiles=level)
    level.spawn(view.world, {"b": lambda at: [Position(at.x, at.y), Sprite(at.image)]})
    for ticks, color in [(5, RED), (1, GREEN), (23, GREEN), (1, RED)]:
        view.world.step(ticks)
        assert colors(view) == [color, color]


def test_spawned_layer_is_not_drawn_also_in_a_world_that_loads_it(window, tmp_path):
    level = read(tmp_path, tmx(layer("a", "1,0") + layer("coins", "0,2")))
    level.spawn(world := World(), {"coins": lambda at: []})
    view = show(window, tiles=level)
    assert colors(view) == [RED, GREEN]
    loads(view.world, dumps(world))
    assert colors(view) == [RED, BLACK]


def test_parallax_of_0_stays_with_the_camera_and_the_background_has_its_colour(window, tmp_path):
    body = layer("far", "1,0", 'parallaxx="0" parallaxy="0"') + layer(
        "near", "0,2", 'parallaxx="0.5"'
    )
    view = show(
        window, tiles=read(tmp_path, tmx(body, attributes='backgroundcolor="#0000ff"')), at=(0, 16)
    )
    assert colors(view, (648, 352), (664, 352), (9, 9)) == [RED, GREEN, BLUE]
    view.camera.position = 100, 66
    assert colors(view, (648, 352), (614, 302)) == [RED, GREEN]


def test_front_layer_covers_the_sprites(window, tmp_path):
    level = read(
        tmp_path,
        tmx(f'<group name="roofs">{layer("r", "1,0")}</group>' + layer("a", "2,2")),
        front=["roofs"],
    )
    view = show(window, tiles=level)
    view.world.spawn(Position(16, 8), Sprite(f"{tmp_path}/t.png#32,8,16,8", 2, layer=99))
    assert colors(view) == [RED, BLUE]


@pytest.mark.parametrize("scale", [1, 0.3])
@pytest.mark.parametrize("zoom", [0.37, 1, 1.5, 2.71, 8])
def test_no_seam_shows_between_tiles_at_any_zoom(window, tmp_path, zoom, scale):
    row = ",".join(str(2 + [0, FLIP_X, DIAGONAL][n % 3]) for n in range(300))
    level = read(tmp_path, tmx(layer("a", "/".join([row] * 300)), size=(300, 300)), scale=scale)
    middle = level.width / 2
    for shift in (0, 0.5, 0.123):
        show(
            window, tiles=level, at=(middle + shift / zoom, middle + shift / zoom), zoom=zoom
        ).on_draw()
        assert (np.asarray(arcade.get_image(440, 160, 400, 400))[..., :3] == GREEN).all()


def test_view_draws_the_live_room_and_keeps_the_camera_inside_it(window, tmp_path):
    hall, cellar = (
        read(tmp_path, tmx(layer("a", "/".join([",".join(gid * n)] * n)), size=(n, n)), f"{n}.tmx")
        for gid, n in [("1", 100), ("2", 200)]
    )
    world = World(
        resources=[
            Machine("rooms", states=[State("hall", hall), State("cellar", cellar), State("void")])
        ]
    )
    world.spawn(Position(9000, 0), Focus(), Owner(world.resources))
    window.show_view(view := WorldView(world))
    for room, color, right in [("hall", RED, 1600), ("cellar", GREEN, 3200), ("void", BLACK, 9640)]:
        world.change_state(world.resources, room)
        assert colors(view, (1270, 700)) == [color] and view.camera.position.x + 640 == right


def test_grid_of_text_is_drawn_with_the_art_for_its_symbols(window):
    art = {
        s: arcade.Texture(Image.new("RGBA", (4, 4), c)) for s, c in {"#": RED, "H": BLUE}.items()
    }
    world = World(resources=[Grid(["#." + "H" * 300], size=16)])
    view, before = show(window, world, art=art), dumps(world)
    assert colors(view) == [RED, BLACK] and view.camera.bounds == (302 * 16, 16)
    world.resource(Grid).set(1, 0, "H")
    assert colors(view) == [RED, BLUE]
    loads(world, before)
    assert colors(view) == [RED, BLACK]
    view.camera.position = 4000, 360
    assert colors(view) == [BLUE, BLUE]


def test_floor_symbol_with_no_art_is_drawn_as_plain_floor(window):
    art = {s: arcade.Texture(Image.new("RGBA", (4, 4), c)) for s, c in [(".", BLUE), (",", RED)]}
    view = show(window, World(resources=[Grid(["P,"], size=16, floor="P,")]), art=art)
    assert colors(view) == [BLUE, RED]


def test_grids_own_symbols_are_drawn_by_their_art(window):
    art = {s: arcade.Texture(Image.new("RGBA", (4, 4), c)) for s, c in [("≈", BLUE), ("=", RED)]}
    grid = Grid(["≈T"], size=16, costs={"=": 0.5}, solid="T", low="≈")
    view = show(window, World(resources=[grid]), art=art)
    assert colors(view) == [BLUE, BLACK]
    grid.set(1, 0, "=")
    assert colors(view) == [BLUE, RED]
