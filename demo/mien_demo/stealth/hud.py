"""The labels in the corners. They fill themselves in from the resources."""

from functools import partial

from mien import child
from mien_demo.stealth.parts import Bag
from mien_demo.stealth.style import CYAN, GOLD, PALE, PANEL, label

# At the top, since a Say would cover the bottom.
tally = partial(label, shows=Bag, window="top left", background=PANEL)
HUD = (
    child("gold", tally("Gold {gold}", 22, GOLD)),
    child("bag", tally("{listed}", 18, CYAN, offset=(0, -46))),
)


def goal(words: str) -> object:
    return child("goal", label(words, 18, PALE, window="top right", background=PANEL))
