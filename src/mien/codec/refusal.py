"""Saying which value would not come back exactly, and what to do about it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mien.errors import MienError

#: The end of most remedies: the two ways to use an object that cannot be saved.
OR_ELSE = (
    "If it never changes, register it with mien.asset(name, value). "
    "If it does, keep it beside the world, with world.watch()."
)


class Refusal(MienError):
    """A value that would not come back exactly. `path` grows as the encoder unwinds."""

    def __init__(self, what: str, remedy: str, path: str = "") -> None:
        super().__init__(what, remedy)
        self.what, self.remedy, self.path = what, remedy, path

    def explain(self, verb: str, occasion: str = "") -> MienError:
        path = self.path if len(self.path) < 120 else self.path[:117] + "..."
        return MienError(f"Cannot {verb} {path} ({self.what}){occasion}.\n{self.remedy}")


@contextmanager
def explaining(verb: str, occasion: str = "", start: str = "") -> Iterator[None]:
    """Turn a Refusal into the error that a user reads. `start` goes before its path."""
    try:
        yield
    except Refusal as refusal:
        refusal.path = start + refusal.path
        raise refusal.explain(verb, occasion) from refusal.__cause__


def ask(function: Callable[[Any], Any], value: Any) -> Any:
    """Call a function that may be the user's, such as `__getstate__`."""
    try:
        return function(value)
    except RecursionError:
        raise
    except Exception as error:
        what = f"serialising this {type(value).__name__} raised {error!r}"
        raise Refusal(what, f"Fix that. {OR_ELSE}") from error
