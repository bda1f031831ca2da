"""The player's settings: the files that keep them, and the menu that changes them."""

import json
import stat
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import arcade
import msgspec

from mien.arcade.audio.sounds import Sounds
from mien.arcade.input import bindings as binding_files
from mien.arcade.input.controls import Controls
from mien.arcade.languages import Languages
from mien.arcade.menus.key_names import key_label
from mien.arcade.menus.page import Page, Press, Row, reason_of
from mien.errors import MienError, file_errors, log, suggest
from mien.saves.files import read_up_to, write_whole
from mien.scene.words import Words, label_of

Volume = Annotated[float, msgspec.Meta(ge=0, le=1)]
Read = Callable[[Path], dict[str, Any]]
Write = Callable[[Path, dict[str, Any]], None]
_MISSING = FileNotFoundError, NotADirectoryError
_UNREADABLE = MienError, OSError, ValueError, RecursionError


class _Stored(msgspec.Struct):
    """What settings.json holds. For a field that is None, the game's own setting stays."""

    music: Volume | None = None
    effects: Volume | None = None
    full_screen: bool | None = None
    language: str | None = None


class Settings:
    """Applies what is in `folder` at once. A damaged file is left out, and never written over.

    A change is made to the file as it is then, since another copy of the game may have written it.
    """

    def __init__(
        self,
        folder: Path,
        window: arcade.Window,
        sounds: Sounds,
        players: Sequence[Controls],
        languages: Languages,
        words: Words,
    ) -> None:
        self._languages, self._words = languages, words
        self._file, self._window, self._sounds = folder / "settings.json", window, sounds
        self._keys = {each: folder / f"keys{n}.json" for n, each in enumerate(players, 1)}
        self._usual = {controls: controls.bindings for controls in players}
        self._notice = ""
        #: By file, the changes that could not be written.
        self._unsaved: dict[Path, dict[str, Any]] = {}
        loads: dict[Path, Callable[[Path], None]] = {self._file: self._load}
        loads |= {path: partial(self._load_keys, it) for it, path in self._keys.items()}
        for path, load in loads.items():
            try:
                load(path)
            except _MISSING:
                pass
            except _UNREADABLE as error:
                log.warning(f"The settings in {path} are left out: {error}")
                self._notice = words.say(
                    "{file} cannot be read, so the usual settings are in use.", file=path.name
                )

    def page(self, title: str, press: Press) -> Page:
        say = self._words.say
        on_or_off = say("On") if self._window.fullscreen else say("Off")
        rows = [
            self._slider(say("Music"), "music"),
            self._slider(say("Effects"), "effects"),
            Row(say("Full screen"), self._flip_screen, value=on_or_off),
        ]
        if self._languages.has_choice:
            name = self._languages.names[self._languages.current]
            rows.append(Row(say("Language"), self._next_language, value=name))
        notice = self._notice
        for number, controls in enumerate(self._keys, 1):
            for action, names in controls.bindings.items():
                label = self._label(action)
                if len(self._keys) > 1:
                    label = say("Player {number}: {action}", number=number, action=label)
                value = ", ".join(key_label(it, self._words) for it in names) or say("nothing")
                if action == controls.capturing:
                    value, notice = (
                        "...",
                        say("Press a key or a button. Escape or the pad's B cancels."),
                    )
                then = partial(self._after_capture, controls, action)
                capture = partial(controls.capture, action, then, ("escape", "pad b"))
                rows.append(Row(label, capture, value=value))
        if any(self._usual.values()):
            rows.append(Row(say("Reset the keys"), self._reset))
        back = partial(self._leave, press)
        rows.append(Row(say("Back"), back))
        return Page(self._words.translate(title), rows, "options", back, notice)

    def choose_language(self, code: str) -> None:
        self._languages.choose(code)
        self._keep_setting("language", code)

    def _next_language(self) -> None:
        codes = list(self._languages.names)
        after = codes.index(self._languages.current) + 1
        self.choose_language(codes[after % len(codes)])

    def _label(self, action: str) -> str:
        return self._words.translate(label_of(action))

    def _load(self, path: Path) -> None:
        found = _read_settings(path)
        stored = msgspec.convert(found, _Stored)
        if stored.language in self._languages.names:  # first, since the notices are in it
            self._languages.choose(stored.language)
        elif stored.language is not None:
            self._report_unknown(path, [stored.language], self._languages.names)
        self._report_unknown(path, found, _Stored.__struct_fields__)
        if stored.music is not None:
            self._sounds.music_volume = stored.music
        if stored.effects is not None:
            self._sounds.effects_volume = stored.effects
        if stored.full_screen not in (None, self._window.fullscreen):
            self._set_full_screen(bool(stored.full_screen))

    def _load_keys(self, controls: Controls, path: Path) -> None:
        found, actions = binding_files.read(path), controls.bindings
        self._report_unknown(path, found, actions)
        for action, names in found.items():
            if action in actions:
                controls.bind(action, *names)

    def _report_unknown(self, path: Path, names: Iterable[str], known: Collection[str]) -> None:
        """Unknown names stay in the file, for the player to correct or another release to use."""
        for name in names:
            if name not in known:
                hint = suggest(name, known, or_list=False)
                log.warning(f"{path} has {name!r:.40}, which the game does not have.{hint}")
                self._notice = self._notice or self._notice_of_unknown(path, name, known)

    def _notice_of_unknown(self, path: Path, name: str, known: Collection[str]) -> str:
        say, fields = self._words.say, {"file": path.name, "name": f"{name!r:.40}"}
        if nearest := get_close_matches(name[:200], known, n=1):
            return say(
                "{file} has {name}, which the game does not have. Did you mean {nearest}?",
                nearest=repr(nearest[0]),
                **fields,
            )
        return say("{file} has {name}, which the game does not have.", **fields)

    def _slider(self, label: str, name: str) -> Row:
        volume = f"{name}_volume"

        def slide(to: float) -> None:
            to = round(min(max(to, 0), 1), 1)
            if to != getattr(self._sounds, volume):
                setattr(self._sounds, volume, to)
                self._keep_setting(name, to)

        level = min(getattr(self._sounds, volume), 1)
        step = partial(slide, level + 0.1 if level < 1 else 0)
        value = self._words.say("{percent}%", percent=round(100 * level))
        return Row(label, step, value=value, slider=(level, slide))

    def _flip_screen(self) -> None:
        is_full = not self._window.fullscreen
        self._set_full_screen(is_full)
        self._keep_setting("full_screen", is_full)

    def _set_full_screen(self, is_full: bool) -> None:
        if not self._window.headless:  # which has no screen to fill
            self._window.set_fullscreen(is_full)

    def _reset(self) -> None:
        for controls, bindings in self._usual.items():
            for action, names in bindings.items():
                controls.bind(action, *names)
            self._keep_keys(controls, bindings)

    def _leave(self, press: Press) -> None:
        self._notice = ""
        press("back")

    def _keep_setting(self, name: str, value: object) -> None:
        self._change(self._file, {name: value}, _read_settings, _write_settings)

    def _keep_keys(self, controls: Controls, changes: Mapping[str, tuple[str, ...]]) -> None:
        self._change(self._keys[controls], changes, binding_files.read, binding_files.write)

    def _after_capture(self, controls: Controls, action: str, pressed: str | None) -> None:
        if pressed is None:
            return
        self._keep_keys(controls, {action: controls.bindings[action]})
        others = [
            it for it, names in controls.bindings.items() if it != action and pressed in names
        ]
        if others and not self._notice:
            key = key_label(pressed, self._words)
            self._notice = self._words.say(
                "{key} is also for {actions}.",
                key=key[:1].upper() + key[1:],
                actions=", ".join(map(self._label, others)),
            )

    def _change(self, path: Path, changes: Mapping[str, Any], read: Read, write: Write) -> None:
        """A change that cannot be written holds for this run, and is tried again with the next."""
        say, self._notice = self._words.say, ""
        unsaved = self._unsaved[path] = {**self._unsaved.get(path, {}), **changes}
        try:
            if path.is_file() and not path.stat().st_mode & stat.S_IWUSR:
                self._notice = say(
                    "{file} is read-only, so this change will not be kept.", file=path.name
                )
                return
            write(path, self._read_or_set_aside(path, read) | unsaved)
            del self._unsaved[path]
        except (MienError, OSError) as error:
            self._notice = say(
                "{reason} This change will not be kept.", reason=reason_of(error, path)
            )

    def _read_or_set_aside(self, path: Path, read: Read) -> dict[str, Any]:
        if not path.is_file():
            return {}
        try:
            return read(path)
        except _UNREADABLE:
            spares = (path.with_suffix(f".damaged{number}.json") for number in count(1))
            kept = path.rename(next(it for it in spares if not it.exists()))
            self._notice = self._words.say(
                "The file that could not be read is now {file}.", file=kept.name
            )
            return {}


def _read_settings(path: Path) -> dict[str, Any]:
    """All that is in the file, once the settings that mien knows have been checked."""
    with path.open("rb") as file:
        found: dict[str, Any] = json.loads(read_up_to(file, binding_files.MAX_BYTES))
    msgspec.convert(found, _Stored)
    return found


def _write_settings(path: Path, settings: dict[str, Any]) -> None:
    with file_errors(f"save the settings to {path}"):
        write_whole(path, json.dumps(settings).encode() + b"\n")
