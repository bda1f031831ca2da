"""Looping sounds. All views share the tracks, so a tune carries on from one view to the next."""

import weakref
from collections.abc import Callable, Mapping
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
    #: Its volume now, before the player's setting.
    level: float = 0.0


_tracks: dict[str, _Track] = {}


def mix(owner: object, wanted: Mapping[str, Sound], seconds: float, volume: float) -> None:
    """Fade in these files, and fade out the owner's others, and those of views that have gone."""
    if not (wanted or _tracks):
        return
    view_id = _current_view_id()
    for file, sound in wanted.items():
        if file not in _tracks:
            voice = Voice()
            voice.start(open_stream(file, loop=True), 0.0)
            _tracks[file] = _Track(voice, sound, weakref.ref(owner))
        track = _tracks[file]
        track.sound, track.owner, track.view_id = sound, weakref.ref(owner), view_id
    for file, track in list(_tracks.items()):
        if track.owner() in (owner, None) or track.view_id != view_id:
            goal = track.sound.volume if file in wanted else 0.0
            fade = track.sound.fade
            step = max(track.sound.volume, track.level) * (seconds / fade if fade else 1)
            track.level += min(max(goal - track.level, -step), step)
            track.voice.set_volume(track.level * volume)
            if file not in wanted and track.level < 1e-6:
                _tracks.pop(file).voice.stop()


def stop(owner: object) -> None:
    for file in [file for file, track in _tracks.items() if track.owner() in (owner, None)]:
        _tracks.pop(file).voice.stop()


def _current_view_id() -> int:
    try:
        return id(arcade.get_window().current_view)
    except RuntimeError:  # sound needs no window
        return 0
