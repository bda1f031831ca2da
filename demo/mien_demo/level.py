"""The level: every machine and system, and the entities from the map."""

from mien import World
from mien.scene import Camera, Input
from mien_demo import boss, combat, critters, gate, guard, outcome, pickups, player, shots
from mien_demo.migration import MIGRATION
from mien_demo.terrain import MAP, terrain

MACHINES = [
    *(player.player, player.grace, guard.guard, boss.boss, boss.armour, combat.mortal),
    *(critters.pacer, critters.frog, shots.shooter, shots.shot, gate.gate),
]
MAKERS = {
    "player": player.make_player,
    "guard": guard.make_guard,
    "boss": boss.make_boss,
    "slime": critters.make_slime,
    "frog": critters.make_frog,
    "bee": critters.make_bee,
    "gate": gate.make_gate,
    "coin": pickups.make_coin,
    "heart": pickups.make_heart,
}


def build_level() -> World:
    camera = Camera(height=720, ease=0.6, dead_zone=(80, 160), look_ahead=(90, 0))
    world = World(
        machines=MACHINES,
        systems=[pickups.collect],
        resources=[Input(), terrain, camera, outcome.outcome],
        migration=MIGRATION,
    )
    MAP.spawn(world, MAKERS)
    return world
