import gc

import esper
import pytest
from hypothesis import settings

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
