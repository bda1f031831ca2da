"""The language that a world's texts are drawn in. It belongs to the view, and is in no save."""

from collections.abc import Callable

from mien.world import Derived, World


class Words(Derived):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        #: Takes a text as the game wrote it, before its fields are filled in.
        self.translate: Callable[[str], str] = str
