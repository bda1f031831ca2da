"""One line of text that a player types or pastes."""

from contextlib import suppress
from dataclasses import dataclass

import arcade
from unicode_segmentation_rs import graphemes

from mien.scene.rows import UNTYPABLE


@dataclass
class TextBox:
    """The caret is always at the end."""

    most: int
    text: str = ""
    #: Text that has been sent is selected, so that the next letter replaces it.
    is_selected: bool = False

    def type(self, text: str) -> None:
        if text := UNTYPABLE.sub("", text):
            kept = "" if self.is_selected else self.text
            self.text, self.is_selected = (kept + text)[: self.most], False

    def paste(self, window: arcade.Window) -> None:
        # A headless window has no clipboard, and another program may put any bytes on one.
        with suppress(NotImplementedError, UnicodeError):
            self.type(window.get_clipboard_text())

    def erase(self) -> None:
        """A letter goes along with its accents."""
        kept = [] if self.is_selected else graphemes(self.text, True)[:-1]
        self.text, self.is_selected = "".join(kept), False
