"""Machines that are attached to the hero: a poison, a haste, and the smoke bombs."""

from mien import Entity, Machine, State, World, child, despawn, has, sequence, step
from mien.behaviours import Pace, Steer
from mien.physics import Area, Entered, send_to_other
from mien.scene import Bar, Emitter, Flash, Position, Shake, Tween, pressed
from mien_demo.stealth.guards import make_noise
from mien_demo.stealth.parts import Choked, Guard
from mien_demo.stealth.style import DIM, GOLD, GREEN, PALE, PANEL, label, sound, toast

COUGH = 90  # how far it carries
RELOAD = 7


def cough(world: World, at: Position) -> None:
    toast(world, at, "*cough*", GREEN)
    make_noise(world, at.xy, COUGH, about=at.xy)


def countdown(name: str, seconds: float, color: tuple[int, ...]) -> list[object]:
    """A bar over the hero's head, which runs down."""
    bar = Bar(offset=(0, 15), color=color)
    return [child(name, bar), child(name, Tween(Bar, "value", to=0, seconds=seconds))]


SICK = Pace(0.6), Flash(GREEN, None, 90), Emitter(rate=14, speed=18, size=2, color=GREEN)
poison = sequence(  # saves know its steps by these names
    "poison",
    step(*SICK, sound("hurt3"), seconds=2, name="step 1"),
    step(*SICK, sound("hurt1"), Shake(2), on_enter=cough, seconds=2, name="step 2"),
)
TRAIL = Emitter(rate=50, speed=14, size=3, color=GOLD)
haste = sequence("haste", step(Pace(1.65), TRAIL, *countdown("haste", 7, GOLD), seconds=7))


PUFFS = Emitter(70, rate=30, speed=72, seconds=1.1, size=22, image="puff")
thick = State("thick", Area(76, 76, Guard), PUFFS, Shake(3), sound("explosion2", 0.3))
gone = State("gone", on_enter=despawn)
cloud = Machine(
    "cloud",
    states=[thick, gone],
    transitions=[thick.on(Entered).do(send_to_other(Choked())), thick.to(gone).after(1.2)],
)


def throw(world: World, at: Position) -> None:
    world.spawn(Position(at.x, at.y), cloud)


def caption(words: str, color: tuple[int, ...]) -> object:
    text = label(words, 18, color, window="top right", offset=(0, -40), background=PANEL)
    return child("smoke", text)


ready = State("ready", caption("Smoke: Space / pad X", PALE))
reloading = State(
    "reloading",
    caption("Smoke: refilling", DIM),
    child("smoke", Bar(0, window="top right", offset=(0, -88), width=190, color=PALE)),
    child("smoke", Tween(Bar, "value", start=0, to=1, seconds=RELOAD)),
)
smoke = Machine(
    "smoke",
    states=[ready, reloading],
    transitions=[
        ready.to(reloading).when(pressed("smoke"), has(Steer)).do(throw),
        reloading.to(ready).after(RELOAD),
    ],
)


def cure(world: World, hero: Entity) -> None:
    world.detach(hero, poison)
    world.detach(hero, haste)
