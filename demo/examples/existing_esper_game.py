"""Adding mien to an esper game: its entities and processors stay as they are."""

from dataclasses import dataclass

import esper

from mien import Machine, State, World


@dataclass
class Position:
    x: float = 0


@dataclass
class Velocity:
    x: float


class Movement(esper.Processor):
    def process(self, dt: float) -> None:
        for _, (position, velocity) in esper.get_components(Position, Velocity):
            position.x += velocity.x * dt


cloud = esper.create_entity(Position(), Velocity(10))

# From here on it is new. `world.step()` takes the place of `esper.process(dt)`.
drive, wait = State("drive", Velocity(100)), State("wait")
bus = Machine("bus", states=[drive, wait], transitions=[drive.to(wait).after(1)])
world = World(machines=[bus], systems=[Movement()], adopt=True)
world.spawn(Position(), bus)
world.step(120)
print([(entity, round(position.x)) for entity, position in sorted(esper.get_component(Position))])

# Prints:
# [(1, 20), (2, 100)]
