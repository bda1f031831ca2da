"""A state's data is kept for its next visit, unless it is fresh. One object in two states stays."""

from dataclasses import dataclass

from mien import Machine, State, World, fresh


@dataclass
class Ammo:
    rounds: int = 6


@dataclass
class Aim:
    steadiness: int = 0


@dataclass
class Stamina:
    left: int = 100


stamina = Stamina()
shoot = State("shoot", Ammo(), fresh(Aim()), stamina)
run = State("run", stamina)
soldier = Machine("soldier", states=[shoot, run])

world = World(machines=[soldier])
ann = world.spawn(soldier.using(Ammo(rounds=12)))
world.get(ann, Ammo).rounds -= 1
world.get(ann, Aim).steadiness = 9
before = world.get(ann, Stamina)

world.change_state(ann, run)
print("running:", world.has(ann, Ammo), world.parked(ann, shoot, Ammo))
world.change_state(ann, shoot)
print("back:", world.get(ann, Ammo), world.get(ann, Aim), world.get(ann, Stamina) is before)

# Prints:
# running: False Ammo(rounds=11)
# back: Ammo(rounds=11) Aim(steadiness=0) True
