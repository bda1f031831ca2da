import json
import math
from random import Random

import arcade
import numpy as np
import pytest
from PIL import Image

import mien
from mien import Machine, MienError, Owner, State, World
from mien.arcade import Sprites, WorldView
from mien.physics import Body, Grid, Solid, Space
from mien.scene import Bar, Camera, Darkness, Focus, Light, Position, Sprite, TiledMap, Tween

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
ART = {"block": arcade.Texture(Image.new("RGBA", (20, 20), WHITE))}
#: Two rooms. The wall between them goes from x = 200 to 240.
ROOMS = ["###########", *["#....#....#"] * 5, "###########"]
LEFT, RIGHT = (150, 140), (290, 140)


class OnWhite(WorldView):
    def draw_background(self):
        arcade.draw_lbwh_rectangle_filled(-9000, -9000, 90000, 90000, WHITE)


def night(*resources):
    return World(resources=[Darkness(BLACK, 255), *resources])


def colors(view, *points):
    view.on_draw()
    places = (view.camera.project(point) for point in points)
    return [tuple(arcade.get_pixel(int(x), int(y))[:3]) for x, y in places]


def lit(view, *points):
    """True for plainly lit, False for black, and None for neither."""
    return [True if red > 60 else None if red else False for red, _, _ in colors(view, *points)]


@pytest.fixture
def show(window):
    return lambda world: OnWhite(world, art=ART)


def test_darkness_is_its_colour_at_its_alpha(show):
    view = show(World(resources=[Darkness((0, 0, 100), 204)]))
    assert colors(view, LEFT)[0] == pytest.approx((51, 51, 131), abs=1)


def test_light_fades_to_nothing_at_its_radius(show):
    world = night()
    world.spawn(Position(300, 300), Light(200))
    reds = [red for red, _, _ in colors(show(world), *((300 + d, 300) for d in (0, 100, 204)))]
    assert reds == pytest.approx([255, 128, 0], abs=4)


def test_coloured_lights_add_up(show):
    world = night()
    view = show(world)
    world.spawn(Position(*LEFT), Light(300, (255, 0, 0)))
    assert colors(view, LEFT) == [(255, 0, 0)]
    world.spawn(Position(*LEFT), Light(300, (0, 255, 0), shadows=False))
    assert colors(view, LEFT) == [(255, 255, 0)]


def test_hundreds_of_lights_all_shine_and_cast_shadows(show):
    world = night(Grid(ROOMS, 40))
    for _ in range(200):
        world.spawn(Position(60, 60), Light(10))
    world.spawn(Position(*LEFT), Light(400))
    assert lit(show(world), LEFT, RIGHT) == [True, False]


def test_bars_and_window_sprites_stay_bright_and_other_sprites_do_not(show):
    world = night()
    world.spawn(Position(*LEFT), Sprite("block"))
    world.spawn(Position(*RIGHT), Bar(color=WHITE))
    world.spawn(Sprite("block", window="center"))
    view = show(world)
    assert lit(view, LEFT, (640, 360)) == [False, True]
    assert any(lit(view, *((RIGHT[0], RIGHT[1] + up) for up in range(0, 40, 3))))


@pytest.mark.parametrize(
    ("symbol", "is_through"), [*zip("#/", [False] * 2), *zip("-HW", [True] * 3)]
)
def test_only_cells_that_stop_sight_cast_a_shadow(show, symbol, is_through):
    world = night(Grid(["...", f".{symbol}.", "..."], 80, low="W"))
    world.spawn(Position(130, 230), Light(600))
    assert lit(show(world), (130, 30)) == [is_through]


def test_wall_is_lit_on_its_face_and_dark_behind_unless_the_light_has_no_shadows(show):
    world = night(Grid(ROOMS, 40))
    lamp, view = world.spawn(Position(*LEFT), Light(400)), show(world)
    face, corner, behind = (215, 140), (30, 30), (246, 140)
    assert lit(view, face, corner, behind) == [True, True, False]
    world.get(lamp, Light).shadows = False
    assert lit(view, behind) == [True]


def assert_shadows_match_raycast(view, eye, size):
    """But for points near the edge of a shadow, which is soft, and those in walls."""
    space, random, counts = Space.of(view.world), Random(1), [0, 0]
    view.on_draw()
    image = arcade.get_image()
    for _ in range(400):
        x, y = random.uniform(8, size[0] - 8), random.uniform(8, size[1] - 8)
        near = [(x + 8 * math.cos(turn), y + 8 * math.sin(turn)) for turn in range(7)]
        clear = {space.raycast(eye, point) is None for point in [(x, y), *near]}
        if len(clear) == 1 and not any(space.raycast(point, (x, y)) for point in near):
            red = image.getpixel((int(x), image.height - 1 - int(y)))[0]
            assert {red > 128} == clear, (x, y)
            counts[red > 128] += 1
    assert min(counts) > 20


