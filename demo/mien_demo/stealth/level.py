"""Puts the level together. It has no system of its own."""

from mien import Owner, World
from mien.scene import Camera, Input
from mien_demo.stealth import things
from mien_demo.stealth.guards import guard, make_guard
from mien_demo.stealth.hero import make_hero, thief
from mien_demo.stealth.migration import MIGRATION
from mien_demo.stealth.parts import Bag, Cutscene, Entrance
from mien_demo.stealth.powers import cloud, haste, poison, smoke
from mien_demo.stealth.rooms import MAPS, gate, make_exit, rooms, stairs
from mien_demo.stealth.story import START, intro, make_fence, plot, uproar
from mien_demo.stealth.talk import talk

MACHINES = [thief, guard, poison, haste, smoke, cloud, stairs, gate, intro, uproar]
MAKERS = {"guard": make_guard, "exit": make_exit, "fence": make_fence, **things.MAKERS}


def build_level() -> World:
    camera = Camera(height=240, ease=0.4, dead_zone=(20, 14), margin=40)
    world = World(
        machines=[*MACHINES, *things.MACHINES],
        resources=[Input(), Bag(), Entrance(START), Cutscene, rooms, plot, talk, camera],
        migration=MIGRATION,
    )
    for name, tiles in MAPS.items():
        tiles.spawn(world, MAKERS, owner=Owner(world.resources, name, keep=True))
    world.spawn(*make_hero(START))
    return world
