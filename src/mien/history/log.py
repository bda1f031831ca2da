"""A recording's file: gzipped JSON, an entry a line. docs/save-format.md describes it."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from mien.chart.graph import Goal
from mien.errors import MienError, file_errors
from mien.saves.files import FilePath
from mien.saves.format import MAX_BYTES, Value
from mien.world import PlayerInput

#: Each version has only added to the one before.
HEADERS = [b'{"format":"mien-replay","version":%d}' % version for version in (1, 2, 3, 4)]
MOST_TICKS = 100_000  # in one entry
#: An entry may have this many commas and brackets, and this many more for each byte of the file.
#: A value takes far more memory than text, so a tiny file could otherwise unpack to gigabytes.
MOST_MARKS, MARKS_A_BYTE = 10_000_000, 20


class Started(Struct, forbid_unknown_fields=True):
    """A machine in a spawn, with what `using` was given."""

    machine: str
    #: The name of its first state.
    first: str | None
    bound: dict[str, int]
    #: Pairs of a child's name, or None for the entity itself, and a starting value.
    values: list[tuple[str | None, Value]]


class Entry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One line of the file. Exactly one field is set."""

    load: Raw = Raw()
    checkpoint: Raw = Raw()
    step: Annotated[int, Meta(ge=0, le=MOST_TICKS)] = 0
    #: The `Input` resource, and an entity's own `Input`.
    input: Value | None = None
    own_input: tuple[int, Value] | None = None
    #: In a netplay match: what each player is fed.
    feed: list[PlayerInput] | None = None
    random: tuple[int, tuple[int, ...], float | None] | None = None
    send: tuple[int, Value] | None = None
    change_state: tuple[int, str | Goal] | None = None
    spawn: tuple[list[Value], list[Started]] | None = None
    despawn: int | None = None
    add: tuple[int, Value] | None = None
    remove: tuple[int, Value] | None = None
    reorder: bool = False
    end: bool = False


def entries(path: FilePath) -> Iterator[Entry]:
    """Raises EOFError where a file that was never finished stops."""
    decode, nothing = msgspec.json.Decoder(Entry).decode, Entry()
    try:
        with _opened(path) as file:
            if file.readline(100).strip() not in HEADERS:
                raise MienError(f"{path} is damaged, or is not a replay that this mien can play.")
            started = False
            while line := _read_line(file, path):
                entry = decode(line)
                if entry == nothing:
                    raise MienError(f"{path} is damaged: it has an empty entry.")
                if not (started or entry.load):
                    raise MienError(f"{path} is damaged: it does not start with a save.")
                if entry.end:
                    file.read(1)  # gzip checks its checksum at the end
                    return
                started = True
                yield entry
        raise EOFError
    except MemoryError:
        raise MienError(f"There is not enough memory to play {path}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise MienError(f"{path} is damaged: {error}") from None


def is_finished(path: FilePath) -> bool:
    """Whether it has its last line. Raises if gzip's checksum shows that it is damaged."""
    try:
        for _ in entries(path):
            pass
    except EOFError:
        return False
    return True


def is_old(path: FilePath) -> bool:
    with _opened(path) as file:
        return file.readline(100).strip() != HEADERS[-1]


@contextmanager
def _opened(path: FilePath) -> Iterator[gzip.GzipFile]:
    with file_errors(f"play {path}"), gzip.open(path) as file:
        try:
            yield file
        except (gzip.BadGzipFile, zlib.error) as error:
            raise MienError(f"{path} is damaged, or is no replay: {error}") from None


def count_marks(text: bytes) -> int:
    return sum(map(text.count, (b",", b"[", b"{")))


def check_entry(size: int, marks: int, path: FilePath) -> None:
    if size > MAX_BYTES + 100:
        raise MienError(f"{path} has an entry over the limit of {MAX_BYTES // 2**20} MiB.")
    if marks <= MOST_MARKS:
        return
    most = MOST_MARKS + MARKS_A_BYTE * os.path.getsize(path)
    if marks > most:
        raise MienError(f"{path} has an entry of over {most:,} values, the limit for its size.")


def _read_line(file: gzip.GzipFile, path: FilePath) -> bytearray:
    line, marks = bytearray(), 0
    while not line.endswith(b"\n") and (chunk := file.readline(2**20)):
        line += chunk
        marks += count_marks(chunk)
        check_entry(len(line), marks, path)
    return line
