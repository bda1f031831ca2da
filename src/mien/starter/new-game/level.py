"""The game itself. It needs no window, so a test can play it."""

from dataclasses import dataclass
from pathlib import Path

from mien.prelude import *

ASSETS = Path(__file__).parent / "assets"


class Player:
    """Marks what the guard looks for, and what can take a gem."""


@dataclass
class Progress:
    gems_left: int = 0


stand, walk = State("stand", Clip("stand")), State("walk", Clip("walk"))
hero = Machine(
    "hero",
    states=[stand, walk],
    transitions=[stand.to(walk).when(steers), walk.to(stand).when(stands)],
)


def catch(world: World) -> None:
    world.add(world.resources, GameOver("Caught!"))


CONE = (255, 240, 120, 90)
patrol = State("patrol", Patrol(speed=90), Sight(300, Player, angle=80, color=CONE), Clip("walk"))
chase = State("chase", Chase(speed=190), Sight(400, Player), Clip("run"), Tint(255, 150, 150))
search = State("search", Chase(speed=110), Sight(300, Player), Clip("walk"))
on_duty = State("on_duty", Area(30, 30, senses=Player), children=[patrol, chase, search])
guard = Machine(
    "guard",
    states=[on_duty],
    transitions=[
        patrol.to(chase).when(sees_target),
        chase.to(search).when(lost_target).held(1),
        search.to(chase).when(sees_target),
        search.to(patrol).when(arrived).held(2),
        search.to(patrol).after(8),  # he may never get there
        on_duty.on(Entered).do(catch),
    ],
)


def take(progress: Progress, world: World) -> None:
    progress.gems_left -= 1
    if progress.gems_left == 0:
        world.add(world.resources, GameOver("You won!"))


there = State("there", Area(32, 32, senses=Player))
taken = State("taken", Sound(str(ASSETS / "gem.wav")), on_enter=despawn)
gem = Machine("gem", states=[there, taken], transitions=[there.to(taken).on(Entered).do(take)])


def make_hero(at: MapObject) -> list[object]:
    """For a second hero, put another in Tiled, with a whole-number property `player` of 2."""
    keys = Input(player=at.properties.get("player", 1))
    looks = Sprite("hero", 0.6, offset=(0, 20), y_sort=True), Facing(), Focus()
    return [Position(at.x, at.y), Body(32, 32), Steer(240), Player(), keys, hero, *looks]


def make_guard(at: MapObject) -> list[object]:
    """In Tiled, a guard is the line that he walks along."""
    looks = Sprite("guard", 0.6, offset=(0, 20), y_sort=True), Facing(), Heading()
    route = guard.using(Patrol(speed=90, points=at.points))
    return [Position(at.x, at.y), Body(32, 32), Target(), route, *looks]


def make_gem(at: MapObject) -> list[object]:
    return [Position(at.x, at.y), Sprite(at.image, at.scale), gem]


def build(seed: int = 0) -> World:
    tiles = TiledMap(ASSETS / "level.tmx")
    progress = Progress(len(tiles.tiles("Gems")))
    world = World(
        machines=[hero, guard, gem],
        resources=[tiles, tiles.grid("Walls"), progress, Camera(height=720), Input()],
        seed=seed,
    )
    tiles.spawn(world, {"Hero": make_hero, "Guard": make_guard, "Gems": make_gem})
    world.spawn(
        Text("Gems left: {gems_left}", 20, shows=Progress, window="top left", background=(0, 0, 40))
    )
    return world
