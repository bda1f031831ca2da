"""A `Say` in the window: a box whose letters appear page by page, with the answers above it."""

import math
from bisect import bisect_right

from arcade import LBWH, LRBT, XYWH, Rect

from mien.arcade.menus.page import Page, Speech
from mien.arcade.menus.pane import GAP, PADDING, Pane
from mien.arcade.menus.pen import Pen
from mien.arcade.text.directions import is_right_to_left
from mien.arcade.text.layout import Layout
from mien.arcade.text.measuring import first_letters, measured

LETTERS_A_SECOND = 45
#: The lines of a page, and the box's greatest width in units of the theme's size.
LINES, WIDEST = 3, 50
#: In letters. A number that gains a digit moves a page's start a little, but not by a line.
SLACK = 3


class Reading:
    """How far the player has read. It outlasts a change of the words, or of how they wrap."""

    def __init__(self) -> None:
        #: The index of the page's first letter, in the words as they were when it was turned to.
        self._turned_at = 0, ""
        #: How many of the page's letters are there. Once all are, they stay.
        self._shown = 0.0
        self._words = ""
        #: The page's letters, and how far down in the whole text its first line is.
        self.start = self.end = 0
        self.top = 0.0

    @property
    def is_whole(self) -> bool:
        return self._shown == math.inf

    @property
    def is_over(self) -> bool:
        return self.is_whole and self.end >= len(self._words)

    @property
    def shown_to(self) -> int:
        return int(min(self.start + self._shown, self.end))

    def fit(self, words: str, layout: Layout, height: float) -> None:
        starts, bottoms, (index, old) = layout.line_starts, layout.line_bottoms, self._turned_at
        if index and words != old:
            index = index * len(words) // len(old) + SLACK
        first = bisect_right(starts, index) - 1
        self._words, self.top = words, bottoms[first - 1] if first else 0
        after = max(bisect_right(bottoms, self.top + height), first + 1)
        self.start, self.end = starts[first], [*starts, len(words)][after]
        self.update(0)

    def update(self, delta_time: float) -> None:
        self._shown += LETTERS_A_SECOND * delta_time
        if self.start + self._shown >= self.end:
            self._shown = math.inf

    def go_on(self) -> None:
        """Show the rest of the page, or else turn it."""
        if not self.is_whole:
            self._shown = math.inf
        elif not self.is_over:
            self._turned_at, self._shown = (self.end, self._words), 0


class Dialogue(Pane):
    """Its rows are the answers, which it has only once the speech has been read."""

    def __init__(self, page: Page, pen: Pen) -> None:
        super().__init__(page, pen)
        #: The portrait, and when it came. One that is animated plays from then.
        self._shown_since = self._speech.portrait, 0.0
        self._reading = Reading()
        self._frame = self._text_area = self._portrait = self.box
        self._is_mirrored = False

    @property
    def _speech(self) -> Speech:
        assert self.page.speech
        return self.page.speech

    @property
    def is_asking(self) -> bool:
        return self._reading.is_over and bool(self.page.rows)

    def go_on(self) -> None:
        if not self._reading.is_over:
            self._reading.go_on()
        elif self._speech.go_on:
            self._speech.go_on()

    def update(self, delta_time: float) -> None:
        super().update(delta_time)
        self._reading.update(delta_time)

    def contains(self, x: float, y: float) -> bool:
        return self._frame.point_in_rect((x, y)) or (self.is_asking and super().contains(x, y))

    def lay_out(self, page: Page, area: Rect) -> None:
        self._pen.clear()
        self._turn_to(page)
        if self._speech.portrait != self._shown_since[0]:
            self._shown_since = self._speech.portrait, self._seconds
        self._place_speech(area)
        self._reading.fit(self._speech.words, self._text(), self._text_area.height)
        self.boxes = {}
        if self.is_asking:
            frame = self._frame
            above = LRBT(frame.left, frame.right, min(frame.top + GAP, area.top), area.top)
            self._place_rows(above, "bottom left" if self._is_mirrored else "bottom right")

    def _place_speech(self, area: Rect) -> None:
        speech, size = self._speech, self._theme.size
        self._is_mirrored = is_right_to_left(speech.words)
        line = measured("", self._pen.style()).height
        name = round(line + GAP / 2) * bool(speech.speaker)
        count = min(max((0.55 * area.height - name - 2 * PADDING) // line, 1), LINES)
        text_height = round((count + 0.4) * line)  # another script's lines may be taller
        width, height = min(area.width, WIDEST * size), name + text_height + 2 * PADDING
        frame = self._frame = LBWH(round(area.x - width / 2), area.bottom, round(width), height)

        side = round(min(height - 2 * PADDING, width / 5)) * bool(speech.portrait)
        before = PADDING + (side + PADDING) * bool(side)
        across = max(frame.width - before - PADDING - size, size)  # the mark has the rest
        left, picture = frame.left + before, frame.left + PADDING
        if self._is_mirrored:
            left, picture = frame.right - before - across, frame.right - PADDING - side
        self._text_area = LBWH(left, frame.bottom + PADDING, across, text_height)
        self._portrait = LBWH(picture, frame.top - PADDING - side, side, side)

    def _text(self) -> Layout:
        return measured(self._speech.words, self._pen.style(), self._text_area.width)

    def draw(self, hover: int | None, has_keys: bool) -> None:
        pen, theme, speech, reading = self._pen, self._theme, self._speech, self._reading
        area = self._text_area
        pen.panel(self._frame)
        if speech.portrait:
            pen.fill(self._portrait, theme.button)
            pen.picture(
                speech.portrait, self._portrait, seconds=self._seconds - self._shown_since[1]
            )
        x, anchor = (area.right, (1, 1)) if self._is_mirrored else (area.left, (0, 1))
        name = pen.line(speech.speaker, area.width, bold=True)
        pen.write(name, x, self._frame.top - PADDING, anchor, theme.accent)
        letters = first_letters(self._text(), reading.shown_to, reading.start)
        pen.write(letters, x, area.top + reading.top, anchor, theme.text)
        if self.is_asking:
            return super().draw(hover, has_keys)
        if reading.is_whole and has_keys:
            self._draw_mark()
        pen.draw()

    def _draw_mark(self) -> None:
        """A bobbing triangle, which says that a press goes on."""
        frame, half = self._frame, max(round(0.4 * self._theme.size), 2)
        x = frame.left + PADDING + half if self._is_mirrored else frame.right - PADDING - half
        y = frame.bottom + PADDING + round(2 * math.sin(5 * self._seconds))
        for row in range(half + 1):
            self._pen.fill(XYWH(x, y + row + 0.5, 2 * row + 2, 1), self._theme.accent)
