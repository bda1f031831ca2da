"""A colony under siege, played with the mouse: mine gems, build towers, and outlast the raids."""

from dataclasses import dataclass

import arcade

from mien import Machine, Query, State, World, child, maths
from mien.arcade import Game
from mien.behaviours import KeepApart, MoveTo, Sight, Target, sees_target
from mien.physics import Body, Grid, Space
from mien.scene import (
    Angle,
    Bar,
    Button,
    Camera,
    Emitter,
    GameOver,
    Heading,
    Input,
    Lifetime,
    Menu,
    Position,
    Sound,
    Sprite,
    Text,
    Tint,
    Tween,
    pressed,
)

Point = tuple[float, float]
CELL, WAVES, TANK_PRICE = 64, 5, 30
# Roads are = | r 7 L J < +, swamps ~, trees T and gems *. A tower's cell becomes X.
MAP = """
    TT,..T....,.....|..TT..,..TT
    T..*...,..~~~...|...T..*...T
    .,....T..~~~~~..|.,.......,.
    ...,......~~~,..|....r======
    T.....r=====7...|..,.|..~~..
    ..,...|..,..|.T.|....|.~~~~.
    ......|..~~.L===+====J..~~.T
    ..,...|.~~~~..,.|..T....,...
    .=====<..~~~....|.TTT.*...,.
    ...,..|,..~..*..|..T..~~~...
    .*....|.........|.,..~~~~~.T
    ....T.L=========+===7.~~~...
    T.,.TT...,..~~~.|...|...,...
    TT......*..~~~~.|.T.L=======
    TTT..,.......~..|.TT....,..T
    TTTT....T..,....|..T.,....TT
"""
ROADS = {"=": "East", "|": "North", "+": "Crossing", "<": "SplitW"}
ROADS |= {"r": "CornerLR", "7": "CornerLL", "L": "CornerUR", "J": "CornerUL"}
COSTS = dict.fromkeys(ROADS, 0.6) | dict.fromkeys(",*", 1.0) | {"~": 3.0}
HOME, GATES = (96, 480), [(1760, 800), (1760, 160), (1056, 992), (1056, 32)]
IMAGES, INK, GOLD = ":resources:images/", (17, 20, 33, 225), (255, 205, 84)
TANKS, PALE = IMAGES + "topdown_tanks/", (240, 245, 255)
ART = {symbol: f"{TANKS}tileGrass_road{name}.png" for symbol, name in ROADS.items()}
ART |= dict.fromkeys(".~T*X", TANKS + "tileGrass1.png") | {",": TANKS + "tileGrass2.png"}
CONTROLS = {"select": "mouse left", "order": "mouse right", "cancel": "escape", "pause": "p"}
HELP = (
    "Drag to select.  Right-click to move.  Tanks mine gems.  WASD pans.  Wheel zooms.  P pauses."
)


@dataclass
class Colony:
    gold: int = 80
    wave: int = 0

    @property
    def affords_tank(self) -> bool:
        return self.gold >= TANK_PRICE

    @property
    def affords_gun(self) -> bool:
        return self.gold >= GUN.price

    @property
    def affords_cannon(self) -> bool:
        return self.gold >= CANNON.price


@dataclass(frozen=True)
class Plan:
    """A kind of tower. It is a resource while one is being placed."""

    price: int
    reach: float
    damage: int
    barrel: str


@dataclass
class Health:
    points: int
    most: int


@dataclass(frozen=True)
class Weapon:
    damage: int


class Ours: ...


class Raider: ...


class Base: ...


class Gem: ...


class Tank: ...


class Selected: ...


class Commanding:
    """A resource while the mouse is for tanks, and not for placing a tower."""


GUN, CANNON = Plan(40, 190, 2, "tankBlue_barrel2"), Plan(90, 280, 5, "tankSand_barrel1")


# Fighting


def fire(world: World, at: Position, target: Target, weapon: Weapon, heading: Heading) -> None:
    if target.entity and target.last_seen and world.exists(target.entity):
        x, y = target.last_seen
        world.get(target.entity, Health).points -= weapon.damage
        heading.degrees = maths.angle(x - at.x, y - at.y)
        shell = Sprite(IMAGES + "pinball/pool_cue_ball.png", 0.1, layer=3), Tint(*GOLD)
        world.spawn(Position(*at.xy), *shell, Tween(Position, "xy", (x, y), 0.12), Lifetime(0.12))


ready, reloading = State("ready"), State("reloading")
gunner = Machine(
    "gunner",
    states=[ready, reloading],
    transitions=[ready.to(reloading).when(sees_target).do(fire), reloading.to(ready).after(0.7)],
)


def armed(reach: float, foe: type, damage: int) -> list[object]:
    return [gunner, Sight(reach, foe), Target(), Weapon(damage), Heading(), Angle()]


