"""The plot: two cutscenes, and a machine whose states hold the goal and the music."""

from mien import Machine, Pause, State, Step, World, asset, child, lacks, sequence, step
from mien.scene import (
    Clip,
    Flash,
    Focus,
    GameOver,
    Heading,
    MapObject,
    Next,
    Position,
    Say,
    Shake,
    Sound,
    Sprite,
    Tween,
)
from mien_demo.stealth.guards import alarm_rings
from mien_demo.stealth.hud import HUD, goal
from mien_demo.stealth.parts import Cutscene, Escaped, Point
from mien_demo.stealth.rooms import MAPS
from mien_demo.stealth.style import ASSETS, CYAN, sound

# As assets, they are saved by name, and not by this computer's path.
SNEAK = Sound(asset("sneak tune", ASSETS / "sneak.wav"), 0.5, loop=True)
ALARM = Sound(asset("alarm tune", ASSETS / "alarm.wav"), 0.5, loop=True)


def say(name: str, who: str, words: str, *parts: object) -> Step:
    line = Say(words, speaker=who, portrait=f"{who}'s face")
    return step(Cutscene(), line, sound("hit4", 0.15), *parts, until=Next, name=name)


def pan(to: Point) -> list[object]:
    """A line that has this has no Pause, which would stop the tween."""
    return [*CAMERA, child("camera", Tween(Position, "xy", to, 1.2, "in_out_sine"))]


_start = MAPS["garden"].named("start")
START = _start.x, _start.y
# A second Focus: the camera draws back to show both it and the hero.
CAMERA = child("camera", Focus()), child("camera", Position(*START))
intro = sequence(
    "intro",
    step(Cutscene(), seconds=0.3, name="hush"),  # the title shows this moment
    say("theft", "Wren", "The Baron took our village's moonstone. It is in his vault.", Pause()),
    say("key", "Wren", "The key to the house is behind those hedges.", *pan((448, 200))),
    say("tips", "Wren", "Hide in bushes, mind the toadstools, and bring me gold.", *pan(START)),
    say("deal", "Magpie", "Only if you have something to sell. Wait for me here.", Pause()),
)
QUAKE = Flash(CYAN, 0.8), Shake(6, 0.8), sound("explosion1")
uproar = sequence(
    "uproar",
    step(Cutscene(), *QUAKE, seconds=0.8, name="quake"),
    say("shout", "Captain", "THE MOONSTONE! Wake up, you louts! Stop, thief!", Pause()),
    say(
        "plan", "Magpie", "Time to go. That door in the east wing glows like the stone...", Pause()
    ),
)


def begin(world: World) -> None:
    world.attach(world.resources, intro)


def raise_alarm(world: World) -> None:
    world.attach(world.resources, uproar)


briefing = State("briefing", SNEAK, on_enter=begin)
sneaking = State("sneaking", SNEAK, *HUD, goal("Find the moonstone"))
fleeing = State("fleeing", ALARM, *HUD, goal("Escape by the garden gate!"))
escaped = State("escaped", SNEAK, GameOver("Clean away!"), child("fanfare", sound("upgrade5")))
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
