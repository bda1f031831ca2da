"""Playing a replay in a view, where the inspector may rewind the world part-way through."""

from mien.history import Replay
from mien.saves.files import FilePath
from mien.world import World


class Playback:
    def __init__(self, world: World, path: FilePath) -> None:
        self._world, self._path = world, path
        self._replay, self._steps = Replay(world, path), world.steps

    def step(self) -> bool:
        """As `Replay.step`. A replay cannot seek, so after a rewind it runs from the start."""
        world = self._world
        try:
            steps = world.steps
            if steps != self._steps:
                self._replay = Replay(world, self._path)
                while world.steps != steps and self._replay.step():
                    pass
            return self._replay.step()
        finally:
            self._steps = world.steps
