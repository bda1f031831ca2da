"""A slot's note in each language. They are in a file beside the save, which is the same in all."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from mien.arcade.languages import Languages
from mien.saves import read_note
from mien.saves.files import write_whole
from mien.scene.words import Translate

#: Fills in the note, in the language that it is given.
Note = Callable[[Translate], str]


class _Notes(msgspec.Struct):
    #: The save's own note. If that is another by now, the translations are of an earlier save.
    original: str
    translations: dict[str, str]


def keep_notes(slot: Path, note: Note, languages: Languages) -> None:
    original = note(str)
    translations = {code: note(translate) for code, translate in languages.translators.items()}
    if any(each != original for each in translations.values()):
        with suppress(OSError):  # the game is saved, and its slot will show the original
            write_whole(_beside(slot), msgspec.json.encode(_Notes(original, translations)))


def note_of(slot: Path, language: str) -> str:
    original = read_note(slot)
    with suppress(OSError, ValueError, msgspec.DecodeError):
        notes = msgspec.json.decode(_beside(slot).read_bytes(), type=_Notes)
        if notes.original == original:
            return notes.translations.get(language, original)
    return original


def _beside(slot: Path) -> Path:
    return slot.with_suffix(".notes")
