"""The player."""

from dataclasses import dataclass

from mien import ANY, Entity, Machine, Query, State, World, child, fresh
from mien.scene import Angle, Clip, Facing, Focus, Input, MapObject, Position, Sprite, Tint
from mien_demo.art import sound
from mien_demo.combat import (
    Health,
    Hit,
    Hitbox,
    Struck,
    knock_back,
    make_grace,
    out_of_health,
    wound,
)
from mien_demo.moves import Leap, take_off
from mien_demo.physics import Body, Carried, Gravity, in_air, on_ground
from mien_demo.senses import Prey


@dataclass
class Steer:
    """Left and right move it at this speed."""

    speed: float


@dataclass(frozen=True)
class Rising:
    """Letting go of jump cuts the climb short."""


@dataclass
class Stamina:
    dashes: int = 1


@dataclass
class Purse:
    coins: int = 0


@dataclass(frozen=True)
class Fallen:
    pass


def moves(keys: Input) -> bool:
    return keys.axis("left", "right") != 0


def rests(keys: Input) -> bool:
    return not moves(keys)


def wants_jump(keys: Input) -> bool:
    return keys.buffered("jump")


def wants_attack(keys: Input) -> bool:
    return keys.buffered("attack")


def wants_dash(keys: Input, stamina: Stamina) -> bool:
    return keys.buffered("dash") and stamina.dashes > 0


def past_the_top(body: Body) -> bool:
    return body.vy <= 0


def start_jump(keys: Input, body: Body) -> None:
    keys.take("jump")
    body.vy, body.airtime = 900.0, 1


def start_dash(keys: Input, stamina: Stamina, leap: Leap, body: Body) -> None:
    keys.take("dash")
    stamina.dashes -= 1
    take_off(leap, body)


def start_attack(keys: Input) -> None:
    keys.take("attack")


def catch_breath(stamina: Stamina) -> None:
    stamina.dashes = 1


def flinch(body: Body) -> None:
    body.vy = 480.0


def draw_sword(at: Position, world: World, entity: Entity) -> None:
    world.add(world.child(entity, "sword"), Position(at.x + 30, at.y))


def in_hand(angle: float, ahead: float, above: float) -> list[object]:
    return [child("sword", Angle(angle)), child("sword", Carried(ahead, above))]


gravity = Gravity()
idle = State("idle", Clip("idle"))
walk = State("walk", Clip("walk"), Steer(230))
run = State("run", Clip("run"), Steer(330))
ground = State("ground", gravity, children=[idle, walk, run], on_enter=catch_breath)
jump = State("jump", Clip("jump"), Rising(), sound("jump1"), on_enter=start_jump)
fall = State("fall", Clip("fall"))
air = State("air", gravity, Steer(300), children=[jump, fall])
dash = State(
    "dash",
    Clip("strike"),
    Leap(0, 900),
    Tint(170, 220, 255),
    sound("phaseJump1"),
    on_enter=start_dash,
)
attack = State(
    "attack",
    gravity,
    Clip("strike"),
    Steer(90),
    sound("hit5"),
    *in_hand(90, 52, -8),
    child("sword", Hitbox(76, 76, side="player")),
    child("sword", fresh(Struck())),
    on_enter=start_attack,
)
settle = State("settle")  # a pass-through that picks ground or air
able = State("able", children=[ground, air, dash, attack, settle])
hurt = State("hurt", gravity, Clip("fall"), sound("hurt3"), on_enter=flinch)
alive = State(
    "alive",
    Prey(),
    *(child("sword", part) for part in (Position(), Facing(), Sprite("sword", layer=3))),
    *in_hand(25, 30, 4),
    children=[able, hurt],
    on_enter=draw_sword,
)
dead = State("dead", gravity, Fallen(), Clip("fall"), Angle(-90), sound("lose1"))

player = Machine(
    "player",
    states=[alive, dead],
    transitions=[
        ANY.to(dead).when(out_of_health),
        able.to(hurt).on(Hit).do(wound, knock_back),
        hurt.to(settle).after(0.25),
        idle.to(walk).when(moves),
        walk.to(idle).when(rests),
        walk.to(run).after(0.5),
        run.to(idle).when(rests),
        ground.to(jump).when(wants_jump),
        ground.to(attack).when(wants_attack).after(0.08),
        ground.to(dash).when(wants_dash).after(0.2),
        ground.to(fall).when(in_air).held(0.1),  # a moment in which a late jump still counts
        jump.to(fall).when(past_the_top),
        fall.to(ground).when(on_ground),
        air.to(attack).when(wants_attack),
        air.to(dash).when(wants_dash),
        dash.to(settle).after(0.2),
        attack.to(settle).after(0.22),
        settle.to(ground).when(on_ground),
        settle.to(fall),
    ],
)
grace = make_grace("grace", "player", 1.3, Tint(255, 170, 170, 170))


def steer(steered: Query[Body, Facing, Steer], keys: Input) -> None:
    if direction := keys.axis("left", "right"):
        for _, body, facing, pace in steered:
            facing.direction, body.vx = round(direction), direction * pace.speed


def cut_jump(jumpers: Query[Body, Rising], keys: Input) -> None:
    for _, body, _ in jumpers:
        if "jump" not in keys.held:
            body.vy *= 0.8


def make_player(at: MapObject) -> list[object]:
    look = Sprite("player", 0.75, layer=2, offset=(0, 12))
    state = [Body(36, 72), Health(6, 6), Stamina(), Purse()]
    return [Position(at.x, at.y), Facing(), look, Focus(), *state, player, grace]
