"""Reading a gettext `.po` file."""

import re
from pathlib import Path
from string import Formatter

from mien.errors import MienError, brief, file_errors, log, translatable

#: Each file translates this, for the row in Options.
OWN_NAME = translatable("The name of this language, as its speakers write it")
#: A blank line, a comment, or a text in quotes that may have a keyword before it.
_LINE = re.compile(r'(#.*|(msg[\w\[\]]+\s+)?"([^"\\]|\\.)*")?')


def read_translations(path: Path) -> dict[str, str]:
    """By original, each translation that is finished, and is safe to fill in."""
    import polib  # here, so that a game with no languages does not load it

    with file_errors(f"read {path}"):
        _check_lines(path)
        entries = polib.pofile(str(path), encoding="utf-8-sig")
    found: dict[str, str] = {}
    for entry in entries.translated_entries():
        original, translation = entry.msgid, entry.msgstr
        if entry.msgctxt or entry.msgid_plural:
            problem = "has a context or plural forms, which mien does not use"
        else:
            problem = _problem_with_fields(original, translation)
        where = f"{path}, line {entry.linenum or 1}"
        if problem:
            log.warning(f"{where}: the translation of {brief(original)} is left out. It {problem}.")
        elif found.setdefault(original, translation) != translation:
            raise MienError(f"{where}: {brief(original)} has two translations. Remove one.")
    return found


def fields_of(text: str) -> set[str] | None:
    """Each as it is written, such as "{speed:.1f}". None if the braces do not pair up."""
    try:
        parts = list(Formatter().parse(text))
    except ValueError:
        return None
    return {
        "{" + name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "") + "}"
        for _, name, spec, conversion in parts
        if name is not None
    }


def _problem_with_fields(original: str, translation: str) -> str:
    """A field with another format could fail on its value, in the middle of a game."""
    allowed, used = fields_of(original), fields_of(translation)
    if allowed is None:  # such a text is never filled in
        return ""
    if used is None:
        return "has a brace with no partner"
    if extra := used - allowed:
        return f"has {min(extra):.40}, but the original has {', '.join(sorted(allowed)) or 'none'}"
    return ""


def _check_lines(path: Path) -> None:
    """polib takes a text's first and last letters for its quotes, whatever they are."""
    for number, data in enumerate(path.read_bytes().splitlines(), 1):
        try:
            line = data.decode("utf-8-sig").strip()
        except UnicodeError:
            raise MienError(f"{path}, line {number} is not UTF-8. Save it as UTF-8.") from None
        if not _LINE.fullmatch(line):
            raise MienError(
                f'{path}, line {number}: expected a line like msgstr "Hallo", not {brief(line)}. '
                'Inside the quotes, write a quote as \\".'
            )
