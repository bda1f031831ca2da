"""The boss: it moves and shoots at once, turns furious at half health, and resumes after a stun."""

from dataclasses import dataclass

from mien import ANY, Machine, State, World, despawn
from mien.scene import Angle, Clip, Facing, MapObject, Position, Sprite, Tint
from mien_demo.art import sound
from mien_demo.combat import Health, Hit, Hitbox, make_grace, out_of_health, wound
from mien_demo.moves import Leap, Pursuit, Walk, take_off
from mien_demo.physics import Body, Gravity, on_ground
from mien_demo.pickups import Gem, Pickup
from mien_demo.senses import Senses, face_prey, is_near
from mien_demo.shots import Volley, shooting


@dataclass(frozen=True)
class Menace:
    """Its health shows across the top of the screen."""


def is_half_beaten(health: Health) -> bool:
    return health.points <= health.most / 2


def staggers(hit: Hit, health: Health) -> bool:
    return (health.points - hit.damage) % 3 == 0


def drop_gem(at: Position, world: World) -> None:
    world.spawn(Position(at.x, at.y), Sprite("gem", 0.9), Pickup(), Gem())


stalk = State("stalk", Clip("walk"), Walk(80), Pursuit(gap=110))
crouch = State("crouch", Clip("idle"), Angle(-10), on_exit=face_prey)
pounce = State("pounce", Clip("jump"), Leap(950, 300), Hitbox(70, 120), on_enter=take_off)
pant = State("pant", Clip("fall"))
movement = State("movement", children=[stalk, crouch, pounce, pant])

calm, calm_transitions = shooting("calm", 2.6, Volley())
furious, furious_transitions = shooting("furious", 1.8, Volley(320, (0.0, 0.6, 1.6)))
weapons = State("weapons", children=[calm, furious])

dormant = State("dormant", Clip("idle"), Tint(170, 170, 190))
fighting = State("fighting", parallel=True, children=[movement, weapons])
stunned = State("stunned", Clip("fall"), Angle(-20), sound("hit4"))
awake = State("awake", Menace(), children=[fighting, stunned])
wrecked = State("wrecked", Clip("fall"), Angle(-90), sound("explosion1"))
gone = State("gone", on_enter=despawn, on_exit=drop_gem)
dead = State("dead", children=[wrecked, gone])

boss = Machine(
    "boss",
    states=[dormant, awake, dead],
    transitions=[
        ANY.to(dead).when(out_of_health),
        dormant.to(awake).when(is_near),
        stalk.to(crouch).after(2.4),
        crouch.to(pounce).after(0.6),
        pounce.to(pant).when(on_ground),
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
armour = make_grace("armour", "enemy", 0.9, Tint(255, 185, 185))


def make_boss(at: MapObject) -> list[object]:
    look = Sprite("boss", 1.4, layer=1, offset=(0, 24))
    state = [Body(70, 128), Gravity(), Health(12, 12), Senses()]
    return [Position(at.x, at.y), Facing(-1), look, *state, boss, armour]
