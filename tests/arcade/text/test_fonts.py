"""Which font is drawn, and how its glyphs look, with no window."""

import subprocess
import sys
from io import BytesIO
from pathlib import Path
from string import ascii_letters, digits

import arcade
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import newTable
from fontTools.ttLib.tables.sbixGlyph import Glyph as Picture
from fontTools.ttLib.tables.sbixStrike import Strike
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from PIL import Image

from machine_needs import need_fonts
from mien import MienError
from mien.arcade.text.glyphs import bitmap_of
from mien.arcade.text.layout import Style, lay_out
from mien.scene import Text
from mien.scene.images import resource_path

need_fonts()
SERIF = ":resources:fonts/ttf/Liberation/Liberation_Serif_{}.ttf"
PIXEL = ":resources:fonts/ttf/Kenney/Kenney_Pixel.ttf"


def glyphs(words, *fonts, size=12, bold=False, density=1):
    return lay_out(words, Style(tuple(map(str, fonts)), size, bold, density)).glyphs


def files(words, *fonts, **style):
    return [Path(glyph.face.path).stem for glyph in glyphs(words, *fonts, **style)]


def pixels(letter, font, **style):
    return bitmap_of(*glyphs(letter, font, **style)).pixels


def ink(words, font, **style):
    return sum(int(pixels(letter, font, **style).sum()) for letter in words)


def new_font(family="Box"):
    """Its one letter, "A", is 4 pixels by 8 at size 12. The glyph "low" is its lower half."""

    def box(height):
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        for corner in (0, height), (256, height), (256, 0):
            pen.lineTo(corner)
        pen.closePath()
        return pen.glyph()

    shapes = {".notdef": box(64), "A": box(512), "low": box(256)}
    font = FontBuilder(1024)
    font.setupGlyphOrder([*shapes])
    font.setupCharacterMap({ord("A"): "A"})
    font.setupGlyf(shapes)
    font.setupHorizontalMetrics(dict.fromkeys(shapes, (640, 0)))
    font.setupHorizontalHeader(ascent=768, descent=-256)
    font.setupNameTable({"familyName": family, "styleName": "Regular"})
    font.setupOS2(usWeightClass=400, usWidthClass=5)
    font.setupPost()
    return font


def test_file_is_drawn_at_its_own_weight():
    assert ink("Treasure", SERIF.format("Bold")) > 1.15 * ink("Treasure", SERIF.format("Regular"))


def test_bold_thickens_a_lone_file_and_leaves_a_bold_one():
    regular, bold = SERIF.format("Regular"), SERIF.format("Bold")
    assert files("T", regular, bold=True) == ["Liberation_Serif_Regular"]
    assert ink("Treasure", regular, bold=True) > 1.15 * ink("Treasure", regular)
    assert ink("Treasure", bold, bold=True) == ink("Treasure", bold)


@pytest.mark.parametrize(
    ("name", "bold", "file"),
    [
        ("Liberation Sans", False, "Liberation_Sans_Regular"),
        ("Liberation Sans", True, "Liberation_Sans_Bold"),
        ("Kenney Pixel", False, "Kenney_Pixel"),
        ("dejavu sans", False, "DejaVuSans"),
        ("DejaVu Sans", True, "DejaVuSans-Bold"),
        ("DejaVu Serif Bold", False, "DejaVuSerif-Bold"),
    ],
)
def test_name_gives_the_familys_upright_face_of_that_weight(name, bold, file):
    assert files("a", name, bold=bold) == [file]
    assert not glyphs("a", name, bold=bold)[0].embolden


def test_font_that_the_game_loaded_with_arcade_is_found_by_its_name(tmp_path):
    new_font("Loaded Box").save(tmp_path / "box.ttf")
    with pytest.raises(MienError, match=r"no font called 'Loaded Box'.*Ship its file"):
        glyphs("A", "Loaded Box")
    arcade.load_font(tmp_path / "box.ttf")
    assert files("A", "Loaded Box") == ["box"]


def test_variable_font_is_made_bold_by_its_weight_axis(tmp_path):
    font = new_font()
    font.setupFvar([("wght", 400, 400, 700, "Weight")], [])
    wider = [(0, 0), (0, 0), (256, 0), (256, 0), (0, 0), (256, 0), (0, 0), (0, 0)]
    font.setupGvar({"A": [TupleVariation({"wght": (0, 1, 1)}, wider)]})
    font.save(file := tmp_path / "variable.ttf")
    assert [pixels("A", file, bold=it).shape for it in (False, True)] == [(8, 4), (8, 8)]
    assert lay_out("AA", Style((str(file),), 12, True, 1)).xs == [0, 14]


