"""Wren waits at the gate, with advice and things to sell. The conversation is a machine."""

from functools import partial

from mien import Machine, Pause, State, World, child, not_
from mien.behaviours import Steer
from mien.maths import distance
from mien.scene import Button, Next, Position, Say, pressed
from mien_demo.stealth.guards import alarm_rings
from mien_demo.stealth.parts import WARES, Bag, Buy
from mien_demo.stealth.rooms import MAPS, Room
from mien_demo.stealth.style import PALE, PANEL, label, sound

WREN, EARSHOT = MAPS["garden"].named("Wren"), 24


class Browse:
    """The answer that asks what she sells."""


class Ask:
    """The answer that asks for advice."""


def is_near(world: World, room: Room) -> bool:
    """Only the hero has a Steer, and only while she is free."""
    places = (at.xy for _, at, _ in world.query(Position, Steer))
    return room.name == "garden" and any(distance(at, (WREN.x, WREN.y)) < EARSHOT for at in places)


def has_brass_key(bag: Bag) -> bool:
    return "brass key" in bag.items


def sell(order: Buy, bag: Bag) -> None:
    bag.gold -= WARES[order.ware].price
    bag.items.append(order.ware)


wren = partial(Say, speaker="Wren", portrait="Wren's face")
GOODBYE = Button("Goodbye", Next())
PROMPT = label("Talk: Enter / pad A", 18, PALE, window="bottom", background=PANEL)

apart, near = State("apart"), State("near", child("talk prompt", PROMPT))
answers = Button("What do you sell?", Browse()), Button("Any advice?", Ask()), GOODBYE
greeting = State("greeting", wren("Psst, Magpie. What do you need?", *answers))
shop = State(
    "shop", wren("You have {gold} gold, and I give no credit.", "wares", GOODBYE, shows=Bag)
)
sold = State("sold", wren("It is yours. No refunds."), child("till", sound("coin3")))
on_key = State("on key", wren("The brass key is in the hedges, to the east. Go from bush to bush."))
on_house = State("on house", wren("The door is to the north. Look for smoke bombs just inside."))
on_gate = State("on gate", wren("Advice? The gate is right behind you. Run!"))
advice = State("advice", children=[on_key, on_house, on_gate])
talking = State("talking", Pause(), children=[greeting, shop, sold, advice])

talk = Machine(
    "talk",
    states=[apart, near, talking],
    transitions=[
        apart.to(near).when(is_near),
        near.to(apart).when(not_(is_near)),
        near.to(talking).when(pressed("confirm")),
        greeting.to(shop).on(Browse),
        shop.to(sold).on(Buy).do(sell),
        sold.to(shop).on(Next),
        greeting.to(on_gate).on(Ask).when(alarm_rings),
        greeting.to(on_house).on(Ask).when(has_brass_key),
        greeting.to(on_key).on(Ask),
        advice.to(greeting).on(Next),
        *(state.to(near).on(Next) for state in (greeting, shop)),
    ],
)
