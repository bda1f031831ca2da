"""Asteroids: a ship with a shield and hyperspace, rocks that split, a saucer, and quick-save."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import arcade

import mien
from mien import Entity, Machine, Migration, Query, State, World, despawn, maths, not_
from mien.arcade import Game
from mien.scene import Angle, GameOver, Input, Position, Sound, Sprite, Text, Tint, pressed

WIDTH, HEIGHT = 1280, 720
ART, SOUNDS = ":resources:images/space_shooter/", ":resources:sounds/"
SAVE = Path("asteroids-save.json")
HELP = "Arrows fly   Space fire   S shield   H hyperspace   P pause   F5 save   F9 load"
CONTROLS = {
    "left": "left",
    "right": "right",
    "thrust": "up",
    "fire": "space",
    "shield": "s",
    "jump": "h",
    "pause": ["p", "escape"],
    "save": "f5",
    "load": "f9",
}


@dataclass
class Tally:
    score: int = 0
    lives: int = 3
    wave: int = 0


@dataclass
class Velocity:
    x: float = 0
    y: float = 0


@dataclass
class Body:
    team: str  # it collides with the bodies of other teams
    radius: float


@dataclass
class Bounty:
    points: int


@dataclass
class Rock:
    size: int


@dataclass
class Hit:
    team: str


class Helm: ...


class Shield: ...


def heading(degrees: float, speed: float) -> Velocity:
    up, across = maths.direction(degrees)
    return Velocity(speed * across, speed * up)


def score(hit: Hit, bounty: Bounty, tally: Tally) -> None:
    if hit.team == "player":
        tally.score += bounty.points


# Shots and rocks


def shoot(world: World, at: Position, degrees: float, team: str, speed: float) -> None:
    image = "laserBlue01.png" if team == "player" else "laserRed01.png"
    turn = -90 if team == "player" else 0  # the blue image lies on its side
    look = Sprite(ART + image, 0.6), Angle(degrees + turn), Sound(SOUNDS + "laser2.wav", 0.2)
    world.spawn(shot, Position(at.x, at.y), heading(degrees, speed), Body(team, 4), *look)


def add_rock(world: World, at: Position, size: int) -> None:
    degrees = world.random.uniform(0, 360)
    name, radius, points = [("small", 14, 100), ("med", 22, 50), ("big", 45, 20)][size]
    look = Sprite(f"{ART}meteorGrey_{name}{world.random.randint(1, 2)}.png"), Angle(degrees)
    motion = Position(at.x, at.y), heading(degrees, 140 - 40 * size)
    world.spawn(rock, Rock(size), Body("rocks", radius), Bounty(points), *motion, *look)


def split(world: World, at: Position, parent: Rock) -> None:
    for _ in range(2 if parent.size else 0):
        add_rock(world, at, parent.size - 1)


flying, gone = State("flying"), State("gone", on_enter=despawn)
shot = Machine(
    "shot", states=[flying, gone], transitions=[flying.to(gone).on(Hit), flying.to(gone).after(1)]
)

shattered = State("shattered", Sound(SOUNDS + "explosion2.wav", 0.4), on_enter=despawn)
rock = Machine(
    "rock",
    states=[flying, shattered],
    transitions=[flying.to(shattered).on(Hit).do(score, split)],
)

# The ship


def fire(world: World, at: Position, angle: Angle) -> None:
    shoot(world, at, angle.degrees, "player", 700)


def can_fire(keys: Input, helm: Helm) -> bool:
    return "fire" in keys.held


def jump(world: World, entity: Entity) -> None:
    world.add(entity, Position(world.random.uniform(0, WIDTH), world.random.uniform(0, HEIGHT)))


def lose_life(tally: Tally) -> None:
    tally.lives -= 1


def has_lives(tally: Tally) -> bool:
    return tally.lives > 0


def recentre(world: World, entity: Entity, velocity: Velocity) -> None:
    world.add(entity, Position(WIDTH / 2, HEIGHT / 2))
    velocity.x = velocity.y = 0


charging, charged = State("charging"), State("charged")
exposed = State("exposed", children=[charging, charged])
shielded = State("shielded", Shield(), Sound(SOUNDS + "upgrade1.wav", 0.4))
piloted = State("piloted", Helm(), Body("player", 24), children=[shielded, exposed])
hyperspace = State("hyperspace", Tint(120, 200, 255, 70), Sound(SOUNDS + "phaseJump1.wav", 0.4))
wrecked = State("wrecked", Tint(255, 60, 0, 120), Sound(SOUNDS + "explosion1.wav", 0.5))
lost = State("lost", GameOver("Game over"), Tint(alpha=0), Sound(SOUNDS + "gameover1.wav", 0.5))
ship = Machine(
    "ship",
    states=[piloted, hyperspace, wrecked, lost],
    transitions=[
        shielded.to(charging).after(2),
        charging.to(charged).after(4),
        charged.to(shielded).when(pressed("shield")),
        piloted.to(hyperspace).when(pressed("jump")),
        hyperspace.to(piloted.resume()).after(0.6).do(jump),
        exposed.to(wrecked).on(Hit).do(lose_life),
        wrecked.to(shielded).when(has_lives).after(1.5).do(recentre),
        wrecked.to(lost).when(not_(has_lives)).after(1),
    ],
)

loaded, reloading = State("loaded"), State("reloading")
gun = Machine(
    "gun",
    states=[loaded, reloading],
    transitions=[loaded.to(reloading).when(can_fire).do(fire), reloading.to(loaded).after(0.2)],
)

# The saucer


def arrive(world: World, entity: Entity) -> None:
    world.add(entity, Position(0, world.random.uniform(100, HEIGHT - 100)))


def snipe(world: World, at: Position) -> None:
    for _, target, _ in world.query(Position, Helm):
        aim = maths.angle(target.y - at.y, target.x - at.x)
        shoot(world, at, aim + world.random.uniform(-15, 15), "saucer", 450)


away, aiming = State("away"), State("aiming")
craft = Sprite(ART + "playerShip3_orange.png", 0.6), Angle(90), Sound(SOUNDS + "secret2.wav", 0.4)
raiding = State("raiding", Body("saucer", 26), Velocity(150), *craft, children=[aiming])
saucer = Machine(
    "saucer",
    states=[away, raiding],
    transitions=[
        away.to(raiding).after(12).do(arrive),
        aiming.to(aiming).after(1.2).do(snipe),
        raiding.to(away).on(Hit).do(score),
        raiding.to(away).after(WIDTH / 150),
    ],
)

# Systems


def steer(ships: Query[Angle, Velocity, Helm], keys: Input, world: World) -> None:
    for _, angle, velocity, _ in ships:
        angle.degrees += 240 * keys.axis("left", "right") * world.dt
        push = heading(angle.degrees, 400 if "thrust" in keys.held else 0)
        velocity.x += (push.x - 0.7 * velocity.x) * world.dt
        velocity.y += (push.y - 0.7 * velocity.y) * world.dt


def move(movers: Query[Position, Velocity], world: World) -> None:
    for entity, at, velocity in movers:
        at.x += velocity.x * world.dt
        at.y += velocity.y * world.dt
        if not (0 <= at.x <= WIDTH and 0 <= at.y <= HEIGHT):
            world.add(entity, Position(at.x % WIDTH, at.y % HEIGHT))  # a new one does not glide


def collide(bodies: Query[Position, Body], world: World) -> None:
    for entity, at, body in bodies:
        for _, there, other in bodies:
            distance = maths.distance(at.xy, there.xy)
            if body.team != other.team and distance < body.radius + other.radius:
                world.send(entity, Hit(other.team))


def next_wave(rocks: Query[Rock], tally: Tally, world: World) -> None:
    if not rocks:
        tally.wave += 1
        for _ in range(3 + tally.wave):
            add_rock(world, Position(0, world.random.uniform(0, HEIGHT)), size=2)


def new_level(seed: int = 0) -> World:
    world = World(
        machines=[ship, gun, saucer, rock, shot],
        systems=[steer, move, collide, next_wave],
        resources=[Tally(), Input()],
        seed=seed,
        migration=Migration(version=2, renamed={"Game": "Tally"}),
    )
    hull = Sprite(ART + "playerShip1_blue.png", 0.5, layer=1)
    world.spawn(ship, gun, Position(WIDTH / 2, HEIGHT / 2), Velocity(), Angle(0), hull)
    world.spawn(saucer, Position(0, 0), Bounty(500))
    world.spawn(
        Text("Score {score}    Lives {lives}    Wave {wave}", 20, shows=Tally, window="top")
    )
    world.spawn(Text(HELP, 12, (128, 128, 128), window="bottom"))
    return world


class Asteroids(Game):
    def on_tick(self) -> None:
        super().on_tick()
        keys = self.screens.resource(Input)
        if "save" in keys.pressed and self.playthrough.is_under_way:
            mien.save(self.world, SAVE)
        if "load" in keys.pressed:
            with suppress(mien.MienError):  # a missing or damaged save leaves the level as it was
                mien.load(self.world, SAVE)
                self.start()

    def draw_foreground(self) -> None:
        for entity, _ in self.world.query(Shield):
            if sprite := self.sprites.sprite(entity):  # it glides between ticks; Position does not
                arcade.draw_circle_outline(*sprite.position, 38, arcade.color.CYAN, 2)


if __name__ == "__main__":
    Asteroids(new_level, "Asteroids", controls=CONTROLS, height=HEIGHT).run()
