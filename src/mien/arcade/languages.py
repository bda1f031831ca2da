"""A view's languages, and the one that its worlds are drawn in."""

import ctypes
import locale
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mien.errors import MienError, brief, file_errors
from mien.files.translations import OWN_NAME, read_translations
from mien.saves.files import FilePath
from mien.scene.words import Translate, Words
from mien.world import World

#: The texts as they are written, unless there is a file of this name.
ORIGINAL = "en"


class Languages:
    """It reads every file at once, so that a damaged one shows on the maker's own computer."""

    def __init__(self, folder: FilePath | None, worlds: Sequence[World]) -> None:
        self._worlds = worlds
        #: Both are by a language's code, which is its file's name.
        self.translators: dict[str, Translate] = {ORIGINAL: str}
        self.names = {ORIGINAL: "English"}
        for path in [] if folder is None else _files_in(folder):
            translations = read_translations(path)
            self.translators[path.stem] = _translator(translations)
            usual = self.names.get(path.stem, path.stem)
            self.names[path.stem] = translations.get(OWN_NAME, usual)
        codes = {code.lower().replace("-", "_"): code for code in self.names}
        self.choose(next((codes[it] for it in _wanted_by_system() if it in codes), ORIGINAL))

    @property
    def has_choice(self) -> bool:
        return len(self.names) > 1

    def choose(self, code: str) -> None:
        if not isinstance(code, str) or code not in self.names:
            hint = "" if self.has_choice else " Give the view a folder of others, with languages=."
            raise MienError(
                f"There is no language {brief(code)}. Choose from: {', '.join(self.names)}.{hint}"
            )
        self.current = code
        for world in self._worlds:
            Words.of(world).translate = self.translators[code]


def _files_in(folder: FilePath) -> list[Path]:
    if not isinstance(folder, str | os.PathLike):
        raise MienError(f"languages= takes a folder of .po files, not {brief(folder)}.")
    with file_errors(f"read the languages in {folder}"):
        paths = sorted(Path(folder).iterdir())
    # A Mac leaves files such as ._de.po in a zip.
    return [it for it in paths if it.suffix.lower() == ".po" and not it.name.startswith(".")]


def _translator(translations: Mapping[str, str]) -> Translate:
    return lambda text: translations.get(text, text)


def _wanted_by_system() -> Iterator[str]:
    """Best first, in small letters: "pt_br", and then "pt". The variables are gettext's."""
    variables = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    wanted = next(filter(None, variables), "")
    if sys.platform == "win32" and not wanted:
        wanted = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    for name in wanted.lower().split(":"):
        code = name.partition(".")[0]
        yield code
        yield code.partition("_")[0]
