"""The fighting game needs nothing of its own in a view."""

from mien_demo.play import Play
from mien_demo.versus import ART, CONTROLS
from mien_demo.window.base import PlayView


def versus_view(play: Play) -> PlayView:
    first, second = CONTROLS
    controls = [first | {"pause": ["escape", "pad start"]}, second]
    view = PlayView(play, art=ART, controls=controls, folder=play.folder, session=play.session)
    view.background_color = (142, 196, 232)
    return view
