"""The level: every machine and system, and the entities from the map."""

from mien import World
from mien.scene import Input
from mien_demo import (
    boss,
    combat,
    critters,
    gate,
    guard,
    moves,
    physics,
    pickups,
    player,
    senses,
    shots,
)
from mien_demo.terrain import MAP

MACHINES = [
    player.player,
    player.grace,
    guard.guard,
    boss.boss,
    boss.armour,
    critters.pacer,
    critters.frog,
    shots.shooter,
    shots.shot,
    combat.mortal,
    gate.gate,
]


def build_level() -> World:
    world = World(
        machines=MACHINES,
        systems=[
            player.steer,
            player.cut_jump,
            moves.follow_route,
            moves.pursue,
            moves.fly_ahead,
            moves.mind_the_edge,
            physics.fall,
            physics.move,
            physics.carry,
            shots.fly,
            senses.sense,
            senses.look,
            combat.strike,
            pickups.collect,
        ],
        resources=[Input()],
    )
    MAP.spawn(
        world,
        {
            "player": player.make_player,
            "guard": guard.make_guard,
            "boss": boss.make_boss,
            "slime": critters.make_slime,
            "frog": critters.make_frog,
            "bee": critters.make_bee,
            "gate": gate.make_gate,
            "coin": pickups.make_coin,
            "heart": pickups.make_heart,
        },
    )
    return world
