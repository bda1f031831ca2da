"""A save has the states, the parked data, the timers and the random state."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import mien
from mien import Machine, State, World


@dataclass
class Route:
    stop: int = 0


patrol, stunned = State("patrol", Route()), State("stunned")
guard = Machine("guard", states=[patrol, stunned], transitions=[stunned.to(patrol).after(1)])

world = World(machines=[guard])
bob = world.spawn(guard)
world.get(bob, Route).stop = 4
world.change_state(bob, stunned)
world.step(24)

later = World(machines=[guard])  # as the game would make it at its next start
with TemporaryDirectory() as folder:
    mien.save(world, Path(folder) / "slot1.json")
    mien.load(later, Path(folder) / "slot1.json")

later.observe(print)
later.step(60)
print(later.get(bob, Route), later.random.random() == world.random.random())

# Prints:
# tick 60: entity 1 guard: stunned -> patrol (after 1s)
# Route(stop=4) True
