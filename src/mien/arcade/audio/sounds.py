"""Playing `Sound` components."""

import os
import weakref
from collections.abc import Callable, Container, Sequence

from mien.arcade.audio import music
from mien.arcade.audio.files import effect
from mien.arcade.audio.voice import Voice
from mien.arcade.once import Once
from mien.chart.events import Change
from mien.chart.graph import Slot
from mien.entity import Entity
from mien.machines import MachineState
from mien.scene import Sound
from mien.scene.checks import check_numbers
from mien.world import World, internals

_ALL = weakref.WeakSet["Sounds"]()


class Sounds:
    """Plays these worlds' `Sound`s: each once as it comes, or with `loop`, while it is live."""

    def __init__(self, *worlds: World) -> None:
        #: How loud the music is, from 0 to 1.
        self.music_volume = 1.0
        #: How loud the other sounds are, from 0 to 1.
        self.effects_volume = 1.0
        self._worlds, self._listeners = worlds, [_Listener(world) for world in worlds]
        for listener in self._listeners:
            weakref.finalize(self, listener.close)  # the world holds the listener, but not this
        _ALL.add(self)

    def play(
        self, delta_time: float = 1 / 60, but: World | None = None, still: Container[World] = ()
    ) -> None:
        """Call once a frame. A sound that is due many times over plays once.

        The world `but` is not heard for now. Those in `still` are not being stepped, so their
        looping effects are silent, as are those of a world that has a `Pause`.
        """
        heard = [it for it in self._listeners if it.world is not but]
        check_numbers(self, "music_volume", "effects_volume", least=0)
        for listener in heard:
            for sound in listener.take():
                Voice().start(effect(os.fspath(sound.file)), sound.volume * self.effects_volume)
        if len(_ALL) > 1:
            for other in _ALL:  # or a hidden view would play the same sounds when it is shown
                if other is not self:
                    other.forget(*self._worlds)
        loops = [(it, self._gain(it, each.world, still)) for each in heard for it in each.loops()]
        music.mix(self, loops, delta_time)

    def _gain(self, loop: Sound, world: World, still: Container[World]) -> float:
        if loop.music:
            return self.music_volume
        return 0 if world in still or internals(world).pauses() else self.effects_volume

    def start(self, world: World) -> None:
        """A new game has been restored into one of the worlds, so its first sounds are due."""
        self._listeners[self._worlds.index(world)].start()

    def forget(self, *worlds: World) -> None:
        """Drop the sounds that are due in these worlds."""
        for listener in self._listeners:
            if listener.world in worlds:
                listener.take()

    def stop(self, only_effects: bool = False) -> None:
        """Stop the loops at once. They start again at the next `play`."""
        music.stop(self, only_effects)


class _Listener:
    """Collects one world's sounds between frames."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._due: dict[Sound, None] = {}
        self._covered_music: dict[object, list[Sound]] = {}
        self._stop_observing: Callable[[], None] | None = None
        self._once = Once(world)
        self._stop_watching = world.watch(Sound, self._added, self._removed)
        self.start()

    def start(self) -> None:
        """If the game is only starting, its first sounds are still due."""
        world = self.world
        self._due = {sound: None for _, sound in world.query(Sound) if world.steps == 0}

    def take(self) -> list[Sound]:
        internals(self.world).sync()
        due, self._due = self._due, {}
        return [sound for sound in due if not sound.loop]

    def loops(self) -> list[Sound]:
        """The live loops, and those covered by a one-off: a hit's yelp must not stop a theme."""
        if not internals(self.world).has_any(Sound):
            return []
        found, states = [], internals(self.world).states
        known, self._covered_music = self._covered_music, {}
        for entity, sound in self.world.query(Sound):
            if sound.loop:
                found.append(sound)
            elif declared := states.declarer(entity, Sound):
                state, slots = declared
                key = entity, state.configuration
                self._covered_music[key] = (
                    known[key] if key in known else _topmost_covered_music(state, slots)
                )
                found += self._covered_music[key]
        return found

    def close(self) -> None:
        self._once.close()
        self._stop_watching()
        if self._stop_observing:
            self._stop_observing()

    def _added(self, entity: Entity, sound: Sound) -> None:
        if sound.loop:
            return
        if not internals(self.world).states.declarer(entity, Sound):
            if not self.world.restoring:
                self._make_due(sound)
        elif not self._stop_observing:  # observing slows every transition, so start only now
            self._stop_observing = self.world.observe(self._on_change)

    def _removed(self, entity: Entity, sound: Sound) -> None:
        if self.world.restoring and not self.world.resimulating:
            self._due.clear()

    def _make_due(self, sound: Sound) -> None:
        if self._once.is_new(sound):
            self._due[sound] = None

    def _on_change(self, change: Change) -> None:
        """A state's sound plays at each entry, even if it stays live or another covers it."""
        world, state = self.world, internals(self.world).states[change.entity]
        begun = [each for each in change.states if each not in change.resumed]
        for node in (node for node in state.configuration.active if node.state in begun):
            for slot in (slot for slot in node.slots if slot.type is Sound):
                host = state.host(slot.child)
                if state.is_live(slot) and world.has(host, Sound):
                    self._make_due(world.get(host, Sound))
                else:
                    self._make_due(slot.packer.unpack(state.stored(slot, node)))


def _topmost_covered_music(state: MachineState, slots: Sequence[Slot]) -> list[Sound]:
    """A list of one sound, or of none."""
    active = (slot for node in state.configuration.active for slot in node.slots if slot in slots)
    packed = [state.stored(slot) for slot in active if not state.is_live(slot)]
    if slots[0].covers_own and (own := state.record().covered.get(Sound)):
        packed.insert(0, own)
    return [sound for sound in map(slots[0].packer.unpack, packed) if sound.loop][-1:]
