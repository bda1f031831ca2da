"""Frames to ticks. arcade's own fixed update spirals under load, and never runs headless."""

from collections.abc import Callable
from time import perf_counter

from mien.world import World

#: A frame that took longer than this counts as this long, so the backlog of a hitch is dropped.
LONGEST_FRAME = 0.1


class Clock:
    """Calls `on_tick`, or else `world.step`, at the world's rate."""

    def __init__(self, world: World, on_tick: Callable[[], object] | None = None) -> None:
        self._world, self._dt = world, world.dt
        #: The world's tick after this last stepped it. If other code has since, nothing glides.
        self._reached = world.tick
        self._on_tick = on_tick or world.step
        self._owed = 0.0
        self.paused = False
        #: 0.5 is half speed.
        self.speed = 1.0
        #: Seconds that the last tick took.
        self.cost = 0.0
        #: Called before the last tick of each frame.
        self.listeners: list[Callable[[], object]] = []
        #: The `Inspector` that drives it, which lives as long as it does.
        self.inspector: object = None

    @property
    def blend(self) -> float:
        """How far to draw things from where they were before the last tick, from 0 to 1."""
        return (
            1.0
            if self.paused or self._world.tick != self._reached
            else min(max(self._owed, 0.0), 1.0)
        )

    def update(self, delta_time: float) -> None:
        """Call from `on_update`."""
        if self.paused:
            return
        self._owed += min(delta_time, max(LONGEST_FRAME, self._dt)) * self.speed / self._dt
        while self._owed >= 1 - 1e-6 and not self.paused:
            self._owed -= 1
            self._tick(last=self._owed < 1 - 1e-6)

    def step(self) -> None:
        """One tick, paused or not."""
        self._tick(last=True)

    def _tick(self, last: bool) -> None:
        for listener in self.listeners if last else ():
            listener()
        started = perf_counter()
        self._on_tick()
        self.cost, self._reached = perf_counter() - started, self._world.tick
