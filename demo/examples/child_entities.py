"""A state can put components on a child entity, and own entities that go when it ends."""

from dataclasses import dataclass

from mien import Entity, Machine, Owner, State, World, child


@dataclass
class Hitbox:
    reach: int


class Spark:
    pass


def throw_sparks(world: World, entity: Entity) -> None:
    for _ in range(3):
        world.spawn(Spark(), Owner(entity, "attack"))


idle = State("idle")
attack = State("attack", child("sword", Hitbox(40)), on_enter=throw_sparks)
fighter = Machine("fighter", states=[idle, attack], transitions=[attack.to(idle).after(0.25)])

world = World(machines=[fighter])
joan = world.spawn(fighter)
world.change_state(joan, attack)
print(world.query(Hitbox, Owner), len(world.query(Spark)), "sparks")
world.step(15)
print(world.query(Hitbox, Owner), len(world.query(Spark)), "sparks")

# Prints:
# [(2, Hitbox(reach=40), Owner(entity=1, state=None))] 3 sparks
# [] 0 sparks
