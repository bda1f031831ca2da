"""Hitting and being hit, and two small machines that any character can be given."""

from dataclasses import dataclass, field

from mien import Entity, Machine, Query, State, World, despawn
from mien.scene import Position, Tint
from mien_demo.art import sound
from mien_demo.moves import Walk
from mien_demo.physics import Body
from mien_demo.terrain import is_lava

HURT = Tint(255, 110, 110)


@dataclass
class Health:
    points: int
    most: int


@dataclass(frozen=True)
class Hurtbox:
    """While it has this, the other side's hitboxes reach its Body."""

    side: str = "enemy"


@dataclass(frozen=True)
class Hitbox:
    width: float
    height: float
    side: str = "enemy"
    damage: int = 1


@dataclass
class Struck:
    """Whom one swing has hit, so that it hits each once."""

    victims: set[Entity] = field(default_factory=set)


@dataclass(frozen=True)
class Hit:
    damage: int
    push: int


def wound(hit: Hit, health: Health) -> None:
    health.points = max(0, health.points - hit.damage)


def knock_back(hit: Hit, body: Body) -> None:
    body.vx = hit.push * 520.0


def out_of_health(health: Health) -> bool:
    return health.points <= 0


def strike(
    blows: Query[Position, Hitbox, Struck | None],
    targets: Query[Position, Body, Hurtbox],
    world: World,
) -> None:
    for victim, at, body, hurtbox in targets:
        if is_lava(at.x, at.y - body.height / 4):
            world.send(victim, Hit(1, 0))
        for _, origin, hitbox, struck in blows:
            if (
                hitbox.side != hurtbox.side
                and hitbox.damage
                and abs(at.x - origin.x) < (body.width + hitbox.width) / 2
                and abs(at.y - origin.y) < (body.height + hitbox.height) / 2
                and not (struck and victim in struck.victims)
            ):
                world.send(victim, Hit(hitbox.damage, 1 if at.x > origin.x else -1))
                if struck:
                    struck.victims.add(victim)


def make_mortal() -> Machine:
    """Spawned last, its Walk and Hitbox cover those of the entity's other machines."""
    still, harmless = Walk(0), Hitbox(0, 0, damage=0)
    well = State("well", Hurtbox())
    hurt = State("hurt", HURT, still, harmless, sound("hit3"))
    dying = State("dying", Tint(255, 255, 255, 110), still, harmless, sound("hit2"))
    gone = State("gone", on_enter=despawn)
    return Machine(
        "mortal",
        states=[well, hurt, dying, gone],
        transitions=[
            well.to(hurt).on(Hit).do(wound, knock_back),
            hurt.to(dying).when(out_of_health),
            hurt.to(well).after(0.4),
            dying.to(gone).after(0.3),
        ],
    )


def make_grace(name: str, side: str, seconds: float, tint: Tint) -> Machine:
    """A moment after each hit in which nothing else can hurt."""
    exposed, shielded = State("exposed", Hurtbox(side)), State("shielded", tint)
    transitions = [exposed.to(shielded).on(Hit), shielded.to(exposed).after(seconds)]
    return Machine(name, states=[exposed, shielded], transitions=transitions)


mortal = make_mortal()
