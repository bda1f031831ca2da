"""Stopping a world's time."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pause:
    """While any is live, the world's time stands still.

    Only the machine whose state holds it goes on, and the systems that have a `Pause` parameter.
    """