def vehicle(at: Point, colour: str, health: int) -> list[object]:
    meter = Bar("points", "most", shows=Health, offset=(0, 32), width=32, color=PALE)
    looks = Sprite(f"{TANKS}tank_{colour}.png", layer=1), meter
    return [Position(*at), Body(30, 30), KeepApart(46), Health(health, health), *looks]


def add_tank(world: World) -> None:
    at = HOME[0] + world.random.uniform(90, 230), HOME[1] + world.random.uniform(-50, 50)
    world.spawn(Tank(), Ours(), *vehicle(at, "blue", 14), *armed(170, Raider, 1))


def raid(world: World, colony: Colony) -> None:
    colony.wave += 1
    ((base, _),) = world.query(Base)
    for n in range(1 + 2 * colony.wave):
        x, y = GATES[n % min(colony.wave, len(GATES))]
        at = x + world.random.uniform(-12, 12), y + world.random.uniform(-12, 12)
        body = vehicle(at, "red", 6 + 4 * colony.wave)
        world.spawn(Raider(), MoveTo(base, 42, within=120), *body, *armed(150, Ours, 1))


def explode(fighters: Query[Position, Health], colony: Colony, world: World) -> None:
    for entity, at, health in fighters:
        if health.points <= 0:
            colony.gold += 5 * world.has(entity, Raider)
            blast = Emitter(40, size=10, color=(255, 150, 50))
            bang = Sound(":resources:sounds/explosion2.wav", 0.3)
            world.spawn(Position(*at.xy), blast, bang, Lifetime(1))
            world.despawn(entity)


def turn(turning: Query[Heading, Angle]) -> None:
    for _, heading, angle in turning:
        angle.degrees = -90 - heading.degrees  # the pictures point down


def mine(gems: Query[Position, Gem], colony: Colony, space: Space, world: World) -> None:
    for _, at, _ in gems if world.tick % 60 == 0 else ():
        if space.in_circle(at.xy, CELL, having=Tank):
            colony.gold += 2
            rise = Tween(Position, "y", by=36, seconds=0.8)
            world.spawn(Position(*at.xy), Text("+2", 14, GOLD, bold=True), rise, Lifetime(0.8))


# The player's orders


def select(keys: Input, mode: Commanding, tanks: Query[Tank], space: Space, world: World) -> None:
    for _, (x1, y1), (x2, y2) in (drag for drag in keys.drags if drag.action == "select"):
        centre, size = ((x1 + x2) / 2, (y1 + y2) / 2), (abs(x2 - x1) + 8, abs(y2 - y1) + 8)
        inside = space.in_box(centre, size, having=Tank)
        for tank, _ in tanks:
            if tank in inside:
                world.add(tank, Selected())
            elif world.has(tank, Selected):
                world.remove(tank, Selected)


def order(keys: Input, mode: Commanding, world: World) -> None:
    for goal in (click.point for click in keys.clicks if click.action == "order"):
        squad = world.query(Selected)
        for tank, _ in squad:  # a larger squad stops further out, or it would jostle for ever
            world.add(tank, MoveTo(goal, 110, within=min(12 * (len(squad) - 1), 60)))
        if squad:
            world.spawn(Position(*goal), Emitter(speed=70, color=GOLD), Lifetime(0.5))


def middle(column: int, row: int) -> Point:
    return (column + 0.5) * CELL, (row + 0.5) * CELL


def site(world: World, point: Point) -> Point | None:
    """The middle of the cell, if it is free grass. So the roads always stay open to raiders."""
    grid = world.resource(Grid)
    column, row = grid.cell(point)
    is_inside = 0 <= column < len(grid.rows[0]) and 0 <= row < len(grid.rows)
    is_taken = Space.of(world).in_box(middle(column, row), CELL)
    is_grass = is_inside and grid.get(column, row) in ".,"
    return middle(column, row) if is_grass and not is_taken else None


def build(keys: Input, plan: Plan, colony: Colony, grid: Grid, world: World) -> None:
    for action, point in keys.clicks:
        if action == "select" and colony.gold >= plan.price and (at := site(world, point)):
            colony.gold -= plan.price
            grid.set(*grid.cell(at), "X")
            world.spawn(Position(*at), Sprite(IMAGES + "tiles/stoneCenter_rounded.png", 0.42))
            barrel = Sprite(f"{TANKS}{plan.barrel}_outline.png", 1.5, layer=2)
            world.spawn(Position(*at), barrel, *armed(plan.reach, Raider, plan.damage))


def is_done_placing(keys: Input, plan: Plan, colony: Colony) -> bool:
    return colony.gold < plan.price or bool(keys.pressed & {"order", "cancel"})


def buy_tank(keys: Input, colony: Colony, world: World) -> None:
    if "tank" in keys.pressed and colony.affords_tank:
        colony.gold -= TANK_PRICE
        add_tank(world)


# The course of a game


