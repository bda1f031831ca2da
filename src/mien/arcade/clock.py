"""A fixed timestep. arcade's own falls ever further behind under load, and never runs headless."""

from collections.abc import Callable
from time import perf_counter

from mien.world import World

#: The game is never more seconds behind than this. The rest of a hitch is dropped.
LONGEST_FRAME = 0.1
#: The seconds that a frame may spend on slow ticks: three quarters of a frame at 60 Hz.
TICK_BUDGET = 0.0125


class Clock:
    """Calls `on_tick`, or else `world.step`, at the world's rate.

    If the ticks are too slow for that, the game slows down, and frames stay short.
    """

    def __init__(self, world: World, on_tick: Callable[[], object] | None = None) -> None:
        self._world, self._dt = world, world.dt
        #: If the world is at another tick, as after a load, there is nothing to interpolate from.
        self._stepped_to = world.steps
        self._on_tick = on_tick or world.step
        #: In ticks.
        self._accumulator = 0.0
        self.paused = False
        #: 0.5 is half speed.
        self.speed = 1.0
        #: Seconds that the last tick took.
        self.cost = 0.0
        #: Called before the last tick that is due, which `blend` starts from.
        self.listeners: list[Callable[[], object]] = []
        #: Keeps the view's `Inspector` alive.
        self.inspector: object = None

    @property
    def blend(self) -> float:
        """How far to draw things from where they were before the last tick, from 0 to 1."""
        if self.paused or self._world.steps != self._stepped_to:
            return 1.0
        return min(max(self._accumulator, 0.0), 1.0)

    def update(self, delta_time: float) -> None:
        """Call from `on_update`."""
        if self.paused:
            return
        rate, backlog = self.speed / self._dt, int(self._accumulator)
        most = max(LONGEST_FRAME, self._dt) * rate
        self._accumulator += min(delta_time * rate, most - backlog)
        spent = played = 0.0
        while self._accumulator >= 1 - 1e-6 and not self.paused:
            self._accumulator -= 1
            self._tick(last=self._accumulator < 1 - 1e-6)
            spent, played = spent + self.cost, played + self._dt
            # Catching up with slow ticks makes the next frame later still, so the rest must wait.
            if spent > TICK_BUDGET and spent * self.speed > played / 2:
                break

    def step(self) -> None:
        """One tick, paused or not."""
        self._tick(last=True)

    def _tick(self, last: bool) -> None:
        if last:
            for listener in self.listeners:
                listener()
        started = perf_counter()
        self._on_tick()
        self.cost, self._stepped_to = perf_counter() - started, self._world.steps
