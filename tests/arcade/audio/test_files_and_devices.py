"""What reaches the sound card from each kind of file, and what happens when either is faulty."""

import gc
import tracemalloc
import weakref

import numpy as np
import pyglet
import pytest
import soundfile

from mien import World
from mien.arcade import Sounds
from mien.scene import Sound

COIN, HIT = ":resources:sounds/coin1.wav", ":resources:sounds/hit3.wav"
RATE = 44100
WAVS = ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "IMA_ADPCM", "MS_ADPCM"]
KINDS = [("ogg", None), ("mp3", None), ("flac", None), *(("wav", kind) for kind in WAVS)]


def tone(path, seconds=1, channels=2, kind=None):
    wave = 0.5 * np.sin(np.arange(seconds * RATE) / 10)
    soundfile.write(path, np.tile(wave[:, None], channels), RATE, kind)
    return path


def played(*sounds):
    world = World()
    for sound in sounds:
        world.spawn(sound)
    (playing := Sounds(world)).play(1)
    return playing


@pytest.fixture
def sources(monkeypatch):
    """Of the players that are started, which read none of them."""
    found = []
    monkeypatch.setattr(pyglet.media.Player, "play", lambda player: found.append(player.source))
    yield found
    gc.collect()
    Sounds().stop()


def samples(source, most=8 * RATE):
    """In small pieces, as a driver asks for them."""
    data, channels = b"", source.audio_format.channels
    while len(data) < 2 * most * channels and (piece := source.get_audio_data(20_000)):
        data += piece.data
    return np.frombuffer(data, np.int16).reshape(-1, channels)[:most] / 2**15


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize(("suffix", "kind"), KINDS)
def test_file_is_heard_whole_and_loops_with_no_gap(sources, tmp_path, suffix, kind, loop):
    path = tone(tmp_path / f"песня.{suffix}", kind=kind)
    played(Sound(path, loop=loop))
    whole = soundfile.read(path)[0]
    expected = np.tile(whole, (8, 1))[: 8 * RATE] if loop else whole
    assert sources[0].audio_format.sample_rate == RATE and whole.max() > 0.4
    np.testing.assert_allclose(samples(sources[0]), expected, atol=1e-4)


@pytest.mark.parametrize("channels", [1, 6])
def test_what_is_not_stereo_is_heard_in_mono(sources, tmp_path, channels):
    played(Sound(tone(tmp_path / "a.wav", channels=channels)))
    heard = samples(sources[0])
    assert heard.shape == (RATE, 1) and heard.max() == pytest.approx(0.5, abs=1e-3)


def test_samples_that_are_too_loud_are_clipped(sources, tmp_path):
    soundfile.write(path := tmp_path / "a.wav", [1.0, 1.5, -1.5], RATE, "FLOAT")
    played(Sound(path))
    assert samples(sources[0])[:, 0] == pytest.approx([1, 1, -1], abs=1e-4)


def test_music_starts_before_all_of_it_is_decoded(players, tmp_path):
    path = tone(tmp_path / "long.flac", seconds=60)
    tracemalloc.start()
    played(Sound(path, loop=True))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert players[0].playing and peak < 60 * RATE


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize(("name", "kept"), [("a.wav", 30), ("a.ogg", 0), ("a.flac", 3000)])
def test_damaged_file_is_logged_once(players, tmp_path, caplog, name, kept, loop):
    path = tone(tmp_path / name)
    path.write_bytes(path.read_bytes()[:kept])
    for _ in range(3):
        played(Sound(path, loop=loop)).stop()
    assert len(caplog.messages) == 1 and name in caplog.text


def test_music_with_no_samples_ends(sources, tmp_path):
    played(Sound(tone(tmp_path / "a.wav", seconds=0), loop=True))
    assert len(samples(sources[0])) == 0


def test_sounds_past_the_last_voice_are_left_out_until_one_is_free(players, monkeypatch, caplog):
    def refuse(*arguments):  # as OpenAL does at the 257th
        raise pyglet.media.exceptions.MediaException("Failed to create source.")

    with monkeypatch.context() as patch:
        patch.setattr(pyglet.media.get_audio_driver(), "create_audio_player", refuse)
        played(Sound(COIN), Sound(HIT), Sound(COIN, loop=True)).play()
    played(Sound(HIT))
    assert [player.playing for player in players] == [False, False, False, True]
    assert caplog.messages == ["Cannot play sound: Failed to create source."]


def test_sound_is_kept_until_it_ends_and_no_longer(players):
    played(Sound(COIN))
    player = weakref.ref(players.pop())
    gc.collect()
    player().dispatch_event("on_eos")
    gc.collect()
    assert player() is None


def test_game_outlasts_a_device_that_is_lost_and_comes_back(players, monkeypatch, caplog):
    def lost(*arguments):  # as XAudio2 does, with its voices destroyed
        raise AttributeError("'NoneType' object has no attribute 'volume'")

    sounds = played(Sound(HIT), Sound(COIN, loop=True))
    known = [weakref.proxy(player) for player in players]  # as XAudio2 holds them
    with monkeypatch.context() as patch:
        for method in "set_volume", "clear", "delete", "on_driver_reset":
            patch.setattr(type(players[0]._audio_player), method, lost)
        players.clear()
        sounds.music_volume = 0.5
        sounds.play()
        known[0].dispatch_event("on_eos")
        sounds.stop()
        gc.collect()
        for player in known:
            player.dispatch_event("on_driver_reset")
    assert len(caplog.messages) == 1 and not any(player.playing for player in known)
    sounds.play()
    assert players[0].playing
