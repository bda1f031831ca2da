"""The labels in the corners. They fill themselves in from the resources."""

from mien import child
from mien_demo.stealth.parts import Bag
from mien_demo.stealth.style import CYAN, GOLD, PALE, PANEL, label

HUD = (
    child("gold", label("Gold {gold}", 22, GOLD, shows=Bag, window="top left", background=PANEL)),
    child("bag", label("{listed}", 18, CYAN, shows=Bag, window="bottom left", background=PANEL)),
)


def goal(words: str) -> object:
    return child("goal", label(words, 18, PALE, window="top right", background=PANEL))
