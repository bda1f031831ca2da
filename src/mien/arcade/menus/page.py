"""What a menu has in it at one moment, in the player's language, whatever its component."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mien.entity import Entity
from mien.scene import Menu
from mien.scene.rows import filled_in
from mien.scene.words import Words
from mien.world import World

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


class Page(NamedTuple):
    title: str
    rows: list[Row]
    #: While this stays the same, so does the focus.
    identity: object
    back: Callable[[], object] | None = None
    notice: str = ""
    window: str = "center"
    is_toolbar: bool = False
    is_question: bool = False
    #: The row that has the focus at first, or else the next that can be pressed.
    start: int = 0


def page_of(world: World, entity: Entity, menu: Menu, press: Press) -> Page:
    translate = Words.of(world).translate
    rows = [
        Row(
            row.label(world, entity, translate),
            partial(press, row.control.action) if row.is_enabled(world, entity) else None,
            row.control.icon,
        )
        for row in menu.rows(world, entity)
    ]
    return Page(
        filled_in(world, entity, menu, menu.title, menu.shows, translate),
        rows,
        identity=(menu.title, [button.action for button in menu.buttons]),
        back=partial(press, menu.back) if menu.back else None,
        window=menu.toolbar or menu.window,
        is_toolbar=bool(menu.toolbar),
    )


def reason_of(error: Exception, path: Path) -> str:
    """For a notice, which has no room for the file's folder."""
    return str(error).replace(str(path), path.name)
