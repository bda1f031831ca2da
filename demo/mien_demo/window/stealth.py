"""The stealth game needs nothing of its own in a view."""

from mien.arcade import Theme
from mien_demo.play import Play
from mien_demo.stealth.art import ART
from mien_demo.stealth.screens import CONTROLS
from mien_demo.stealth.style import CYAN, NIGHT
from mien_demo.window.base import PlayView

THEME = Theme(panel=(*NIGHT, 240), button=(44, 38, 72), hover=(70, 62, 112), accent=CYAN)


def stealth_view(play: Play) -> PlayView:
    return PlayView(play, art=ART, controls=CONTROLS, theme=THEME, folder=play.folder)
