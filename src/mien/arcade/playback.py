"""Playing a replay in a view, where the inspector may rewind the world part-way through."""

from mien.history import Replay
from mien.saves.files import FilePath
from mien.world import World


class Playback:
    def __init__(self, world: World, path: FilePath) -> None:
        self._world, self._path = world, path
        self._replay, self._tick = Replay(world, path), world.tick

    def step(self) -> bool:
        """As `Replay.step`. A replay cannot seek, so after a rewind it runs from the start."""
        world = self._world
        try:
            tick = world.tick
            if tick != self._tick:
                self._replay = Replay(world, self._path)
                while world.tick != tick and self._replay.step():
                    pass
            return self._replay.step()
        finally:
            self._tick = world.tick
