"""The colours, lettering and sounds that the whole game shares."""

from functools import partial
from pathlib import Path

from mien import World
from mien.scene import Lifetime, Position, Sound, Text, Tint, Tween

ASSETS = Path(__file__).parent / "assets"
GOLD, PALE, DIM = (254, 231, 97), (232, 236, 248), (139, 155, 180)
RED, GREEN, CYAN = (240, 70, 70), (170, 235, 90), (127, 240, 245)
NIGHT = (16, 13, 30)
PANEL = (*NIGHT, 215)

label = partial(Text, bold=True)


def sound(name: str, volume: float = 0.4) -> Sound:
    return Sound(f":resources:sounds/{name}.wav", volume)


def toast(world: World, at: Position, words: str, color: tuple[int, ...] = PALE) -> None:
    """Float a few words up from a place."""
    fade = Tween(Tint, "alpha", to=0, seconds=1.5, ease="in_quart")
    rise = Tween(Position, "y", by=10, seconds=1.5, ease="out_quad", also=fade)
    world.spawn(Position(at.x, at.y + 12), label(words, 18, color), Tint(), rise, Lifetime(1.5))
