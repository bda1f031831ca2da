"""The map, its walls and its lava, as a world-wide machine of one state."""

from mien import Machine, State, World, child
from mien.physics import Area, Body, Entered, Solid
from mien.scene import Emitter, Position, TiledMap
from mien_demo.art import ASSETS
from mien_demo.combat import Hit, Hurtbox

MAP = TiledMap(ASSETS / "level.tmx")
EMBERS = Emitter(rate=4, speed=90, seconds=1.2, spread=50, color=(255, 200, 70), offset=(0, 20))


def burn(touch: Entered, world: World) -> None:
    world.send(touch.other, Hit(1, 0))


lava = [
    child(f"lava {n}", part)
    for n, cell in enumerate(MAP.cells("lava"))
    for part in (Position(cell.x, cell.y), Area(40, 24, Hurtbox), EMBERS)
]
left_edge = [child("edge", part) for part in (Position(-32, 400), Body(64, 2000), Solid())]
keep = State("keep", MAP, MAP.grid("walls"), *lava, *left_edge)
terrain = Machine("terrain", states=[keep], transitions=[keep.on(Entered).do(burn)])
