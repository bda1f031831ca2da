"""Checking a colour is slow, and most effects share theirs with others."""

from mien.scene import Emitter, Flash
from mien.scene.checks import Color, rgba

MAX_KNOWN = 1024
_known: dict[tuple[int, ...], Color] = {}


def color_of(effect: Flash | Emitter) -> Color:
    """As `rgba`."""
    try:
        return _known[effect.color]
    except TypeError:  # a list, which could change in place
        return rgba(effect)
    except KeyError:
        if len(_known) >= MAX_KNOWN:
            _known.clear()
        color = _known[effect.color] = rgba(effect)
        return color
