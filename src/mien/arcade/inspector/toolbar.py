"""The inspector's pause, step and rewind buttons. `arcade.gui` cannot be imported headless."""

from collections.abc import Callable

import arcade

from mien.arcade.clock import Clock
from mien.arcade.text.batch import TextBatch
from mien.arcade.text.fonts import DEFAULT_FONT
from mien.arcade.text.measuring import measured, style_of

_NAMES = ("Back", "Forward", "Pause", "Step", "Slow")
_PITCH = 88
HEIGHT, WIDTH = 40, _PITCH * len(_NAMES)


class Toolbar:
    def __init__(self, clock: Clock, scrub: Callable[[int], object]) -> None:
        self._clock, self._scrub = clock, scrub
        self._batch = TextBatch()
        self.buttons: dict[str, arcade.Rect] = {}

    def draw(self, area: arcade.Rect) -> None:
        clock, style = self._clock, style_of(DEFAULT_FONT, 11)
        texts = {
            "Pause": "Play" if clock.paused else "Pause",
            "Slow": "Slow" if clock.speed == 1 else "Normal",
        }
        for at, name in enumerate(_NAMES):
            x, y = int(area.x) + (at - len(_NAMES) // 2) * _PITCH, int(area.y)
            self.buttons[name] = arcade.XYWH(x, y, _PITCH - 4, HEIGHT - 10)
            self._batch.add(measured(texts.get(name, name), style), x, y, anchor=(0.5, 0.5))
        for button in self.buttons.values():
            arcade.draw_rect_filled(button, (44, 54, 80, 240))
        self._batch.draw()

    def click(self, x: int, y: int) -> bool:
        name = next((n for n, rect in self.buttons.items() if rect.point_in_rect((x, y))), None)
        clock = self._clock
        if name == "Slow":
            clock.speed = 0.25 if clock.speed == 1 else 1.0
        elif name == "Pause":
            clock.paused = not clock.paused
        elif name == "Step":
            clock.paused = True
            clock.step()
        elif name:
            clock.paused = True
            self._scrub(-1 if name == "Back" else 1)
        return name is not None
