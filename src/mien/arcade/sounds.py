"""Playing `Sound` components."""

import weakref
from collections.abc import Callable

from mien.arcade import assets
from mien.runtime.changes import Change, Tap
from mien.runtime.world import World
from mien.scene import Sound
from mien.store import Shape, fetch


class Sounds:
    """Plays a state's `Sound` as it is entered, and any other as it is added. Loads are silent."""

    def __init__(self, world: World) -> None:
        self._listener = _Listener(world)
        weakref.finalize(self, self._listener.close)  # the world holds the listener, but not this

    def play(self) -> None:
        """Call once a frame. A sound that is due many times over plays once."""
        for sound in self._listener.take():
            assets.sound(sound.file).play(sound.volume)


class _Listener(Tap):
    def __init__(self, world: World) -> None:
        self._world = world
        self._due: dict[Sound, None] = {}
        world._engine.sync()
        self._journal = world._core.store.journal(Shape.of([Sound]))
        #: The sounds that entities have, other than through a state.
        self._heard: dict[int, Sound] = {}
        self._stop_observing: Callable[[], None] = lambda: None
        self.after_load()
        if world.tick == 0:  # the game is only starting, so its first sounds are still due
            self._due = dict.fromkeys(world._core.store.column(Sound).values())
        self.after_reload()
        world._core.taps.append(self)

    def take(self) -> list[Sound]:
        self._world._engine.sync()
        self._listen()
        due, self._due = self._due, {}
        return list(due)

    def close(self) -> None:
        self._stop_observing()
        self._world._core.taps.remove(self)
        self._world._core.store.forget(self._journal)

    def after_tick(self) -> None:
        self._listen()

    def after_load(self) -> None:
        self._listen()
        self._due.clear()

    def after_reload(self) -> None:
        """Observing slows every transition a little, so do it only where it can matter."""
        self._stop_observing()
        for machine in self._world._core.machines.values():
            if any(slot.type is Sound for slot in machine.chart.slots):
                self._stop_observing = self._world.observe(self._on_change)
                return

    def _listen(self) -> None:
        core = self._world._core
        core.store.activate()
        for entity in self._journal.take(known=[self._heard]):
            before, sound = self._heard.pop(entity, None), fetch(entity, Sound)
            if sound is not None and not core.declarer(entity, Sound):
                self._heard[entity] = sound
                if sound is not before:
                    self._due[sound] = None

    def _on_change(self, change: Change) -> None:
        core = self._world._core
        core.store.activate()
        agent = core.agents[change.entity]
        for node in (node for node in agent.now.active if node.state in change.states):
            for slot in (slot for slot in node.slots if slot.type is Sound):
                live = fetch(agent.host(slot), Sound) if agent.is_live(slot) else None
                self._due[live or slot.packer.unpack(agent.stored(slot, node))] = None
