"""Playing `Sound` components."""

import weakref
from collections.abc import Callable

from mien.arcade import assets
from mien.chart.events import Change
from mien.entity import Entity
from mien.scene import Sound
from mien.world import World, core_of


class Sounds:
    """Plays a state's `Sound` as it is entered, and any other as it is added. Loads are silent."""

    def __init__(self, world: World) -> None:
        self._listener = _Listener(world)
        weakref.finalize(self, self._listener.close)  # the world holds the listener, but not this

    def play(self) -> None:
        """Call once a frame. A sound that is due many times over plays once."""
        for sound in self._listener.take():
            assets.sound(sound.file).play(sound.volume)


class _Listener:
    def __init__(self, world: World) -> None:
        self._world = world
        self._due: dict[Sound, None] = {}
        self._stop_observing: Callable[[], None] | None = None
        self._stop_watching = world.watch(Sound, self._added, self._removed)
        # If the game is only starting, its first sounds are still due.
        self._due = {sound: None for _, sound in world.query(Sound) if world.tick == 0}

    def take(self) -> list[Sound]:
        self._world.query(Sound)  # any query brings to light what was written straight to esper
        due, self._due = self._due, {}
        return list(due)

    def close(self) -> None:
        self._stop_watching()
        if self._stop_observing:
            self._stop_observing()

    def _added(self, entity: Entity, sound: Sound) -> None:
        if not core_of(self._world).states.declarer(entity, Sound):
            if not self._world.restoring:
                self._due[sound] = None
        elif not self._stop_observing:  # it slows every transition, so wait until it can matter
            self._stop_observing = self._world.observe(self._on_change)

    def _removed(self, entity: Entity, sound: Sound) -> None:
        if self._world.restoring:
            self._due.clear()

    def _on_change(self, change: Change) -> None:
        """A state's sound plays at each entry, even if it stays live or another covers it."""
        world, state = self._world, core_of(self._world).states[change.entity]
        for node in (node for node in state.configuration.active if node.state in change.states):
            for slot in (slot for slot in node.slots if slot.type is Sound):
                host = state.host(slot.child)
                if state.is_live(slot) and world.has(host, Sound):
                    self._due[world.get(host, Sound)] = None
                else:
                    self._due[slot.packer.unpack(state.stored(slot, node))] = None
