"""Sound files. Each is read once."""

from functools import cache

import arcade

from mien.errors import MienError


@cache
def load_sound(file: str) -> arcade.Sound:
    try:
        return arcade.load_sound(file)
    except Exception as error:
        raise MienError(f"Cannot load the sound {file!r}: {error}") from error
