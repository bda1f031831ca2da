"""A recording's file: gzipped JSON, an entry a line. docs/save-format.md describes it."""

import gzip
import zlib
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from mien.errors import MienError, file_errors
from mien.saves.api import FilePath
from mien.saves.format import MAX_BYTES

HEADER = b'{"format":"mien-replay","version":1}'
MOST_TICKS = 100_000  # in one entry

#: A tree and its shared parts.
Value = tuple[Any, list[Any]]


class Entry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One of these is set."""

    load: Raw = Raw()
    checkpoint: Raw = Raw()
    step: Annotated[int, Meta(ge=0, le=MOST_TICKS)] = 0
    input: Value | None = None
    send: tuple[int, Value] | None = None
    change_state: tuple[int, str] | None = None
    end: bool = False


def entries(path: FilePath) -> Iterator[Entry]:
    """Raises EOFError where a file that was never finished stops."""
    decode = msgspec.json.Decoder(Entry).decode
    try:
        with file_errors(f"play {path}"), gzip.open(path) as file:
            if file.readline(100).strip() != HEADER:
                raise MienError(f"{path} is not a replay that this mien can play.")
            started = False
            while line := file.readline(MAX_BYTES + 100):
                entry = decode(line)
                if not (started or entry.load):
                    raise MienError(f"{path} is damaged: it does not start with a save.")
                if entry.end:
                    file.read(1)  # gzip checks its checksum at the end
                    return
                started = True
                yield entry
        raise EOFError
    except (msgspec.DecodeError, UnicodeError, zlib.error, RecursionError) as error:
        raise MienError(f"{path} is damaged: {error}") from None
