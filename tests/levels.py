"""Small worlds with physics, for the tests of physics and behaviours."""

from dataclasses import dataclass, field

from mien import Machine, State, World, behaviours, physics
from mien.physics import Body, Entered, Exited, Gravity, Grid, Squeezed
from mien.scene import Input, Position

SYSTEMS = [*behaviours.systems, *physics.systems]


class Player:
    pass


@dataclass
class Heard:
    events: list = field(default_factory=list)


def note(event: Entered | Exited | Squeezed, heard: Heard):
    heard.events.append(event)


_listening = State("listening")
listener = Machine(
    "listener",
    states=[_listening],
    transitions=[_listening.on(kind).do(note) for kind in (Entered, Exited, Squeezed)],
)


def level(rows=None, machines=(), **options):
    grid = [] if rows is None else [rows if isinstance(rows, Grid) else Grid(rows)]
    resources, machines = [*grid, Input()], [listener, *machines]
    return World(systems=SYSTEMS, resources=resources, machines=machines, types=[Player], **options)


def box(world, x, y, *more, size=(24, 24), **speeds):
    """Its entity, Position and Body."""
    at, body = Position(x, y), Body(*size, **speeds)
    return world.spawn(at, body, *more), at, body


def faller(world, x, y, *more, **options):
    return box(world, x, y, Gravity(), *more, **options)


def heard(world, entity):
    return world.get(entity, Heard).events
