import gc
import os
import sys

import esper
import pytest
from hypothesis import settings

from machine_needs import unavailable

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "1"  # read when arcade is first imported

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def bare_esper():
    """esper's default world, current and empty, as a game without mien has it."""
    gc.collect()
    esper.switch_world("default")
    esper.clear_database()
    yield
    esper.switch_world("default")
    esper.clear_database()


@pytest.fixture(scope="session")
def _window():
    try:
        import arcade

        return arcade.Window(1280, 720, visible=False, antialiasing=False)
    except Exception as error:
        unavailable(f"needs OpenGL: {error}")


@pytest.fixture
def window(_window):
    yield _window
    _window.hide_view()
    _window.keyboard.data.clear()
