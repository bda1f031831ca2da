"""The menu of the games."""

from collections.abc import Callable, Mapping

from mien import World
from mien.arcade import WorldView
from mien.scene import Button, Input, Menu, Text


class ChooserView(WorldView):
    """`labels` are by scene. `start` is called with the one that is chosen."""

    def __init__(self, labels: Mapping[str, str], start: Callable[[str], object]) -> None:
        buttons = [Button(label, name) for name, label in labels.items()]
        world = World(resources=[Input(), Menu(*buttons, Button("Quit", "quit"), title="mien")])
        world.spawn(Text("In any game, F1 opens the inspector.", 13, window="bottom"))
        super().__init__(world, controls={}, inspector=False)
        self.background_color = (28, 33, 54)
        self._start = start

    def on_tick(self) -> None:
        super().on_tick()
        chosen = next(iter(self.world.resource(Input).pressed), None)
        if chosen == "quit":
            self.window.close()
        elif chosen:
            self._start(chosen)
