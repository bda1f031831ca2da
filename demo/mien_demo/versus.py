"""A fighting game for two. It knows nothing of who plays: a keyboard, the computer or a network."""

from dataclasses import dataclass

from mien import Machine, Owner, Pause, Query, State, World, child
from mien.behaviours import Jump, KeepApart, Steer, stands, steers
from mien.physics import Area, Body, Entered, Friction, Gravity, Grid, in_air, on_floor
from mien.scene import (
    Angle,
    Bar,
    Button,
    Camera,
    Clip,
    Emitter,
    Facing,
    Flash,
    Focus,
    Frames,
    GameOver,
    Input,
    Menu,
    Position,
    Shake,
    Sound,
    Sprite,
    Text,
    Tint,
    held,
)

IMAGES, WINS = ":resources:images/", 2
INK, GOLD = (17, 20, 33, 220), (255, 205, 84)
ARENA = [
    *["T................T"] * 6,
    "T...---....---...T",
    "T................T",
    "T.b....m....b..m.T",
    "TggggggggggggggggT",
    "#" * 18,
]
CONTROLS = [
    {
        "left": [left, f"pad{n} leftstick left", f"pad{n} dpad left"],
        "right": [right, f"pad{n} leftstick right", f"pad{n} dpad right"],
        "down": [down, f"pad{n} leftstick down", f"pad{n} dpad down"],
        "jump": [up, f"pad{n} a"],
        "punch": [punch, f"pad{n} x"],
        "block": [block, f"pad{n} b"],
    }
    for n, (left, right, down, up, punch, block) in enumerate(
        [("a", "d", "s", "w", "f", "g"), ("left", "right", "down", "up", "k", "l")], 1
    )
]
HELP = "W A S D  move     F  punch     G  block          Player 2:  arrows     K     L"


def poses(folder: str, name: str) -> dict[str, Frames]:
    def frames(*names: str) -> Frames:
        return Frames([f"{IMAGES}animated_characters/{folder}/{name}_{it}.png" for it in names], 14)

    single = {"idle": "idle", "jump": "jump", "reel": "fall", "guard": "climb0", "punch": "walk4"}
    walk = frames(*(f"walk{n}" for n in range(8)))
    return {clip: frames(image) for clip, image in single.items()} | {"walk": walk}


ART = {
    "fighter 1": poses("female_adventurer", "femaleAdventurer"),
    "fighter 2": poses("robot", "robot"),
    "fist": IMAGES + "items/star.png",
    "b": IMAGES + "tiles/bush.png",
    "m": IMAGES + "tiles/mushroomRed.png",
    "g": IMAGES + "tiles/grassMid.png",
    "#": IMAGES + "tiles/grassCenter.png",
    "T": IMAGES + "tiles/brickGrey.png",
    "-": IMAGES + "tiles/grassHalf_mid.png",
}


@dataclass(slots=True)
class Fighter:
    number: int
    health: int = 10
    #: Which way the last blow sends it.
    knocked: int = 0


@dataclass(slots=True)
class Score:
    #: For each fighter: its player, or None for the computer.
    players: tuple[int | None, int | None]
    one: int = 0
    two: int = 0
    round: int = 0
    news: str = ""


@dataclass(frozen=True)
class Struck:
    way: int


class Bell:
    pass


@dataclass(frozen=True)
class Opponent:
    """The event that says who has the second fighter: a player, or None for the computer."""

    player: int | None


def sound(name: str) -> Sound:
    return Sound(f":resources:sounds/{name}.wav", 0.4)


def strike(touch: Entered, facing: Facing, world: World) -> None:
    world.send(touch.other, Struck(facing.direction))


def wants_punch(keys: Input) -> bool:
    return keys.buffered("punch")


def use_press(keys: Input) -> None:
    keys.take("punch")


def lets_go(keys: Input) -> bool:
    return "block" not in keys.held


def is_in_front(blow: Struck, facing: Facing) -> bool:
    return blow.way != facing.direction


def slide_back(blow: Struck, body: Body) -> None:
    body.vx = 260 * blow.way


def take_blow(blow: Struck, fighter: Fighter) -> None:
    fighter.health, fighter.knocked = max(fighter.health - 2, 0), blow.way


def fly_back(fighter: Fighter, body: Body) -> None:
    body.vx, body.vy = 620 * fighter.knocked, 380


def is_beaten(fighter: Fighter) -> bool:
    return not fighter.health


