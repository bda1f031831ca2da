import gc

import pyglet
import pytest

from mien.arcade import Sounds


@pytest.fixture
def players(monkeypatch):
    """pyglet's own, as they are started."""
    started, play = [], pyglet.media.Player.play

    def noting(player):
        started.append(player)
        play(player)

    monkeypatch.setattr(pyglet.media.Player, "play", noting)
    yield started
    gc.collect()
    Sounds().stop()
