"""Animated files and Aseprite's sheets play wherever an image can go."""

import struct

import arcade
import numpy as np
import pytest
from PIL import Image

from animated import animated, exported, tag
from maps import BLACK, BLUE, GREEN, RED, WHITE, layer, objects, read, tmx
from mien import MienError, World
from mien.arcade import Sprites, WorldView
from mien.physics import Grid
from mien.scene import Button, Clip, Facing, Frames, Input, Menu, Position, Say, Sprite
from players import Player

LETTERS = {(*RED, 255): "r", (*GREEN, 255): "g", (*BLUE, 255): "b", (*WHITE, 255): "w"}


def images(ticks, *components, art=None, every=1):
    world = World()
    entity, sprites = world.spawn(Position(), *components), Sprites(world, art)
    for _ in range(0, ticks, every):
        sprites.sync()
        yield sprites.sprite(entity).texture.image
        world.step(every)


def letters(*arguments, **options):
    """A letter for the colour of each tick."""
    return "".join(LETTERS[image.getpixel((0, 0))] for image in images(*arguments, **options))


@pytest.mark.parametrize("kind", ["gif", "png", "webp"])
def test_each_frame_has_its_own_time(tmp_path, kind):
    file, once = animated(tmp_path / f"a.{kind}"), "r" * 6 + "g" * 18 + "b" * 3
    assert letters(54, Sprite(file)) == once * 2
    assert letters(27, Sprite("it"), art={"it": file}) == once
    assert letters(27, Sprite("it"), Clip("on"), art={"it": {"on": file}}) == once


def test_a_file_that_plays_twice_stays_on_its_last_frame(tmp_path):
    file = animated(tmp_path / "a.png", (50, 100), loop=2)
    assert letters(24, Sprite(file)) == "rrrgggggg" * 2 + "g" * 6


def test_even_and_uneven_animations_play_side_by_side():
    colors = [arcade.Texture(Image.new("RGBA", (1, 1), it)) for it in (RED, GREEN, BLUE)]
    art = {
        "even": Frames(colors, 7),
        "once": Frames(colors, 9, loop=False, repeat=2),
        "uneven": Frames(colors, durations=[1 / 30, 0.25, 1 / 30]),
        "still": Frames(colors[:1]),
    }
    world = World()
    sprites, shown = Sprites(world, art), {it: world.spawn(Position(), Sprite(it)) for it in art}
    for tick in range(90):
        sprites.sync()
        for name, entity in shown.items():
            assert sprites.sprite(entity).texture is art[name].at(tick / 60)
        world.step()


@pytest.mark.parametrize("palette", [WHITE + RED + GREEN + BLUE, sorted([0, 1, 2, 3] * 3)])
def test_a_gifs_patches_are_disposed_of_though_its_first_frame_is_opaque(tmp_path, palette):
    def patch(left, text, disposal):
        bits = sum((4 | ".rgb".index(it) << 3) << 6 * n for n, it in enumerate(text))
        data = (bits | 5 << 6 * len(text)).to_bytes(4, "little")  # LZW, cleared for each pixel
        control = struct.pack("<BHBx", disposal << 2 | ("." in text), 10, 0)
        box = struct.pack("<4Hx", left, 0, len(text), 1)
        return b"!\xf9\4" + control + b"," + box + b"\2\4" + data + b"\0"

    head = b"GIF89a" + struct.pack("<2HB2x", 4, 1, 0x81) + bytes(palette)
    patches = [(0, "rrrr", 1), (0, "g.", 2), (2, "b", 3), (3, "g", 0), (0, "b", 1)]
    (tmp_path / "a.gif").write_bytes(head + b"".join(patch(*it) for it in patches) + b";")
    names = {tuple(palette[3 * n : 3 * n + 3]): letter for n, letter in enumerate("wrgb")}
    shown = [
        "".join(names[tuple(it[:3])] if it[3] else "." for it in np.asarray(image)[0].tolist())
        for image in images(30, Sprite(f"{tmp_path}/a.gif"), every=6)
    ]
    assert shown == ["rrrr", "grrr", "..br", "..rg", "b.rg"]


def test_a_pngs_default_image_is_no_part_of_its_animation(tmp_path):
    default, first, second = (Image.new("RGBA", (2, 1), it) for it in (WHITE, 0, 0))
    first.putpixel((0, 0), RED)
    second.putpixel((1, 0), (*BLUE, 128))
    options = {"default_image": True, "blend": 1, "duration": 100}
    default.save(tmp_path / "a.png", save_all=True, append_images=[first, second], **options)
    shown = [np.asarray(it)[0].tolist() for it in images(18, Sprite(f"{tmp_path}/a.png"), every=6)]
    red, clear = [*RED, 255], [0, 0, 0, 0]
    assert shown == [[red, clear], [red, [*BLUE, 128]], [red, clear]]


def test_an_animated_file_as_one_frame_of_another_animation_says_so(tmp_path, caplog):
    Sprites(World(), {"it": Frames([animated(tmp_path / "a.gif")])})
    assert "a.gif' is animated" in caplog.text


