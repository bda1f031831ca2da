"""A parent's components and transitions hold for all its children, and `resume()` goes back."""

from dataclasses import dataclass

from mien import Machine, State, World


class Hurtbox:
    pass


@dataclass
class Hit:
    damage: int


@dataclass
class Health:
    points: int


def wound(hit: Hit, health: Health) -> None:
    health.points -= hit.damage


rest, swing, hurt = State("rest"), State("swing"), State("hurt")
vulnerable = State("vulnerable", Hurtbox(), children=[rest, swing])
knight = Machine(
    "knight",
    states=[vulnerable, hurt],
    transitions=[
        rest.to(swing).after(1),
        swing.to(rest).after(0.5),
        vulnerable.to(hurt).on(Hit).do(wound),
        hurt.to(vulnerable.resume()).after(1),
    ],
)

world = World(machines=[knight])
kay = world.spawn(Health(3), knight)
world.observe(print)
world.step(84)  # 0.4 s into the swing
world.send(kay, Hit(1))
print(world.get(kay, Health), "with a hurtbox:", world.has(kay, Hurtbox))
world.step(70)

# Prints:
# tick 60: entity 1 knight: rest -> swing (after 1s)
# tick 84: entity 1 knight: swing -> hurt (on Hit)
# Health(points=2) with a hurtbox: False
# tick 144: entity 1 knight: hurt -> swing (after 1s)
# tick 150: entity 1 knight: swing -> rest (after 0.5s)
