"""Shots, and the states of anything that fires them."""

from dataclasses import dataclass

from mien import Machine, State, Transition, World, despawn
from mien.behaviours import Sight, Target, sees_target
from mien.maths import length
from mien.physics import Area, Body, Entered
from mien.scene import Emitter, Position, Sprite, Tint
from mien_demo.art import sound
from mien_demo.combat import SPARKS, Exposed, Hit, Hurtbox, Prey, strike


@dataclass(frozen=True)
class Volley:
    """One shot for each slope, which is added to that of the line to the prey."""

    speed: float = 260
    slopes: tuple[float, ...] = (0.0,)


def hit_wall(body: Body) -> bool:
    return body.on_wall or body.on_floor or body.on_ceiling


def fire(volley: Volley, at: Position, target: Target, world: World) -> None:
    x, y = target.last_seen or (at.x - 1, at.y)
    for slope in volley.slopes:
        dx, dy = x - at.x, y - at.y + slope * abs(x - at.x)
        scale = volley.speed / (length(dx, dy) or 1)
        body = Body(8, 8, dx * scale, dy * scale)
        world.spawn(Position(at.x, at.y), body, Sprite("shot", layer=4), shot)


trail = Emitter(rate=40, speed=30, seconds=0.3, color=(255, 150, 60))
flying, spent = (
    State("flying", Area(16, 16, Exposed), Hurtbox(), trail),
    State("spent", SPARKS, on_enter=despawn),
)
shot = Machine(
    "shot",
    states=[flying, spent],
    transitions=[
        flying.to(spent).on(Entered).do(strike),
        flying.to(spent).on(Hit),  # the sword can parry it
        flying.to(spent).when(hit_wall),
        flying.to(spent).after(2.5),
    ],
)


def shooting(name: str, pause: float, volley: Volley) -> tuple[State, list[Transition]]:
    """A state that fires again and again at prey that it sees, and its transitions."""
    load = State(f"{name}_load")
    aim = State(f"{name}_aim", Tint(255, 220, 110))
    shoot = State(f"{name}_fire", sound("laser2", 0.15), on_enter=fire)
    transitions = [
        load.to(aim).when(sees_target).after(pause),
        aim.to(shoot).after(0.5),
        shoot.to(load),
    ]
    return State(name, volley, Sight(460, Prey), children=[load, aim, shoot]), transitions


_gun, _gun_transitions = shooting("gun", 1.6, Volley())
shooter = Machine("shooter", states=[_gun], transitions=_gun_transitions)
