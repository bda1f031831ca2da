"""Effects that are only picture. They need no system, and change nothing in the world.

Each begins when it is spawned or added, or when the state that declares it is entered.
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from mien.checks import AMOUNT, COUNT, NUMBER, POINT, Rule, check_alone, or_none
from mien.errors import MienError
from mien.scene.checks import COLOR
from mien.scene.images import tile_frames
from mien.world import Timed

MAX_PARTICLES = 100_000
#: TOML has no None, so `inf` too means that it goes on.
_SECONDS = or_none(Rule(lambda value: AMOUNT.allows(value) or value == math.inf, AMOUNT.words))


@dataclass(frozen=True, slots=True)
class Flash(Timed):
    """A solid colour over the sprite, which fades out. With `seconds=None` it stays.

    If the entity has no sprite, it covers the entity's Text and Bar. A child entity that has none
    of these flashes its owner. If neither the entity nor an owner has a Sprite or a Position, it
    covers the window.
    """

    __rules__: ClassVar = {"color": COLOR, "seconds": _SECONDS, "alpha": NUMBER}

    color: tuple[int, ...] = (255, 255, 255)
    seconds: float | None = 0.15
    #: From 0, which shows nothing, to 255.
    alpha: float = 255
    _: KW_ONLY
    #: It covers the whole window, whatever entity it is on.
    window: bool = False

    def __post_init__(self) -> None:
        check_alone(self)


@dataclass(frozen=True, slots=True)
class Shake(Timed):
    """Shakes the camera by up to `strength`, less and less. With `seconds=None` it goes on."""

    __rules__: ClassVar = {"strength": NUMBER, "seconds": _SECONDS}

    strength: float = 8
    seconds: float | None = 0.3

    def __post_init__(self) -> None:
        check_alone(self)


@dataclass(frozen=True, slots=True)
class Emitter(Timed):
    """Throws particles from the entity's Position: `count` at once, and then `rate` a second.

    With neither, it throws 16 at once. Particles fade out, and outlast the emitter.
    """

    __files__ = ("image",)
    __rules__: ClassVar = {
        "count": or_none(COUNT),
        "rate": AMOUNT,
        "seconds": AMOUNT,
        **dict.fromkeys(["speed", "size", "direction", "spread", "gravity"], NUMBER),
        "color": COLOR,
        "offset": POINT,
    }

    count: int | None = None
    rate: float = 0
    #: Each particle gets from half to all of this speed, and of `seconds` and `size` too.
    speed: float = 150
    seconds: float = 0.5
    size: float = 6
    #: Degrees anticlockwise from the right.
    direction: float = 90
    #: The angle of the fan that the particles fly in, in degrees. 360 is all round.
    spread: float = 360
    #: The speed that a particle gains downwards in a second.
    gravity: float = 0
    color: tuple[int, ...] = (255, 255, 255)
    #: A file, or a name in the view's art. With None, particles are squares.
    image: str | None = None
    #: From the entity's Position. It and `direction` turn with a Heading, or mirror with a Facing.
    offset: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        check_alone(self)
        if self.rate * self.seconds > MAX_PARTICLES - self.burst:
            raise MienError(
                f"An Emitter can have at most {MAX_PARTICLES:,} particles at a time. "
                "Lower its count, rate or seconds."
            )

    def __post_load__(self) -> None:
        tile_frames(self.image)

    @property
    def burst(self) -> int:
        """How many it throws at once."""
        return (0 if self.rate else 16) if self.count is None else self.count
