import gc
import os
import select
import sys

import esper
import pytest
from hypothesis import settings

from machine_needs import unavailable

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "1"  # read when arcade is first imported

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Where Python may keep no bytecode, each worker and subprocess would compile numpy again."""
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        folder = str(config.rootpath / ".pytest_cache" / "bytecode")
        os.environ["PYTHONPYCACHEPREFIX"] = sys.pycache_prefix = folder
        sys.dont_write_bytecode = False


def pytest_collection_finish():
    """Many tests collect garbage, and should not have to walk through all the other tests."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def bare_esper():
    """esper's default world, current and empty, as a game without mien has it."""
    gc.collect()
    esper.switch_world("default")
    esper.clear_database()
    yield
    esper.switch_world("default")
    esper.clear_database()


@pytest.fixture(params=["as here", "as on Windows"] if sys.platform == "linux" else ["as here"])
def closed_pipe(request):
    """A file descriptor. On Windows a write to it fails with EINVAL, as one to an epoll does."""
    if request.param == "as on Windows":
        with select.epoll() as refusing:
            yield refusing.fileno()
    else:
        reading, writing = os.pipe()
        os.close(reading)
        yield writing
        os.close(writing)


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