def settle(world: World) -> None:
    for row, line in enumerate(reversed(MAP.split())):
        for column, symbol in enumerate(line):
            for parts in SCENERY.get(symbol, ()):
                world.spawn(Position(*middle(column, row)), *parts)
    meter = Bar("points", "most", shows=Health, offset=(0, 60), width=80, color=PALE)
    looks = Sprite(TANKS + "tankBody_huge_outline.png", 1.4), meter
    world.spawn(Base(), Ours(), Position(*HOME), Health(100, 100), *looks)
    for _ in range(4):
        add_tank(world)


def is_quiet(world: World) -> bool:
    return not world.query(Raider)


def has_outlasted(world: World, colony: Colony) -> bool:
    return colony.wave == WAVES and is_quiet(world)


def has_fallen(world: World) -> bool:
    return not world.query(Base)


BANK = Sprite(TANKS + "treeGreen_large.png", 1.6, layer=-2), Tint(255, 190, 190)
MIRE = Sprite(IMAGES + "tiles/snowCenter_rounded.png", 0.56, layer=-1), Tint(70, 125, 130)
SCENERY: dict[str, list[tuple[object, ...]]] = {
    "T": [(Sprite(TANKS + "treeBrown_large.png", 1.15, layer=2),)],
    "~": [BANK, MIRE],
    "*": [(Sprite(IMAGES + "items/gemYellow.png", 0.6), Gem())],
}
TOOLBAR = Menu(
    Button(f"Tank {TANK_PRICE}", "tank", icon=TANKS + "tank_blue.png", enabled="affords_tank"),
    Button(
        f"Gun {GUN.price}", "gun", icon=f"{TANKS}{GUN.barrel}_outline.png", enabled="affords_gun"
    ),
    Button(
        f"Cannon {CANNON.price}",
        "cannon",
        icon=f"{TANKS}{CANNON.barrel}_outline.png",
        enabled="affords_cannon",
    ),
    toolbar="bottom",
    shows=Colony,
)
STATUS = f"{{gold}} gold     Raid {{wave}} of {WAVES}"
HUD = (
    child("status", Text(STATUS, 18, GOLD, shows=Colony, window="top", background=INK)),
    child("help", Text(HELP, 11, window="top", offset=(0, -44), background=INK)),
)

commanding, gun, cannon = (
    State("commanding", Commanding()),
    State("gun", GUN),
    State("cannon", CANNON),
)
placing = State("placing", children=[gun, cannon])
hand = State("hand", children=[commanding, placing])
lull, raiding = State("lull"), State("raiding", on_enter=raid)
siege = State("siege", children=[lull, raiding])
playing = State("playing", TOOLBAR, *HUD, children=[hand, siege], parallel=True, on_enter=settle)
won = State("won", GameOver("The colony stands!"))
lost = State("lost", GameOver("The colony has fallen"))
game = Machine(
    "game",
    states=[playing, won, lost],
    transitions=[
        playing.to(lost).when(has_fallen),
        playing.to(won).when(has_outlasted),
        *(state.to(gun).when(pressed("gun")) for state in (commanding, cannon)),
        *(state.to(cannon).when(pressed("cannon")) for state in (commanding, gun)),
        *(state.to(commanding).when(is_done_placing) for state in (gun, cannon)),
        lull.to(raiding).after(12),
        raiding.to(lull).when(is_quiet),
    ],
)


def new_colony(seed: int = 0) -> World:
    rules = [select, order, build, buy_tank, mine, explode]
    camera = Camera(height=1008, free=True, nearest=360)  # at first, the map's whole width
    grid = Grid(MAP, CELL, costs=COSTS, solid="T", low="X")  # a tower must see out of its cell
    return World(
        machines=[gunner],
        types=[Base, Ours, Raider, Selected],
        systems=[*rules, turn],
        resources=[Input(), Colony(), grid, camera, game],
        seed=seed,
    )


class ColonyGame(Game):
    def draw_foreground(self) -> None:
        world, keys = self.world, self.world.resource(Input)
        for tank, _ in world.query(Selected):
            if sprite := self.sprites.sprite(tank):  # it glides between ticks; Position does not
                arcade.draw_circle_outline(*sprite.position, 32, arcade.color.WHITE, 3)
        if plans := world.query(Plan):
            colour = (255, 255, 255) if site(world, keys.pointer) else (230, 50, 50)
            at = middle(*world.resource(Grid).cell(keys.pointer))
            arcade.draw_circle_filled(*at, plans[0][1].reach, (*colour, 45))
            arcade.draw_rect_filled(arcade.XYWH(*at, CELL, CELL), (*colour, 140))
        for action, (x1, y1), (x2, y2) in keys.dragging:
            if action == "select" and not plans:
                box = arcade.LRBT(min(x1, x2), max(x1, x2), min(y1, y2), max(y1, y2))
                arcade.draw_rect_filled(box, (255, 255, 255, 40))
                arcade.draw_rect_outline(box, arcade.color.WHITE, 2)


if __name__ == "__main__":
    ColonyGame(new_colony, "Colony", art=ART, controls=CONTROLS).run()
