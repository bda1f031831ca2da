"""What lies about in the rooms: loot, toadstools, bushes and locked doors."""

from collections.abc import Callable
from dataclasses import dataclass

from mien import Machine, State, World, despawn
from mien.physics import Area, Body, Entered, Solid
from mien.scene import Clip, Emitter, MapObject, Position, Shake, Sprite
from mien_demo.stealth.lights import GLINT, SPORES
from mien_demo.stealth.parts import ANTIDOTE, Bag, Cover, Hero
from mien_demo.stealth.powers import cure, haste, poison, smoke
from mien_demo.stealth.style import CYAN, GOLD, sound, toast


@dataclass
class Item:
    name: str


@dataclass
class Lock:
    key: str


def pickup(name: str, noise: str, effect: Callable[..., None]) -> Machine:
    there = State("there", Area(12, 12, Hero), GLINT)
    sparks = Emitter(12, speed=60, size=2, color=GOLD)
    taken = State("taken", sparks, sound(noise), on_enter=despawn)
    return Machine(
        name, states=[there, taken], transitions=[there.to(taken).on(Entered).do(effect)]
    )


def earn(bag: Bag) -> None:
    bag.gold += 1


def drink(world: World, touch: Entered, at: Position) -> None:
    cure(world, touch.other)
    world.attach(touch.other, haste)
    toast(world, at, "Haste!", GOLD)


def pocket(world: World, touch: Entered, at: Position, item: Item, bag: Bag) -> None:
    bag.items.append(item.name)
    toast(world, at, f"The {item.name}!", CYAN)
    if item.name == "smoke bombs":
        world.attach(touch.other, smoke)


coin = pickup("coin", "coin1", earn)
potion = pickup("potion", "upgrade1", drink)
item = pickup("item", "secret2", pocket)


def sicken(world: World, touch: Entered) -> None:
    cure(world, touch.other)
    world.attach(touch.other, poison)


def has_no_antidote(bag: Bag) -> bool:
    return ANTIDOTE not in bag.items


ripe = State("ripe", Area(10, 10, Hero), SPORES)
toadstools = Machine(
    "toadstools", states=[ripe], transitions=[ripe.on(Entered).when(has_no_antidote).do(sicken)]
)


def has_key(lock: Lock, bag: Bag) -> bool:
    return lock.key in bag.items


def rattle(world: World, at: Position, lock: Lock) -> None:
    toast(world, at, f"Needs the {lock.key}")


locked = State("locked", Solid(), Area(32, 32, Hero), Clip("shut"))
opened = State("opened", Clip("open"), Shake(2), sound("upgrade4"))
door = Machine(
    "door",
    states=[locked, opened],
    transitions=[locked.to(opened).on(Entered).when(has_key), locked.on(Entered).do(rattle)],
)
MACHINES = [coin, potion, item, toadstools, door]


def placed(at: MapObject, *parts: object) -> list[object]:
    """An entity that looks just as its tile does in Tiled."""
    return [Position(at.x, at.y), Sprite(at.image), *parts]


def make_door(at: MapObject) -> list[object]:
    key = at.properties["key"]
    return [Position(at.x, at.y), Body(at.width, at.height), Sprite(f"{key} door"), Lock(key), door]


MAKERS: dict[str, Callable[[MapObject], list[object]]] = {
    "coin": lambda at: placed(at, coin),
    "potion": lambda at: placed(at, potion),
    "item": lambda at: placed(at, Item(at.name), item),
    "toadstools": lambda at: placed(at, toadstools),
    "bush": lambda at: placed(at, Cover()),
    "door": make_door,
}
