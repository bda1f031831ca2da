"""What the scenes' views share."""

from typing import Any

from mien.arcade import WorldView
from mien_demo.play import Play


class PlayView(WorldView):
    """Lets the command's flags say who plays, and when it ends."""

    def __init__(self, play: Play, **options: Any) -> None:
        super().__init__(play.world, screens=play.screens, **options)
        self.play = play

    def on_tick(self) -> None:
        self.play.tick(super().on_tick)

    def on_update(self, delta_time: float) -> None:
        if self.window.headless:  # no screen sets the pace, so frames would pile up undrawn
            self.window.ctx.finish()
        super().on_update(delta_time)
        if self.play.is_over:
            self.window.close()
