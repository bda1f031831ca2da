"""Walls from a Tiled map."""

import base64
import tracemalloc
import zlib

import pytest

from levels import faller, level
from maps import FLIP_X, layer, objects, read, tileset, tmx
from mien import MienError, dumps, loads
from mien.physics import Grid, Space


def tile(number, shape, kind=""):
    return f'<tile id="{number}" type="{kind}"><objectgroup>{shape}</objectgroup></tile>'


def polygon(points):
    return f'<object><polygon points="{points}"/></object>'


def row_of(tmp_path, cells, *tiles, scale=2):
    """One row of tiles on a full floor. Tile 4 is plain."""
    count = len(cells)
    text = ",".join(map(str, [*cells, *[4] * count]))
    size = f'width="{count}" height="2"'
    walls = f'<layer name="walls" {size}><data encoding="csv">{text}</data></layer>'
    return read(tmp_path, tmx(walls, tileset("".join(tiles)), (count, 2)), scale=scale)


def drop(world, x, height=200):
    _, at, _ = faller(world, x, height, size=(2, 2))
    world.step(40)
    return round(at.y - 1, 6)


@pytest.mark.parametrize("off", [0, 1e-7, -1e-7])
def test_ray_along_a_cell_boundary_is_stopped_by_tiles_of_part_size(tmp_path, off):
    thin = tile(0, '<object y="6" width="16" height="4"/>')
    space = Space.of(level(row_of(tmp_path, [1, 1], thin).grid("walls")))
    assert space.raycast((32, 63), (32 + off, 33)).point == pytest.approx((32, 52))
    assert space.raycast((32 + off, 33), (32, 63)).point == pytest.approx((32, 44))


def test_ray_along_the_join_of_two_triangles_is_stopped(tmp_path):
    halves = tile(0, polygon("0,16 16,16 16,0") + polygon("0,16 16,0 0,0"))
    space = Space.of(level(row_of(tmp_path, [1], halves).grid("walls")))
    assert space.raycast((40, 72), (8, 40)).point == pytest.approx((32, 64), abs=1e-4)


def test_tiles_are_their_shapes_and_classes(tmp_path):
    half = tile(0, '<object y="8" width="16" height="8"/>')
    tiles = row_of(tmp_path, [1, 2, 3, 4, 0], half, tile(1, "", "One-Way"), tile(2, "", "ladder"))
    world = level(grid := tiles.grid("walls"))
    assert [drop(world, 16 + 32 * column) for column in range(5)] == [48, 64, 64, 64, 32]
    assert [drop(world, x, 50) for x in (48, 80)] == [32, 32]
    assert "".join(grid.get(column, 1) for column in range(5)) == "#-H#."


@pytest.mark.parametrize(
    "shapes",
    [
        ["0,16 16,16 16,8", "0,8 0,16 16,16 16,0"],
        ["0,16 16,16 16,12", "0,12 0,16 16,16 16,0"],
        ["0,16 16,16 16,0 4,0", "0,0 0,16 16,16 16,0"],
        ["0.1,15.7 0,16 16,16 16,8.3", "0,7.8 0,16 16,16 16,0.4"],  # drawn by hand
        ["0,16 16,16 16,6 10,12 5,9", "0,6 0,16 16,16 16,0"],  # concave
    ],
)
@pytest.mark.parametrize("speed", [40, 260])
def test_slopes_of_any_rise_are_walked_up_and_down(tmp_path, shapes, speed):
    cells = [0, 1, 2, 4, 2 | FLIP_X, 1 | FLIP_X, 0]
    tiles = row_of(tmp_path, cells, *(tile(n, polygon(each)) for n, each in enumerate(shapes)))
    world = level(tiles.grid("walls"))
    _, at, body = faller(world, 12, 44)
    world.step()
    while at.x < 208:
        body.move(speed / 60, 0)
        world.step()
        assert (body.on_floor, body.on_wall) == (True, False), at
    assert at.y == 44


def test_wall_that_leans_a_little_is_not_climbed(tmp_path):
    world = level(row_of(tmp_path, [0, 1], tile(0, polygon("0,16 16,16 16,0 0.5,0"))).grid("walls"))
    _, at, body = faller(world, 12, 44)
    for _ in range(60):
        body.move(3, 0)
        world.step()
    assert (at.x, at.y, body.on_wall) == (20, 44, True)


def test_objects_are_walls_too_also_outside_the_map_and_can_be_dug(tmp_path):
    things = objects(
        '<object x="0" y="40" width="32" height="24"/>',
        '<object x="-16" y="10" width="16" height="5"/>',
        '<object x="32" y="20" width="16" height="30" type="one_way"/>',
        '<object x="48" y="60"><polyline points="0,0 16,-16"/></object>',
        '<object x="64" y="32" width="16" height="16"><ellipse/></object>',
    )
    world = level(read(tmp_path, tmx(things, size=(5, 4))).grid("things"))
    assert [drop(world, x) for x in (8, -8, 40, 55, 72)] == [24, 54, 44, 12, 32]
    assert drop(world, 40, 40) < 0
    world.resource(Grid).set(0, 1, ".")
    assert [drop(world, x) for x in (8, 24)] == [16, 24]


