"""The swarm, with a count for each state and what a tick and a draw cost."""

from argparse import Namespace
from pathlib import Path
from time import perf_counter

import arcade

from mien import World
from mien.arcade import Sprites
from mien.scene import Text
from mien_demo.art import ART, INK
from mien_demo.swarm import build_swarm, census
from mien_demo.window.base import PlayView

HELP = "Move the mouse to scatter them     hold its button to call them     F1  inspect"


class SwarmView(PlayView):
    def __init__(self, flags: Namespace, folder: Path) -> None:
        super().__init__(
            build_swarm(flags.count), art=ART, controls={"call": "mouse left"}, height=720
        )
        self.background_color = (10, 12, 22)
        self._draw_cost, self._draws = 0.0, 0
        # Timings differ from run to run, so they have a world of their own, which is never saved.
        hud = World()
        hud.spawn(Text(HELP, 12, window="bottom left", offset=(4, -9)))
        figures = hud.spawn(Text("", 13, window="bottom left", offset=(4, 17)))
        self._figures, self._hud = hud.get(figures, Text), Sprites(hud)

    def on_draw(self) -> None:
        started = perf_counter()
        super().on_draw()
        self._draw_cost = perf_counter() - started

    def draw_hud(self) -> None:
        self._draws += 1
        if self._draws <= 3 or self._draws % 15 == 0:  # so that the figures can be read
            counts = [f"{name} {count:,}" for name, count in census(self.world).items()]
            times = f"tick {self.clock.cost * 1000:.1f} ms", f"draw {self._draw_cost * 1000:.1f} ms"
            self._figures.text = "     ".join([*counts, *times])
        arcade.draw_lbwh_rectangle_filled(0, 0, self.width, 60, INK)
        self._hud.draw()
