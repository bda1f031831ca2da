"""Horde: outlast a crowd that grows to a thousand. You only run; the hero fires by himself."""

# ruff: noqa: F403, F405

from dataclasses import dataclass, field

import arcade

from mien import maths
from mien.arcade import Game
from mien.prelude import *

IMAGES, SOUNDS = ":resources:images/", ":resources:sounds/"
CONTROLS = {
    "left": ["left", "a", "pad leftstick left"],
    "right": ["right", "d", "pad leftstick right"],
    "up": ["up", "w", "pad leftstick up"],
    "down": ["down", "s", "pad leftstick down"],
}
#: The field is a square of cells, inside a wall.
CELL, CELLS = 64, 44
SIDE = CELL * CELLS
#: The horde's size at the start, what it gains in a second, and where it stops.
FIRST, GROWTH, MOST = 30, 12, 1000
INK, GOLD, RED = (20, 24, 36, 200), (255, 220, 90), (235, 70, 70)


@dataclass(slots=True)
class Run:
    seconds: float = 0
    enemies: int = 0
    kills: int = 0
    gems: int = 0


@dataclass(slots=True)
class Record:
    """The player's profile, which outlasts a run."""

    seconds: float = 0

    def note(self, run: Run) -> None:
        self.seconds = max(self.seconds, run.seconds)


record = Record()


@dataclass(slots=True)
class Health:
    points: int
    most: int


@dataclass(slots=True)
class Weapon:
    damage: int = 2
    #: How many fly at once, and the degrees between them.
    shots: int = 5
    spread: float = 14
    speed: float = 620
    #: The seconds between volleys.
    reload: float = 0.2


@dataclass(slots=True)
class Shot:
    damage: int


@dataclass(slots=True)
class Hit:
    damage: int
    vx: float
    vy: float


class Player: ...


class Enemy: ...


def is_beaten(health: Health) -> bool:
    return health.points <= 0


# Gems


def collect(run: Run, world: World) -> None:
    run.gems += 1
    world.spawn(Sound(SOUNDS + "coin1.wav", 0.15), Lifetime(1))


lying = State("lying", Sight(170, Player))
pulled = State("pulled", Sight(SIDE, Player), Chase(480), Area(16, 16, senses=Player))
taken = State("taken", Emitter(6, color=GOLD), on_enter=despawn)
gem = Machine(
    "gem",
    states=[lying, pulled, taken],
    transitions=[lying.to(pulled).when(sees_target), pulled.to(taken).on(Entered).do(collect)],
)

# Enemies


def wound(hit: Hit, health: Health, body: Body, at: Position, world: World) -> None:
    health.points -= hit.damage
    body.vx, body.vy = hit.vx, hit.vy
    fade = Tween(Tint, "alpha", to=0, seconds=0.6, ease="in_quad")
    rise = Tween(Position, "y", by=40, seconds=0.6, also=fade)
    number = Text(str(hit.damage), 16, GOLD, bold=True)
    world.spawn(Position(at.x, at.y + 20), number, Tint(), rise, Lifetime(0.6))


def drop_gem(at: Position, run: Run, world: World) -> None:
    run.kills += 1
    world.spawn(gem, Position(at.x, at.y), Body(10, 10), Target(), Sprite("gem", 0.4), Lifetime(30))


hunting = State("hunting", Sight(2 * SIDE, Player), Chase(70), Clip("walk"))
reeling = State("reeling", Flash())
alive = State("alive", Enemy(), KeepApart(30), children=[hunting, reeling])
slain = State("slain", Emitter(12, color=(150, 230, 130)), on_enter=despawn)
enemy = Machine(
    "enemy",
    states=[alive, slain],
    transitions=[
        hunting.to(reeling).on(Hit).do(wound),
        reeling.on(Hit).do(wound),
        reeling.to(slain).after(0.15).when(is_beaten).do(drop_gem),
        reeling.to(hunting).after(0.15),
    ],
)

#: A name in the art, its scale, its health and its speed. One is picked at random.
ZOMBIE, WORM, ROBOT = ("zombie", 0.42, 4, 65), ("worm", 0.36, 2, 100), ("robot", 0.62, 14, 45)
KINDS = [ZOMBIE] * 6 + [WORM] * 3 + [ROBOT]


