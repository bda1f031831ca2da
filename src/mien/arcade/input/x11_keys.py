"""Which key an X11 event came from. pyglet passes on only the symbol that it typed."""

from ctypes import byref
from typing import Any

from pyglet.window import key

#: By X11's code for a key, its letter on a US keyboard.
_LETTERS = {
    code: ord(letter)
    for first, row in [(24, "qwertyuiop"), (38, "asdfghjkl"), (52, "zxcvbnm")]
    for code, letter in enumerate(row, first)
}
#: The bits of an event's state that say which of the player's layouts is in use.
_LAYOUT = 0x6000


class X11Keys:
    """On any other system, it stays empty."""

    def __init__(self, window: Any) -> None:
        #: By symbol: the code of the key that last gave it, and that key's symbol with no Shift.
        self.codes: dict[int | None, int] = {}
        self.plain: dict[int, int] = {}
        self._window = window
        self._translate: Any = getattr(window, "_event_text_symbol", None)
        if self._translate:
            window._event_text_symbol = self._note  # noqa: SLF001 (nothing else has the event)

    def _note(self, event: Any) -> tuple[str | None, int | None]:
        # Under the pointer, keys go to a child window, for which X11 composes no dead key's accent.
        event.xkey.window = self._window._window  # noqa: SLF001
        code = event.xkey.keycode  # which composing clears
        try:
            text, symbol = self._translate(event)
        except TypeError:  # pyglet fails on a letter that is composed of two code points
            return None, None
        if symbol and code:
            self.codes[symbol], self.plain[symbol] = code, _plain(event.xkey, code)
        return text, symbol


def _plain(event: Any, code: int) -> int:
    """A layout with no Latin letters gets them where a US keyboard has them, as on Windows."""
    if code in _LETTERS and not any(key.A <= _look_up(event, it) <= key.Z for it in _LETTERS):
        return _LETTERS[code]
    symbol = _look_up(event, code)
    return symbol if key.symbol_string(symbol) != str(symbol) else key.user_key(code)


def _look_up(event: Any, code: int) -> int:
    from pyglet.libs.x11 import xlib

    bare, symbol = xlib.XKeyEvent.from_buffer_copy(event), xlib.KeySym()
    bare.keycode, bare.state = code, event.state & _LAYOUT
    xlib.XLookupString(bare, None, 0, byref(symbol), None)
    return int(symbol.value)
