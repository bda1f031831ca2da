"""One sound as it plays."""

import atexit

from pyglet.media import Player, Source

from mien.arcade.audio.faults import silent_on_error

#: pyglet refers to a player only weakly.
_voices: set["Voice"] = set()


class Voice(Player):
    """A pyglet player that raises no error. With no source, it is silent."""

    def start(self, source: Source | None, volume: float) -> None:
        if source:
            _voices.add(self)
            self.volume, self.position = volume, (0, 0, 1)  # ahead, where arcade puts a sound
            with silent_on_error():
                self.queue(source)
                self.play()
                return
            self.stop()

    def set_volume(self, volume: float) -> None:
        if self.volume != volume:
            with silent_on_error():
                self.volume = volume

    def stop(self) -> None:
        with silent_on_error():
            self.pause()
            self.delete()
            # Not after an error: XAudio2 calls on its old players when a lost device comes back.
            _voices.discard(self)

    def on_eos(self) -> None:
        self.stop()

    def on_driver_reset(self) -> None:
        with silent_on_error():
            super().on_driver_reset()  # type: ignore[no-untyped-call]


@atexit.register
def _stop_all() -> None:
    """Before pyglet closes the device."""
    for voice in list(_voices):
        voice.stop()
