import pytest

from mien import World
from mien.arcade import Clock


@pytest.mark.parametrize("fps", [24, 60, 144])
def test_world_ticks_at_its_own_rate_whatever_the_frame_rate(fps):
    world = World()
    clock = Clock(world)
    for _ in range(fps * 10):
        clock.update(1 / fps)
    assert world.tick == 600


def test_backlog_of_a_hitch_is_dropped():
    world = World()
    clock = Clock(world)
    clock.update(5)
    clock.update(1 / 60)
    assert world.tick == 7


def test_pause_single_step_and_slow_motion():
    world = World()
    clock = Clock(world)
    clock.paused = True
    clock.update(0.1)
    clock.step()
    assert (world.tick, clock.blend) == (1, 1)
    clock.paused, clock.speed = False, 0.25
    for _ in range(9):
        clock.update(1 / 60)
    assert (world.tick, clock.blend) == (3, pytest.approx(0.25))
