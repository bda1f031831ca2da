"""The components and events that more than one part of the game speaks of."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mien.scene import Button

Point = tuple[float, float]
MOONSTONE, ANTIDOTE, CLOAK = "moonstone", "antidote", "grey cloak"


class Ware(NamedTuple):
    price: int
    use: str


WARES = {
    ANTIDOTE: Ware(2, "toadstools do you no harm"),
    CLOAK: Ware(4, "guards are slow to give chase"),
}


@dataclass
class Buy:
    """The event that the hero has picked one of the wares."""

    ware: str


class Hero:
    """The thief."""


class Catchable:
    """What a guard's hands sense. The hero lacks it in a cutscene, and just after a door."""


class Exposed:
    """What a guard's eyes sense. The hero lacks it in a bush too."""


class Guard:
    """Hears noises, and breathes smoke."""


class Cover:
    """Something to hide in."""


class Cutscene:
    """A resource while the story has the stage."""


@dataclass
class Bag:
    """A resource: what the thief has to show for the night."""

    gold: int = 0
    items: list[str] = field(default_factory=list)
    captures: int = 0

    @property
    def listed(self) -> str:
        return "Bag: " + (", ".join(self.items) or "empty")

    @property
    def wares(self) -> list[Button]:
        """The rows of Wren's shop: whatever is not in the bag yet."""
        return [
            Button(f"The {name}, {price} gold: {use}", Buy(name), enabled=price <= self.gold)
            for name, (price, use) in WARES.items()
            if name not in self.items
        ]


@dataclass
class Entrance:
    """A resource: where the hero came into this room, and is thrown back to when caught."""

    at: Point


@dataclass
class Noise:
    """The event that sends a guard to look at a place."""

    at: Point


class Caught:
    """The event that a guard has laid hands on the hero."""


class Choked:
    """The event that a guard has breathed smoke."""


class Escaped:
    """The event that the moonstone has left the grounds."""
