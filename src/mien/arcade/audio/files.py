"""Sound files, decoded by soundfile, since pyglet's decoders differ between computers."""

from functools import cache
from pathlib import Path

import arcade
import numpy as np
import soundfile  # type: ignore[import-untyped]
from pyglet.media import Source, StaticSource
from pyglet.media.codecs import AudioData, AudioFormat

from mien.arcade.audio.faults import silent_on_error
from mien.errors import MienError


@cache
def effect(file: str) -> Source | None:
    """Decoded once, to play many times. None if the file is damaged."""
    stream = open_stream(file, loop=False)
    return stream and StaticSource(stream)


def open_stream(file: str, loop: bool) -> Source | None:
    """Decoded as it plays. None if the file is damaged."""
    try:
        path = arcade.resources.resolve(file)
    except (OSError, KeyError, ValueError) as error:
        raise MienError(f"Cannot load the sound {file!r}: {error}") from error
    with silent_on_error(f"decode the sound {file!r}"):
        return _Stream(path, loop)
    return None


class _File(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """soundfile seeks after each read of a seekable file, which puts a click in an MP3."""
        return False


class _Stream(Source):
    """It loops by itself, since a pyglet player stops before it starts again."""

    audio_format: AudioFormat  # type: ignore[assignment]

    def __init__(self, path: Path, loop: bool) -> None:
        self._file, self._loop = _File(path), loop
        channels = 2 if self._file.channels == 2 else 1  # pyglet plays only mono and stereo
        self.audio_format = AudioFormat(channels, 16, self._file.samplerate)

    def is_precise(self) -> bool:
        return True

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0) -> AudioData | None:
        data = bytearray()
        # This runs in pyglet's audio thread, where an error would stop every sound for good.
        with silent_on_error(f"decode the sound {self._file.name!r}"):
            while frames := (num_bytes - len(data)) // self.audio_format.bytes_per_frame:
                block = self._read(frames)
                if self._loop and not block:
                    self._file.seek(0)
                    block = self._read(frames)
                if not block:
                    break
                data += block
        return AudioData(bytes(data), len(data)) if data else None

    def _read(self, frames: int) -> bytes:
        # Asked for integers, soundfile turns a WAV of floats into silence.
        samples = self._file.read(frames, "float32", always_2d=True)
        if self.audio_format.channels == 1:
            samples = samples.mean(axis=1)
        return bytes(np.clip(samples * 2**15, -(2**15), 2**15 - 1).astype(np.int16).tobytes())
