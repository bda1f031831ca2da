"""Systems ask for components, so each sees only the guards that are in its state."""

from dataclasses import dataclass

from mien import Machine, Query, State, World


@dataclass
class Senses:
    distance: float


@dataclass
class Route:
    steps: int = 0


@dataclass
class Pursuit:
    speed: float = 2


def spots(senses: Senses) -> bool:
    return senses.distance < 100


def loses(senses: Senses) -> bool:
    return senses.distance > 150  # the gap between 100 and 150 stops flicker


def in_reach(senses: Senses) -> bool:
    return senses.distance < 10


def follow_route(walkers: Query[Route]) -> None:
    for _, route in walkers:
        route.steps += 1


def pursue(chasers: Query[Senses, Pursuit]) -> None:
    for _, senses, pursuit in chasers:
        senses.distance -= pursuit.speed


patrol, chase, attack = State("patrol", Route()), State("chase", Pursuit()), State("attack")
guard = Machine(
    "guard",
    states=[patrol, chase, attack],
    transitions=[
        patrol.to(chase).when(spots),
        chase.to(attack).when(in_reach),
        chase.to(patrol).when(loses),
        attack.to(chase).after(0.5),
    ],
)

world = World(machines=[guard], systems=[follow_route, pursue])
bob = world.spawn(Senses(distance=500), guard)
world.observe(print)
for distance in (500, 90, 500):  # the player comes close, then runs
    world.get(bob, Senses).distance = distance
    world.step(60)
print(world.get(bob, Route))

# Prints:
# tick 61: entity 1 guard: patrol -> chase (when spots)
# tick 102: entity 1 guard: chase -> attack (when in_reach)
# tick 132: entity 1 guard: attack -> chase (after 0.5s)
# tick 133: entity 1 guard: chase -> patrol (when loses)
# Route(steps=108)
