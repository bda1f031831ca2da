"""Components that `mien.arcade` draws and plays. Code decides, and the picture follows.

The frozen ones change by a change of state, or by `world.add`.
"""

import os
from dataclasses import dataclass
from typing import ClassVar

from mien.checks import (
    AMOUNT,
    NUMBER,
    Rule,
    at_least,
    check_alone,
    is_number,
    is_point,
    or_none,
)
from mien.errors import MienError, brief
from mien.scene.checks import check_choice, check_path
from mien.scene.images import tile_frames
from mien.scene.labels import PLACES
from mien.world import Dated

#: The view keeps ticks in 64 bits, and subtracts them.
_TICK = Rule(lambda value: is_number(value) and abs(value) < 2**62, "a tick, such as world.tick")
_EXTENT = Rule(lambda value: is_point(value) and min(value) >= 0, "two numbers, 0 or more")


@dataclass(slots=True)
class Position:
    """Where an entity is. It glides between ticks; to jump, `world.add` a new Position.

    >>> at = Position(100, 50)
    >>> at.y += 10  # up
    >>> at.xy
    (100, 60)
    """

    __rules__: ClassVar = {"x": NUMBER, "y": NUMBER}

    x: float = 0.0
    y: float = 0.0

    @property
    def xy(self) -> tuple[float, float]:
        """Both, as the point that `Space` takes. A `Tween` can change it too."""
        return self.x, self.y

    @xy.setter
    def xy(self, point: tuple[float, float]) -> None:
        self.x, self.y = point


@dataclass(slots=True)
class Angle:
    """Turns the sprite clockwise."""

    degrees: float = 0.0


@dataclass(slots=True)
class Facing:
    """1 draws the sprite as it is, and -1 mirrors it, along with its offset and angle."""

    __rules__: ClassVar = {"direction": NUMBER}

    direction: int = 1


@dataclass(slots=True)
class Heading:
    """Which way it looks in a top-down game, anticlockwise from the right.

    `Clip("walk")` then shows "walk_up", "walk_down", "walk_left" or "walk_right" from its art.
    """

    __rules__: ClassVar = {"degrees": NUMBER}

    degrees: float = 0.0


@dataclass(frozen=True, slots=True)
class Sprite:
    """Draws an entity at its Position, or its owner's. `image` is a file, or a name in `art`.

    >>> world = World()
    >>> hero = world.spawn(Position(100, 50), Sprite("hero.png", layer=1))
    >>> grass = world.spawn(Position(100, 50), Sprite("grass.png"))
    >>> topmost(world, [hero, grass]) == hero
    True
    """

    __files__ = ("image",)

    image: str
    #: One number, or one for the width and one for the height.
    scale: float | tuple[float, float] = 1.0
    #: Higher layers are in front.
    layer: int = 0
    offset: tuple[float, float] = (0.0, 0.0)
    #: Among such sprites of one layer, the one with the lowest Position is in front.
    y_sort: bool = False
    #: A place in the window to draw it at instead, such as "top left". `offset` is then in pixels.
    window: str | None = None

    def __post_init__(self) -> None:
        if self.window is not None:
            check_choice(self, "window", *PLACES)

    def __post_load__(self) -> None:
        self.__post_init__()
        tile_frames(self.image)


@dataclass(frozen=True, slots=True)
class Clip(Dated):
    """Plays the animation of this name from the Sprite's art.

    It starts when its state is entered, or at the tick `since` if that is given.
    """

    __rules__: ClassVar = {"since": or_none(_TICK)}

    name: str
    since: int | None = None

    def __post_init__(self) -> None:
        if self.since is not None:
            check_alone(self)


@dataclass(frozen=True, slots=True)
class Tint:
    """Multiplies the sprite's colours; each part is from 0 to 255."""

    red: int = 255
    green: int = 255
    blue: int = 255
    alpha: int = 255

    def __post_init__(self) -> None:
        red, green, blue, alpha = self.red, self.green, self.blue, self.alpha
        are_whole = type(red) is type(green) is type(blue) is type(alpha) is int
        if are_whole and 0 <= red | green | blue | alpha <= 255:  # quick, for tweens
            return
        for name in ("red", "green", "blue", "alpha"):
            if not isinstance(part := getattr(self, name), int) or not 0 <= part <= 255:
                raise MienError(
                    f"A Tint's parts are whole numbers from 0 to 255, not {name}={brief(part)}. "
                    "From a colour, write Tint(*colour)."
                )


@dataclass(frozen=True, slots=True)
class Sound:
    """Plays once, when its state is entered or it is added to an entity, but not at a load.

    With `loop`, it plays for as long as it is live, also after a load.
    """

    __files__ = ("file",)
    __rules__: ClassVar = {"volume": AMOUNT, "fade": AMOUNT}

    file: str | os.PathLike[str]
    volume: float = 1.0
    loop: bool = False
    #: The seconds that a loop takes to fade in, and out.
    fade: float = 0.5
    #: If False, a loop is an effect, such as an engine. It then follows the volume of effects, and
    #: is silent while its world's time stands still.
    music: bool = True

    def __post_init__(self) -> None:
        check_path(self, "file")
        check_alone(self)


@dataclass(frozen=True, slots=True)
class Focus:
    """The camera follows the oldest entity that has this. A `Camera` resource frames them all."""


@dataclass(slots=True)
class Camera:
    """A resource that says how the view's camera moves. Its position is in `view.camera`."""

    __rules__: ClassVar = {
        "height": or_none(at_least(1)),
        "ease": AMOUNT,
        "dead_zone": _EXTENT,
        "look_ahead": _EXTENT,
        "margin": AMOUNT,
        "nearest": at_least(1),
        "fade": AMOUNT,
    }

    #: How much of the world to show from bottom to top. It shows more to frame every `Focus`.
    height: float | None = None
    #: The seconds that the camera takes to catch up with the Focus.
    ease: float = 0
    #: The width and height in which the Focus can move without moving the camera.
    dead_zone: tuple[float, float] = (0, 0)
    #: How far across, and how far up or down, to look in the way that the Focus last went.
    look_ahead: tuple[float, float] = (0, 0)
    #: The least room round each Focus, when there are several.
    margin: float = 100
    #: The player pans and zooms it, as in a strategy game.
    free: bool = False
    #: The least height that the player can zoom in to.
    nearest: float = 120
    #: The seconds in which the picture fades in from black, after a change of room.
    fade: float = 0

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        check_alone(self)
