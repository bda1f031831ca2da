"""The names of keys and buttons, and a file that stores what each action is bound to."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pyglet.window import key, mouse

from mien.errors import MienError, file_errors, suggest
from mien.saves.files import FilePath, read_up_to, write_whole

#: By action: one key or button, or several. Each is a name, or a key such as `arcade.key.SPACE`.
Bindings = Mapping[str, int | str | Iterable[int | str]]
MAX_BYTES = 2**20

_CODES = {
    name.lower().strip("_").replace("_", " "): code
    for name, code in vars(key).items()
    if name == name.upper() and isinstance(code, int) and not name.startswith(("MOD_", "MOTION_"))
}
_KEYS = {code: name for name, code in reversed(_CODES.items())} | {key.ENTER: "enter"}
_KEYS |= {key.LOPTION: "lalt", key.ROPTION: "ralt"}  # a Mac's Alt keys
_KEYS |= {key.F19: "lalt", key.F20: "ralt"}  # whose numbers `arcade.key` also gives to those
_MOUSE = {mouse.LEFT: "mouse left", mouse.MIDDLE: "mouse middle", mouse.RIGHT: "mouse right"}
_MOUSE |= {mouse.MOUSE4: "mouse 4", mouse.MOUSE5: "mouse 5"}
WHEEL_UP, WHEEL_DOWN = "mouse wheel up", "mouse wheel down"
#: For chords, in the order in which they are written. Command is the Windows key on a PC.
MODIFIERS = {
    "ctrl": key.MOD_CTRL,
    "alt": key.MOD_ALT | key.MOD_OPTION,
    "shift": key.MOD_SHIFT,
    "command": key.MOD_COMMAND | key.MOD_WINDOWS,
}
_PAD = {
    *("a", "b", "x", "y", "back", "start", "guide"),
    *(side + part for side in ("left", "right") for part in ("shoulder", "trigger", "stick")),
    *(
        f"{part} {way}"
        for part in ("dpad", "leftstick", "rightstick")
        for way in ("left", "right", "up", "down")
    ),
}


def key_name(symbol: int) -> str:
    return _KEYS.get(symbol) or f"key {symbol}"


def mouse_name(button: int) -> str:
    return _MOUSE.get(button, "mouse other")


def wheel_name(up: float) -> str:
    return WHEEL_UP if up > 0 else WHEEL_DOWN


def is_pad(name: str) -> bool:
    return bool(re.match(r"pad\d? ", name))


def names_of(action: str, given: Any) -> tuple[str, ...]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    listed = [given] if is_one else given
    return tuple(dict.fromkeys(_name(action, each) for each in listed))


def _name(action: str, given: object) -> str:
    # pyglet numbers a key that has no name from 2**32 up: see `key.user_key`.
    if type(given) is int and (given in _KEYS or given >= 2**32):
        return key_name(given)
    if type(given) is int and given in _MOUSE:
        raise MienError(
            f"Cannot bind {action!r} to {given}, which is the number of a mouse button and also of "
            f'a modifier such as MOD_SHIFT. Write "{_MOUSE[given]}", or a key such as "lshift".'
        )
    if not isinstance(given, str):
        raise MienError(
            f'Bind {action!r} to a name such as "space", or to arcade.key.SPACE, not {given!r:.40}.'
        )
    name = " ".join(given.lower().replace("_", " ").split())
    *held, last = (part.strip() for part in name.split("+"))
    if held and last:
        if not MODIFIERS.keys() >= set(held) or is_pad(last):
            raise MienError(
                f"Cannot bind {action!r} to {given!r:.40}. A chord is some of "
                f'{", ".join(MODIFIERS)}, and then a key or a mouse button: "ctrl+s".'
            )
        return "+".join([*(it for it in MODIFIERS if it in held), _name(action, last)])
    # An earlier mien wrote "key None" for a key that macOS does not name.
    if name in (WHEEL_UP, WHEEL_DOWN, "mouse other", "key none"):
        return name
    if name in _CODES:
        return _KEYS[_CODES[name]]
    pad = re.fullmatch(r"pad[1-9]? (.+)", name)
    if name in _MOUSE.values() or (pad and pad[1] in _PAD) or re.fullmatch(r"key \d+", name):
        return name
    known = [*_CODES, *_MOUSE.values(), WHEEL_UP, WHEEL_DOWN, *(f"pad {part}" for part in _PAD)]
    hint = suggest(name, known, or_list=False)
    raise MienError(f"Cannot bind {action!r}: no key or button is called {given!r:.40}.{hint}")


def write(path: FilePath, bindings: Mapping[str, tuple[str, ...]]) -> None:
    with file_errors(f"save the bindings to {path}"):
        write_whole(path, json.dumps(bindings, indent=2).encode() + b"\n")


def read(path: FilePath) -> dict[str, tuple[str, ...]]:
    with file_errors(f"load the bindings from {path}"), open(path, "rb") as file:
        data = read_up_to(file, MAX_BYTES)
    try:
        if len(data) > MAX_BYTES:
            raise ValueError("it is over the limit of 1 MiB")
        found = json.loads(data, object_pairs_hook=_without_repeats)
        if not isinstance(found, dict) or any(isinstance(it, dict) for it in found.values()):
            raise ValueError('it should be like {"jump": ["space", "pad a"]}')
        return {action: names_of(action, given) for action, given in found.items()}
    except (ValueError, RecursionError, MienError) as error:
        raise MienError(f"Cannot load the bindings from {path}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for action, given in pairs:
        if action in found:
            raise ValueError(f"{action!r} is in it twice")
        found[action] = given
    return found
