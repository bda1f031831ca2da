"""Random charts and random calls do the same in a World as in the reference model.

For a longer hunt: MIEN_MODEL_EXAMPLES=20000 pytest tests/model
"""

import os

from hypothesis import given, settings
from hypothesis import strategies as st

from model.play import random_play

EXAMPLES = int(os.environ.get("MIEN_MODEL_EXAMPLES", 150))


@settings(max_examples=EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_world_does_what_the_model_does(random):
    with random_play(random) as play:
        play.take_turns(50)
