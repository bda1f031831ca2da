"""The three rooms, and the ways out of them."""

from dataclasses import dataclass

from mien import Machine, State, World
from mien.physics import Area, Entered
from mien.scene import Flash, Lifetime, MapObject, Position, TiledMap
from mien_demo.stealth.hero import arriving
from mien_demo.stealth.lights import DARKNESS, lamps
from mien_demo.stealth.parts import MOONSTONE, Bag, Entrance, Escaped, Hero
from mien_demo.stealth.style import ASSETS, NIGHT, toast

MAPS = {
    name: TiledMap(ASSETS / f"{name}.tmx", front=["Roofs"]) for name in ("garden", "hall", "vault")
}
ALL_GOLD = sum(at.type == "coin" for tiles in MAPS.values() for at in tiles.objects.values())


@dataclass
class Room:
    name: str


@dataclass
class Exit:
    to: str


rooms = Machine(
    "rooms",
    states=[
        State(name, Room(name), tiles, tiles.grid("Walls"), DARKNESS[name], *lamps(tiles))
        for name, tiles in MAPS.items()
    ],
)


def travel(world: World, touch: Entered, way: Exit, room: Room, entrance: Entrance) -> None:
    arrival = MAPS[way.to].named(f"from {room.name}")
    entrance.at = arrival.x, arrival.y
    world.change_state(world.resources, way.to)
    world.spawn(Flash(NIGHT, 0.5), Lifetime(0.5))
    world.add(touch.other, Position(*entrance.at))
    world.change_state(touch.other, arriving)  # a guard may have been left just behind this door


def leave(world: World, at: Position, bag: Bag) -> None:
    if MOONSTONE in bag.items:
        world.send(world.resources, Escaped())
    else:
        toast(world, Position(at.x + 60, at.y), "Not without the moonstone!")


waiting = State("waiting")
stairs = Machine("stairs", states=[waiting], transitions=[waiting.on(Entered).do(travel)])
gate = Machine("gate", states=[waiting], transitions=[waiting.on(Entered).do(leave)])


def make_exit(at: MapObject) -> list[object]:
    to = at.properties["to"]
    kind = stairs if to in MAPS else gate
    return [Position(at.x, at.y), Area(at.width, at.height, Hero), Exit(to), kind]
