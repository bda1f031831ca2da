"""One menu in the window: its layout, its focus, and its picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import arcade
from arcade import LBWH, Rect

from mien.arcade.draw.animations import Animations
from mien.arcade.draw.labels import Layer
from mien.arcade.draw.projection import MARGIN
from mien.arcade.draw.quads import Textures
from mien.arcade.menus.page import Page, Row
from mien.arcade.text.layout import Style
from mien.arcade.text.measuring import measured, style_of
from mien.scene import Text
from mien.scene.checks import check_numbers, rgba
from mien.scene.labels import PLACES, Font

#: In pixels: round the rows, between them, and the length of a slider.
PADDING, GAP, SLIDER = 16, 6, 150
_LEFT, _MIDDLE, _RIGHT = (0.0, 0.5), (0.5, 0.5), (1.0, 0.5)


@dataclass(frozen=True)
class Theme:
    """The font and colours of every menu, for `WorldView(theme=...)`."""

    #: As for a `Text`.
    font: Font | Sequence[Font] = "Liberation Sans"
    size: float = 16
    text: tuple[int, ...] = (236, 239, 248)
    #: For a disabled button, and for a value beside a label.
    dim: tuple[int, ...] = (138, 147, 172)
    panel: tuple[int, ...] = (17, 20, 33, 240)
    button: tuple[int, ...] = (39, 45, 68)
    hover: tuple[int, ...] = (62, 72, 108)
    #: For the title, the focus and a button that is pressed.
    accent: tuple[int, ...] = (255, 205, 84)

    def __post_init__(self) -> None:
        Text("", font=self.font)  # which checks it
        check_numbers(self, "size", least=1)
        for name in "text", "dim", "panel", "button", "hover", "accent":
            rgba(self, name)


class Pane:
    def __init__(self, page: Page, theme: Theme, textures: Textures, icons: Animations) -> None:
        self.page, self._theme, self._textures, self._icons = page, theme, textures, icons
        #: Rows, by number. A toolbar has no focus until Tab is pressed.
        self.focus: int | None = None if page.is_toolbar else page.start
        self.pressed: int | None = None
        #: The first row in view, and the box of each that is.
        self._first, self.boxes = 0, dict[int, Rect]()
        self.box = LBWH(0, 0, 0, 0)
        #: The focus is kept in view, except after the wheel has turned.
        self.is_scrolled = False
        #: It only grows, so that a label that changes does not make the menu shake.
        self._row_width = 0.0
        self._layer = Layer(textures)
        #: By scale and boldness. They last for one frame, in which the density cannot change.
        self._styles: dict[tuple[float, bool], Style] = {}

    @property
    def _is_across(self) -> bool:
        return self.page.is_toolbar and self.page.window in ("top", "bottom")

    def row_at(self, x: float, y: float) -> int | None:
        return next((n for n, box in self.boxes.items() if box.point_in_rect((x, y))), None)

    def slider_of(self, number: int) -> Rect:
        box = self.boxes[number]
        right = box.right - PADDING - 4 * self._theme.size
        return LBWH(right - min(SLIDER, box.width / 3), box.y - 3, min(SLIDER, box.width / 3), 6)

    def move_focus(self, step: int) -> None:
        """To the next row that can be pressed, and round again."""
        count = len(self.page.rows)
        start = self.focus if self.focus is not None else -1 if step > 0 else 0
        numbers = ((start + step * n) % count for n in range(1, count + 1))
        self.focus = next((n for n in numbers if self.page.rows[n].press), None)
        self.is_scrolled &= self.focus is None

    def scroll(self, rows: int) -> None:
        self._first, self.is_scrolled = max(self._first + rows, 0), True

    def lay_out(self, page: Page, width: int, height: int) -> None:
        self.page, size, rows = page, self._theme.size, page.rows
        self._styles.clear()
        self._mend_focus()
        tall, pad = round(2.7 * size), GAP if page.is_toolbar else PADDING
        room_across, room_up = (side - 2 * (MARGIN + pad) for side in (width, height))
        head = round((1.8 if page.is_toolbar else 3.8) * size) * bool(page.title)
        foot = round(5 * size) * bool(page.notice)

        title = self._width(page.title, 1.6, True)
        least = 0 if page.is_toolbar else max((32 if page.notice else 16) * size, title)
        near = rows[self._first :][: max(room_up // tall, 20)]  # measuring is slow
        self._row_width = max(self._row_width, least, *map(self._width_of_row, near), tall)
        wide = round(max(min(self._row_width, room_across), tall))

        room, step = (room_across, wide) if self._is_across else (room_up - head - foot, tall)
        count = min(len(rows), max((room + GAP) // (step + GAP), 1))
        if self.focus is not None and not self.is_scrolled:
            self._first = min(max(self._first, self.focus - count + 1), self.focus)
        self._first = max(min(self._first, len(rows) - count), 0)

        length = max(count * (step + GAP) - GAP, 0)
        across, up = (length, tall) if self._is_across else (wide, length)
        across, up = across + 2 * pad, up + head + foot + 2 * pad
        x, y = PLACES[page.window]
        left = round(MARGIN + x * (width - 2 * MARGIN - across))
        self.box = LBWH(left, round(MARGIN + y * (height - 2 * MARGIN - up)), across, up)
        dx, dy = (step + GAP, 0) if self._is_across else (0, -step - GAP)
        top = self.box.top - pad - head - tall
        self.boxes = {
            self._first + n: LBWH(left + pad + n * dx, top + n * dy, wide, tall)
            for n in range(count)
        }

    def _mend_focus(self) -> None:
        """Its row may have gone or been disabled, or a column's first may have been enabled."""
        rows = self.page.rows
        if self.focus is None:
            if not self.page.is_toolbar:
                self.move_focus(1)
        elif self.focus >= len(rows):
            self.focus = None
            self.move_focus(-1)
        elif not rows[self.focus].press:
            self.move_focus(1)

    def draw(self, hover: int | None, has_keys: bool) -> None:
        theme, page, box = self._theme, self.page, self.box
        self._layer.clear()
        self._fill(box.resize(box.width + 2, box.height + 2), theme.hover)
        self._fill(box, theme.panel)
        if page.title:
            scale, down = (
                (0.8, GAP + 0.8 * theme.size) if page.is_toolbar else (1.6, 2.6 * theme.size)
            )
            words = self._fitted(page.title, box.width - 2 * GAP, scale, True)
            self._write(words, box.x, box.top - down, _MIDDLE, theme.accent, scale, True)
        if page.notice:
            room = box.width - 2 * PADDING
            words = self._fitted(page.notice, 3 * room, 0.8)
            middle = box.bottom + PADDING / 2 + 2.5 * theme.size
            self._write(words, box.x, middle, _MIDDLE, theme.text, 0.8, wrap=room)
        for number, place in self.boxes.items():
            self._draw_row(number, place, number == hover, has_keys and number == self.focus)
        if len(self.boxes) < len(page.rows):
            self._draw_scroll_bar()
        self._layer.draw()
        for number, place in self.boxes.items():
            self._draw_icon(page.rows[number], place)

    def _draw_row(self, number: int, box: Rect, is_hovered: bool, has_focus: bool) -> None:
        theme, row = self._theme, self.page.rows[number]
        fill, ink = theme.hover if is_hovered else theme.button, theme.text
        if row.press is None:
            fill, ink = (*theme.button[:3], 110), theme.dim
        elif number == self.pressed and not row.slider:
            fill, ink = theme.accent, theme.panel[:3]
        if has_focus:
            self._fill(box, theme.accent)
        self._fill(box.resize(box.width - 4, box.height - 4) if has_focus else box, fill)
        left, right = box.left + PADDING + self._icon_room(row), box.right - PADDING
        label = self._fitted(row.label, right - left)
        if not row.value:
            x, anchor = (left, _LEFT) if row.icon else (box.x, _MIDDLE)
            return self._write(label, x, box.y, anchor, ink)
        self._write(label, left, box.y, _LEFT, ink)
        value = self._fitted(row.value, right - left - self._width(label) - PADDING, 0.85)
        dim = theme.dim if ink is theme.text else ink
        self._write(value, right, box.y, _RIGHT, dim, 0.85)
        if row.slider:
            self._fill(bar := self.slider_of(number), theme.panel)
            self._fill(LBWH(bar.left, bar.bottom, bar.width * row.slider[0], 6), theme.accent)

    def _draw_icon(self, row: Row, box: Rect) -> None:
        if row.icon:
            animation = self._icons.choose(row.icon, None, False)[:1]
            number = self._icons.first_textures(list(animation)).item()  # type: ignore[arg-type]
            image, side = self._textures.listed[number], box.height - 12
            x = box.left + PADDING / 2 + side / 2 if row.label else box.x
            place = arcade.XYWH(x, box.y, *(it * side / max(image.size) for it in image.size))
            is_sharp = bool(self._textures.flags[number])
            arcade.draw_texture_rect(
                image, place, alpha=255 if row.press else 90, pixelated=is_sharp
            )

    def _draw_scroll_bar(self) -> None:
        boxes, count = list(self.boxes.values()), len(self.page.rows)
        start, part, whole = self._first / count, len(boxes) / count, boxes[0] | boxes[-1]
        if self._is_across:
            bar = LBWH(whole.left + start * whole.width, self.box.bottom + 1, part * whole.width, 3)
        else:
            top = whole.top - start * whole.height
            bar = LBWH(self.box.right - 5, top - part * whole.height, 3, part * whole.height)
        self._fill(bar, self._theme.dim)

    def _icon_room(self, row: Row) -> float:
        return (2.7 * self._theme.size - 12) * bool(row.icon)

    def _width_of_row(self, row: Row) -> float:
        value = min(self._width(row.value, 0.85), 16 * self._theme.size) + 2 * PADDING
        beside = (value + (SLIDER + 4 * self._theme.size) * bool(row.slider)) * bool(row.value)
        label = self._width(row.label) + 2 * PADDING + self._icon_room(row) if row.label else 0
        return label + beside

    def _width(self, words: str, scale: float = 1, bold: bool = False) -> float:
        return measured(words[:300].replace("\n", " "), self._style(scale, bold)).width

    def _style(self, scale: float, bold: bool) -> Style:
        if (scale, bold) not in self._styles:
            size = max(round(self._theme.size * scale), 1)
            self._styles[scale, bold] = style_of(self._theme.font, size, bold)
        return self._styles[scale, bold]

    def _fitted(self, words: str, room: float, scale: float = 1, bold: bool = False) -> str:
        """On one line, and cut short if it must be."""
        kept = words = words.replace("\n", " ")[:300]
        while kept and (width := self._width(words, scale, bold)) > room + 1:
            kept = kept[: max(min(int(len(kept) * room / width), len(kept) - 1), 0)]
            words = f"{kept}…"
        return words

    def _fill(self, box: Rect, color: tuple[int, ...]) -> None:
        red, green, blue, alpha = (*color, 255)[:4]
        self._layer.add_box(*box.lbwh, (red, green, blue, alpha))

    def _write(
        self,
        words: str,
        x: float,
        y: float,
        anchor: tuple[float, float],
        color: tuple[int, ...],
        scale: float = 1,
        bold: bool = False,
        wrap: float | None = None,
    ) -> None:
        layout = measured(words, self._style(scale, bold), wrap, anchor[0] if wrap else 0)
        self._layer.texts.add(layout, x, y, anchor, color)
