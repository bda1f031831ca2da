"""Text as it reaches the screen."""

import gc
import tracemalloc

import arcade
import numpy as np
import pytest

from machine_needs import need_fonts
from mien import MienError, Owner, World
from mien.arcade import Clock, Sprites
from mien.arcade.text import atlas, batch, measuring
from mien.arcade.text.batch import TextBatch
from mien.arcade.text.glyphs import Bitmap
from mien.arcade.text.measuring import first_letters, measured, style_of
from mien.scene import Flash, Position, Sprite, Text, Tint
from mien.scene.words import Words

FONTS = ":resources:fonts/ttf/"
SANS, PIXEL = "Liberation Sans", FONTS + "Kenney/Kenney_Pixel.ttf"
RED, BLUE = (255, 0, 0), (0, 0, 255)

pytestmark = pytest.mark.usefixtures("window")


def picture(drawer):
    """The whole screen, in its own pixels, with y up."""
    window = arcade.get_window()
    window.clear(color=(0, 0, 0, 255))
    with window.default_camera.activate():
        drawer.draw()
    pixels = window.ctx.screen.read(viewport=(0, 0, 1280, 720))
    return np.frombuffer(pixels, "u1").reshape(720, 1280, 3).astype(int)


def extent(pixels):
    """The left, right, bottom and top of all that is not black."""
    ys, xs = np.nonzero(pixels.max(axis=2) > 40)
    return xs.min(), xs.max() + 1, ys.min(), ys.max() + 1


def ink(pixels):
    left, right, bottom, top = extent(pixels)
    return pixels[bottom:top, left:right]


def showing(*components):
    world = World()
    world.spawn(*components)
    return Sprites(world)


def written(*words, **style):
    return ink(picture(showing(Text(*words, **style))))


def added(layout, *place):
    texts = TextBatch()
    texts.add(layout, *place)
    return picture(texts)


@pytest.fixture
def small_atlas(monkeypatch):
    """Call it to start again with an atlas of 64 to 128 pixels. It returns that atlas."""

    def shrink():
        monkeypatch.setattr(atlas, "FIRST_SIDE", 64)
        monkeypatch.setattr(atlas, "MAX_SIDE", 128)
        batch._renderer.cache_clear()
        return batch._renderer(arcade.get_window().ctx).atlas

    yield shrink
    batch._renderer.cache_clear()


@pytest.fixture
def set_density(window, monkeypatch):
    """The same screen, as a smaller window of denser pixels."""

    def change(density):
        size = round(1280 / density), round(720 / density)
        monkeypatch.setattr(window, "get_pixel_ratio", lambda: density)
        monkeypatch.setattr(window, "get_size", lambda: size)
        window.default_camera.use()
        window.ctx.viewport = (0, 0, *size)
        window.default_camera.use()

    yield change
    change(1)


def test_a_bold_fonts_file_is_drawn_bold():
    plain = written("Treasure", 30, font=FONTS + "Liberation/Liberation_Serif_Regular.ttf")
    bold = written("Treasure", 30, font=FONTS + "Liberation/Liberation_Serif_Bold.ttf")
    assert bold.sum() > 1.15 * plain.sum()


def test_bold_text_keeps_the_font_that_the_game_ships():
    plain, bold = (written("Treasure", 24, font=PIXEL, bold=it) for it in (False, True))
    assert bold.shape[1] < 1.3 * plain.shape[1]


def test_japanese_wraps_at_the_texts_width():
    need_fonts()
    words = "森の奥には古い城があり、誰も入ったことがありません。"
    assert written(words, width=200, font="Droid Sans Fallback").shape[1] <= 200


def test_a_word_that_is_wider_than_its_text_is_broken():
    assert written("Schatzkammerschluesselbewahrer", width=120).shape[1] <= 120


def test_hebrew_starts_at_the_right():
    pixels = written("\N{HEBREW LETTER FINAL MEM}    \N{HEBREW LETTER YOD}", 40)
    middle = pixels.shape[1] // 2
    assert pixels[:, middle:].sum() > pixels[:, :middle].sum()  # the first letter is the larger


def test_a_letter_that_the_font_lacks_comes_from_an_installed_one():
    need_fonts()
    assert not np.array_equal(written("森", 30), written("城", 30))  # as two empty boxes would be


@pytest.mark.parametrize("density", [1, 1.25, 2])
def test_text_between_pixels_is_as_sharp_as_on_them(set_density, density):
    set_density(density)
    places = Position(100, 100), Position(600.3, 300.5)
    first, second = (ink(picture(showing(at, Text("Sharp", 9)))) for at in places)
    assert np.array_equal(first, second)


def test_dense_screen_shows_the_glyphs_of_twice_the_size_in_the_same_place(set_density):
    large = picture(showing(Position(400, 200), Text("H", 24)))
    sprites = showing(Position(200, 100), Text("H", 12))
    picture(sprites)  # as before the window is dragged to another screen
    set_density(2)
    dense = picture(sprites)
    assert np.array_equal(ink(dense), ink(large))
    assert np.allclose(extent(dense), extent(large), atol=1)


@pytest.mark.parametrize("density", [1, 2])
def test_pixel_font_has_no_grey(set_density, density):
    set_density(density)
    assert set(written("Treasure", 24, font=PIXEL).flat) == {0, 255}


