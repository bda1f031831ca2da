"""Noticing a change once a frame, which is cheaper than `World.watch` if there are many."""

from collections.abc import Sequence
from operator import is_


def is_same(rows: Sequence[object], others: Sequence[object]) -> bool:
    """Whether two answers to a query are the same. A row is replaced when a component in it is."""
    return len(rows) == len(others) and all(map(is_, rows, others))
