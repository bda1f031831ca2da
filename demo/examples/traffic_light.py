"""The smallest machine: three states, a component in each, and timers."""

from dataclasses import dataclass

from mien import Machine, State, World


@dataclass
class Lamp:
    colour: str


stop = State("stop", Lamp("red"))
go = State("go", Lamp("green"))
slow = State("slow", Lamp("amber"))
light = Machine(
    "light",
    states=[stop, go, slow],
    transitions=[stop.to(go).after(3), go.to(slow).after(2), slow.to(stop).after(1)],
)

world = World(machines=[light])
crossing = world.spawn(light)
for _ in range(7):
    print(world.get(crossing, Lamp).colour, end=" ")
    world.step(60)

# Prints:
# red red red green green amber red
