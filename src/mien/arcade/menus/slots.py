"""The menu of save slots."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mien.arcade.menus.page import Page, Press, Row
from mien.errors import MienError
from mien.saves import load, read_note, save
from mien.scene import SaveSlots
from mien.world import World

#: Tells one save in a slot from the next, which another copy of the game may have written.
Stamp = tuple[int, int, int]


class Slots:
    """One visit to the menu. The files are read when it opens, and at each attempt to save."""

    def __init__(
        self, slots: SaveSlots, folder: Path, level: World, note: Callable[[], str], press: Press
    ) -> None:
        self._is_saving, self._level, self._note, self._press = slots.saving, level, note, press
        self._paths = [folder / f"slot{number}.json" for number in range(1, slots.count + 1)]
        self._read()
        #: The slot that it is asking whether to overwrite.
        self._in_doubt: Path | None = None
        self._notice = ""
        #: The row to come back to after that question.
        self._asked_at = 0

    def page(self) -> Page:
        if path := self._in_doubt:
            stamp = self._stamps[path]
            overwrite = partial(self._save, path, stamp)
            rows = [Row("Keep it", self._keep), Row("Overwrite it", overwrite)]
            old = self._rows[self._paths.index(path)]
            return Page(
                "Overwrite this save?",
                rows,
                (path, stamp),
                self._keep,
                f"{old.label}   {old.value}",
                is_question=True,
            )
        back = partial(self._press, "back")
        title = "Save" if self._is_saving else "Load"
        rows = [*self._rows, Row("Back", back)]
        return Page(title, rows, title, back, self._notice, start=self._asked_at)

    def _read(self) -> None:
        # The stamps come first, so that none is newer than what its row shows.
        self._stamps = {path: _stamp(path) for path in self._paths}
        self._rows = list(map(self._row, self._paths))

    def _row(self, path: Path) -> Row:
        number = self._paths.index(path) + 1
        use = partial(self._save if self._is_saving else self._load, path)
        try:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
            return Row(f"{number}.  {read_note(path) or 'Saved game'}", use, value=when)
        except (FileNotFoundError, NotADirectoryError):
            return Row(f"{number}.  Empty", use if self._is_saving else None, value=" ")
        except (MienError, OSError):  # loading it says why
            return Row(f"{number}.  Cannot be read", use, value=" ")

    def _keep(self) -> None:
        self._in_doubt = None

    def _save(self, path: Path, agreed: Stamp | None = None) -> None:
        """Asks first, unless the slot is empty, or holds what the player has agreed to lose."""
        if _stamp(path) in (None, agreed):
            self._try(path, partial(save, self._level, path, self._note()), "Saved.", "saved")
        else:
            self._in_doubt = path
            self._notice = ""
            self._asked_at = self._paths.index(path)
        self._read()

    def _load(self, path: Path) -> None:
        self._try(path, partial(load, self._level, path), "", "loaded")

    def _try(self, path: Path, work: Callable[[], None], notice: str, action: str) -> None:
        self._in_doubt, self._notice = None, notice
        try:
            work()
        except (MienError, OSError) as error:
            self._notice = str(error).replace(str(path), path.name)
        else:
            self._press(action)


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:  # it is empty, or else saving says what is wrong
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