def test_layer_called_ladders_is_ladders(tmp_path):
    tiles = read(tmp_path, tmx(layer("Ladders", "1,0") + layer("Walls", "0,1")))
    space = Space.of(level(tiles.grid("Ladders", "Walls")))
    assert space.raycast((0, 8), (30, 8)).point == (16, 8)
    assert space.ladder_top((8, 0), (8, 5)) == 16


@pytest.mark.parametrize(
    "ladders",
    [
        f'<group name="Ladders">{layer("Tower", "1,0")}</group>',
        layer("Tower", "1,0", 'class="ladder"'),
    ],
    ids=["by group", "by class"],
)
def test_layers_of_the_same_name_each_keep_their_own_kind(tmp_path, ladders):
    tiles = read(tmp_path, tmx(ladders + layer("Tower", "0,1")))
    space = Space.of(level(tiles.grid("Tower")))
    assert space.raycast((0, 8), (30, 8)).point == (16, 8)
    assert space.ladder_top((8, 0), (8, 5)) == 16


def test_save_has_only_the_edits_and_follows_the_map(tmp_path):
    world = level(row_of(tmp_path, [4, 4, 0]).grid("walls"))
    world.resource(Grid).set(0, 1, ".")
    saved = dumps(world)
    row_of(tmp_path, [4, 0, 4])
    loads(world := level(), saved)
    assert [drop(world, x) for x in (16, 48, 80)] == [32, 32, 64]


def test_layer_that_is_not_there_is_named(tmp_path):
    tiles = row_of(tmp_path, [0])
    with pytest.raises(MienError, match=r"no layer 'wals'\. Did you mean 'walls'"):
        tiles.grid("wals")
    with pytest.raises(MienError, match="Name the layers"):
        tiles.grid()


def cost(value):
    return f'<properties><property name="cost" type="float" value="{value}"/></properties>'


def test_costs_come_from_tiles_layers_groups_and_objects_and_the_top_one_wins(tmp_path):
    ground = f'<group name="ground">{cost(2)}{layer("grass", "1,2,1,1,0")}</group>'
    swamp = objects(f'<object x="30" width="20" height="16">{cost(5)}</object>')
    body = ground + layer("roads", "0,0,0,2,0") + swamp
    tiles = read(tmp_path, tmx(body, tileset(f'<tile id="1">{cost(0.5)}</tile>'), (5, 1)))
    space = Space.of(level(tiles.grid("things", "roads", "ground")))
    assert [space.cost((x, 8)) for x in range(8, 80, 16)] == [2, 0.5, 5, 0.5, 1]
    assert space.boxcast((4, 8), (76, 8), 4) is None


@pytest.mark.parametrize("value", [0, -2, "nan"])
def test_cost_that_makes_no_sense_is_refused(tmp_path, value):
    tiles = tileset(f'<tile id="0">{cost(value)}</tile>')
    with pytest.raises(MienError, match=r"cost in the layer 'mud' is .* from 0.1 to 100"):
        read(tmp_path, tmx(layer("mud", "1,0"), tiles)).grid("mud")


@pytest.mark.parametrize(
    "body",
    [
        layer("things", "0,2,0"),
        layer("things", "0,1,0", 'class="Low"'),
        objects('<object class="low" x="16" y="-9" width="9" height="99"/>'),
    ],
)
def test_class_low_stops_bodies_and_not_rays(tmp_path, body):
    tiles = read(tmp_path, tmx(body, tileset('<tile id="1" type="low"/>'), (3, 1)))
    space, ends = Space.of(level(tiles.grid("things"))), ((8, 8), (40, 8))
    assert space.raycast(*ends) is space.path(*ends) is None
    assert space.boxcast(*ends, 4).point == (14, 8)


def test_shapes_and_tiles_over_millions_of_cells_take_a_few_bytes_each(tmp_path):
    data = base64.b64encode(zlib.compress(b"\1\0\0\0" * 4_000_000)).decode()
    packed = f'<data encoding="base64" compression="zlib">{data}</data>'
    body = f'<layer name="steps" width="2000" height="2000">{packed}</layer>' + objects(
        '<object class="ladder" width="32000" height="32000"/>',
        '<object width="32000" height="32000"><ellipse/></object>',
    )
    tiles = read(tmp_path, tmx(body, tileset(tile(0, polygon("0,16 16,16 16,0"))), (2000, 2000)))
    tracemalloc.start()
    things, steps = tiles.grid("things"), tiles.grid("steps")
    text = Grid(["H" * 2000] * 2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 4_000_000
    assert [things.get(0, 0), things.get(999, 999), text.get(9, 9)] == ["H", "#", "H"]
    assert Space.of(level(steps)).raycast((808, 32009), (808, 0)).point == (808, 31992)


def test_shapes_that_together_are_too_much_are_refused(tmp_path):
    body = objects(*['<object width="80000" height="80000"/>'] * 20)
    with pytest.raises(MienError, match="cover 268,435,456 cells"):
        read(tmp_path, tmx(body, size=(5000, 5000))).grid("things")
