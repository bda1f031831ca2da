import pytest

from machine_needs import import_arcade

import_arcade()


@pytest.fixture(autouse=True)
def ticks_take_no_time(monkeypatch):
    """Or on a busy computer, a frame would run fewer ticks than a test asks for."""
    monkeypatch.setattr("mien.arcade.clock.perf_counter", lambda: 0.0)
