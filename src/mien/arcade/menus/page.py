"""What a menu has in it at one moment, in the player's language, whatever its component."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mien.arcade.menus.text_box import TextBox

#: Presses an action.
Press = Callable[[str], object]


class Row(NamedTuple):
    label: str
    #: None if it is disabled.
    press: Callable[[], object] | None
    icon: str | None = None
    #: Words for its right side.
    value: str = ""
    #: For a slider: where it is, from 0 to 1, and what sets that.
    slider: tuple[float, Callable[[float], object]] | None = None
    #: For a row to type into. Whoever makes the page keeps it from frame to frame.
    text_box: TextBox | None = None
    #: Whether the `value` is as large and bright as a label, for a player to read out.
    stresses_value: bool = False


class Speech(NamedTuple):
    """What a dialogue box has besides its answers."""

    words: str
    speaker: str
    portrait: str | None
    #: The press after the last page, if there are no answers.
    go_on: Callable[[], object] | None


class Page(NamedTuple):
    title: str
    rows: Sequence[Row]
    #: While this stays the same, so does the focus.
    identity: object
    back: Callable[[], object] | None = None
    notice: str = ""
    window: str = "center"
    is_toolbar: bool = False
    is_question: bool = False
    #: The row that has the focus at first, or else the next that can be pressed.
    start: int = 0
    #: What tells this menu from others when the player comes back to it, and its rows apart.
    name: object = None
    row_names: Sequence[str] = ()
    speech: Speech | None = None

    def row_like(self, old_names: Sequence[str], number: int) -> int:
        """Where a row of an earlier page is now. If it has gone, the row that took its place."""
        names = self.row_names
        if number >= len(old_names) or names is old_names:
            return number
        alike = (n for n, name in enumerate(names) if name == old_names[number])
        return min(alike, key=lambda n: abs(n - number), default=number)


def reason_of(error: Exception, path: Path) -> str:
    """For a notice, which has no room for the file's folder."""
    return str(error).replace(str(path), path.name)
