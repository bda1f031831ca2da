"""Lines, directions and wrapping, with no window."""

import random
from itertools import pairwise

import pytest

from machine_needs import need_fonts
from mien.arcade.text.layout import Style, lay_out

FONTS = need_fonts()
SANS = Style(("Liberation Sans",), 14, False, 1)
DEJAVU = SANS._replace(font=(str(FONTS / "dejavu/DejaVuSans.ttf"),))
SENTENCE = "The quick brown fox, Today: Your office AVAILABLE 1111"
JAPANESE = "森の奥には古い城があり、誰も入ったことがありません。"
ALEF, BET, GIMEL, BEH, ACUTE = "\u05d0", "\u05d1", "\u05d2", "\u0628", "\u0301"


def lines(words, width, style=SANS):
    starts = lay_out(words, style, width).line_starts
    return [words[start:end] for start, end in pairwise([*starts, len(words)])]


def ids(words, style=SANS):
    return [glyph.id for glyph in lay_out(words, style).glyphs]


@pytest.mark.parametrize(
    ("words", "style", "width", "size"),
    [
        (SENTENCE, SANS, None, (500, 21)),
        (SENTENCE, SANS, 150, (143, 105)),
        (SENTENCE, SANS._replace(size=10), None, (340, 16)),
        (SENTENCE, SANS._replace(size=40), None, (1361, 61)),
        (SENTENCE, SANS._replace(bold=True), None, (532, 21)),
        (SENTENCE, Style(("Liberation Mono",), 9.75, False, 1), None, (432, 15)),
        ("a  ", SANS, None, (21, 21)),
        ("aaa  ", SANS, 100, (43, 21)),
        ("aaa  \nb", SANS, None, (33, 42)),
        ("a\tb", SANS, None, (27, 21)),
        ("a\tb\nc", SANS, None, (61, 42)),
        ("a\n", SANS, None, (11, 42)),
    ],
)
def test_text_has_the_size_that_pyglet_gives_it(words, style, width, size):
    assert lay_out(words, style, width)[:2] == size


def test_dense_screen_has_larger_glyphs_in_the_same_room():
    plain, dense = (lay_out("Score 1234", SANS._replace(density=it)) for it in (1, 2))
    assert dense.glyphs[0].size == 2 * plain.glyphs[0].size
    assert dense[:2] == pytest.approx(plain[:2], abs=3)
    assert dense.xs[-1] == pytest.approx(2 * plain.xs[-1], abs=6)


def test_score_keeps_its_width_as_it_counts():
    assert len({lay_out(str(score), SANS).width for score in range(100, 200)}) == 1


def test_latin_line_is_the_same_with_no_width_as_with_room_to_spare():
    chance = random.Random(1)
    letters = [*map(chr, range(0x20, 0x180)), *"fffiill  0123"]
    fonts = [("Liberation Sans",), ("Kenney Pixel", "Liberation Serif"), DEJAVU.font]
    for _ in range(600):
        words = "".join(chance.choices(letters, k=chance.randrange(8)))
        size, bold, density = map(chance.choice, ([9.75, 14], [False, True], [1, 1.5]))
        style = Style(chance.choice(fonts), size, bold, density)
        if "\x85" not in words:
            assert lay_out(words, style) == lay_out(words, style, 9999), (words, style)


def test_every_kind_of_newline_starts_a_line_lower_down():
    layout = lay_out("a\r\nb\n\nc\u2028d", SANS)
    assert (layout.line_starts, layout.letters) == ([0, 3, 5, 6, 8], [0, 3, 6, 8])
    assert layout.ys == [88, 67, 25, 4]


def test_short_line_that_runs_right_to_left_starts_at_the_right():
    alef = "\N{HEBREW LETTER ALEF}"
    short, *long = lay_out(f"{alef}\n{alef * 3}", SANS, 500).xs
    assert short == max(long) > 0


@pytest.mark.parametrize(("align", "x"), [(0, 0), (0.5, 11), (1, 22)])
def test_short_line_is_aligned_with_the_longest(align, x):
    assert lay_out("a\naaa", SANS, 500, align).xs == [x, 0, 11, 22]


def test_lines_break_after_spaces_and_hyphens_but_not_at_a_no_break_space():
    assert lines("one two   well-known 10\xa0km", 80) == [
        "one two   ",
        "well-",
        "known ",
        "10\xa0km",
    ]