@pytest.mark.parametrize("seed", range(3))
def test_shadows_are_where_a_raycast_is_stopped(show, seed):
    random = Random(seed)
    rows = ["".join(random.choices("#/\\-W.", [2, 1, 1, 1, 1, 40], k=16)) for _ in range(12)]
    world = night(Grid(rows, 40, low="W"))
    world.resource(Grid).set(8, 6, ".")
    for one_way in True, False, False:
        at = Position(random.uniform(0, 250), random.uniform(0, 480))
        world.spawn(at, Body(60, 12), Solid(one_way))
    world.spawn(Position(343, 257), Light(5000))
    assert_shadows_match_raycast(show(world), (343, 257), (640, 480))


def test_shapes_of_a_tiled_map_cast_shadows(show, tmp_path):
    corners = [{"x": x, "y": y} for x, y in [(0, 0), (130, 40), (90, 150), (50, 60)]]
    objects = [
        {"id": 1, "x": 70, "y": 50, "polygon": corners},
        {"id": 2, "x": 405, "y": 290, "width": 5, "height": 111},
    ]
    layer = {"type": "objectgroup", "name": "Walls", "objects": objects}
    sizes = {"width": 20, "height": 15, "tilewidth": 32, "tileheight": 32}
    path = tmp_path / "shapes.json"
    path.write_text(json.dumps({**sizes, "orientation": "orthogonal", "layers": [layer]}))
    world = night(TiledMap(path).grid("Walls"))
    world.spawn(Position(300, 230), Light(5000))
    assert_shadows_match_raycast(show(world), (300, 230), (640, 480))


def test_light_follows_digging_a_door_and_a_rewind(show):
    world = night(Grid(ROOMS, 40))
    world.spawn(Position(*LEFT), Light(400))
    view, before = show(world), world.snapshot()
    assert lit(view, RIGHT) == [False]
    world.resource(Grid).set(5, 3, ".")
    assert lit(view, RIGHT) == [True]
    door = world.spawn(Position(220, 140), Body(8, 40), Solid())
    assert lit(view, RIGHT, (219, 140)) == [False, True]
    world.remove(door, Solid)
    assert lit(view, RIGHT) == [True]
    world.restore(before)
    assert lit(view, RIGHT) == [False]


def test_childs_light_is_at_its_owner_whose_solid_casts_no_shadow(show):
    world = night()
    crate = world.spawn(Position(300, 300), Body(200, 200), Solid())
    world.spawn(Owner(crate), Light(400))
    assert lit(show(world), (300, 300), (450, 310), (160, 160)) == [True] * 3


@pytest.mark.parametrize("is_solid", [False, True])
@pytest.mark.parametrize(
    ("x", "sides"),
    [(200, [True, False]), (215, [True, False]), (220, [True, True]), (240, [False, True])],
)
def test_torch_in_a_wall_shines_from_the_nearest_faces(show, is_solid, x, sides):
    world = night() if is_solid else night(Grid(ROOMS, 40))
    if is_solid:
        world.spawn(Position(220, 140), Body(40, 280), Solid())
    world.spawn(Position(x, 140), Light(300))
    assert lit(show(world), (190, 220), (250, 220), (x, 140)) == [*sides, True]


@pytest.mark.parametrize("at", [(100, 275), (0, 140), (20, 260), (10, 25), (220, 260)])
def test_torch_in_an_outer_wall_or_a_corner_lights_the_inside(show, at):
    world = night(Grid(ROOMS, 40))
    world.spawn(Position(*at), Light(400))
    assert lit(show(world), LEFT, (100, 300)) == [True, False]


def test_torch_shines_all_round_once_its_wall_is_dug_away(show):
    world = night(Grid(ROOMS, 40))
    world.spawn(Position(205, 140), Light(300))
    view = show(world)
    assert lit(view, (250, 180)) == [False]
    world.resource(Grid).set(5, 3, ".")
    assert lit(view, (250, 160), (190, 230)) == [True, False]


def test_light_in_the_middle_of_a_pillar_shines_evenly_all_round(show):
    world = night(Grid([".....", ".....", "..#..", ".....", "....."], 80))
    world.spawn(Position(200, 200), Light(300))
    ring = [(200 + 150 * math.cos(turn), 200 + 150 * math.sin(turn)) for turn in range(12)]
    assert [red for red, _, _ in colors(show(world), *ring)] == pytest.approx([128] * 12, abs=6)


