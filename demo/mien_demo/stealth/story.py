"""The plot: two cutscenes, and a machine whose states hold the goal and the music."""

from functools import partial

from mien import Machine, State, Step, World, asset, child, lacks, sequence, step
from mien.scene import (
    Clip,
    Flash,
    Focus,
    Heading,
    MapObject,
    Position,
    Shake,
    Sound,
    Sprite,
    Tween,
    pressed,
)
from mien_demo.stealth.guards import alarm_rings
from mien_demo.stealth.hud import HUD, goal
from mien_demo.stealth.parts import Cutscene, Escaped, Point
from mien_demo.stealth.rooms import MAPS
from mien_demo.stealth.style import ASSETS, CYAN, DIM, GREEN, PALE, PANEL, RED, label, sound

# As assets, they are saved by name, and not by this computer's path.
SNEAK = Sound(asset("sneak tune", ASSETS / "sneak.wav"), 0.5, loop=True)
ALARM = Sound(asset("alarm tune", ASSETS / "alarm.wav"), 0.5, loop=True)
panel = partial(label, window="bottom", background=PANEL)
PROMPT = child("prompt", panel("Enter / pad A", 14, DIM, offset=(0, 50)))
VOICES = {"Wren": GREEN, "Magpie": PALE, "The Baron": RED}


def say(who: str, words: str, *parts: object) -> Step:
    box = child("speech", panel(f"{who}: {words}", 22, VOICES[who], offset=(0, 90), width=820))
    return step(Cutscene(), box, PROMPT, sound("hit4", 0.15), *parts, until=pressed("confirm"))


def pan(to: Point) -> list[object]:
    return [*CAMERA, child("camera", Tween(Position, "xy", to, 1.2, "in_out_sine"))]


_start = MAPS["garden"].named("start")
START = _start.x, _start.y
# A second Focus: the camera draws back to show both it and the hero.
CAMERA = child("camera", Focus()), child("camera", Position(*START))
intro = sequence(
    "intro",
    step(Cutscene(), seconds=0.3),  # the title shows this moment, so nobody speaks yet
    say("Wren", "The Baron took our village's moonstone. It is down in his vault."),
    say("Wren", "The key to the house is behind those hedges.", *pan((448, 200))),
    say("Wren", "Keep out of their sight, hide in bushes, and mind the toadstools.", *pan(START)),
    say("Magpie", "And any gold that I trip over is mine. Wait for me at the gate."),
)
uproar = sequence(
    "uproar",
    step(Cutscene(), Flash(CYAN, 0.8), Shake(6, 0.8), sound("explosion1"), seconds=0.8),
    say("The Baron", "MY MOONSTONE! Wake up, you louts! Stop, thief!"),
    say("Magpie", "Time to go. That door in the east wing glows just like the stone..."),
)


def begin(world: World) -> None:
    world.attach(world.resources, intro)


def raise_alarm(world: World) -> None:
    world.attach(world.resources, uproar)


briefing = State("briefing", SNEAK, on_enter=begin)
sneaking = State("sneaking", SNEAK, *HUD, goal("Find the moonstone"))
fleeing = State("fleeing", ALARM, *HUD, goal("Escape by the garden gate!"))
escaped = State("escaped", SNEAK)
plot = Machine(
    "plot",
    states=[briefing, sneaking, fleeing, escaped],
    transitions=[
        briefing.to(sneaking).when(lacks(Cutscene)),
        sneaking.to(fleeing).when(alarm_rings).do(raise_alarm),
        fleeing.to(escaped).on(Escaped),
    ],
)


def make_fence(at: MapObject) -> list[object]:
    looks = Sprite("wren", offset=(0, 3), y_sort=True), Clip("stand"), Heading(270)
    return [Position(at.x, at.y), *looks]
