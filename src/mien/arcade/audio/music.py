"""Looping sounds. All views share the tracks, so a tune carries on from one view to the next."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import arcade

from mien.arcade.audio.files import load_sound
from mien.scene import Sound


@dataclass
class _Track:
    player: Any
    sound: Sound
    #: The `Sounds` that last asked for this track, and the id of the view that was showing then.
    owner: Callable[[], object]
    view: int = 0
    #: Its volume now, before the player's setting.
    level: float = 0.0


_tracks: dict[str, _Track] = {}


def mix(owner: object, wanted: Mapping[str, Sound], seconds: float, volume: float) -> None:
    """Fade in these files, and fade out the owner's others, and those of views that have gone."""
    view = _current_view_id()
    for file, sound in wanted.items():
        if file not in _tracks:
            _tracks[file] = _Track(load_sound(file).play(0.0, loop=True), sound, weakref.ref(owner))
        track = _tracks[file]
        track.sound, track.owner, track.view = sound, weakref.ref(owner), view
    for file, track in list(_tracks.items()):
        if track.owner() in (owner, None) or track.view != view:
            goal, fade = track.sound.volume * (file in wanted), track.sound.fade
            step = max(track.sound.volume, track.level) * (seconds / fade if fade else 1)
            track.level += min(max(goal - track.level, -step), step)
            if track.player.volume != track.level * volume:
                track.player.volume = track.level * volume
            if file not in wanted and track.level < 1e-6:
                _stop(file)


def stop(owner: object) -> None:
    for file in [file for file, track in _tracks.items() if track.owner() in (owner, None)]:
        _stop(file)


def _stop(file: str) -> None:
    load_sound(file).stop(_tracks.pop(file).player)


def _current_view_id() -> int:
    try:
        return id(arcade.get_window().current_view)
    except RuntimeError:  # sound needs no window
        return 0