def test_light_glides_between_ticks_but_not_through_a_teleport(show):
    world = night()
    lamp = world.spawn(Position(100, 100), Light(30), Tween(Position, "x", by=6000, seconds=1))
    view = show(world)
    view.on_draw()
    view.on_update(1.5 / 60)
    assert lit(view, (100, 100), (150, 100), (200, 100)) == [False, True, False]
    world.add(lamp, Position(400, 400))
    assert lit(view, (400, 400)) == [True]


@pytest.mark.parametrize(("height", "angle"), [(200, 0), (2000, 0), (500, 30)])
def test_shadows_keep_their_place_at_any_zoom_and_angle(show, height, angle):
    world = night(Grid(ROOMS, 40), Camera(height))
    world.spawn(Position(*LEFT), Light(400), Focus())
    view = show(world)
    view.camera.angle = angle
    assert lit(view, (190, 140), (256, 140)) == [True, False]


def test_light_and_wall_that_are_out_of_view_still_count(show):
    world = night(Grid(["." * 90, "..#" + "." * 87, "." * 90], 40), Camera(200))
    world.spawn(Position(1000, 60), Focus())
    lamp, view = world.spawn(Position(20, 60), Light(4000)), show(world)
    assert lit(view, (1000, 60)) == [False]
    world.get(lamp, Position).x = 140
    assert lit(view, (1000, 60)) == [True]


def test_view_of_ones_own_has_light_in_a_framebuffer_of_any_size(window):
    world = night(Grid(ROOMS, 40))
    world.spawn(Position(*LEFT), Light(400))
    for size in (440, 280), (1761, 1123):
        target = window.ctx.framebuffer(color_attachments=[window.ctx.texture(size)])
        shown = arcade.LRBT(-220, 220, -140, 140)
        with arcade.Camera2D(
            render_target=target, projection=shown, position=(220, 140)
        ).activate():
            target.clear(color=(*WHITE, 255))
            Sprites(world).draw()
        row = np.frombuffer(target.read(), "u1").reshape(-1, size[0], 3)[size[1] // 2, :, 0]
        assert row[size[0] * 190 // 440] > 200 and row[size[0] * 250 // 440] == 0


def test_tweens_bring_on_night_and_change_a_light_which_are_saved(show, tmp_path):
    def level():
        return World(resources=[Darkness(BLACK, 0)])

    world, loaded = level(), level()
    world.spawn(Tween(Darkness, "alpha", to=255))
    redden = Tween(Light, "color", to=(255, 0, 0), also=Tween(Light, "radius", to=100))
    world.spawn(Position(*LEFT), Light(900), redden)
    assert colors(show(world), RIGHT) == [WHITE]
    world.step(30)
    mien.save(world, tmp_path / "save.json")
    mien.load(loaded, tmp_path / "save.json")
    checksum = loaded.snapshot().checksum
    assert colors(show(loaded), LEFT, RIGHT) == [(255, 0, 0), BLACK]
    assert loaded.snapshot().checksum == checksum


@pytest.mark.parametrize(
    ("resources", "parts", "words"),
    [
        ([], [Position(), Light(50)], "Light does nothing"),
        ([], [Darkness()], "Darkness does nothing"),
        ([Darkness()], [Light(50)], "Position"),
    ],
)
def test_one_that_can_do_nothing_says_so_once(show, caplog, resources, parts, words):
    world = World(resources=resources)
    world.spawn(*parts)
    view = show(world)
    view.on_draw()
    view.on_draw()
    assert len(caplog.messages) == 1 and words in caplog.text


def test_room_has_its_own_darkness_and_a_lantern_outside_it_is_no_mistake(show, caplog):
    rooms = Machine("rooms", states=[State("yard"), State("cellar", Darkness(BLACK, 255))])
    world = World(resources=[rooms])
    world.spawn(Position(*LEFT), Light(50))
    view = show(world)
    assert lit(view, LEFT, RIGHT) == [True, True] and not caplog.messages
    world.change_state(world.resources, "cellar")
    assert lit(view, LEFT, RIGHT) == [True, False]


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        (Light, "radius", "far"),
        (Light, "radius", math.nan),
        (Light, "color", "red"),
        (Light, "color", None),
        (Darkness, "color", (0, 0)),
        (Darkness, "alpha", None),
    ],
)
def test_bad_value_is_named_whether_given_or_set_later(show, kind, field, value):
    with pytest.raises(MienError, match=f"{kind.__name__}.{field}"):
        kind(**({"radius": 9} if kind is Light else {}) | {field: value})
    world = night()
    world.spawn(Position(*LEFT), Light(50))
    setattr(world.query(kind)[0][1], field, value)
    with pytest.raises(MienError, match=f"{kind.__name__}.{field}"):
        show(world).on_draw()