def test_aseprites_tags_are_clips(tmp_path):
    art = {"hero": exported(tmp_path, tag("idle", 0, 0), tag("hit", 1, 2, "reverse", repeat="1"))}
    assert letters(60, Sprite("hero"), art=art, every=6) == "r" * 10
    assert letters(48, Sprite("hero"), Clip("hit"), art=art, every=6) == "bbbggggg"
    with pytest.raises(MienError, match=r"no clip 'hat'\. Did you mean 'hit'"):
        letters(1, Sprite("hero"), Clip("hat"), art=art)


def test_a_sheet_with_no_tags_is_one_animation(tmp_path):
    assert letters(66, Sprite(str(exported(tmp_path))), every=6) == "rggbbbwwwwr"


@pytest.mark.parametrize(("direction", "left"), [(1, 82), (-1, 102)])
def test_a_trimmed_frame_keeps_its_place_also_when_mirrored(window, tmp_path, direction, left):
    kept = {"x": 2, "y": 4, "w": 16, "h": 16}
    file = exported(tmp_path, spriteSourceSize=kept, sourceSize={"w": 40, "h": 40})
    world = World()
    world.spawn(Position(100, 100), Sprite("hero"), Facing(direction))
    Player(window, WorldView(world, art={"hero": file}), looks=True)
    rows, columns = np.nonzero(np.asarray(arcade.get_image(0, 0, 200, 200))[..., 0] > 200)
    assert (columns.min(), columns.max(), rows.min()) == (left, left + 15, 84)


def colors_shown(window, world, **options):
    """Which of an animation's colours fill some of the window, at three moments."""
    player, seen = Player(window, WorldView(world, **options), looks=True), []
    for frames in 0, 12, 12:
        player.wait(frames)
        found = {color[:3] for count, color in arcade.get_image().getcolors(10**5) if count > 200}
        seen.append(found & {RED, GREEN, BLUE})
    return seen


@pytest.mark.parametrize("place", ["icon", "portrait", "symbol"])
def test_icons_portraits_and_symbols_play(window, tmp_path, place):
    file, world = animated(tmp_path / "a.gif", (200, 200, 200)), World(resources=[Input()])
    if place == "symbol":
        world = World(resources=[Grid(["#"])])
    elif place == "icon":
        world.spawn(Menu(Button("Go", "go", icon=file)))
    else:
        world.spawn(Say("Hello", portrait=file))
    assert colors_shown(window, world, art={"#": file}) == [{RED}, {GREEN}, {BLUE}]


@pytest.mark.parametrize(
    "body",
    [
        layer("a", "1,0"),
        layer("a", "2,0"),
        objects('<object id="1" gid="1" x="0" y="16" width="16" height="16"/>'),
        '<imagelayer name="i"><image source="a.gif"/></imagelayer>',
        '<imagelayer name="i" repeatx="1"><image source="a.gif"/></imagelayer>',
    ],
    ids=["tile", "tile of a sheet", "object", "image layer", "repeated image layer"],
)
def test_a_maps_images_play(window, tmp_path, body):
    animated(tmp_path / "a.gif", (200, 200, 200))
    size, image = 'tilewidth="16" tileheight="16"', '<image source="a.gif"/>'
    tilesets = (
        f'<tileset firstgid="1" name="a" {size}><tile id="0">{image}</tile></tileset>'
        f'<tileset firstgid="2" name="b" {size}>{image}</tileset>'
    )
    tiles = read(tmp_path, tmx(body, tilesets))
    assert colors_shown(window, World(), tiles=tiles) == [{RED}, {GREEN}, {BLUE}]


def test_a_symbols_list_is_drawn_from_back_to_front(window):
    tree = Image.new("RGBA", (2, 1))
    tree.putpixel((1, 0), RED)
    grass = arcade.Texture(Image.new("RGBA", (1, 1), GREEN))
    art = {".": grass, "#": [grass, arcade.Texture(tree)]}
    view = WorldView(world := World(resources=[Grid(["#."])]), art=art)
    Player(window, view, looks=True)
    points = [view.camera.project((x, 16)) for x in (8, 24, 40, 56, 72)]
    shown = [arcade.get_pixel(int(x), int(y))[:3] for x, y in points]
    assert shown == [GREEN, RED, GREEN, GREEN, BLACK]
    world.spawn(Position(), Sprite("#"))
    with pytest.raises(MienError, match="'#' is a list, which only a Grid can draw"):
        Sprites(world, art).sync()


def test_a_new_portrait_plays_from_its_start(window, tmp_path):
    world = World(resources=[Input()])
    speaker = world.spawn(Say("Hello", portrait=animated(tmp_path / "a.gif")))
    (player := Player(window, WorldView(world), looks=True)).wait(60)
    world.add(speaker, Say("Oh!", portrait=animated(tmp_path / "b.gif", loop=None)))
    player.wait(1)
    assert (*RED, 255) in {color for _, color in arcade.get_image().getcolors(10**5)}
