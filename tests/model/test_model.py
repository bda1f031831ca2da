"""Random charts and random calls do the same in a World as in the reference model.

For a longer hunt: MIEN_MODEL_EXAMPLES=20000 pytest tests/model
"""

import os
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.calls import BETWEEN_TICKS
from model.play import random_play

EXAMPLES = int(os.environ.get("MIEN_MODEL_EXAMPLES", 60))


@settings(max_examples=EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_world_does_what_the_model_does(random):
    with random_play(random, BETWEEN_TICKS) as play:
        play.take_turns(50)


@settings(max_examples=EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_reload_does_what_the_model_does(random):
    with random_play(random, BETWEEN_TICKS | {"reload": 12}) as play:
        play.take_turns(50)


@settings(max_examples=EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_load_into_changed_machines_does_what_the_model_does(random):
    with random_play(random, BETWEEN_TICKS | {"load_changed": 12}) as play:
        play.take_turns(50)


@settings(max_examples=2 * EXAMPLES)
@given(
    st.randoms(use_true_random=True), st.sampled_from(["save_and_load", "reload", "load_changed"])
)
def test_attaching_finishing_and_keeping_do_what_the_model_does(random, often):
    with random_play(random, BETWEEN_TICKS | {often: 8}, composes=True) as play:
        play.take_turns(50)


@settings(max_examples=EXAMPLES * 2 // 3)
@given(
    st.randoms(use_true_random=True),
    st.sampled_from(["save_and_load", "restore", "reload", "load_changed"]),
    st.booleans(),
)
def test_pausing_does_what_the_model_does(random, often, composes):
    weights = BETWEEN_TICKS | {"step": 60, often: 8}
    with random_play(random, weights, composes, pauses=True) as play:
        play.take_turns(50)


@pytest.mark.parametrize(
    ("seed", "often"),
    [
        pytest.param(3367, {"reload": 12}, id="add after a detach has left its type parked"),
        pytest.param(4835, {}, id="add after a restart"),
        pytest.param(3328, {"reload": 8}, id="parking after a room's state was entered again"),
        pytest.param(6371, {"load_changed": 12}, id="new timer of no length in a parked room"),
    ],
)
@settings(max_examples=1)
@given(st.none())  # a play takes notes, which only works under hypothesis
def test_rare_plays_do_what_the_model_does(seed, often, _):
    with random_play(Random(seed), BETWEEN_TICKS | often, composes=True) as play:
        play.take_turns(50)
