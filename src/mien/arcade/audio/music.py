"""Looping sounds. All views share the tracks, so a tune carries on from one view to the next."""

import os
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import arcade

from mien.arcade.audio.files import open_stream
from mien.arcade.audio.voice import Voice
from mien.scene import Sound


@dataclass
class _Track:
    voice: Voice
    sound: Sound
    #: The `Sounds` that last asked for this track, and the id of the view that was showing then.
    owner: Callable[[], object]
    view_id: int = 0
    #: Its volume now, as it fades, and what that is multiplied by.
    level: float = 0.0
    gain: float = 1.0


#: By file, and whether it is music.
_tracks: dict[tuple[str, bool], _Track] = {}


def mix(owner: object, loops: Iterable[tuple[Sound, float]], seconds: float) -> None:
    """Fade in these loops, and fade out the owner's others, and those of views that have gone.

    Each comes with a gain, such as the player's setting. Of those with one file, the loudest plays.
    """
    by_loudness = sorted(loops, key=lambda it: (it[0].volume * it[1], it[0].volume))
    wanted = {(os.fspath(sound.file), sound.music): (sound, gain) for sound, gain in by_loudness}
    if not (wanted or _tracks):
        return
    view_id = _current_view_id()
    for key, (sound, gain) in wanted.items():
        if key not in _tracks:
            voice = Voice()
            voice.start(open_stream(key[0], loop=True), 0.0)
            _tracks[key] = _Track(voice, sound, weakref.ref(owner))
        track = _tracks[key]
        track.sound, track.gain = sound, gain
        track.owner, track.view_id = weakref.ref(owner), view_id
    for key, track in list(_tracks.items()):
        if track.owner() in (owner, None) or track.view_id != view_id:
            goal = track.sound.volume if key in wanted else 0.0
            fade = track.sound.fade
            step = max(track.sound.volume, track.level) * (seconds / fade if fade else 1)
            track.level += min(max(goal - track.level, -step), step)
            track.voice.set_volume(track.level * track.gain)
            if key not in wanted and track.level < 1e-6:
                _tracks.pop(key).voice.stop()


def stop(owner: object, only_effects: bool = False) -> None:
    for key, track in list(_tracks.items()):
        if track.owner() in (owner, None) and not (only_effects and track.sound.music):
            _tracks.pop(key).voice.stop()


def _current_view_id() -> int:
    try:
        return id(arcade.get_window().current_view)
    except RuntimeError:  # sound needs no window
        return 0
