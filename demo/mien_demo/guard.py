"""Guards. One that gives up a chase goes on with its route, because its Route was only parked."""

from mien import ANY, Machine, State, World, child, despawn
from mien.scene import Angle, Clip, Facing, MapObject, Position, Sprite, Tint
from mien_demo.art import sound
from mien_demo.combat import HURT, Health, Hit, Hitbox, Hurtbox, knock_back, out_of_health, wound
from mien_demo.moves import Leap, Pursuit, Route, Walk, take_off
from mien_demo.physics import Body, Gravity, on_ground
from mien_demo.senses import Cone, Senses, face_prey


def spots(senses: Senses) -> bool:
    return senses.seen < 260


def loses(senses: Senses) -> bool:
    return senses.seen > 400  # further than it spots, so that it does not flicker


def hears(senses: Senses) -> bool:
    return abs(senses.dx) < 130 and abs(senses.dy) < 90


def in_reach(senses: Senses) -> bool:
    return senses.seen < 75


def shift_length(world: World) -> float:
    return world.random.uniform(9, 14)


sleep = State("sleep", Clip("idle"), Tint(150, 160, 210), Angle(12))
patrol = State("patrol", Clip("walk"), Walk(70), Route(), child("eyes", Cone(260)))
chase = State("chase", Clip("run"), Walk(185), Pursuit(), child("eyes", Cone(400, spread=0.5)))
moving = State("moving", children=[patrol, chase])
alert = State("alert", Clip("jump"), Leap(430), sound("error2", 0.2), on_enter=take_off)
wind_up = State("wind_up", Clip("raise"), Tint(255, 220, 110), Angle(-12))
lunge = State("lunge", Clip("strike"), Leap(120, 420), Hitbox(64, 60), Angle(14), on_enter=take_off)
recover = State("recover", Clip("idle"))
attack = State("attack", children=[wind_up, lunge, recover])
vulnerable = State("vulnerable", Hurtbox(), children=[moving, sleep, alert, attack])
hurt = State("hurt", Clip("fall"), HURT, sound("hit3"))
fallen = State("fallen", Clip("fall"), Angle(-90), Tint(255, 255, 255, 130), sound("hit2"))
gone = State("gone", on_enter=despawn)
dead = State("dead", children=[fallen, gone])

guard = Machine(
    "guard",
    states=[vulnerable, hurt, dead],
    transitions=[
        ANY.to(dead).when(out_of_health),
        sleep.to(alert).when(hears).held(0.6).do(face_prey),
        sleep.to(patrol).after(6),
        patrol.to(alert).when(spots),
        patrol.to(sleep).after(shift_length),
        alert.to(chase).when(on_ground),
        chase.to(attack).when(in_reach),
        chase.to(patrol).when(loses).held(1),
        wind_up.to(lunge).after(0.45),
        lunge.to(recover).after(0.18),
        recover.to(chase).after(0.5),
        vulnerable.to(hurt).on(Hit).do(wound, knock_back),
        hurt.to(chase).after(0.3),
        fallen.to(gone).after(0.8),
    ],
)


def make_guard(at: MapObject) -> list[object]:
    own = guard.using(Route([x for x, _ in at.points]), start=at.properties.get("start"))
    look = Sprite("guard", 0.75, layer=1, offset=(0, 12))
    return [
        Position(at.x, at.y),
        Facing(),
        look,
        Body(40, 72),
        Gravity(),
        Health(3, 3),
        Senses(),
        own,
    ]
