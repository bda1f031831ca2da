"""Guards: they patrol, notice, chase, call for help, search, and give up."""

from mien import Machine, State, World, child, fresh
from mien.behaviours import (
    Chase,
    KeepApart,
    Patrol,
    Sight,
    Target,
    arrived,
    lost_target,
    sees_target,
    unreachable,
)
from mien.physics import Area, Body, Entered, Space, send_to_other
from mien.scene import Clip, Flash, Heading, MapObject, Position, Shake, Sprite, Tween
from mien_demo.stealth.lights import EMBER, LANTERN, RED_LANTERN
from mien_demo.stealth.parts import (
    CLOAK,
    MOONSTONE,
    Bag,
    Catchable,
    Caught,
    Choked,
    Exposed,
    Guard,
    Noise,
    Point,
)
from mien_demo.stealth.style import sound

SHOUT = 130  # how far a call for help carries
CALM = Sight(72, Exposed, angle=70, color=(255, 240, 150, 105))
WARY = Sight(84, Exposed, angle=100, color=(255, 160, 60, 115))
ANGRY = Sight(110, Exposed, angle=140, color=(255, 60, 60, 100))


def make_noise(world: World, source: Point, reach: float, about: Point) -> None:
    for listener in Space.of(world).in_circle(source, reach, having=Guard):
        world.send(listener, Noise(about))


def call_others(world: World, at: Position, target: Target) -> None:
    make_noise(world, at.xy, SHOUT, about=target.last_seen or at.xy)


def heed(noise: Noise, target: Target) -> None:
    target.last_seen = noise.at


def alarm_rings(bag: Bag) -> bool:
    return MOONSTONE in bag.items


def a_while(world: World) -> float:
    return world.random.uniform(0.6, 1.6)


def doubt(bag: Bag) -> float:
    return 1.5 if CLOAK in bag.items else 0.5


def mark(name: str) -> object:
    return child("mark", Sprite(name, layer=2))


walk = State("walk", Patrol(30), Clip("walk"))
rest = State("rest", Clip("stand"))
patrol = State("patrol", CALM, LANTERN, children=[walk, rest])
# He creeps closer before he is sure, which is the player's moment to duck away.
notice = State("notice", WARY, LANTERN, Chase(12), Clip("stand"), mark("?"), sound("error2", 0.25))
chase = State(
    "chase",
    *(ANGRY, RED_LANTERN, Chase(76), KeepApart(10, 40), Clip("run")),
    *(mark("!"), Flash(), Shake(2), sound("error4")),
    on_enter=call_others,
)
approach = State("approach", Chase(48), KeepApart(14, 40), Clip("walk"))
look = State("look", fresh(Tween(Heading, "degrees", by=360, seconds=2.4)), Clip("stand"))
search = State("search", WARY, LANTERN, mark("?"), children=[approach, look])
awake = State(
    "awake", child("hands", Area(8, 8, Catchable)), children=[patrol, notice, chase, search]
)
asleep = State("asleep", EMBER, Clip("slump"), mark("zzz"))
dazed = State("dazed", EMBER, Clip("slump"), mark("stars"), Flash())

guard = Machine(
    "guard",
    states=[awake, asleep, dazed],
    transitions=[
        walk.to(rest).when(arrived),
        rest.to(walk).after(a_while),
        patrol.to(notice).when(sees_target),
        notice.to(chase).when(sees_target).after(doubt),
        notice.to(search).when(lost_target).after(0.5),
        chase.to(search).when(lost_target).held(0.8),
        search.to(chase).when(sees_target).held(0.2),
        approach.to(look).when(arrived),
        approach.to(look).when(unreachable),
        look.to(patrol).after(2.4),
        *(state.to(approach).on(Noise).do(heed) for state in (patrol, search, asleep)),
        asleep.to(patrol).when(alarm_rings),
        awake.on(Entered).do(send_to_other(Caught())),
        *(state.to(dazed).on(Choked) for state in (awake, asleep)),
        dazed.to(look).after(4),
    ],
)


def make_guard(at: MapObject) -> list[object]:
    """His route is the line that is drawn for him in Tiled."""
    mind = guard.using(Patrol(30, at.points), start=at.properties["start"])
    looks = Sprite("guard", offset=(0, 3), y_sort=True), Heading(270)
    return [Guard(), Position(at.x, at.y), Body(10, 10), Target(), *looks, mind]