def add_enemy(world: World, x: float, y: float) -> Entity:
    name, scale, points, speed = world.random.choice(KINDS)
    look = Sprite(name, scale, layer=1, y_sort=True), Facing()
    fade_in = Tint(alpha=0), Tween(Tint, "alpha", to=255, seconds=0.5)
    parts = Body(26, 34), Friction(), Target(), Health(points, points)
    return world.spawn(enemy.using(Chase(speed)), Position(x, y), *parts, *look, *fade_in)


def grow_horde(
    run: Run, heroes: Query[Position, Player], enemies: Query[Enemy], world: World
) -> None:
    """At most one comes in a tick, on a ring round the hero."""
    run.seconds += world.dt
    run.enemies = len(enemies)
    if run.enemies >= min(FIRST + GROWTH * run.seconds, MOST):
        return
    for _, at, _ in heroes:
        dx, dy = maths.direction(world.random.uniform(0, 360))
        x, y = at.x + dx * 760, at.y + dy * 760
        if all(2 * CELL < each < SIDE - 2 * CELL for each in (x, y)):
            add_enemy(world, x, y)


# The weapon


def strike(touch: Entered, shot: Shot, body: Body, world: World) -> None:
    world.send(touch.other, Hit(shot.damage, body.vx / 2, body.vy / 2))


def is_stopped(body: Body) -> bool:
    return body.on_wall or body.on_floor or body.on_ceiling


flying, spent = State("flying", Area(14, 14, senses=Enemy)), State("spent", on_enter=despawn)
bullet = Machine(
    "bullet",
    states=[flying, spent],
    transitions=[
        flying.to(spent).on(Entered).do(strike),
        flying.to(spent).when(is_stopped),
        flying.to(spent).after(1),
    ],
)


def fire(weapon: Weapon, target: Target, at: Position, world: World) -> None:
    """A fan of shots, at the nearest enemy."""
    x, y = target.last_seen or at.xy
    aim = maths.angle(x - at.x, y - at.y)
    for n in range(weapon.shots):
        degrees = aim + weapon.spread * (n - (weapon.shots - 1) / 2)
        dx, dy = maths.direction(degrees)
        body = Body(8, 8, dx * weapon.speed, dy * weapon.speed)
        look = Sprite("bullet", 0.6, layer=2), Angle(-degrees)
        world.spawn(bullet, Position(at.x, at.y), body, Shot(weapon.damage), *look)


def reload_time(weapon: Weapon) -> float:
    return weapon.reload


aiming, reloading = State("aiming", Sight(480, Enemy)), State("reloading")
gun = Machine(
    "gun",
    states=[aiming, reloading],
    transitions=[
        aiming.to(reloading).when(sees_target).do(fire),
        reloading.to(aiming).after(reload_time),
    ],
)

# The hero


def lose_health(health: Health) -> None:
    health.points -= 1


def lose(run: Run, world: World) -> None:
    world.add(world.resources, GameOver(f"You lasted {run.seconds:.0f} seconds"))
    world.after_tick(lambda: record.note(run))  # since the record is outside the world


standing, running = State("standing", Clip("stand")), State("running", Clip("walk"))
legs = Machine(
    "legs",
    states=[standing, running],
    transitions=[standing.to(running).when(steers), running.to(standing).when(stands)],
)

# An Area starts empty at each visit, so an enemy that stays close bites again.
exposed = State("exposed", Area(20, 30, senses=Enemy))
bitten = State("bitten", Flash(RED, 0.7), Shake(), Sound(SOUNDS + "hurt3.wav", 0.4))
fallen = State("fallen", Tint(*RED), Sound(SOUNDS + "gameover1.wav", 0.5), on_enter=lose)
life = Machine(
    "life",
    states=[exposed, bitten, fallen],
    transitions=[
        exposed.to(bitten).on(Entered).do(lose_health),
        bitten.to(fallen).after(0.7).when(is_beaten),
        bitten.to(exposed).after(0.7),
    ],
)

# Upgrades


@dataclass(slots=True)
class Upgrade:
    """The event that a button sends: what to add to each number."""

    damage: int = 0
    shots: int = 0
    reload: float = 0
    speed: float = 0
    health: int = 0


@dataclass(slots=True)
class Rank:
    number: int = 1
    offers: list[Button] = field(default_factory=list)


UPGRADES = [
    Button("Heavier shots", Upgrade(damage=1)),
    Button("Two more shots", Upgrade(shots=2)),
    Button("Quicker reload", Upgrade(reload=-0.03)),
    Button("Lighter boots", Upgrade(speed=30)),
    Button("Five more health", Upgrade(health=5)),
]


