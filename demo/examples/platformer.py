"""A platformer on one of arcade's own maps: slopes, ladders, a lift, coins and enemies."""

from contextlib import suppress
from dataclasses import dataclass

import arcade

import mien
from mien import Entity, Machine, State, World, despawn, scene
from mien.arcade import WorldView
from mien.behaviours import Climb, Jump, Patrol, Steer, grabs_ladder, leaves_ladder, stands, steers
from mien.physics import Area, Body, Entered, Gravity, Solid, Squeezed, in_air, on_floor
from mien.scene import Clip, Facing, Focus, Frames, Input, MapObject, Position, Sound, Sprite

SAVE, START = "platformer-save.json", (70, 260)
CONTROLS = {"left": "left", "right": "right", "up": "up", "down": "down"}
CONTROLS |= {"jump": "space", "rewind": "r", "save": "f5", "load": "f9"}
HELP = "Arrows move   Space jump   R rewind   F5 save   F9 load"


def character(name: str) -> dict[str, Frames]:
    path = f":resources:images/animated_characters/{name}"
    clips = {"idle": [""], "jump": [""], "walk": "01234567", "climb": "01"}
    return {clip: Frames([f"{path}_{clip}{n}.png" for n in ns]) for clip, ns in clips.items()}


ART = {name: character(f"{name}/{name}") for name in ("robot", "zombie")}
ART["hero"] = character("female_adventurer/femaleAdventurer")


@dataclass
class Purse:
    points: int


class Hurtbox: ...


def respawn(world: World, entity: Entity) -> None:
    world.add(entity, Position(*START))


idle, walk = State("idle", Clip("idle")), State("walk", Clip("walk"))
ground, air = State("ground", children=[idle, walk]), State("air", Clip("jump"))
free = State("free", Gravity(1800), Steer(260), Jump(720), children=[ground, air])
climb = State("climb", Climb(180), Clip("climb"))
alive = State("alive", Hurtbox(), children=[free, climb])
hurt = State("hurt", Clip("jump"), scene.Tint(255, 90, 90), Sound(":resources:sounds/hurt1.wav"))
hero_moves = [
    *(idle.to(walk).when(steers), walk.to(idle).when(stands)),
    *(ground.to(air).when(in_air), air.to(ground).when(on_floor)),
    *(free.to(climb).when(grabs_ladder), climb.to(free).when(leaves_ladder)),
    *(alive.to(hurt).on(Squeezed), hurt.to(alive).after(0.5).do(respawn)),
]
hero = Machine("hero", states=[alive, hurt], transitions=hero_moves)


def pay(touch: Entered, purse: Purse, world: World) -> None:
    world.get(touch.other, Purse).points += purse.points


def is_stomp(touch: Entered, world: World) -> bool:
    return world.get(touch.other, Body).vy < -100


def bounce(touch: Entered, world: World) -> None:
    world.get(touch.other, Body).vy = 450


def strike(touch: Entered, world: World) -> None:
    world.change_state(touch.other, hurt)


there, gone = State("there"), State("gone", Sound(":resources:sounds/coin1.wav"), on_enter=despawn)
coin = Machine("coin", states=[there, gone], transitions=[there.to(gone).on(Entered).do(pay)])
hazard = Machine("hazard", states=[there], transitions=[there.on(Entered).do(strike)])
stomped = there.to(gone).on(Entered).when(is_stomp).do(bounce, pay)
enemy = Machine("enemy", states=[there, gone], transitions=[stomped, *hazard.transitions])


def make_coin(at: MapObject) -> list[object]:
    worth, look = Purse(int(at.properties["Points"])), Sprite(at.image, at.scale)
    return [Position(at.x, at.y), coin, Area(32, 32, Hurtbox), worth, look]


def make_enemy(at: MapObject) -> list[object]:
    ends = [(at.properties[f"boundary_{side}"], at.y) for side in ("right", "left")]
    look = Sprite(at.properties["type"], 0.5, offset=(0, 8)), Clip("walk"), Facing()
    moves = Body(28, 48), Gravity(), Patrol(60, ends)
    return [Position(at.x, at.y), enemy, Area(28, 48, Hurtbox), Purse(20), *look, *moves]


def make_lift(at: MapObject) -> list[object]:
    ends = [(at.x, at.properties[f"boundary_{end}"]) for end in ("top", "bottom")]
    moves = Body(at.width, at.height), Solid(), Patrol(60, ends)
    return [Position(at.x, at.y), Sprite(at.image, at.scale), *moves]


def make_water(at: MapObject) -> list[object]:
    (left, *_, right), (*_, top) = (sorted(each) for each in zip(*at.points))
    return [Position((left + right) / 2, top), hazard, Area(right - left, 40, Hurtbox)]


def new_level() -> World:
    tiles = scene.TiledMap(":resources:tiled_maps/map_with_ladders.json", scale=0.5)
    world = World(
        machines=[hero, coin, hazard, enemy],
        resources=[tiles, tiles.grid("Platforms", "Ladders"), Input()],
    )
    makers = {"Coins": make_coin, "Enemies": make_enemy, "Moving Platforms": make_lift}
    tiles.spawn(world, makers | {"Player Death Zones": make_water})
    for x in (-50, tiles.width + 50):  # the map has no walls at its ends
        world.spawn(Position(x, 0), Body(100, 5000), Solid())
    world.spawn(Position(0, -300), hazard, Area(5000, 100, Hurtbox))
    look = Sprite("hero", 0.5, layer=1, offset=(0, 8)), Facing(), Focus()
    score = scene.Text("Score {points}   " + HELP, shows=Purse, window="bottom left")
    world.spawn(Position(*START), hero, Body(28, 48), Purse(0), score, *look)
    return world


class Platformer(WorldView):
    def __init__(self, level: World) -> None:
        self.rewind = mien.Rewind(level, interval=1 / 30)
        super().__init__(level, art=ART, controls=CONTROLS, rewind=self.rewind)

    def on_tick(self) -> None:
        self.controls.feed(self.world)
        keys = self.world.resource(Input)
        if "save" in keys.pressed:
            mien.save(self.world, SAVE)
        if "load" in keys.pressed:
            with suppress(mien.MienError):  # with no save yet, play goes on
                mien.load(self.world, SAVE)
        self.rewind.back() if "rewind" in keys.held else self.world.step()


if __name__ == "__main__":
    arcade.Window(1280, 720, "Platformer")
    arcade.run(Platformer(new_level()))
