"""The thief: how she moves, when she can be seen, and what being caught costs."""

from mien import Entity, Machine, State, World, fresh, has, lacks
from mien.behaviours import Steer, stands, steers
from mien.physics import Body, Space
from mien.scene import Clip, Emitter, Flash, Focus, Heading, Position, Shake, Sprite, Tint, Tween
from mien_demo.stealth.lights import NIGHT_EYES
from mien_demo.stealth.parts import (
    Bag,
    Catchable,
    Caught,
    Cover,
    Cutscene,
    Entrance,
    Exposed,
    Hero,
    Point,
)
from mien_demo.stealth.powers import cure
from mien_demo.stealth.style import GOLD, RED, sound, toast

FINE = 3  # gold: never a key, so that being caught cannot spoil a game


def in_cover(at: Position, space: Space) -> bool:
    return space.nearest(at.xy, having=Cover, reach=12) is not None


def in_the_open(at: Position, space: Space) -> bool:
    return not in_cover(at, space)


def pay(world: World, hero: Entity, at: Position, bag: Bag) -> None:
    fine = min(FINE, bag.gold)
    bag.gold -= fine
    bag.captures += 1
    toast(world, at, f"Caught! -{fine} gold" if fine else "Caught!", RED)
    cure(world, hero)


def throw_out(world: World, hero: Entity, entrance: Entrance) -> None:
    world.add(hero, Position(*entrance.at))


stand, walk = State("stand", Clip("stand")), State("walk", Clip("walk"))
legs = State("legs", children=[stand, walk])

# A moment's grace, in which no guard can see or touch her.
BLINK = fresh(Tint()), fresh(Tween(Tint, "alpha", to=70, seconds=0.12, loop=True))
arriving = State("arriving", *BLINK)
exposed = State("exposed", Exposed())
hidden = State("hidden", Tint(130, 170, 150, 190), sound("rockHit2", 0.15))
at_risk = State("at risk", Catchable(), children=[exposed, hidden])
stealth = State("stealth", children=[at_risk, arriving])

free = State("free", Steer(64), NIGHT_EYES, parallel=True, children=[legs, stealth])
listening = State("listening", Clip("stand"), NIGHT_EYES)
caught = State(
    "caught",
    *(Clip("slump"), NIGHT_EYES, Flash(RED, 0.5), Shake(5), sound("lose2")),
    Emitter(18, speed=90, size=3, gravity=200, color=GOLD),
    on_enter=pay,
    on_exit=throw_out,
)

thief = Machine(
    "thief",
    states=[listening, free, caught],
    transitions=[
        stand.to(walk).when(steers),
        walk.to(stand).when(stands).held(0.05),
        exposed.to(hidden).when(in_cover),
        hidden.to(exposed).when(in_the_open),
        arriving.to(at_risk).after(2),
        at_risk.to(caught).on(Caught),
        caught.to(arriving).after(1.2),
        free.to(listening).when(has(Cutscene)),
        listening.to(arriving).when(lacks(Cutscene)),
    ],
)


def make_hero(at: Point) -> list[object]:
    looks = Sprite("thief", offset=(0, 3), y_sort=True), Heading()
    return [Hero(), Position(*at), Body(8, 8), Focus(), *looks, thief]
