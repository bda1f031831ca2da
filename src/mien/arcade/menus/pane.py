"""One menu in the window: its layout, its focus, and its picture."""

from collections.abc import Iterable

from arcade import LBWH, LRBT, XYWH, Rect
from unicode_segmentation_rs import graphemes

from mien.arcade.menus.page import Page, Row
from mien.arcade.menus.pen import Color, Pen
from mien.arcade.menus.text_box import TextBox
from mien.arcade.text.directions import is_right_to_left
from mien.arcade.text.layout import Layout
from mien.scene.labels import PLACES

#: In pixels: round the rows, between them, and the length of a slider.
PADDING, GAP, SLIDER = 16, 6, 150
#: In units of the theme's size: the width at which a title or a label wraps.
WRAP = 36
LEFT, MIDDLE, RIGHT = (0.0, 0.5), (0.5, 0.5), (1.0, 0.5)


class Pane:
    def __init__(self, page: Page, pen: Pen) -> None:
        self.page, self._pen, self._theme = page, pen, pen.theme
        #: Rows, by number. A toolbar has no focus until Tab is pressed.
        self.focus: int | None = None if page.is_toolbar else page.start
        self.pressed: int | None = None
        #: Whether the last thing that the player did was to press the row that has the focus.
        self.has_chosen = False
        #: The first row in view, and the box of each that is.
        self._first, self.boxes = 0, dict[int, Rect]()
        self.box = LBWH(0, 0, 0, 0)
        #: The focus is kept in view, except after the wheel has turned.
        self.is_scrolled = False
        #: They only grow, so that a label that changes, or a scroll, does not make the menu shake.
        self._row_width = self._scrolled_length = 0.0
        #: The most that a row can be high.
        self._room = 0.0
        self._title: Layout | None = None
        self._seconds = 0.0

    @property
    def _is_across(self) -> bool:
        return self.page.is_toolbar and self.page.window in ("top", "bottom")

    @property
    def _padding(self) -> int:
        return GAP if self.page.is_toolbar or self.page.speech else PADDING

    @property
    def _usual_height(self) -> int:
        return round((2.3 if self.page.speech else 2.7) * self._theme.size)

    @property
    def row(self) -> Row | None:
        """The one that has the focus."""
        return None if self.focus is None else self.page.rows[self.focus]

    def update(self, delta_time: float) -> None:
        self._seconds += delta_time

    def contains(self, x: float, y: float) -> bool:
        return self.box.point_in_rect((x, y))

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

    def lay_out(self, page: Page, area: Rect) -> None:
        self._pen.clear()
        self._turn_to(page)
        self._place_rows(area, page.window)

    def _turn_to(self, page: Page) -> None:
        """The focus follows its row. That may have gone or been disabled, or a first enabled."""
        old, self.page = self.page.row_names, page
        if self.pressed is not None and page.row_like(old, self.pressed) != self.pressed:
            self.pressed = None
        if self.focus is None:
            if not page.is_toolbar:
                self.move_focus(1)
            return
        self.focus = page.row_like(old, self.focus)
        if self.focus >= len(page.rows):
            self.focus = None
            self.move_focus(-1)
        elif not page.rows[self.focus].press:
            self.move_focus(1)

    def _place_rows(self, area: Rect, place: str) -> None:
        page, size, pad = self.page, self._theme.size, self._padding
        room_across, room_up = area.width - 2 * pad, area.height - 2 * pad
        wide = self._widen(room_across, room_up)
        head, foot = self._set_title(wide, room_up), round(5 * size) * bool(page.notice)
        self._room = room_across if self._is_across else room_up - head - foot

        count = len(page.rows)
        if self.focus is not None and not self.is_scrolled:
            above = len(self._fitting(range(self.focus, -1, -1), wide))
            self._first = min(max(self._first, self.focus - above + 1), self.focus)
        self._first = min(self._first, count - len(self._fitting(reversed(range(count)), wide)))
        steps = self._fitting(range(self._first, count), wide)
        length: float = max(sum(steps) + GAP * (len(steps) - 1), 0)
        if len(steps) < count:
            length = self._scrolled_length = max(min(self._scrolled_length, self._room), length)

        across, up = (length, self._usual_height) if self._is_across else (wide, length)
        across, up = across + 2 * pad, up + head + foot + 2 * pad
        x, y = PLACES[place]
        left, bottom = area.left + x * (area.width - across), area.bottom + y * (area.height - up)
        self.box = LBWH(round(left), round(bottom), across, up)
        left, top, self.boxes = self.box.left + pad, self.box.top - pad - head, {}
        for number, step in enumerate(steps, self._first):
            tall = self._usual_height if self._is_across else step
            self.boxes[number] = LBWH(left, top - tall, wide, tall)
            left, top = (left + step + GAP, top) if self._is_across else (left, top - step - GAP)

    def _widen(self, room_across: float, room_up: float) -> int:
        """Returns the width of a row."""
        page, size, tall = self.page, self._theme.size, self._usual_height
        title = min(self._pen.width(page.title, 1.6, True), WRAP * size)
        usual = 32 if page.notice else 10 if page.speech else 16
        least = 0 if page.is_toolbar else max(usual * size, title)
        last = min(self._first + max(int(room_up) // tall, 20), len(page.rows))  # measuring is slow
        widths = (self._width_of(page.rows[n]) for n in range(self._first, last))
        self._row_width = max(self._row_width, least, tall, *widths)
        return round(max(min(self._row_width, room_across), tall))

    def _set_title(self, wide: int, room_up: float) -> int:
        """Returns the height that it takes."""
        page, size, self._title = self.page, self._theme.size, None
        if not page.title or page.is_toolbar:
            return round(1.8 * size) * bool(page.title)
        room = room_up - 2 * size - min(len(page.rows), 2) * (self._usual_height + GAP)
        self._title = self._pen.lines(page.title, wide, room, 0.5, 1.6, True)
        return round(3.8 * size + self._title.height - self._title.line_bottoms[0])

    def _fitting(self, numbers: Iterable[int], wide: int) -> list[int]:
        """The room that each of these rows takes, for as many as fit, and at least for one."""
        steps: list[int] = []
        for number in numbers:
            step = wide if self._is_across else self._height_of(self.page.rows[number], wide)
            if steps and sum(steps) + GAP * len(steps) + step > self._room:
                break
            steps.append(step)
        return steps

    def _height_of(self, row: Row, wide: int) -> int:
        label = self._label_of(row, wide)
        return self._usual_height + round(label.height - label.line_bottoms[0])

    def _width_of(self, row: Row) -> float:
        width, size = self._pen.width, self._theme.size
        label = min(width(row.label), WRAP * size) + 2 * PADDING + self._icon_room(row)
        if row.text_box:
            return label + min(row.text_box.most + 2, 18) * size
        value = min(width(row.value, _value_scale(row)), 16 * size) + 2 * PADDING
        beside = (value + (SLIDER + 4 * size) * bool(row.slider)) * bool(row.value)
        return label * bool(row.label) + beside

    def _icon_room(self, row: Row) -> float:
        return (self._usual_height - 12) * bool(row.icon)

    def _label_of(self, row: Row, wide: float) -> Layout:
        room = wide - 2 * PADDING - self._icon_room(row)
        if row.text_box:
            return self._pen.line(row.label, max(room / 2, room - 8 * self._theme.size))
        if row.value or self.page.is_toolbar:
            return self._pen.line(row.label, room)
        return self._pen.lines(row.label, room, self._room - PADDING, 0 if row.icon else 0.5)

    def draw(self, hover: int | None, has_keys: bool) -> None:
        pen, theme, page, box = self._pen, self._theme, self.page, self.box
        pen.panel(box)
        if self._title:
            down = 2.6 * theme.size - self._title.line_bottoms[0] / 2
            pen.write(self._title, box.x, box.top - down, (0.5, 1), theme.accent)
        elif page.title:
            title = pen.line(page.title, box.width - 2 * GAP, 0.8, True)
            pen.write(title, box.x, box.top - GAP - 0.8 * theme.size, MIDDLE, theme.accent)
        if page.notice:
            notice = pen.lines(page.notice, box.width - 2 * PADDING, 5 * theme.size, 0.5, 0.8)
            middle = box.bottom + PADDING / 2 + 2.5 * theme.size
            pen.write(notice, box.x, middle, MIDDLE, theme.text)
        for number, place in self.boxes.items():
            self._draw_row(number, place, number == hover, has_keys and number == self.focus)
        if len(self.boxes) < len(page.rows):
            self._draw_scroll_bar()
        pen.draw()

    def _draw_row(self, number: int, box: Rect, is_hovered: bool, has_focus: bool) -> None:
        pen, theme, row = self._pen, self._theme, self.page.rows[number]
        fill, ink = theme.hover if is_hovered else theme.button, theme.text
        if row.press is None:
            fill, ink = (*theme.button[:3], 110), theme.dim
        elif number == self.pressed and not (row.slider or row.text_box):
            fill, ink = theme.accent, theme.panel[:3]
        if has_focus:
            pen.fill(box, theme.accent)
        pen.fill(box.resize(box.width - 4, box.height - 4) if has_focus else box, fill)
        if side := self._icon_room(row):
            x = box.left + PADDING / 2 + side / 2 if row.label else box.x
            square = XYWH(x, box.y, side, side)
            pen.picture(row.icon or "", square, 255 if row.press else 90, self._seconds)
        left, label = box.left + PADDING + side, self._label_of(row, box.width)
        x, anchor = (left, LEFT) if row.icon or row.value or row.text_box else (box.x, MIDDLE)
        pen.write(label, x, box.y, anchor, ink)
        beside = left + label.width + PADDING
        if row.text_box:
            beside = beside if row.label else box.left + GAP
            well = LRBT(beside, max(box.right - GAP, beside), box.bottom + GAP, box.top - GAP)
            self._draw_text_box(row.text_box, well, has_focus)
        elif row.value:
            value = pen.line(row.value, box.right - PADDING - beside, _value_scale(row))
            dim: Color = theme.dim if ink is theme.text and not row.stresses_value else ink
            pen.write(value, box.right - PADDING, box.y, RIGHT, dim)
        if row.slider:
            pen.fill(bar := self.slider_of(number), theme.panel)
            pen.fill(LBWH(bar.left, bar.bottom, bar.width * row.slider[0], 6), theme.accent)

    def _draw_text_box(self, typed: TextBox, well: Rect, has_focus: bool) -> None:
        """A text that is too long shows its end."""
        pen, theme, room = self._pen, self._theme, well.width - 2 * GAP - 2
        letters = graphemes(typed.text, True)
        while letters and pen.width("".join(letters)) > room:
            del letters[0]
        text = pen.line("".join(letters), room)
        if is_right_to_left(typed.text):
            left = well.right - GAP - text.width
            caret = left - 3
        else:
            left = well.left + GAP
            caret = left + text.width + 1
        pen.fill(well, theme.panel)
        bottom, height = well.bottom + 3, well.height - 6
        if has_focus and typed.is_selected:
            pen.fill(LBWH(left, bottom, text.width, height), theme.hover)
        pen.write(text, left, well.y, LEFT, theme.text)
        if has_focus and self._seconds % 1 < 0.7:
            pen.fill(LBWH(round(caret), bottom, 2, height), theme.accent)

    def _draw_scroll_bar(self) -> None:
        boxes, count = list(self.boxes.values()), len(self.page.rows)
        whole = boxes[0] | boxes[-1]
        length = whole.width if self._is_across else whole.height
        part = max(length * len(boxes) / count, 8)
        start = (length - part) * self._first / (count - len(boxes))
        if self._is_across:
            bar = LBWH(whole.left + start, self.box.bottom + 1, part, 3)
        else:
            bar = LBWH(self.box.right - 5, whole.top - start - part, 3, part)
        self._pen.fill(bar, self._theme.dim)


def _value_scale(row: Row) -> float:
    return 1 if row.stresses_value else 0.85
