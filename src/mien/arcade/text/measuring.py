"""Styles for the screen that is in use, and layouts that are kept, up to a bound."""

import os
from collections.abc import Iterable, Sequence

import arcade

from mien.arcade.text.layout import Layout, Style, lay_out
from mien.scene.labels import Font

#: How many letters the kept layouts may have in all. Each layout counts for OVERHEAD more.
MAX_KEPT, OVERHEAD = 200_000, 10


def screen_density() -> float:
    """The pixels that are being drawn on, to one window pixel."""
    window = arcade.get_window()
    return window.get_pixel_ratio() if window.ctx.active_framebuffer is window.ctx.screen else 1


def style_of(font: Font | Sequence[Font], size: float, bold: bool = False) -> Style:
    """Ask in each frame, since the window may move to a screen of another density."""
    fonts = [font] if isinstance(font, str | os.PathLike) else font
    return Style(tuple(os.fspath(each) for each in fonts), size, bold, screen_density())


class _Kept(dict[tuple[str, Style, float | None, float], Layout]):
    """When it is full, it starts again from empty."""

    letters = 0

    def __missing__(self, key: tuple[str, Style, float | None, float]) -> Layout:
        if self.letters > MAX_KEPT:
            self.clear()
            self.letters = 0
        layout = self[key] = lay_out(*key)
        self.letters += len(key[0]) + OVERHEAD
        return layout


_KEPT = _Kept()


def measured(words: str, style: Style, width: float | None = None, align: float = 0) -> Layout:
    """`lay_out`, but cheap enough to call for the same words in every frame."""
    return _KEPT[words, style, width, align]


def all_measured(
    words: Iterable[str],
    styles: Iterable[Style],
    widths: Iterable[float | None],
    aligns: Iterable[float],
) -> list[Layout]:
    """The same for many at once."""
    return list(map(_KEPT.__getitem__, zip(words, styles, widths, aligns)))


def first_letters(layout: Layout, count: int, start: int = 0) -> Layout:
    """Just the first letters of a text, less any before `start`, each where it is in the whole."""
    kept = [n for n, letter in enumerate(layout.letters) if start <= letter < count]
    return layout._replace(
        glyphs=[layout.glyphs[n] for n in kept],
        xs=[layout.xs[n] for n in kept],
        ys=[layout.ys[n] for n in kept],
        letters=[layout.letters[n] for n in kept],
    )
