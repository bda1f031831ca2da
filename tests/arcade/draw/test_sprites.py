"""Sheets, headings, order, children and sharpness."""

import logging

import arcade
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from maps import BLACK, BLUE, GREEN, RED, WHITE, draw_sheet
from mien import MienError, Owner, Rewind, State, World, child
from mien.arcade import Clock, Sprites, WorldView
from mien.scene import Clip, Facing, Focus, Frames, Heading, Position, Sprite, Tint
from parts import Go, start

BLOCK = arcade.Texture(Image.new("RGBA", (20, 20), WHITE))


@pytest.fixture
def cells(tmp_path):
    return Frames.sheet(draw_sheet(tmp_path / "t.png"), 16).images


def color_of(sprites, entity):
    sprites.sync()
    return sprites.sprite(entity).texture.image.getpixel((15, 15))[:3]


def picture(window, world, box=(0, 0, 200, 200), **options):
    window.show_view(view := WorldView(world, **options))
    view.on_draw()
    return np.asarray(arcade.get_image(*box))[::-1, :, :3]


def test_art_is_an_image_a_texture_frames_or_clips_of_those(tmp_path, cells):
    art = {
        "a": cells[0],
        "b": BLOCK,
        "c": Frames(cells[1:]),
        "d": {"x": tmp_path / "t.png", "y": Frames([BLOCK])},
    }
    world = World()
    sprites = Sprites(world, art)
    shown = [world.spawn(Position(), Sprite(name), Clip("y")) for name in art]
    assert [color_of(sprites, e) for e in shown] == [RED, WHITE, GREEN, WHITE]
    with pytest.raises(MienError, match=r"The art 'a' needs an image, Frames"):
        Sprites(world, {"a": {"walk": ["a.png"]}})


@pytest.mark.parametrize(
    ("degrees", "color", "side"),
    [
        (0, RED, 1),
        (45, RED, 1),
        (46, GREEN, 1),
        (135, RED, -1),
        (-180, RED, -1),
        (-90, BLUE, 1),
        (450, GREEN, 1),
    ],
)
def test_heading_picks_the_clips_direction_and_mirrors_a_side_that_the_art_lacks(
    cells, degrees, color, side
):
    world = World()
    sprites = Sprites(world, {"hero": dict(zip(["walk_right", "walk_up", "walk_down"], cells))})
    e = world.spawn(Position(), Sprite("hero"), Clip("walk"), heading := Heading())
    sprites.sync()
    heading.degrees = degrees
    assert (color_of(sprites, e), sprites.sprite(e).scale_x) == (color, side)
    world.remove(e, Heading)
    with pytest.raises(MienError, match="add a Heading"):
        sprites.sync()


def test_clip_that_does_not_loop_plays_from_its_spawn_also_after_a_rewind(cells):
    world = World()
    sprites = Sprites(world, {"boom": {"go": Frames(cells, loop=False)}})
    world.step(120)
    e, rewind = world.spawn(Position(), Sprite("boom"), Clip("go")), Rewind(world)
    seen = []
    for _ in range(4):
        seen.append(color_of(sprites, e))
        for _ in range(6):
            world.step()
            world.add(e, Clip("go"))  # as a system might
    world.despawn(e)
    rewind.go_to(126)
    assert [*seen, color_of(sprites, e)] == [RED, GREEN, BLUE, BLUE, GREEN]


def test_clip_starts_again_when_its_state_does_also_on_a_child(cells):
    a = State("a", Sprite("x"), child("hat", Sprite("x")))
    world, e = start([a], [a.to(a).on(Go)], Position())
    sprites = Sprites(world, {"x": Frames(cells)})
    for event, color in [(object(), GREEN), (Go(), RED)]:
        world.step(6)
        world.send(e, event)
        assert [color_of(sprites, each) for each in (e, world.child(e, "hat"))] == [color] * 2


def test_child_with_no_position_is_drawn_at_its_owner_and_follows_its_facing_or_heading():
    world = World(systems=[lambda: setattr(world.get(owner, Position), "x", 110)])
    clock = Clock(world)
    sprites = Sprites(world, {"b": BLOCK}, clock)
    owner = world.spawn(Position(100, 50), Facing(-1))
    hat = world.spawn(Sprite("b", offset=(5, 1)), Owner(world.spawn(Owner(owner))))
    sprites.sync()
    clock.update(1.5 / 60)
    sprites.sync()
    assert (sprite := sprites.sprite(hat)).position == pytest.approx((100, 51))
    world.remove(owner, Facing), world.add(owner, Heading(90)), world.add(owner, Position(0, 0))
    sprites.sync()
    assert sprite.position == pytest.approx((-1, 5))


def test_sprite_with_no_place_is_warned_of_once(caplog):
    world = World()
    sprites = Sprites(world, {"b": BLOCK})
    world.spawn(Sprite("b")), world.spawn(Sprite("b"), Owner(world.spawn()))
    with caplog.at_level(logging.WARNING):
        sprites.sync(), sprites.sync()
    assert len(caplog.messages) == 1 and "Entity 1 has a Sprite but is not drawn" in caplog.text


