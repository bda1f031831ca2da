"""The example on arcade's map with ladders."""

import importlib.util
import sys
from pathlib import Path

import pytest

from mien import dumps, loads
from mien.physics import Body, Solid
from mien.scene import Focus, Position, feed

PATH = Path(__file__).parents[2] / "demo" / "examples" / "platformer.py"


@pytest.fixture
def game(window, monkeypatch):
    spec = importlib.util.spec_from_file_location("platformer", PATH)
    monkeypatch.setitem(sys.modules, "platformer", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return module


def test_it_is_short():
    assert len(PATH.read_text().splitlines()) <= 150


def test_top_is_reached_by_the_slope_the_lift_and_the_ladder_with_loads_on_the_way(game):
    world = game.new_level()
    ((hero, _),), (lift, _) = world.query(Focus), world.query(Solid)[0]

    def play(held, until):
        for _ in range(1500):
            if until(world.get(hero, Position), world.get(hero, Body)):
                return loads(world, dumps(world))
            feed(held, world)
            world.step()
            assert not world.is_in(hero, "hurt"), world.get(hero, Position)
        pytest.fail(f"stuck at {world.get(hero, Position)}")

    def zombie():
        found = (at for _, at, look in world.query(Position, game.Sprite) if look.image == "zombie")
        return next(found, None)

    play({"right"}, lambda at, _: at.x > 620)
    play((), lambda at, _: zombie().x > 890)
    play({"right"}, lambda at, _: at.x > 760)
    play((), lambda at, _: zombie().x - at.x < 45)
    play({"jump"}, lambda at, _: not zombie())
    play({"right"}, lambda at, body: at.x > 930 and body.on_floor)
    play((), lambda at, _: world.get(lift, Position).y < 200)
    play({"right", "jump"}, lambda at, _: at.x > 1135)
    play((), lambda at, body: at.y > 630 and body.on_floor)
    play({"left", "jump"}, lambda at, _: at.x < 870)
    play({"up"}, lambda at, body: at.y > 1000 and body.on_floor)
    assert world.get(hero, game.Purse).points > 36


def test_water_sends_the_hero_back(game):
    world = game.new_level()
    ((hero, at, _),) = world.query(Position, Focus)
    at.x, at.y = 1080, 120
    world.step(20)
    assert world.is_in(hero, "hurt")
    world.step(40)
    assert world.get(hero, Position).x == 70
