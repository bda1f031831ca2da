"""The menu of save slots."""

import time
from functools import partial
from pathlib import Path

from mien.arcade.languages import Languages
from mien.arcade.menus.notes import Note, keep_notes, note_of
from mien.arcade.menus.page import Page, Press, Row, reason_of
from mien.errors import MienError
from mien.saves import load, save
from mien.scene import SaveSlots
from mien.scene.words import Words
from mien.world import World

#: Tells one save in a slot from the next, which another copy of the game may have written.
Stamp = tuple[int, int, int]


class Slots:
    """One visit to the menu. The files are read when it opens, and at each attempt to save."""

    def __init__(
        self,
        slots: SaveSlots,
        folder: Path,
        level: World,
        note: Note,
        press: Press,
        languages: Languages,
    ) -> None:
        self._is_saving, self._level, self._note, self._press = slots.saving, level, note, press
        self._languages, self._words = languages, Words.of(level)
        self._paths = [folder / f"slot{number}.json" for number in range(1, slots.count + 1)]
        self._read()
        #: The slot that it is asking whether to overwrite.
        self._in_doubt: Path | None = None
        self._notice = ""
        #: The row to come back to after that question.
        self._asked_at = 0

    def page(self) -> Page:
        say = self._words.say
        if self._read_in != self._languages.current:
            self._notice = ""
            self._read()
        if path := self._in_doubt:
            stamp = self._stamps[path]
            overwrite = partial(self._save, path, stamp)
            rows = [Row(say("Keep it"), self._keep), Row(say("Overwrite it"), overwrite)]
            old = self._rows[self._paths.index(path)]
            return Page(
                say("Overwrite this save?"),
                rows,
                (path, stamp),
                self._keep,
                f"{old.label}   {old.value}",
                is_question=True,
            )
        back = partial(self._press, "back")
        title = say("Save") if self._is_saving else say("Load")
        rows = [*self._rows, Row(say("Back"), back)]
        return Page(title, rows, self._is_saving, back, self._notice, start=self._asked_at)

    def _read(self) -> None:
        self._read_in = self._languages.current
        # The stamps come first, so that none is newer than what its row shows.
        self._stamps = {path: _stamp(path) for path in self._paths}
        self._rows = list(map(self._row, self._paths))

    def _row(self, path: Path) -> Row:
        say, number = self._words.say, self._paths.index(path) + 1
        use = partial(self._save if self._is_saving else self._load, path)
        try:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
            note = note_of(path, self._languages.current) or say("Saved game")
            return Row(f"{number}.  {note}", use, value=when)
        except (FileNotFoundError, NotADirectoryError):
            return Row(f"{number}.  {say('Empty')}", use if self._is_saving else None, value=" ")
        except (MienError, OSError):  # loading it says why
            return Row(f"{number}.  {say('Cannot be read')}", use, value=" ")

    def _keep(self) -> None:
        self._in_doubt = None

    def _save(self, path: Path, agreed: Stamp | None = None) -> None:
        """Asks first, unless the slot is empty, or holds what the player has agreed to lose."""
        if _stamp(path) in (None, agreed):
            self._write(path)
        else:
            self._in_doubt = path
            self._notice = ""
            self._asked_at = self._paths.index(path)
        self._read()

    def _write(self, path: Path) -> None:
        self._in_doubt, note = None, self._note(str)
        try:
            save(self._level, path, note)
        except (MienError, OSError) as error:
            self._notice = self._words.say(
                "{reason} Nothing was saved.", reason=reason_of(error, path)
            )
        else:
            keep_notes(path, self._note, self._languages)
            self._notice = self._words.say("Saved.")
            self._press("saved")

    def _load(self, path: Path) -> None:
        try:
            load(self._level, path)
        except (MienError, OSError) as error:
            self._notice = self._words.say(
                "{reason} Nothing was loaded.", reason=reason_of(error, path)
            )
        else:
            self._notice = ""
            self._press("loaded")


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:  # it is empty, or else saving says what is wrong
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
