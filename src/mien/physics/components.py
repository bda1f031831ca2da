"""The components and events of physics."""

from dataclasses import dataclass, field
from typing import ClassVar

from mien import Entity, MienError
from mien.checks import AMOUNT, CLASS, NUMBER, POINT, SIZE, or_none
from mien.errors import brief


@dataclass(slots=True)
class Body:
    """A box that moves, and slides along what stops it. Bodies pass through each other.

    >>> world = World(resources=[Grid(["...", "...", "###"], size=32)])
    >>> hero = world.spawn(Position(48, 80), Body(16, 16), Gravity())
    >>> world.step(60)
    >>> world.get(hero, Body).on_floor, world.get(hero, Position).y
    (True, 40.0)
    """

    __rules__: ClassVar = {
        "width": SIZE,
        "height": SIZE,
        **dict.fromkeys(["vx", "vy", "dx", "dy", "moved_x", "moved_y", "wall"], NUMBER),
    }
    #: Fields that older saves have.
    __dropped__: ClassVar = ("lift",)

    width: float
    height: float
    vx: float = 0.0
    vy: float = 0.0
    on_floor: bool = False
    on_ceiling: bool = False
    #: -1 while a wall on its left is stopping it, and 1 for one on its right.
    wall: int = 0
    #: How far it went to the right in the last tick.
    moved_x: float = field(default=0.0, repr=False)
    #: How far it went up in the last tick.
    moved_y: float = field(default=0.0, repr=False)
    #: What `move` and `drop` have asked for.
    dx: float = field(default=0.0, repr=False)
    dy: float = field(default=0.0, repr=False)
    dropping: bool = field(default=False, repr=False)
    #: While it stands, its height at the last tick, and otherwise 0. It stands from when it lands
    #: with Gravity until it leaves the floor, even in a state with no Gravity.
    stood_height: float = field(default=0.0, repr=False)
    #: The Solid that is squeezing it, and the normal of the side that does.
    pinned: tuple[Entity, float, float] | None = field(default=None, repr=False)
    #: The box that walls last had room for: its size, and how far its centre is above the Position.
    fit_width: float = field(default=0.0, repr=False)
    fit_height: float = field(default=0.0, repr=False)
    fit_up: float = field(default=0.0, repr=False)
    #: For a Solid: where it was left at the last tick, and whether a Tween was moving it.
    left_at: tuple[float, float, bool] | None = field(default=None, repr=False)
    #: The last tick when it was steered, and at what velocity, which the next `Steer` starts from.
    steered: tuple[int, float, float] | None = field(default=None, repr=False)

    @property
    def on_wall(self) -> bool:
        """Whether `wall` is either side."""
        return self.wall != 0

    def move(self, dx: float, dy: float) -> None:
        """Move this far in this tick, as well as by `vx` and `vy`. Call it each tick to walk."""
        try:
            self.dx, self.dy = self.dx + dx, self.dy + dy
        except OverflowError:
            raise MienError(f"Body.move takes finite numbers, not {brief((dx, dy))}.") from None

    def drop(self) -> None:
        """Pass through one-way platforms in this tick."""
        self.dropping = True


@dataclass(slots=True)
class Gravity:
    """Pulls a Body down, by this much speed a second, until it falls at `max_fall`."""

    __rules__: ClassVar = {"pull": NUMBER, "max_fall": or_none(AMOUNT)}

    pull: float = 2000
    max_fall: float | None = None


@dataclass(slots=True)
class Friction:
    """Slows a Body's velocity, as after a knock-back. With Gravity, it leaves `vy` alone."""

    __rules__: ClassVar = {"rate": AMOUNT}

    #: In 1 / `rate` seconds, the speed falls to about a third.
    rate: float = 10


@dataclass(frozen=True, slots=True)
class Solid:
    """Makes a Body block other bodies, sight and paths. As it moves, it pushes and carries them.

    Nothing stops a Solid, unless it has Gravity, which makes it a crate. With `one_way`, it is
    only something to land on.

    >>> world = World()
    >>> door = world.spawn(Position(100, 0), Body(20, 80), Solid())
    >>> ball = world.spawn(Position(0, 0), Body(20, 20, vx=300))
    >>> world.step(60)
    >>> world.get(ball, Position).x
    80.0
    """

    one_way: bool = False


@dataclass(slots=True)
class Area:
    """A box that notices the others that have a component of the class `senses`.

    With `senses=None`, it is only a shape for other areas to notice, as a hurtbox is.

    >>> armed, sprung = State("armed", Area(32, 32)), State("sprung")
    >>> trap = Machine("trap", states=[armed, sprung], transitions=[armed.to(sprung).on(Entered)])
    >>> world = World(machines=[trap])
    >>> snare = world.spawn(Position(100, 0), trap)
    >>> mouse = world.spawn(Position(0, 0), Body(8, 8, vx=100))
    >>> world.step(60)
    >>> world.states(snare)
    ['sprung']
    """

    __rules__: ClassVar = {"width": SIZE, "height": SIZE, "senses": or_none(CLASS), "offset": POINT}

    width: float
    height: float
    senses: type | None = Body
    #: From the entity's Position. It turns with a Heading, or else mirrors with a Facing.
    offset: tuple[float, float] = (0.0, 0.0)
    #: The entities that are in it now, in order of id.
    inside: list[Entity] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Entered:
    """The event that something has come into an Area."""

    other: Entity


@dataclass(frozen=True, slots=True)
class Exited:
    """The event that something has left an Area, or is no longer sensed. It may be gone."""

    other: Entity


@dataclass(frozen=True, slots=True)
class Squeezed:
    """The event that a Solid is pushing this body into a wall. It comes at each such tick."""

    by: Entity