@pytest.mark.parametrize("size", [30, 200])
def test_frame_with_more_glyphs_than_the_atlas_holds_is_still_right(small_atlas, size):
    world = World()
    world.spawn(Text("The quick brown fox jumps over the lazy dog", size, RED, width=1200))
    world.spawn(Text("PACK MY BOX WITH FIVE DOZEN JUGS", 30, BLUE), Tint(alpha=128))
    sprites = Sprites(world)
    whole = picture(sprites)
    small_atlas()
    assert np.array_equal(picture(sprites), whole) and np.array_equal(picture(sprites), whole)


def test_still_text_outlasts_the_emptying_of_the_atlas(small_atlas):
    small_atlas()
    still = showing(Text("Score"))
    before = picture(still)
    picture(showing(Text("abcdefghijklmnopqrstuvwxyz", 40)))
    assert np.array_equal(picture(still), before)


def test_text_of_ever_new_sizes_and_words_takes_no_more_memory(small_atlas, monkeypatch):
    monkeypatch.setattr(measuring, "MAX_KEPT", 500)
    kept, text = small_atlas(), Text("")
    sprites = showing(text)

    def memory_after(frames):
        for n in frames:
            text.text, text.size = f"{n:020}", 8 + n % 30
            sprites.draw()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    memory_after(range(300))
    tracemalloc.start()
    try:
        assert memory_after(range(300, 900)) < 300_000  # keeping every layout takes a million
    finally:
        tracemalloc.stop()
    assert kept.texture.size == (128, 128)


def test_glyph_with_colours_of_its_own_keeps_them_and_still_fades(small_atlas, monkeypatch):
    small_atlas()
    pixels = np.array([[(*RED, 255)], [(*BLUE, 255)]], "u1")
    monkeypatch.setattr(atlas, "bitmap_of", lambda _: Bitmap(0, 0, pixels))
    assert written("a", color=(0, 255, 0, 51)).tolist() == [[[0, 0, 51]], [[51, 0, 0]]]


def test_first_letters_are_where_they_will_be_in_the_whole_text():
    layout = measured("one two three", style_of(SANS, 20), 110, 0.5)
    none, part, whole = (added(first_letters(layout, n), 300, 300, (0.5, 0.5)) for n in (0, 5, 13))
    assert not none.any() and 0 < part.sum() < whole.sum() / 2
    assert (part <= whole).all()
    assert np.array_equal(whole, added(layout, 300, 300, (0.5, 0.5)))


def test_anchor_is_the_part_of_the_text_that_is_at_its_point():
    layout = measured("Anchor", style_of(SANS, 20))
    corner = added(layout, 300 - layout.width, 300 - layout.height)
    assert np.array_equal(added(layout, 300, 300, (1, 1)), corner)


def test_tint_fades_a_text_and_its_panel_and_a_flash_colours_both():
    text = Text("H", 60, RED, background=BLUE)
    faded = picture(showing(Position(99, 99), text, Tint(alpha=51)))
    assert (faded[..., 0].max(), faded[..., 2].max()) == (51, 51)
    lit = ink(picture(showing(Position(99, 99), text, Flash((0, 255, 0), seconds=None))))
    assert (lit == (0, 255, 0)).all()


def test_list_that_is_changed_in_place_is_noticed():
    color = [255, 0, 0]
    sprites = showing(Text("H", 60, color))
    assert picture(sprites).max(axis=(0, 1)).tolist() == [255, 0, 0]
    color[:] = BLUE
    assert picture(sprites).max(axis=(0, 1)).tolist() == [0, 0, 255]


def test_still_text_follows_a_change_of_language():
    world = World()
    world.spawn(Text("Yes"))
    picture(sprites := Sprites(world))
    Words.of(world).translate = {"Yes": "Ja"}.get
    assert np.array_equal(ink(picture(sprites)), written("Ja"))


@pytest.mark.parametrize("child", ["neither", "text", "sprite"])
def test_text_glides_between_ticks_with_its_sprite(child):
    def move():
        at.x += 100

    world, at = World(systems=[move]), Position(100, 100)
    owner = world.spawn(at)
    parts = {"text": Text("H"), "sprite": Sprite(":resources:images/items/star.png", scale=0)}
    for name, part in parts.items():
        world.add(world.spawn(Owner(owner)) if name == child else owner, part)
    sprites = Sprites(world, clock=(clock := Clock(world)))
    left = extent(picture(sprites))[0]
    clock.update(1.5 * world.dt)
    assert extent(picture(sprites))[0] == left + round(100 * clock.blend) < left + 100


@pytest.mark.parametrize(
    ("field", "value"),
    [("size", "big"), ("size", 251), ("color", None), ("offset", "up"), ("window", "middle")],
)
def test_field_that_goes_wrong_later_is_named(field, value):
    picture(sprites := showing(Position(9, 9), text := Text("a")))
    setattr(text, field, value)
    with pytest.raises(MienError, match=f"Text.{field}"):
        sprites.draw()


@pytest.mark.parametrize("x", ["1", None, float("nan"), 10**400])
def test_text_at_no_number_is_named(x):
    with pytest.raises(MienError, match=r"Position\.x"):
        showing(Position(x, 0), Text("a")).draw()
