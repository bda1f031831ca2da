"""The player's settings: the files that keep them, and the menu that changes them."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import arcade
import msgspec

from mien.arcade.audio.sounds import Sounds
from mien.arcade.input.bindings import MAX_BYTES
from mien.arcade.input.controls import Controls
from mien.arcade.menus.page import Page, Press, Row
from mien.errors import MienError, file_errors, log
from mien.saves.files import read_up_to, write_whole

Volume = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Stored(msgspec.Struct):
    """None leaves the game's own."""

    music: Volume | None = None
    effects: Volume | None = None
    full_screen: bool | None = None


class Settings:
    """Applies what is in `folder` at once. A file that is damaged is logged, and left out."""

    def __init__(
        self, folder: Path, window: arcade.Window, sounds: Sounds, players: Sequence[Controls]
    ) -> None:
        self._file, self._window, self._sounds = folder / "settings.json", window, sounds
        self._keys = {each: folder / f"keys{n}.json" for n, each in enumerate(players, 1)}
        self._usual = {controls: controls.bindings for controls in players}
        self._notice = ""
        loads = [(self._file, self._load), *((path, it.load) for it, path in self._keys.items())]
        for path, load in loads:
            try:
                load(path)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except (MienError, OSError, ValueError, RecursionError) as error:
                log.warning(f"The settings in {path} are left out: {error}")

    def page(self, title: str, press: Press) -> Page:
        sounds, is_full = self._sounds, self._window.fullscreen
        rows = [
            self._slider("Music", sounds.music_volume, "music_volume"),
            self._slider("Effects", sounds.effects_volume, "effects_volume"),
            Row("Full screen", self._flip_screen, value="On" if is_full else "Off"),
        ]
        notice = self._notice
        for number, controls in enumerate(self._keys, 1):
            whose = f"Player {number}: " * (len(self._keys) > 1)
            for action, names in controls.bindings.items():
                value = ", ".join(names) or "nothing"
                if action == controls.capturing:
                    value, notice = "...", "Press a key or a button. Escape cancels."
                capture = partial(controls.capture, action, partial(self._keep, controls))
                rows.append(
                    Row(whose + action.replace("_", " ").capitalize(), capture, value=value)
                )
        if any(self._usual.values()):
            rows.append(Row("Reset the keys", self._reset))
        back = partial(self._leave, press)
        return Page(title, [*rows, Row("Back", back)], "options", back, notice)

    def _load(self, path: Path) -> None:
        with path.open("rb") as file:
            stored = msgspec.convert(json.loads(read_up_to(file, MAX_BYTES)), _Stored)
        if stored.music is not None:
            self._sounds.music_volume = stored.music
        if stored.effects is not None:
            self._sounds.effects_volume = stored.effects
        if stored.full_screen not in (None, self._window.fullscreen):
            self._set_full_screen(bool(stored.full_screen))

    def _slider(self, label: str, level: float, name: str) -> Row:
        def slide(to: float) -> None:
            setattr(self._sounds, name, round(min(max(to, 0), 1), 1))
            self._try(self._save)

        step = partial(slide, level + 0.1 if level < 1 else 0)
        return Row(label, step, value=f"{level:.0%}", slider=(level, slide))

    def _flip_screen(self) -> None:
        self._set_full_screen(not self._window.fullscreen)
        self._try(self._save)

    def _set_full_screen(self, is_full: bool) -> None:
        if not self._window.headless:  # which has no screen to fill
            self._window.set_fullscreen(is_full)

    def _reset(self) -> None:
        for controls, bindings in self._usual.items():
            for action, names in bindings.items():
                controls.bind(action, *names)
            self._keep(controls)

    def _leave(self, press: Press) -> None:
        self._notice = ""
        press("back")

    def _keep(self, controls: Controls, pressed: str | None = None) -> None:
        self._try(partial(controls.save, self._keys[controls]))

    def _save(self) -> None:
        sounds = self._sounds
        stored = _Stored(sounds.music_volume, sounds.effects_volume, self._window.fullscreen)
        with file_errors(f"save the settings to {self._file}"):
            write_whole(self._file, msgspec.json.encode(stored) + b"\n")

    def _try(self, write: Callable[[], None]) -> None:
        try:
            self._notice = ""
            write()
        except (MienError, OSError) as error:
            self._notice = str(error)
