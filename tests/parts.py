"""Components, events and shortcuts that many tests use."""

from dataclasses import dataclass, field

from mien import Machine, World


@dataclass
class Position:
    x: float = 0
    y: float = 0


@dataclass
class Walk:
    speed: float = 60


@dataclass
class Route:
    stops: list = field(default_factory=list)
    index: int = 0


@dataclass
class Swing:
    frames: int = 0


@dataclass
class Cone:
    reach: int = 100


@dataclass(frozen=True)
class Clip:
    name: str


@dataclass
class Health:
    points: int = 3


@dataclass
class Senses:
    near: bool = False


@dataclass
class Hit:
    damage: int = 1


class Go:
    pass


class Back:
    pass


def near(senses: Senses) -> bool:
    return senses.near


def far(senses: Senses) -> bool:
    return not senses.near


def always() -> bool:
    return True


def start(states, transitions=(), *components, **options):
    """A world with one entity in a machine of these states."""
    machine = Machine("m", states=states, transitions=transitions)
    world = World(machines=[machine], **options)
    return world, world.spawn(*components, machine)


def logged(log, name):
    """Hooks for a State that write to `log`."""
    return {
        "on_enter": lambda: log.append(f"+{name}"),
        "on_exit": lambda: log.append(f"-{name}"),
    }


def ticks_until(world, entity, state, limit=1000):
    for tick in range(1, limit):
        world.step()
        if world.is_in(entity, state):
            return tick
    return None
