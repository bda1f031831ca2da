from level import Player, build
from mien import World
from mien.scene import Position, TiledMap
from mien.testing import assert_survives_play


def hero_is_on_the_map(world: World) -> bool:
    tiles = world.resource(TiledMap)
    heroes = world.query(Position, Player)
    return all(0 < at.x < tiles.width and 0 < at.y < tiles.height for _, at, _ in heroes)


def test_random_play() -> None:
    """It saves and loads as it goes, and a failure shows the shortest input that it found."""
    assert_survives_play(build, ["left", "right", "up", "down"], invariant=hero_is_on_the_map)
