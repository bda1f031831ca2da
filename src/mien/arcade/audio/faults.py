"""No fault in a sound's file or in the device ends a game."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from mien.errors import log


@contextmanager
def silent_on_error(doing: str = "play sound") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each driver has its own: a lost XAudio2 device's is AttributeError
        _warn_once(f"Cannot {doing}: {error}")


@cache
def _warn_once(message: str) -> None:
    log.warning(message)