SPARKS = Emitter(18, speed=320, seconds=0.35, color=GOLD)
waiting, idle, walk = State("waiting"), State("idle", Clip("idle")), State("walk", Clip("walk"))
air = State("air", Clip("jump"))
legs = Steer(320, acceleration=3600), Jump(860, air_jumps=1)
free = State("free", *legs, children=[idle, walk, air])
wind_up, recovery = State("wind_up", Clip("guard")), State("recovery", Clip("idle"))
active = State(
    "active",
    *(Clip("punch"), sound("jump3"), child("fist", Area(64, 36, Fighter, offset=(48, 4)))),
    child("fist", Sprite("fist", 0.5, layer=2, offset=(56, 4))),
)
punch = State("punch", children=[wind_up, active, recovery], on_enter=use_press)
block = State("block", Clip("guard"), Tint(150, 200, 255))
hit_stop = State("hit_stop", Pause(), Clip("reel"), Flash(), sound("hit3"))
REELING = Clip("reel"), Shake(), SPARKS
hurt = State("hurt", *REELING, on_enter=fly_back)
down = State("down", *REELING, Angle(-90), Body(88, 30), Tint(190, 170, 170), on_enter=fly_back)
moving = State(
    "moving", Body(44, 88), Gravity(2400), Friction(6), KeepApart(64, speed=400),
    children=[waiting, free, punch, block, hit_stop, hurt, down],
)  # fmt: skip
fighter = Machine(
    "fighter",
    states=[moving],
    transitions=[
        waiting.to(free).on(Bell),
        idle.to(walk).when(steers),
        walk.to(idle).when(stands),
        *(each.to(air).when(in_air) for each in (idle, walk)),
        air.to(idle).when(on_floor),
        free.to(punch).when(wants_punch),
        wind_up.to(active).after(5 / 60),
        active.to(recovery).after(4 / 60),
        recovery.to(free).after(11 / 60),
        active.on(Entered).do(strike),
        free.to(block).when(held("block"), on_floor),
        block.to(free).when(lets_go),
        block.on(Struck).when(is_in_front).do(slide_back),
        *(each.to(hit_stop).on(Struck).do(take_blow) for each in (free, punch, block, hurt)),
        hit_stop.to(down).when(is_beaten).after(0.1),
        hit_stop.to(hurt).after(0.1),
        hurt.to(free).after(0.3),
    ],
)


def begin_round(score: Score, world: World) -> None:
    score.round += 1
    for number, player in enumerate(score.players, 1):
        side, corner = 2 * number - 3, ("top left", "top right")[number - 1]
        world.spawn(
            *(Fighter(number), Input(player=player), fighter, Owner(world.resources, "round")),
            *(Position(576 + 200 * side, 172), Facing(-side), Focus()),
            Sprite(f"fighter {number}", 0.9, offset=(0, 13)),
            Bar("health", 10, shows=Fighter, window=corner, width=320, height=22, color=GOLD),
        )


def ring_bell(world: World) -> None:
    for entity, _ in world.query(Fighter):
        world.send(entity, Bell())


def has_loser(world: World) -> bool:
    return any(is_beaten(each) for _, each in world.query(Fighter))


def count_round(score: Score, world: World) -> None:
    standing = [each.number for _, each in world.query(Fighter) if each.health]
    score.one, score.two = score.one + (1 in standing), score.two + (2 in standing)
    score.news = f"Player {standing[0]} wins" if standing else "Draw"


def is_decided(score: Score) -> bool:
    return max(score.one, score.two) >= WINS


def end_bout(score: Score, world: World) -> None:
    verdict = "A draw" if score.one == score.two else f"{score.news} the match"
    world.add(world.resources, GameOver(verdict))


def seat(opponent: Opponent, score: Score) -> None:
    score.players, score.round = (1, opponent.player), 0


def banner(words: str) -> object:
    text = Text(
        words, 48, GOLD, shows=Score, window="center", offset=(0, 100), bold=True, background=INK
    )
    return child("banner", text)


MODES = Button("Against the computer", Opponent(None)), Button("Two on one keyboard", Opponent(2))
# No transition leads here: the view asks, unless the match is online.
choosing = State("choosing", Pause(), Menu(*MODES, title="Who plays?"))
ready, fight = State("ready", banner("Round {round}")), State("fight", on_enter=ring_bell)
knock_out = State("knock_out", banner("{news}"), sound("explosion2"), on_enter=count_round)
over = State("over", sound("upgrade4"), on_enter=end_bout)
tally = Text("{one} : {two}", 24, shows=Score, window="top", bold=True, background=INK)
each_round = State(
    "round",
    child("tally", tally),
    child("help", Text(HELP, 12, window="bottom", background=INK)),
    children=[ready, fight, knock_out, over, choosing],
    on_enter=begin_round,
)
bout = Machine(
    "bout",
    states=[each_round],
    transitions=[
        ready.to(fight).after(1),
        fight.to(knock_out).when(has_loser),
        knock_out.to(over).when(is_decided).after(1.5),
        knock_out.to(each_round).after(2),
        choosing.to(each_round).on(Opponent).do(seat),
    ],
)


def choose(world: World, number: int) -> list[str]:
    """The computer's actions for one fighter: close in and punch, and now and then block."""
    places = {each.number: at for _, each, at in world.query(Fighter, Position)}
    dx, dy = places[3 - number].x - places[number].x, places[3 - number].y - places[number].y
    towards, beat = "right" if dx > 0 else "left", (world.tick + 37 * number) // (5 + number)
    if abs(dy) > 90:
        return [towards, *["jump"] * (beat % 5 > 0), *["down"] * (dy < 0)]
    if abs(dx) > 92:
        return [towards]
    return [[towards], ["punch"], [], ["block"], ["block"], [towards], []][beat % 7]


def play_computer(fighters: Query[Fighter, Input], world: World) -> None:
    for _, each, keys in fighters:
        if keys.player is None:
            keys.feed(choose(world, each.number))


def build_world(players: tuple[int | None, int | None] = (1, 2)) -> World:
    camera = Camera(height=430, ease=0.5, margin=170)
    return World(
        machines=[fighter],
        systems=[play_computer],
        resources=[
            Grid(ARENA, 64, solid="Tg", costs={"b": 1, "m": 1}),
            camera,
            Score(players),
            Input(),
            bout,
        ],
    )
