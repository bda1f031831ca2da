"""Small enemies, each put together from machines that exist already."""

from mien import Machine, State, scene
from mien.files import load_machine
from mien.scene import Facing, MapObject, Position, Sprite
from mien_demo import combat, moves, physics, senses
from mien_demo.art import ASSETS
from mien_demo.combat import Health, Hitbox, mortal
from mien_demo.moves import Route, Walk
from mien_demo.physics import Body, Gravity
from mien_demo.senses import Senses
from mien_demo.shots import shooter

FROG_FILE, FROG_MODULES = ASSETS / "frog.toml", [scene, combat, moves, physics, senses]

frog = load_machine(FROG_FILE, FROG_MODULES)
pacer = Machine("pacer", states=[State("pace", Walk(60), Route(), Hitbox(40, 30))])


def _critter(at: MapObject, image: str, health: int, lift: float) -> list[object]:
    look = Sprite(image, 0.5, layer=1, offset=(0, lift))
    return [Position(at.x, at.y), Facing(-1), look, Body(44, 36), Health(health, health), Senses()]


def _pacing(at: MapObject) -> object:
    return pacer.using(Route([x for x, _ in at.points]))


def make_slime(at: MapObject) -> list[object]:
    return [*_critter(at, "slime", 1, 14), Gravity(), _pacing(at), mortal]


def make_frog(at: MapObject) -> list[object]:
    return [*_critter(at, "frog", 2, 14), Gravity(), frog, mortal]


def make_bee(at: MapObject) -> list[object]:
    """Nothing here is a bee's own: it is a slime with no gravity, and the boss's kind of gun."""
    return [*_critter(at, "bee", 1, 0), _pacing(at), shooter, mortal]
