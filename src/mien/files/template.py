"""The `.pot` file that `mien words` writes, which a translator starts from."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mien.errors import log
from mien.files.texts import TEXTS, texts_in
from mien.files.translations import fields_of
from mien.scene.words import Words

_PACKAGE = Path(__file__).parent.parent


def template_for(files: Iterable[Path]) -> str:
    """It has the texts of these files, and then mien's own."""
    import polib  # here, so that the other commands do not load it

    entries: dict[str, polib.POEntry] = {}

    def entry_for(text: str) -> polib.POEntry:
        flags = ["python-brace-format"] if fields_of(text) else []
        return entries.setdefault(text, polib.POEntry(msgid=text, flags=flags))

    for path in files:
        for text, line in texts_in(path):
            if text is None:
                log.warning(f"{path}, line {line}: an f-string cannot be translated. Use shows=.")
            elif _has_words(text):
                places, place = entry_for(text).occurrences, (path.as_posix(), str(line or ""))
                if place not in places:
                    places.append(place)
    for text, topic in _own_texts():
        entry = entry_for(text)
        entry.comment = entry.comment or f"mien: {topic}"
    template = polib.POFile()
    template.metadata = {
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
    }
    template.extend(entries.values())
    return str(template)


def _has_words(text: str) -> bool:
    """One that is only a field, such as "{name}", has nothing to translate."""
    return not re.fullmatch(r"\s*(\{\w+\})?\s*", text)


def _own_texts() -> Iterator[tuple[str, str]]:
    """They are read from mien's source, so a new screen's texts need no list."""
    table = {**TEXTS, Words.say: ("text",)}
    for path in sorted(_PACKAGE.rglob("*.py")):
        if not path.is_relative_to(_PACKAGE / "starter"):
            for text, _ in texts_in(path, table):
                if text and _has_words(text):
                    yield text, path.stem.replace("_", " ")
