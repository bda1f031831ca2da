"""The boss: it moves and shoots at once, turns furious at half health, and resumes after a stun."""

from dataclasses import dataclass

from mien import ANY, Machine, State, World, child, despawn
from mien.behaviours import Chase, Sight, Target, sees_target
from mien.physics import Area, Body, Entered, Friction, Gravity, on_floor
from mien.scene import (
    Angle,
    Bar,
    Clip,
    Emitter,
    Facing,
    Flash,
    MapObject,
    Position,
    Shake,
    Sprite,
    Tint,
)
from mien_demo.art import sound
from mien_demo.combat import (
    PUFF,
    SPARKS,
    Exposed,
    Health,
    Hit,
    Leap,
    Prey,
    face_prey,
    make_grace,
    out_of_health,
    strike,
    take_off,
    wound,
)
from mien_demo.pickups import Gem, Pickup
from mien_demo.shots import Volley, shooting


@dataclass(frozen=True)
class Menace:
    """Marks it once it has woken."""


def is_half_beaten(health: Health) -> bool:
    return health.points <= health.most / 2


def staggers(hit: Hit, health: Health) -> bool:
    return (health.points - hit.damage) % 3 == 0


def drop_gem(at: Position, world: World) -> None:
    world.spawn(Position(at.x, at.y), Sprite("gem", 0.9), Pickup(), Gem())


stalk = State("stalk", Clip("walk"), Chase(80))
crouch = State("crouch", Clip("idle"), Angle(-10), on_exit=face_prey)
pounce = State(
    "pounce", Clip("jump"), Leap(950, 300), Friction(0), Area(70, 120, Exposed), on_enter=take_off
)
rubble = Emitter(
    30, speed=380, spread=150, size=10, gravity=1200, color=(150, 140, 130), offset=(0, -60)
)
pant = State(
    "pant", Clip("fall"), Shake(14), child("feet", rubble), child("feet", sound("rockHit2"))
)
movement = State("movement", children=[stalk, crouch, pounce, pant])

calm, calm_transitions = shooting("calm", 2.6, Volley())
furious, furious_transitions = shooting("furious", 1.8, Volley(320, (0.0, 0.6, 1.6)))
weapons = State("weapons", children=[calm, furious])

dormant = State("dormant", Clip("idle"), Sight(420, Prey), Tint(170, 170, 190))
fighting = State("fighting", parallel=True, children=[movement, weapons])
stunned = State("stunned", Clip("fall"), Angle(-20), sound("hit4"))
meter = Bar(
    "points", "most", shows=Health, window="top", width=400, height=14, color=(190, 110, 255)
)
awake = State("awake", Menace(), meter, Friction(20), children=[fighting, stunned])
blaze = Emitter(80, rate=120, speed=420, seconds=0.8, size=16, color=(255, 150, 50))
wrecked = State(
    "wrecked", Clip("fall"), Angle(-90), Friction(20), Shake(24, 1.2), blaze, sound("explosion1")
)
gone = State("gone", PUFF, on_enter=despawn, on_exit=drop_gem)
dead = State("dead", children=[wrecked, gone])

boss = Machine(
    "boss",
    states=[dormant, awake, dead],
    transitions=[
        ANY.to(dead).when(out_of_health),
        dormant.to(awake).when(sees_target),
        stalk.to(crouch).after(2.4),
        crouch.to(pounce).after(0.6),
        pounce.to(pant).when(on_floor),
        pounce.on(Entered).do(strike),
        pant.to(stalk).after(0.9),
        calm.to(furious).when(is_half_beaten),
        *calm_transitions,
        *furious_transitions,
        fighting.to(stunned).on(Hit).when(staggers).do(wound),
        awake.on(Hit).do(wound),
        stunned.to(fighting.resume()).after(0.8),
        wrecked.to(gone).after(1.2),
    ],
)
armour = make_grace("armour", 0.9, [], [Flash(seconds=0.5), child("sparks", SPARKS)])


def make_boss(at: MapObject) -> list[object]:
    look = Sprite("boss", 1.4, layer=1, offset=(0, 24))
    state = [Body(70, 128), Gravity(2400), Health(12, 12), Target()]
    return [Position(at.x, at.y), Facing(-1), look, *state, boss, armour]
