import pytest

from mien import World
from mien.arcade import Clock


class Computer:
    """Runs frames by a timer that moves only when a tick or some drawing takes time."""

    def __init__(self, monkeypatch, tick, draw=0.004, screen=60):
        self.tick, self.draw, self.screen = tick, draw, screen
        self.now, self.last_frame, self.world = 0.0, 1 / 60, World()
        self.clock = Clock(self.world, self.on_tick)
        monkeypatch.setattr("mien.arcade.clock.perf_counter", lambda: self.now)

    def on_tick(self):
        self.now += self.tick
        self.world.step()

    def run(self, frames):
        """The seconds that each frame took."""
        lengths = []
        for _ in range(frames):
            began = self.now
            self.clock.update(self.last_frame)
            self.last_frame = max(self.now + self.draw - began, 1 / self.screen)
            self.now = began + self.last_frame
            lengths.append(self.last_frame)
        return lengths

    def ticks_behind(self):
        given = self.now - self.last_frame + 1 / 60
        return given * 60 * self.clock.speed - self.world.tick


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


@pytest.mark.parametrize("tick", [0.014, 0.02, 0.2])
def test_heavy_game_runs_one_tick_a_frame(monkeypatch, tick):
    computer = Computer(monkeypatch, tick)
    assert computer.run(200) == pytest.approx([tick + 0.004] * 200)
    assert (computer.world.tick, computer.clock.blend) == (200, 1)


@pytest.mark.parametrize(
    ("tick", "draw", "screen", "speed"),
    [
        (0.001, 0.004, 30, 1),
        (0.012, 0.004, 30, 1),
        (0.001, 0.09, 60, 1),
        (0.008, 0.04, 60, 1),
        (0.003, 0.004, 60, 4),
        (0.0002, 0.004, 30, 30),
        (0.02, 0.004, 60, 0.25),
    ],
)
def test_game_that_can_keep_real_time_does(monkeypatch, tick, draw, screen, speed):
    computer = Computer(monkeypatch, tick, draw, screen)
    computer.clock.speed = speed
    computer.run(200)
    assert computer.ticks_behind() == pytest.approx(0, abs=1)


def test_speed_that_is_out_of_reach_gives_what_fits_in_a_frame(monkeypatch):
    computer = Computer(monkeypatch, tick=0.005)
    computer.clock.speed = 8
    assert computer.run(100) == pytest.approx([0.019] * 100)
    assert computer.world.tick == 300


@pytest.mark.parametrize("screen", [30, 60])
@pytest.mark.parametrize("tick", [0.001, 0.008])
@pytest.mark.parametrize("part", ["tick", "draw"])
def test_lone_hitch_is_made_up(monkeypatch, part, tick, screen):
    computer = Computer(monkeypatch, tick, screen=screen)
    computer.run(10)
    usual = getattr(computer, part)
    setattr(computer, part, 0.06)
    computer.run(1)
    setattr(computer, part, usual)
    computer.run(20)
    assert computer.ticks_behind() == pytest.approx(0, abs=1)


def test_heavy_spell_leaves_little_to_catch_up(monkeypatch):
    computer = Computer(monkeypatch, tick=0.05)
    computer.run(100)
    computer.tick = 0.001
    computer.run(10)
    assert computer.world.tick == 100 + 6 + 9


def test_speed_of_zero_stops_a_heavy_game_at_once(monkeypatch):
    computer = Computer(monkeypatch, tick=0.05)
    computer.run(10)
    computer.clock.speed = 0
    computer.run(10)
    assert computer.world.tick == 10
