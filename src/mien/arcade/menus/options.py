"""The player's settings: the files that keep them, and the menu that changes them."""

import json
import stat
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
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


class _Stored(msgspec.Struct, omit_defaults=True):
    """None leaves the game's own."""

    music: Volume | None = None
    effects: Volume | None = None
    full_screen: bool | None = None


class Settings:
    """Applies what is in `folder` at once. A damaged file is left out, and never written over."""

    def __init__(
        self, folder: Path, window: arcade.Window, sounds: Sounds, players: Sequence[Controls]
    ) -> None:
        self._file, self._window, self._sounds = folder / "settings.json", window, sounds
        self._keys = {each: folder / f"keys{n}.json" for n, each in enumerate(players, 1)}
        self._usual = {controls: controls.bindings for controls in players}
        self._stored, self._damaged, self._notice = _Stored(), set[Path](), ""
        loads = [(self._file, self._load), *((path, it.load) for it, path in self._keys.items())]
        for path, load in loads:
            try:
                load(path)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except (MienError, OSError, ValueError, RecursionError) as error:
                log.warning(f"The settings in {path} are left out: {error}")
                self._damaged.add(path)
                self._notice = f"{path.name} cannot be read, so the usual settings are in use."

    def page(self, title: str, press: Press) -> Page:
        is_full = self._window.fullscreen
        rows = [
            self._slider("Music", "music"),
            self._slider("Effects", "effects"),
            Row("Full screen", self._flip_screen, value="On" if is_full else "Off"),
        ]
        notice = self._notice
        for number, controls in enumerate(self._keys, 1):
            whose = f"Player {number}: " * (len(self._keys) > 1)
            for action, names in controls.bindings.items():
                value = ", ".join(names) or "nothing"
                if action == controls.capturing:
                    value, notice = "...", "Press a key or a button. Escape cancels."
                then = partial(self._after_capture, controls, action)
                capture = partial(controls.capture, action, then)
                rows.append(Row(whose + _label(action), capture, value=value))
        if any(self._usual.values()):
            rows.append(Row("Reset the keys", self._reset))
        back = partial(self._leave, press)
        return Page(title, [*rows, Row("Back", back)], "options", back, notice)

    def _load(self, path: Path) -> None:
        with path.open("rb") as file:
            stored = self._stored = msgspec.convert(
                json.loads(read_up_to(file, MAX_BYTES)), _Stored
            )
        if stored.music is not None:
            self._sounds.music_volume = stored.music
        if stored.effects is not None:
            self._sounds.effects_volume = stored.effects
        if stored.full_screen not in (None, self._window.fullscreen):
            self._set_full_screen(bool(stored.full_screen))

    def _slider(self, label: str, name: str) -> Row:
        volume = f"{name}_volume"

        def slide(to: float) -> None:
            to = round(min(max(to, 0), 1), 1)
            if to != getattr(self._sounds, volume):
                setattr(self._sounds, volume, to)
                setattr(self._stored, name, to)
                self._write(self._file, self._save)

        level = min(getattr(self._sounds, volume), 1)
        step = partial(slide, level + 0.1 if level < 1 else 0)
        return Row(label, step, value=f"{level:.0%}", slider=(level, slide))

    def _flip_screen(self) -> None:
        self._stored.full_screen = not self._window.fullscreen
        self._set_full_screen(self._stored.full_screen)
        self._write(self._file, self._save)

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

    def _keep(self, controls: Controls) -> None:
        self._write(self._keys[controls], controls.save)

    def _after_capture(self, controls: Controls, action: str, pressed: str | None) -> None:
        if pressed is None:
            return
        self._keep(controls)
        others = [
            it for it, names in controls.bindings.items() if it != action and pressed in names
        ]
        if others and not self._notice:
            self._notice = f"{_label(pressed)} is also for {', '.join(map(_label, others))}."

    def _save(self, path: Path) -> None:
        with file_errors(f"save the settings to {path}"):
            write_whole(path, msgspec.json.encode(self._stored) + b"\n")

    def _write(self, path: Path, save: Callable[[Path], None]) -> None:
        """If it fails, the change still holds until the game is closed."""
        self._notice = ""
        try:
            if path.is_file() and not path.stat().st_mode & stat.S_IWUSR:
                raise MienError(f"{path.name} is read-only, so this change will not be kept.")
            if path in self._damaged and path.is_file():
                spares = (path.with_suffix(f".damaged{number}.json") for number in count(1))
                kept = path.rename(next(it for it in spares if not it.exists()))
                self._notice = f"The file that could not be read is now {kept.name}."
            self._damaged.discard(path)
            save(path)
        except (MienError, OSError) as error:
            self._notice = str(error).replace(str(path), path.name)


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
