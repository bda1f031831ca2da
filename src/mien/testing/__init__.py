"""Assertions for a game's own tests. They raise `AssertionError`, so any test runner will do."""

from mien.testing.assertions import (
    assert_path,
    assert_replays,
    assert_round_trips,
    assert_same_future,
    assert_states_survive,
    step_until,
)
from mien.testing.coverage import Coverage
from mien.testing.play import assert_survives_play
from mien.testing.rollback import assert_rolls_back

__all__ = [
    "Coverage",
    "assert_path",
    "assert_replays",
    "assert_rolls_back",
    "assert_round_trips",
    "assert_same_future",
    "assert_states_survive",
    "assert_survives_play",
    "step_until",
]
