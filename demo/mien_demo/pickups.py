"""Coins, hearts and the gem. They have no behaviour, so they need no machine."""

from dataclasses import dataclass

from mien import Query, World
from mien.physics import Space
from mien.scene import Emitter, Lifetime, MapObject, Position, Sprite
from mien_demo.art import sound
from mien_demo.combat import Health, Prey
from mien_demo.player import Purse

GLITTER = Emitter(12, speed=200, seconds=0.4, color=(255, 225, 90))


@dataclass(frozen=True)
class Pickup:
    coins: int = 0
    health: int = 0


@dataclass(frozen=True)
class Gem:
    """On the ground, the prize. On the player, the win."""


def collect(players: Query[Position, Purse, Health, Prey], space: Space, world: World) -> None:
    for player, at, purse, health, _ in players:
        for item in space.in_box((at.x, at.y), (80, 120), having=Pickup):
            pickup, there = world.get(item, Pickup), world.get(item, Position)
            purse.coins += pickup.coins
            health.points = min(health.most, health.points + pickup.health)
            chime = sound("coin1" if pickup.coins else "upgrade1")
            world.spawn(Position(there.x, there.y), GLITTER, chime, Lifetime(0.5))
            world.despawn(item)
            if world.has(item, Gem):
                world.add(player, Gem())


def make_coin(at: MapObject) -> list[object]:
    return [Position(at.x, at.y), Sprite("coin", 0.5), Pickup(coins=1)]


def make_heart(at: MapObject) -> list[object]:
    return [Position(at.x, at.y), Sprite("heart"), Pickup(health=3)]
