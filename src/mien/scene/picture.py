"""Components that `mien.arcade` draws and plays. Code decides, and the picture follows.

The frozen ones change by a change of state, or by `world.add`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mien.errors import MienError


@dataclass(slots=True)
class Position:
    """Where an entity is. It glides between ticks; to jump, `world.add` a new Position."""

    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Angle:
    """Turns the sprite clockwise."""

    degrees: float = 0.0


@dataclass(slots=True)
class Facing:
    """1 draws the sprite as it is, and -1 mirrors it, along with its offset and angle."""

    direction: int = 1


@dataclass(frozen=True, slots=True)
class Sprite:
    """Draws an entity that has a Position. `image` is a file, or a name in the view's `art`."""

    image: str
    scale: float = 1.0
    #: Higher layers are in front.
    layer: int = 0
    offset: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Clip:
    """Plays one of the Sprite's animations, from the tick `since` or else its state's entry."""

    name: str
    since: int | None = None


@dataclass(frozen=True, slots=True)
class Tint:
    """Multiplies the sprite's colours; each part is from 0 to 255."""

    red: int = 255
    green: int = 255
    blue: int = 255
    alpha: int = 255

    def __post_init__(self) -> None:
        for part in (self.red, self.green, self.blue, self.alpha):
            if not isinstance(part, int) or not 0 <= part <= 255:
                raise MienError(
                    f"A Tint's parts are whole numbers from 0 to 255, not {part!r}. "
                    "From a colour, write Tint(*colour)."
                )


@dataclass(frozen=True, slots=True)
class Sound:
    """Plays once, when its state is entered or it is added to an entity. A load plays nothing."""

    file: str
    volume: float = 1.0


@dataclass(frozen=True, slots=True)
class Focus:
    """The camera follows the entity that has this."""


@dataclass(frozen=True, slots=True)
class Frames:
    """An animation in a view's `art`. One that does not loop stays on its last image."""

    images: Sequence[str]
    fps: float = 10
    loop: bool = True
    #: For images that look left, so that `Facing(1)` is to the right.
    mirrored: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.images, str) or not self.images:
            raise MienError(f"Frames takes a list of image files, not {self.images!r}.")

    def at(self, seconds: float) -> str:
        """The image to show this long after the start."""
        index = int(max(seconds, 0) * self.fps + 1e-6)
        last = len(self.images) - 1
        return self.images[index % (last + 1) if self.loop else min(index, last)]