def test_position_that_is_no_number_is_a_readable_error():
    world = World()
    sprites = Sprites(world, {"b": BLOCK})
    world.spawn(at := Position(), Sprite("b"))
    sprites.sync()
    at.x = "left"
    with pytest.raises(MienError, match="a Position holds something that is no number"):
        sprites.sync()


@settings(max_examples=20)
@given(st.randoms(use_true_random=True))
def test_picture_is_that_of_painting_each_sprite_in_order_as_they_come_move_and_go(_window, random):
    world, alive = World(), []
    _window.show_view(view := WorldView(world, art={"b": BLOCK}))
    for _ in range(6):
        for _ in range(random.randrange(8)):
            look = Sprite("b", layer=random.choice([-1, 0, 0, 600]), y_sort=random.random() < 0.7)
            alive.append(
                world.spawn(Position(30, 30), look, Tint(*random.choices(range(256), k=3)))
            )
        for _ in range(random.randrange(len(alive) // 2 + 1)):
            world.despawn(alive.pop(random.randrange(len(alive))))
        rows = world.query(Position, Sprite, Tint)
        for _, at, _, _ in rows:
            at.x, at.y = random.choice(
                [(at.x, at.y), (random.randrange(10, 50), random.randrange(10, 50))]
            )
        view.clock.paused = True
        view.on_draw()
        expected = np.zeros((60, 60, 3))
        for _, at, _, tint in sorted(
            rows, key=lambda r: (r[2].layer, r[2].y_sort, -r[1].y * r[2].y_sort)
        ):
            expected[at.y - 10 : at.y + 10, at.x - 10 : at.x + 10] = tint.red, tint.green, tint.blue
        assert (np.asarray(arcade.get_image(0, 0, 60, 60))[::-1, :, :3] == expected).all()
    _window.hide_view()


def checks(side, blur=0):
    pixels = np.indices((side, side)).sum(axis=0) % 2 * 255
    noise = np.random.default_rng(0).integers(0, blur + 1, (side, side, 3))
    return arcade.Texture(
        Image.fromarray(np.abs(pixels[..., None] - noise).astype("u1")).convert("RGBA")
    )


@pytest.mark.parametrize(
    ("texture", "scale", "pixelated", "is_sharp"),
    [
        (checks(16), 8, None, True),
        (checks(100), 2.5, None, True),
        (checks(100, 20), 8, None, False),
        (checks(512), 0.3, None, False),
        (checks(16), 8, False, False),
        (checks(100, 20), 8, True, True),
    ],
)
def test_pixel_art_stays_sharp_and_other_art_scales_smoothly(
    window, texture, scale, pixelated, is_sharp
):
    world = World()
    world.spawn(Position(100.3, 100), Sprite("a", scale))
    pixels = picture(window, world, (50, 50, 100, 100), art={"a": texture}, pixelated=pixelated)
    assert ((pixels > 30) & (pixels < 225)).any() != is_sharp


def test_sprites_of_the_screens_are_drawn_in_window_coordinates(window):
    level, screens = World(), World()
    screens.spawn(Position(30, 30), Sprite("b"), Tint(255, 0, 0))
    pixels = picture(window, level, screens=screens, art={"b": BLOCK}, height=100)
    assert (tuple(pixels[30, 30]), tuple(pixels[30, 45])) == (RED, BLACK)


def test_image_too_large_for_the_graphics_card_is_named(window, tmp_path):
    Image.new("RGB", (window.ctx.info.MAX_TEXTURE_SIZE + 1, 2)).save(tmp_path / "wide.png")
    (world := World()).spawn(Position(), Sprite(str(tmp_path / "wide.png")))
    with pytest.raises(MienError, match=r"'wide\.png' is over"):
        picture(window, world)


def test_clip_that_does_not_loop_starts_again_if_added_again_but_not_at_every_tick(cells):
    world = World()
    sprites = Sprites(world, {"blast": {"on": Frames(cells, fps=6, loop=False)}})
    start_of_game = world.snapshot()
    for _ in range(2):  # the second has the id that the first had
        world.restore(start_of_game)
        world.step(100 + 100 * _)
        blast = world.spawn(Position(), Sprite("blast"), Clip("on"))
        assert color_of(sprites, blast) == RED
    world.step(100)
    world.add(blast, Clip("on"))
    assert color_of(sprites, blast) == RED
    for _ in range(10):
        world.step()
        world.add(blast, Clip("on"))
    assert color_of(sprites, blast) == GREEN


def test_camera_and_new_children_glide_with_an_owner_that_has_no_sprite(cells):
    world = World()
    hero = world.spawn(at := Position(), Focus())
    clock = Clock(world, on_tick=lambda: (setattr(at, "x", at.x + 10), world.step()))
    sprites = Sprites(world, clock=clock)
    body = world.spawn(Sprite(cells[0]), Owner(hero))
    sprites.sync()
    clock.update(world.dt * 1.5)
    sword = world.spawn(Sprite(cells[0]), Owner(hero))
    sprites.sync()
    places = sprites.focus(), sprites.sprite(body).position, sprites.sprite(sword).position
    assert [round(x, 3) for x, _ in places] == [5, 5, 5]


@pytest.mark.parametrize(("side", "at"), [(15, 32), (16, 32.5), (15, 32.25)])
def test_pixel_art_is_drawn_whole_between_pixels(window, side, at):
    pixels = np.random.default_rng(0).integers(1, 255, (side, side, 3), dtype="u1")
    world = World()
    world.spawn(Position(at, at), Sprite("art"))
    seen = picture(
        window, world, art={"art": arcade.Texture(Image.fromarray(pixels).convert("RGBA"))}
    )
    assert np.array_equal(seen[seen.any(axis=2)], pixels[::-1].reshape(-1, 3))


@pytest.mark.parametrize("scale", [0.3, 0.8, 2])
def test_smooth_art_has_no_dark_outline(window, scale):
    cloud = Image.new("RGBA", (100, 100))
    cloud.paste(WHITE, (31, 31, 70, 70))
    world = World()
    world.spawn(Position(100, 100), Sprite("white", 20))
    world.spawn(Position(100, 100), Sprite("cloud", scale))
    art = {"cloud": arcade.Texture(cloud), "white": BLOCK}
    assert picture(window, world, art=art, pixelated=False).min() >= 254


def test_sheet_can_be_a_texture_and_a_scale_a_pair(tmp_path):
    frames = Frames.sheet(arcade.load_texture(draw_sheet(tmp_path / "t.png")), 16, column=1)
    world = World()
    sprites, wide = Sprites(world, {"a": frames}), world.spawn(Position(), Sprite("a", (3, 1)))
    assert (color_of(sprites, wide), *sprites.sprite(wide).size) == (GREEN, 48, 16)


@pytest.mark.parametrize("sprite", [Sprite(None), Sprite(["a.png"]), Sprite("a", layer="front")])
def test_sprite_that_cannot_be_drawn_names_its_entity(sprite):
    world = World()
    world.spawn(Position(), sprite)
    with pytest.raises(MienError, match="Cannot draw entity 1"):
        Sprites(world, {"a": BLOCK}).sync()


def test_frozen_swing_holds_its_frame_and_goes_on_when_it_is_resumed(cells):
    swing, frozen, idle = State("swing", Clip("hit")), State("frozen"), State("idle")
    moves = [swing.to(frozen).on(Go), frozen.to(swing.resume()).after(0.5)]
    world, e = start([swing, frozen, idle], moves, Position(), Sprite("x"))
    sprites, seen = Sprites(world, {"x": {"idle": BLOCK, "hit": Frames(cells)}}), []
    world.step(7)
    world.send(e, Go())
    for ticks in 0, 20, 10, 6:
        world.step(ticks)
        seen.append(color_of(sprites, e))
    for state in frozen, idle:
        world.change_state(e, state)
        seen.append(color_of(sprites, e))
    assert seen == [GREEN, GREEN, GREEN, BLUE, BLUE, WHITE]


@pytest.mark.parametrize("size", [(4096, 512), (512, 4096)])
def test_long_image_takes_video_memory_for_its_length_only(window, monkeypatch, size):
    def noting(size, **options):
        areas.append(size[0] * size[1])
        return make(size, **options)

    areas, make = [], window.ctx.texture
    monkeypatch.setattr(window.ctx, "texture", noting)
    (world := World()).spawn(Position(), Sprite("hills"))
    pixels = picture(window, world, art={"hills": arcade.Texture(Image.new("RGBA", size, BLUE))})
    assert tuple(pixels[100, 100]) == BLUE and 4 * max(areas) <= 32 * 2**20


@pytest.mark.parametrize("seed", range(3))
def test_images_of_any_shape_keep_their_looks_as_more_are_added(window, seed):
    sizes = (2 ** np.random.default_rng(seed).uniform(5.5, 9.5, (30, 2))).astype(int).tolist()
    colors = [(8 * n, 255 - 8 * n, 99) for n in range(30)]
    art = {str(n): arcade.Texture(Image.new("RGBA", sizes[n], colors[n])) for n in range(30)}
    window.show_view(view := WorldView(world := World(), art=art))
    for n, size in enumerate(sizes):
        world.spawn(Position(40 * n + 20, 20), Sprite(str(n), 38 / max(size)))
        view.on_draw()
    assert [arcade.get_pixel(40 * n + 20, 20)[:3] for n in range(30)] == colors


def test_images_keep_their_looks_as_their_number_passes_4096(window):
    colors = [(n % 256, n // 256, 99) for n in range(4100)]
    art = {str(n): arcade.Texture(Image.new("RGBA", (4, 4), it)) for n, it in enumerate(colors)}
    window.show_view(view := WorldView(world := World(), art=art))
    world.spawn(Position(50, 50), Sprite("7", layer=-1))
    view.on_draw()
    for name in art:
        world.spawn(Position(90, 90), Sprite(name))
    view.on_draw()
    assert [arcade.get_pixel(at, at)[:3] for at in (50, 90)] == [colors[7], colors[-1]]
