"""Coins, hearts and the gem. They have no behaviour, so they need no machine."""

from dataclasses import dataclass

from mien import Query, World
from mien.scene import MapObject, Position, Sprite
from mien_demo.art import sound
from mien_demo.combat import Health
from mien_demo.player import Purse
from mien_demo.senses import Prey


@dataclass(frozen=True)
class Pickup:
    coins: int = 0
    health: int = 0


@dataclass(frozen=True)
class Gem:
    """On the ground, the prize. On the player, the win."""


def collect(
    players: Query[Position, Purse, Health, Prey],
    pickups: Query[Position, Pickup, Gem | None],
    world: World,
) -> None:
    for player, at, purse, health, _ in players:
        for entity, there, pickup, gem in pickups:
            if abs(at.x - there.x) < 40 and abs(at.y - there.y) < 60:
                purse.coins += pickup.coins
                health.points = min(health.most, health.points + pickup.health)
                world.add(world.resources, sound("coin1" if pickup.coins else "upgrade1"))
                world.despawn(entity)
                if gem:
                    world.add(player, gem)


def make_coin(at: MapObject) -> list[object]:
    return [Position(at.x, at.y), Sprite("coin", 0.5), Pickup(coins=1)]


def make_heart(at: MapObject) -> list[object]:
    return [Position(at.x, at.y), Sprite("heart"), Pickup(health=3)]