def has_gems(run: Run, rank: Rank) -> bool:
    return run.gems >= 10 * rank.number * rank.number


def promote(rank: Rank, world: World) -> None:
    rank.number += 1
    rank.offers = world.random.sample(UPGRADES, 3)


def improve(upgrade: Upgrade, weapon: Weapon, steer: Steer, health: Health) -> None:
    weapon.damage += upgrade.damage
    weapon.shots += upgrade.shots
    weapon.reload = max(weapon.reload + upgrade.reload, 0.05)
    steer.speed += upgrade.speed
    health.points += upgrade.health
    health.most += upgrade.health


gathering = State("gathering")
OFFERS = Menu(buttons="offers", shows=Rank, title="Rank {number}: choose an upgrade", window="left")
choosing = State("choosing", Pause(), OFFERS, on_enter=promote)
career = Machine(
    "career",
    states=[gathering, choosing],
    transitions=[
        gathering.to(choosing).when(has_gems),
        choosing.to(gathering).on(Upgrade).do(improve),
    ],
)


def new_level(seed: int = 0) -> World:
    rows = ["#" * CELLS, *["#" + "." * (CELLS - 2) + "#"] * (CELLS - 2), "#" * CELLS]
    world = World(
        machines=[legs, life, gun, career, bullet, enemy, gem],
        systems=[grow_horde],
        resources=[Run(), Input(), Grid(rows, CELL), Camera(height=720, ease=0.2)],
        seed=seed,
    )
    for _ in range(300):
        x, y = (world.random.uniform(2 * CELL, SIDE - 2 * CELL) for _ in "xy")
        plant = world.random.choice(["bush", "bush", "mushroom", "rock"])
        world.spawn(Position(x, y), Sprite(plant, 0.35, layer=-1), Tint(130, 160, 150))
    body = Position(SIDE / 2, SIDE / 2), Body(24, 40), Steer(210), Facing(), Focus()
    look = Sprite("hero", 0.5, layer=2), Bar("points", "most", shows=Health, offset=(0, 32))
    numbers = Health(20, 20), Weapon(), Rank()
    world.spawn(legs, life, gun, career, Player(), Target(), *numbers, *body, *look)
    score = "Time {seconds:.0f}      Horde {enemies}      Slain {kills}      Gems {gems}"
    world.spawn(Text(score, 18, shows=Run, window="top", bold=True, background=INK))
    world.spawn(Text("Run with the arrows or WASD. Escape pauses.", window="bottom"), Lifetime(8))
    return world


# The picture


def person(name: str) -> dict[str, Frames]:
    start = f"{IMAGES}animated_characters/{name}_"
    steps = [f"{start}walk{n}.png" for n in range(8)]
    return {"stand": Frames([start + "idle.png"]), "walk": Frames(steps, fps=14)}


CRAWL = [IMAGES + "enemies/wormGreen.png", IMAGES + "enemies/wormGreen_move.png"]
ART: dict[str, str | Frames | dict[str, Frames]] = {
    "hero": person("male_adventurer/maleAdventurer"),
    "zombie": person("zombie/zombie"),
    "robot": person("robot/robot"),
    "worm": Frames(CRAWL, fps=6, mirrored=True),
    "bullet": IMAGES + "space_shooter/laserBlue01.png",
    "gem": IMAGES + "items/gemYellow.png",
    "bush": IMAGES + "tiles/bush.png",
    "mushroom": IMAGES + "tiles/mushroomRed.png",
    "rock": IMAGES + "tiles/rock.png",
    "#": IMAGES + "tiles/brickGrey.png",
}


BEST = Text(
    "Best: {seconds:.0f} seconds",
    22,
    GOLD,
    shows=Record,
    window="center",
    offset=(0, 200),
    bold=True,
    background=INK,
)
SLOTS = SaveSlots(note="{seconds:.0f} seconds, {kills} slain", shows=Run)


def make_game() -> Game:
    game = Game(
        new_level,
        "Horde",
        art=ART,
        controls=CONTROLS,
        profile=record,
        cover=[BEST],
        ending=[BEST],
        slots=SLOTS,
    )
    game.background_color = arcade.types.Color(38, 62, 58)
    return game


if __name__ == "__main__":
    make_game().run()
