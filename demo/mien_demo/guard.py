"""Guards. One that gives up a chase goes on with its route, because its Patrol was only parked."""

from mien import ANY, Machine, State, World, despawn
from mien.behaviours import Chase, Patrol, Sight, Target, lost_target, near_target, sees_target
from mien.physics import Area, Body, Entered, Friction, Gravity, on_floor
from mien.scene import Angle, Clip, Facing, Flash, MapObject, Position, Sprite, Text, Tint
from mien_demo.art import sound
from mien_demo.combat import (
    PUFF,
    SPARKS,
    Exposed,
    Health,
    Hit,
    Hurtbox,
    Leap,
    Prey,
    face_prey,
    knock_back,
    out_of_health,
    strike,
    take_off,
    wound,
)


def shift_length(world: World) -> float:
    return world.random.uniform(9, 14)


friction = Friction()
cone = Sight(260, Prey, angle=50, color=(255, 240, 120, 90))
snore = Text("z z", 18, offset=(30, 52))
alarm = Text("!", 28, (255, 70, 60), bold=True, offset=(34, 50))

sleep = State("sleep", Clip("idle"), Sight(140, Prey), Tint(150, 160, 210), Angle(12), snore)
patrol = State("patrol", Clip("walk"), Patrol(70), cone)
chase = State("chase", Clip("run"), Chase(185))
moving = State("moving", children=[patrol, chase])
alert = State("alert", Clip("jump"), Leap(430), alarm, sound("error2", 0.2), on_enter=take_off)
wind_up = State("wind_up", Clip("raise"), Tint(255, 220, 110), Angle(-12))
claws = Area(64, 60, Exposed)
lunge = State(
    "lunge", Clip("strike"), Leap(120, 420), Friction(0), claws, Angle(14), on_enter=take_off
)
recover = State("recover", Clip("idle"))
attack = State("attack", children=[wind_up, lunge, recover])
vulnerable = State(
    "vulnerable", Hurtbox(), Sight(400, Prey), friction, children=[moving, sleep, alert, attack]
)
hurt = State("hurt", Clip("fall"), friction, Flash(seconds=0.3), SPARKS, sound("hit3"))
fallen = State(
    "fallen", Clip("fall"), friction, Angle(-90), Tint(255, 255, 255, 130), sound("hit2")
)
gone = State("gone", PUFF, on_enter=despawn)
dead = State("dead", children=[fallen, gone])

guard = Machine(
    "guard",
    states=[vulnerable, hurt, dead],
    transitions=[
        ANY.to(dead).when(out_of_health),
        sleep.to(alert).when(sees_target).held(0.6).do(face_prey),
        sleep.to(patrol).after(6),
        patrol.to(alert).when(sees_target),
        patrol.to(sleep).after(shift_length),
        alert.to(chase).when(on_floor),
        chase.to(attack).when(near_target(75)),
        chase.to(patrol).when(lost_target).held(1),
        wind_up.to(lunge).after(0.45),
        lunge.on(Entered).do(strike),
        lunge.to(recover).after(0.18),
        recover.to(chase).after(0.5),
        vulnerable.to(hurt).on(Hit).do(wound, knock_back),
        hurt.to(chase).after(0.3),
        fallen.to(gone).after(0.8),
    ],
)


def make_guard(at: MapObject) -> list[object]:
    own = guard.using(Patrol(70, at.points), start=at.properties.get("start"))
    look = Sprite("guard", 0.75, layer=1, offset=(0, 12)), Facing()
    return [Position(at.x, at.y), *look, Body(40, 72), Gravity(2400), Health(3, 3), Target(), own]