def test_word_that_is_too_long_starts_a_line_and_is_broken():
    assert lines("a bbbbbbbbbb c", 45) == ["a ", "bbbb", "bbbb", "bb c"]


def test_japanese_wraps_and_starts_no_line_with_punctuation():
    for width in range(60, 300, 17):
        assert lay_out(JAPANESE, SANS, width).width <= width
        assert not any(line[0] in "、。" for line in lines(JAPANESE, width))


def test_mark_stays_on_its_letters_line_however_narrow():
    assert lines(f"x{ACUTE}{ACUTE}q{ACUTE} {ACUTE}", 1) == [
        f"x{ACUTE}{ACUTE}",
        f"q{ACUTE}",
        f" {ACUTE}",
    ]


def test_letter_goes_to_the_font_that_has_its_mark():
    layout = lay_out("xx\u0323", SANS._replace(font=("Kenney Pixel", *DEJAVU.font)))
    plain, letter, mark = (glyph.face.path for glyph in layout.glyphs)
    assert plain.endswith("Kenney_Pixel.ttf")
    assert letter == mark == DEJAVU.font[0]
    assert layout.letters == [0, 1, 1]


def test_line_is_as_tall_as_its_tallest_font():
    pixel = SANS._replace(font=("Kenney Pixel",))
    assert lay_out("a森", pixel).height > lay_out("a", pixel).height + 5


@pytest.mark.parametrize(
    ("words", "seen"),
    [
        (ALEF + BET + GIMEL, [2, 1, 0]),
        (f"é {ALEF}{BET} cd", [0, 3, 2, 5, 6]),
        (f"{ALEF} ab {BET}!", [6, 5, 2, 3, 0]),
        (f"a {ALEF} 12 {BET}", [0, 7, 4, 5, 2]),
        (f"\u2067{ALEF}!\u2069 a", [2, 1, 5]),
        (f"{ALEF}!\na!", [1, 0, 3, 4]),
    ],
)
def test_mixed_directions_are_seen_in_unicodes_order(words, seen):
    assert lay_out(words, SANS).letters == seen


def test_text_that_looks_like_the_bidi_report_is_only_text():
    words = f"levels: [Level(1)] {ALEF}{BET}"
    assert lay_out(words, SANS).letters == [*range(7), *range(8, 18), 20, 19]


def test_brackets_are_mirrored_in_right_to_left_text():
    assert ids(f"{ALEF}({BET})") == [*ids("("), *ids(BET), *ids(")"), *ids(ALEF)]


def test_right_to_left_text_starts_on_the_top_line():
    layout = lay_out(f"{ALEF}{BET} {GIMEL}{ALEF}", SANS, 30)
    assert (layout.letters, layout.ys) == ([1, 0, 4, 3], [25, 25, 4, 4])


@pytest.mark.parametrize("before", ["", ALEF])
def test_arabic_is_joined_even_straight_after_another_script(before):
    final, medial, initial = "\ufe90", "\ufe92", "\ufe91"
    joined = [id for form in (final, medial, initial) for id in ids(form, DEJAVU)]
    assert ids(before + 3 * BEH, DEJAVU)[:3] == joined


def test_control_characters_take_no_room_and_keep_their_indexes():
    layout = lay_out("a\0\x1b\x1c\x7f\x9f\u200db", SANS)
    assert (layout.width, layout.letters) == (lay_out("ab", SANS).width, [0, 7])


def test_half_of_a_surrogate_pair_is_drawn_as_a_mistake():
    assert lay_out(f"{ALEF}\ud800b", SANS, 99) == lay_out(f"{ALEF}\ufffdb", SANS, 99)


def test_any_text_keeps_its_letters_and_fits_its_width():
    chance = random.Random(2)
    seen = [*"abЖ1(-", ALEF, BEH, "森", "。", "\ud800", "\U0001f600"]
    unseen = [*"   \t\n\0\u202e\u2067\u2069\u200b"]
    for _ in range(300):
        words = "".join(chance.choices(seen + unseen, k=chance.randrange(60)))
        width = chance.randrange(40, 300)
        layout = lay_out(words, SANS._replace(density=chance.choice([1, 2])), width)
        assert layout.width <= width, words
        assert layout.line_starts == sorted(set(layout.line_starts)), words
        assert len(layout.glyphs) == sum(letter in seen for letter in words), words
