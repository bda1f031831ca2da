"""The error that mien raises, its log, and the phrases that its messages share."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches

log = logging.getLogger("mien")
MOST_LISTED = 50


class MienError(Exception):
    """The base of every error that mien raises."""


class FileError(MienError, OSError):
    """A file could not be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    pass


@contextmanager
def file_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        name = os.path.basename(str(error.filename or ""))
        other = f" ({name})" if name not in doing and not name.startswith(".") else ""
        raise kind(f"Cannot {doing}: {error.strerror or error}{other}.") from error


def add_note(error: BaseException, note: str) -> None:
    with suppress(AttributeError):  # a frozen dataclass takes none
        error.add_note(note)


def first_of(errors: Sequence[BaseException]) -> BaseException:
    """The one to raise, with notes on those that came after it."""
    first = errors[0]
    for error in errors[1:4]:
        if error is not first:
            where = " ".join(getattr(error, "__notes__", ()))
            add_note(first, f"After this came {error!r}. {where}")
    if len(errors) > 4:
        add_note(first, f"There were {len(errors)} errors in all.")
    return first


def brief(value: object, most: int = 40) -> str:
    """The start of a value's repr, which Python refuses to give for an int of 4,300 digits."""
    try:
        text = repr(value)
    except ValueError:
        return "something too long to show"
    return text if len(text) <= most else f"{text[:most]}..."


def suggest(name: str, choices: Iterable[str], or_list: bool = True) -> str:
    """A sentence, with its leading space, that offers the nearest valid name or lists them."""
    names = sorted(choices)
    if nearest := get_close_matches(name[:200], names, n=1):
        return f" Did you mean {nearest[0]!r}?"
    more = ", ..." if len(names) > 12 else ""
    return f" Choose from: {', '.join(names[:12])}{more}." if names and or_list else ""


def report(heading: str, problems: Sequence[str]) -> MienError:
    """One error for many problems, so that all of them can be fixed in one go."""
    unique = list(dict.fromkeys(problems))
    if len(unique) == 1:
        return MienError(f"{heading}: {unique[0]}")
    lines = [f"{heading}, for {len(unique)} reasons:", *(f"- {p}" for p in unique[:MOST_LISTED])]
    if len(unique) > MOST_LISTED:
        lines.append(f"- and {len(unique) - MOST_LISTED} more")
    return MienError("\n".join(lines))


def name_of(thing: object) -> str:
    """What a user calls a class or a function."""
    thing = getattr(thing, "func", thing) if not isinstance(thing, type) else thing  # a partial
    return str(getattr(thing, "__name__", type(thing).__name__))


def translatable(text: str) -> str:
    """Marks a text for `mien words` to find, and returns it as it is."""
    return text