def test_letter_comes_from_the_first_font_that_has_it():
    assert files("aЖ森", PIXEL, "Liberation Mono", "Droid Sans Fallback") == [
        "Kenney_Pixel",
        "Liberation_Mono_Regular",
        "DroidSansFallbackFull",
    ]


def test_letter_in_none_of_the_list_comes_from_the_default_font_or_an_installed_one():
    assert files("Ж", PIXEL) == ["Liberation_Sans_Regular"]
    assert not np.array_equal(pixels("森", PIXEL), pixels("城", PIXEL))


def test_letters_that_no_font_has_are_boxes_and_warned_of_once(tmp_path, caplog):
    new_font().save(file := tmp_path / "box.ttf")
    for size in 12, 14:
        assert [glyph.id for glyph in glyphs("\U000efffd\U000efffc", file, size=size)] == [0, 0]
    (warning,) = caplog.messages
    assert "U+EFFFD" in warning and "Ship a font" in warning


def test_installed_fonts_are_left_alone_until_one_is_needed():
    program = """
import sys
from mien.arcade.text.layout import Style, lay_out
for words in "Score 12", "\\u0416\\n\\u05d0", "\\u68ee":
    lay_out(words, Style(("Kenney Pixel",), 14, True, 1))
    print("find_system_fonts_filename" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["False", "False", "True"]


@pytest.mark.parametrize("length", [None, 0, 100, 5000])
def test_file_that_is_missing_or_cut_short_says_so_wherever_it_is_in_the_list(tmp_path, length):
    file = tmp_path / "broken.ttf"
    if length is not None:
        file.write_bytes(resource_path(SERIF.format("Regular")).read_bytes()[:length])
    with pytest.raises(MienError, match=r"Cannot load the font .*broken\.ttf"):
        glyphs("a", "Liberation Sans", file)


def test_file_may_have_any_name(tmp_path):
    new_font().save(file := tmp_path / "шрифт.font")
    assert files("A", file) == ["шрифт"]


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize(("size", "density"), [(12, 1), (12, 2), (12, 1.25), (14, 1), (18, 1)])
def test_pixel_font_has_no_grey(size, density, bold):
    for letter in "Treasure":
        assert {*pixels(letter, PIXEL, size=size, density=density, bold=bold).flat} <= {0, 255}


@pytest.mark.parametrize("name", ["Kenney Pixel", "Kenney Mini", "Kenney High", "Kenney Blocks"])
def test_pixel_font_at_twice_its_size_has_each_pixel_doubled(name):
    for letter in ascii_letters + digits + "!?.,:%+-":
        doubled = pixels(letter, name).repeat(2, 0).repeat(2, 1)
        assert np.array_equal(pixels(letter, name, density=2), doubled), letter


def test_small_text_has_sharp_level_edges():
    bar, below = pixels("T", "Liberation Sans", size=9)[:2, 1]
    assert bar > 230 and below == 0


def test_glyph_of_coloured_layers_is_in_colour(tmp_path):
    font = new_font()
    font.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
    font.setupCOLR({"A": [("A", 0), ("low", 1)]})
    font.save(file := tmp_path / "layers.ttf")
    left, bottom, picture = bitmap_of(*glyphs("A", file))
    assert (left, bottom, picture.shape) == (0, 0, (8, 4, 4))
    assert picture[[0, -1], 0].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]


def test_glyph_that_is_a_picture_is_scaled_to_the_text(tmp_path):
    Image.new("RGBA", (32, 64), "lime").save(png := BytesIO(), "PNG")
    font, strike = new_font(), Strike(ppem=64)
    strike.glyphs["A"] = Picture(glyphName="A", graphicType="png ", imageData=png.getvalue())
    font.font["sbix"] = newTable("sbix")
    font.font["sbix"].strikes[64] = strike
    font.save(file := tmp_path / "pictures.ttf")
    assert np.array_equal(pixels("A", file), np.full((16, 8, 4), (0, 255, 0, 255)))


def test_texts_list_of_fonts_is_kept_as_a_tuple():
    assert Text("Hi", font=["Arial", Path("a.ttf")]).font == ("Arial", Path("a.ttf"))


@pytest.mark.parametrize("font", [[], ["Arial", 3], [["Arial"]], None])
def test_text_refuses_what_is_no_font_or_list_of_fonts(font):
    with pytest.raises(MienError, match=r"Text\.font is text or a path, or a list"):
        Text("Hi", font=font)
