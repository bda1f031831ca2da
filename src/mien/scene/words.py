"""The language that a world's texts are drawn in. It belongs to the view, and is in no save."""

from collections.abc import Callable

from mien.world import Derived, World

#: Takes a text as the game wrote it, before its fields are filled in.
Translate = Callable[[str], str]


class Words(Derived):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        #: The view assigns another function when the language changes.
        self.translate: Translate = str

    def say(self, text: str, /, **fields: object) -> str:
        """One of mien's own texts, for a player to read.

        Write the whole sentence in the call, with named fields. `mien words` finds it there.
        """
        return self.translate(text).format_map(fields)


def label_of(action: str) -> str:
    """The text that Options has for an action."""
    return action.replace("_", " ").capitalize()
