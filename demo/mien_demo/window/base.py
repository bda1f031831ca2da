"""What the two scenes' views share."""

from typing import Any

import arcade
from pyglet.graphics import Batch

from mien.arcade import WorldView
from mien_demo.art import ART
from mien_demo.session import Session

INK = (14, 17, 26)


class SessionView(WorldView):
    def __init__(self, session: Session, **options: Any) -> None:
        super().__init__(session.world, art=ART, height=720, **options)
        self.session = session
        self._batch = Batch()
        self._texts: dict[str, arcade.Text] = {}

    def on_tick(self) -> None:
        self.session.tick(super().on_tick)

    def on_update(self, delta_time: float) -> None:
        super().on_update(delta_time)
        if self.session.is_over:
            self.window.close()

    def write(self, key: str, text: str, x: float, y: float, size: float, **style: Any) -> None:
        """Set one of the texts that `draw_texts` draws. Only a change costs anything."""
        if key not in self._texts:
            self._texts[key] = arcade.Text(
                text, x, y, font_size=size, font_name="Liberation Sans", batch=self._batch, **style
            )
        label = self._texts[key]
        if label.text != text:
            label.text = text
        if (label.x, label.y) != (int(x), int(y)):
            label.position = int(x), int(y)

    def write_controls(self, text: str) -> None:
        arcade.draw_lbwh_rectangle_filled(0, 0, self.width, 28, (*INK, 215))
        self.write("controls", text, self.width / 2, 9, 11, anchor_x="center")

    def draw_texts(self) -> None:
        self._batch.draw()
