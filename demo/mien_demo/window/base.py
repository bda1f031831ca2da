"""What the scenes' views share."""

from functools import cached_property

from mien import World, child
from mien.arcade import WorldView
from mien.scene import Text
from mien_demo.play import Play


class PlayView(WorldView):
    """Lets the command's flags say who plays, and when it ends."""

    @cached_property
    def play(self) -> Play:
        return Play(self.world)

    def on_tick(self) -> None:
        play = self.play
        if play.is_over:
            return
        if play.bot or play.replay:
            play.tick()
            if self.screens:
                self.screens.step()
        else:
            super().on_tick()
            play.ticks += 1

    def on_update(self, delta_time: float) -> None:
        if self.window.headless:  # no screen sets the pace, so frames would pile up undrawn
            self.window.ctx.finish()
        super().on_update(delta_time)
        if self.play.is_over:
            self.window.close()


def line(
    words: str, size: int, color: tuple[int, ...], y: int, shows: type | None = None
) -> object:
    """For a cover or an ending: a line of text, `y` above the middle of the window."""
    text = Text(words, size, color, shows=shows, window="center", offset=(0, y), bold=True)
    return child(f"at {y}", text)


def time_played(world: World) -> str:
    minutes, seconds = divmod(int(world.tick * world.dt), 60)
    return f"{minutes}:{seconds:02}"
