"""The components and events that more than one part of the game speaks of."""

from dataclasses import dataclass, field

Point = tuple[float, float]
MOONSTONE = "moonstone"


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
