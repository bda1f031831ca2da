"""Shots, and the states of anything that fires them."""

import math
from dataclasses import dataclass

from mien import Machine, Query, State, Transition, World, despawn
from mien.scene import Position, Sprite, Tint
from mien_demo.art import sound
from mien_demo.combat import Hitbox
from mien_demo.senses import Senses, is_near
from mien_demo.terrain import is_wall


@dataclass
class Flight:
    vx: float
    vy: float


@dataclass(frozen=True)
class Volley:
    """One shot for each slope, which is added to that of the line to the prey."""

    speed: float = 260
    slopes: tuple[float, ...] = (0.0,)


def hit_wall(at: Position) -> bool:
    return is_wall(at.x, at.y)


def fire(volley: Volley, at: Position, senses: Senses, world: World) -> None:
    for slope in volley.slopes:
        dx, dy = senses.dx, senses.dy + slope * abs(senses.dx)
        scale = volley.speed / (math.sqrt(dx * dx + dy * dy) or 1)
        flight = Flight(dx * scale, dy * scale)
        world.spawn(Position(at.x, at.y), flight, Sprite("shot", layer=4), Hitbox(16, 16), shot)


flying, spent = State("flying"), State("spent", on_enter=despawn)
shot = Machine(
    "shot",
    states=[flying, spent],
    transitions=[flying.to(spent).when(hit_wall), flying.to(spent).after(2.5)],
)


def shooting(name: str, pause: float, volley: Volley) -> tuple[State, list[Transition]]:
    """A state that fires again and again at prey that is near, and its transitions."""
    load = State(f"{name}_load")
    aim = State(f"{name}_aim", Tint(255, 220, 110))
    shoot = State(f"{name}_fire", sound("laser2", 0.15), on_enter=fire)
    transitions = [
        load.to(aim).when(is_near).after(pause),
        aim.to(shoot).after(0.5),
        shoot.to(load),
    ]
    return State(name, volley, children=[load, aim, shoot]), transitions


_gun, _gun_transitions = shooting("gun", 1.6, Volley())
shooter = Machine("shooter", states=[_gun], transitions=_gun_transitions)


def fly(shots: Query[Position, Flight], world: World) -> None:
    for _, at, flight in shots:
        at.x += flight.vx * world.dt
        at.y += flight.vy * world.dt
