"""The swarm, with a count for each state and what a tick and a draw cost."""

from time import perf_counter

import arcade

from mien.scene import Position
from mien_demo.session import Session
from mien_demo.swarm import COLOURS, census
from mien_demo.window.base import INK, SessionView


class SwarmView(SessionView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, controls={"call": "mouse left"})
        self.background_color = (10, 12, 22)
        self._draw_cost, self._draws = 0.0, 0

    def inspect(self) -> None:
        self.inspector.open(next((entity for entity, _ in self.world.query(Position)), None))

    def on_draw(self) -> None:
        started = perf_counter()
        super().on_draw()
        self._draw_cost = perf_counter() - started

    def draw_hud(self) -> None:
        arcade.draw_lbwh_rectangle_filled(0, 28, self.width, 32, (*INK, 235))
        self._draws += 1
        if self._draws <= 3 or self._draws % 15 == 0:  # so that the figures can be read
            left = self.width / 2 - 390
            for at, (name, count) in enumerate(census(self.world).items()):
                tint = COLOURS[name]
                colour = tint.red + 40, tint.green + 40, tint.blue + 40
                self.write(
                    name,
                    f"{name} {count:,}",
                    left + at * 130,
                    37,
                    13,
                    color=[min(c, 255) for c in colour],
                )
            times = f"tick {self.clock.cost * 1000:.1f} ms    draw {self._draw_cost * 1000:.1f} ms"
            self.write("times", times, left + 540, 37, 13)
        self.write_controls(
            "Move the mouse to scatter them     hold its button to call them     F1  inspect"
        )
        self.draw_texts()
