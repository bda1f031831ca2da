"""The player."""

from dataclasses import dataclass

from mien import ANY, Machine, State, child
from mien.behaviours import Jump, Steer, stands, steers
from mien.physics import Area, Body, Entered, Friction, Gravity, in_air, on_floor
from mien.scene import (
    Angle,
    Bar,
    Clip,
    Emitter,
    Facing,
    Flash,
    Focus,
    Input,
    MapObject,
    Position,
    Shake,
    Sprite,
    Text,
    Tint,
)
from mien_demo.art import sound
from mien_demo.combat import (
    Exposed,
    Health,
    Hit,
    Hurtbox,
    Leap,
    Prey,
    knock_back,
    make_grace,
    out_of_health,
    strike,
    take_off,
    wound,
)


@dataclass
class Stamina:
    dashes: int = 1


@dataclass
class Purse:
    coins: int = 0


@dataclass(frozen=True)
class Fallen:
    pass


def rises(body: Body) -> bool:
    return body.vy > 0


def past_the_top(body: Body) -> bool:
    return body.vy <= 0


def wants_attack(keys: Input) -> bool:
    return keys.buffered("attack")


def wants_dash(keys: Input, stamina: Stamina) -> bool:
    return keys.buffered("dash") and stamina.dashes > 0


def start_dash(keys: Input, stamina: Stamina, leap: Leap, body: Body, facing: Facing) -> None:
    keys.take("dash")
    stamina.dashes -= 1
    take_off(leap, body, facing)


def start_attack(keys: Input) -> None:
    keys.take("attack")


def catch_breath(stamina: Stamina) -> None:
    stamina.dashes = 1


def flinch(body: Body) -> None:
    body.vy = 480.0


def sword(angle: float, offset: tuple[float, float]) -> list[object]:
    return [child("sword", Angle(angle)), child("sword", Sprite("sword", layer=3, offset=offset))]


def dust(count: int, rate: float = 0) -> Emitter:
    return Emitter(count, rate, 90, 0.4, 9, 120, 110, color=(240, 230, 205), offset=(0, -34))


_status = (
    Bar(
        "points", "most", shows=Health, window="top left", width=200, height=18, color=(235, 70, 85)
    ),
    Text(
        "Coins {coins}",
        17,
        (255, 215, 80),
        shows=Purse,
        window="top left",
        offset=(7, -30),
        bold=True,
        background=(14, 17, 26, 200),
    ),
)
HUD = [child("status", label) for label in _status]  # on her, they would fade with her Tint
weight, jumping = (Gravity(2400, max_fall=1100), Friction()), Jump(900)

idle = State("idle", Clip("idle"))
walk = State("walk", Clip("walk"))
run = State("run", Clip("run"), Steer(330), dust(0, rate=20))
ground = State(
    "ground",
    *weight,
    Steer(230),
    jumping,
    child("feet", dust(8)),
    children=[idle, walk, run],
    on_enter=catch_breath,
)
jump = State("jump", Clip("jump"), sound("jump1"))
fall = State("fall", Clip("fall"))
air = State("air", *weight, Steer(300), jumping, children=[jump, fall])
streak = Emitter(rate=200, speed=40, seconds=0.3, size=14, color=(170, 220, 255))
dash = State("dash", Clip("strike"), Leap(0, 900), streak, sound("phaseJump1"), on_enter=start_dash)
attack = State(
    "attack",
    *weight,
    Clip("strike"),
    Steer(90),
    sound("hit5"),
    *sword(90, (52, -8)),
    child("sword", Area(76, 76, Hurtbox, offset=(52, -8))),
    on_enter=start_attack,
)
settle = State("settle")  # a pass-through that picks ground or air
able = State("able", children=[ground, air, dash, attack, settle])
red_window = child("window", Flash((255, 30, 30), seconds=0.25, alpha=90, window=True))
hurt = State(
    "hurt", *weight, Clip("fall"), Flash(), Shake(12), red_window, sound("hurt3"), on_enter=flinch
)
alive = State("alive", Prey(), *HUD, *sword(25, (30, 4)), children=[able, hurt])
dead = State("dead", *weight, *HUD, Fallen(), Clip("fall"), Angle(-90), Shake(20), sound("lose1"))

player = Machine(
    "player",
    states=[alive, dead],
    transitions=[
        ANY.to(dead).when(out_of_health),
        able.to(hurt).on(Hit).do(wound, knock_back),
        hurt.to(settle).after(0.25),
        idle.to(walk).when(steers),
        walk.to(idle).when(stands),
        walk.to(run).after(0.5),
        run.to(idle).when(stands),
        ground.to(jump).when(rises),
        ground.to(fall).when(in_air),
        ground.to(attack).when(wants_attack).after(0.08),
        ground.to(dash).when(wants_dash).after(0.2),
        jump.to(fall).when(past_the_top),
        fall.to(jump).when(rises),
        fall.to(ground).when(on_floor),
        air.to(attack).when(wants_attack),
        air.to(dash).when(wants_dash),
        attack.on(Entered).do(strike),
        dash.to(settle).after(0.2),
        attack.to(settle).after(0.22),
        settle.to(ground).when(on_floor),
        settle.to(fall),
    ],
)
grace = make_grace("grace", 1.3, [Exposed()], [Tint(255, 170, 170, 170)])


def make_player(at: MapObject) -> list[object]:
    look = Sprite("player", 0.75, layer=2, offset=(0, 12))
    state = [Body(36, 72), Health(6, 6), Stamina(), Purse()]
    return [Position(at.x, at.y), Facing(), look, Focus(), *state, player, grace]
