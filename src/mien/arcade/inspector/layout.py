"""Where the inspector's two panels and its toolbar go, clear of each other and of the selection."""

from typing import NamedTuple

from arcade import LBWH, LRBT, Rect

from mien.arcade.inspector import toolbar
from mien.arcade.inspector.panel import WIDTH

MIN_PANEL_HEIGHT = 90


class Layout(NamedTuple):
    #: The area that each panel may fill, from the top down.
    panels: tuple[Rect, Rect]
    toolbar: Rect


def lay_out(width: int, height: int, selection: Rect | None) -> Layout:
    bar = LBWH((width - toolbar.WIDTH) // 2, height - toolbar.HEIGHT, toolbar.WIDTH, toolbar.HEIGHT)
    if selection and bar.overlaps(selection):
        bar = bar.move(dy=-bar.bottom)
    taken = [bar, selection] if selection else [bar]
    left, right = (_gaps(x, height, taken) for x in (0, width - WIDTH))
    if width >= 2 * WIDTH:
        return Layout((left[0], right[0]), bar)
    gaps = max(left, right, key=lambda column: sum(gap.height for gap in column))
    if len(gaps) > 1 and gaps[1].height >= max(MIN_PANEL_HEIGHT, gaps[0].height / 2):
        return Layout((gaps[0], gaps[1]), bar)
    half = gaps[0].resize(height=gaps[0].height // 2)
    return Layout((half.align_top(gaps[0].top), half.align_bottom(gaps[0].bottom)), bar)


def _gaps(left: int, height: int, taken: list[Rect]) -> list[Rect]:
    """The free parts of a panel-wide column, tallest first."""
    gaps, bottom, right = [], 0.0, left + WIDTH
    for rect in sorted(taken, key=lambda rect: rect.bottom):
        if rect.left < right and rect.right > left:
            gaps.append(LRBT(left, right, bottom, max(min(rect.bottom, height), bottom)))
            bottom = min(max(bottom, rect.top), height)
    return sorted([*gaps, LRBT(left, right, bottom, height)], key=lambda gap: -gap.height)
