"""Small enemies, each put together from machines that exist already."""

from mien import Machine, State, behaviours, physics, scene
from mien.behaviours import Patrol, Target
from mien.files import load_machine
from mien.physics import Area, Body, Friction, Gravity
from mien.scene import Facing, MapObject, Position, Sprite
from mien_demo import combat
from mien_demo.art import ASSETS
from mien_demo.combat import Exposed, Health, mortal
from mien_demo.shots import shooter

FROG_FILE, FROG_MODULES = ASSETS / "frog.toml", [scene, physics, behaviours, combat]

frog = load_machine(FROG_FILE, FROG_MODULES)
pacer = Machine("pacer", states=[State("pace", Patrol(60), Friction(), Area(40, 30, Exposed))])


def _critter(at: MapObject, image: str, health: int, lift: float) -> list[object]:
    look = Sprite(image, 0.5, layer=1, offset=(0, lift))
    return [Position(at.x, at.y), Facing(-1), look, Body(44, 36), Health(health, health), Target()]


def make_slime(at: MapObject) -> list[object]:
    return [
        *_critter(at, "slime", 1, 14),
        Gravity(2400),
        pacer.using(Patrol(60, at.points)),
        mortal,
    ]


def make_frog(at: MapObject) -> list[object]:
    return [*_critter(at, "frog", 2, 14), Gravity(2400), frog, mortal]


def make_bee(at: MapObject) -> list[object]:
    """Nothing here is a bee's own: it is a slime with no gravity, and the boss's kind of gun."""
    return [*_critter(at, "bee", 1, 0), pacer.using(Patrol(60, at.points)), shooter, mortal]
