"""Darkness, and the lights in it. They are only picture, and change nothing in the world."""

from dataclasses import dataclass
from typing import ClassVar

from mien.checks import AMOUNT, NUMBER, Rule, check_alone
from mien.scene.checks import COLOR

_FLAG = Rule(lambda value: isinstance(value, bool), "True or False")


@dataclass(slots=True)
class Darkness:
    """A resource: a colour over the map and the sprites, wherever no `Light` falls.

    Texts, bars, menus and sprites that are fixed in the window stay bright.
    """

    __rules__: ClassVar = {"color": COLOR, "alpha": NUMBER}

    color: tuple[int, ...] = (0, 0, 20)
    #: From 0, which is broad day, to 255, which hides all that is not lit.
    alpha: float = 230

    def __post_init__(self) -> None:
        check_alone(self)


@dataclass(slots=True)
class Light:
    """Lights the `Darkness` round its entity's Position, or else an owner's. Lights add up.

    What stops sight casts a shadow, but for the entity's own Solid. A light that is in a wall
    shines from the nearest face.
    """

    __rules__: ClassVar = {"radius": AMOUNT, "color": COLOR, "shadows": _FLAG}

    #: It fades to nothing at this distance.
    radius: float
    #: A darker colour, or one with an alpha, is a dimmer light.
    color: tuple[int, ...] = (255, 255, 255)
    shadows: bool = True

    def __post_init__(self) -> None:
        check_alone(self)
