"""Doing two things at once: as regions of one machine, or as machines combined at spawn."""

from dataclasses import dataclass

from mien import ANY, Machine, State, World


@dataclass
class Clip:
    name: str


class Hit:
    pass


def shooter(pause: float) -> Machine:
    """A function is how to reuse a behaviour with other values."""
    walk, stand = State("walk", Clip("walk")), State("stand", Clip("stand"))
    load, fire = State("load"), State("fire")
    legs, gun = State("legs", children=[walk, stand]), State("gun", children=[load, fire])
    return Machine(
        f"shooter every {pause}s",
        states=[State("active", parallel=True, children=[legs, gun])],
        transitions=[walk.to(stand).after(2), load.to(fire).after(pause), fire.to(load).after(0.5)],
    )


well, hurt = State("well"), State("hurt", Clip("flinch"))
mortal = Machine(
    "mortal", states=[well, hurt], transitions=[ANY.to(hurt).on(Hit), hurt.to(well).after(1)]
)
quick = shooter(pause=1)

world = World(machines=[quick, mortal])
robot = world.spawn(quick, mortal)  # the later machine's Clip covers the earlier one's
world.step(70)
world.send(robot, Hit())
print(world.states(robot), world.get(robot, Clip))
world.step(60)
print(world.states(robot), world.get(robot, Clip))

# Prints:
# ['walk', 'fire', 'hurt'] Clip(name='flinch')
# ['stand', 'load', 'well'] Clip(name='stand')
