"""Hitting and being hit, and two small machines that any character can be given."""

from dataclasses import dataclass

from mien import Machine, State, World, despawn
from mien.behaviours import Patrol, Target
from mien.physics import Body, Entered, Friction
from mien.scene import Emitter, Facing, Flash, Position, Tint
from mien_demo.art import sound

SPARKS = Emitter(14, speed=320, seconds=0.35, gravity=900, color=(255, 235, 150))
PUFF = Emitter(30, speed=180, seconds=0.6, size=12, gravity=-120)


@dataclass
class Health:
    points: int
    most: int


@dataclass(frozen=True)
class Hurtbox:
    """While it has this, the sword and the lava reach it."""


@dataclass(frozen=True)
class Exposed:
    """While the player has this, enemies reach her."""


@dataclass(frozen=True)
class Prey:
    """Marks whom enemies look for."""


@dataclass(frozen=True)
class Hit:
    damage: int
    push: int


@dataclass(frozen=True)
class Leap:
    """The speeds that `take_off` gives."""

    up: float
    ahead: float = 0.0


def take_off(leap: Leap, body: Body, facing: Facing) -> None:
    body.vx, body.vy, body.on_floor = leap.ahead * facing.direction, leap.up, False


def face_prey(at: Position, target: Target, facing: Facing) -> None:
    if target.last_seen:
        facing.direction = 1 if target.last_seen[0] > at.x else -1


def strike(touch: Entered, at: Position, world: World) -> None:
    if world.exists(touch.other):
        world.send(touch.other, Hit(1, 1 if world.get(touch.other, Position).x > at.x else -1))


def wound(hit: Hit, health: Health) -> None:
    health.points = max(0, health.points - hit.damage)


def knock_back(hit: Hit, body: Body) -> None:
    body.vx = hit.push * 520.0


def out_of_health(health: Health) -> bool:
    return health.points <= 0


def make_mortal() -> Machine:
    """Spawned last, its Patrol covers that of the entity's other machine, and so stops it."""
    still = Patrol(0), Friction()
    well = State("well", Hurtbox())
    hurt = State("hurt", *still, Flash(seconds=0.3), SPARKS, sound("hit3"))
    dying = State("dying", *still, Tint(255, 255, 255, 110), sound("hit2"))
    gone = State("gone", PUFF, on_enter=despawn)
    return Machine(
        "mortal",
        states=[well, hurt, dying, gone],
        transitions=[
            well.on(Entered).do(strike),
            well.to(hurt).on(Hit).do(wound, knock_back),
            hurt.to(dying).when(out_of_health),
            hurt.to(well).after(0.4),
            dying.to(gone).after(0.3),
        ],
    )


def make_grace(name: str, seconds: float, exposed: list[object], shielded: list[object]) -> Machine:
    """A moment after each hit in which nothing else can hurt."""
    bare, safe = State("exposed", Hurtbox(), *exposed), State("shielded", *shielded)
    transitions = [bare.to(safe).on(Hit), safe.to(bare).after(seconds)]
    return Machine(name, states=[bare, safe], transitions=transitions)


mortal = make_mortal()
