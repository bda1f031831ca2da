"""The colony example, played by clicks and drags with no window."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from machine_needs import import_arcade
from mien.physics import Grid, Space
from mien.scene import GameOver, Position, feed
from mien.testing import assert_survives_play, step_until

import_arcade()

EXAMPLE = Path(__file__).parents[2] / "demo" / "examples" / "colony.py"
game = SimpleNamespace(**runpy.run_path(str(EXAMPLE), run_name="colony"))
GRASS, ROAD, SWAMP, TREE = (288, 608), (288, 480), (608, 544), (32, 32)


@pytest.fixture
def world():
    world = game.new_colony()
    world.step(30)
    return world


def play(world, *held, **mouse):
    feed(held, world, **mouse)
    world.step()
    feed([], world)
    world.step()


def select_all(world):
    play(world, drags=[("select", (500, 700), (0, 300))])


def send(world, at, goal):
    play(world, clicks=[("select", at.xy)])
    play(world, clicks=[("order", goal)])


def having(world, kind):
    return {entity for entity, _ in world.query(kind)}


def test_a_box_or_a_click_selects_and_bare_ground_deselects(world):
    select_all(world)
    assert having(world, game.Selected) == having(world, game.Tank) != set()
    tank, at, _ = world.query(Position, game.Tank)[0]
    play(world, clicks=[("select", at.xy)])
    assert having(world, game.Selected) == {tank}
    play(world, clicks=[("select", SWAMP)])
    assert not having(world, game.Selected)


def test_only_the_selected_tank_goes_and_it_mines(world):
    (_, at, _), (_, other, _), *_ = world.query(Position, game.Tank)
    world.step(60)
    before, gem = other.xy, game.middle(1, 5)
    send(world, at, gem)
    world.step(300)
    assert at.xy == pytest.approx(gem, abs=2) and other.xy == pytest.approx(before, abs=40)
    assert world.resource(game.Colony).gold > 80


def test_a_tank_goes_round_a_swamp_by_the_road(world):
    _, at, _ = world.query(Position, game.Tank)[0]
    send(world, at, game.middle(16, 7))
    costs = set()
    for _ in range(650):
        world.step()
        costs.add(Space.of(world).cost(at.xy))
    assert at.xy == pytest.approx(game.middle(16, 7), abs=2)
    assert min(costs) < 1 and max(costs) <= 1


def test_a_tower_needs_gold_and_free_grass(world):
    colony, grid = world.resource(game.Colony), world.resource(Grid)
    play(world, "gun")
    play(world, clicks=[("select", at) for at in (ROAD, SWAMP, TREE, (-40, 500))])
    assert colony.gold == 80 and not grid.edits
    play(world, clicks=[("select", GRASS)] * 2)
    assert colony.gold == 40 and grid.get(*grid.cell(GRASS)) == "X"
    play(world, clicks=[("select", (352, 608)), ("select", (224, 608))])
    assert colony.gold == 0 and len(grid.edits) == 2
    assert world.is_in(world.resources, "commanding")


def test_a_right_click_puts_a_tower_away_and_orders_nobody(world):
    select_all(world)
    play(world, "gun")
    play(world, clicks=[("order", GRASS)])
    assert world.is_in(world.resources, "commanding") and not world.query(game.MoveTo)


def test_a_tank_costs_gold(world):
    for _ in range(3):
        play(world, "tank")
    assert len(having(world, game.Tank)) == 6 and world.resource(game.Colony).gold == 20


def test_doing_nothing_loses(world):
    step_until(world, world.resources, "lost", 20_000)
    assert world.resource(GameOver).text == "The colony has fallen"


def test_mining_and_towers_win(world):
    gems = [game.middle(*cell) for cell in [(1, 5), (3, 14), (8, 2)]]
    for (_, at, _), gem in zip(world.query(Position, game.Tank), gems, strict=False):
        send(world, at, gem)
    sites = [game.middle(column, row) for column in (5, 4, 3, 2) for row in (8, 6, 9, 5)]

    def build(world):
        free = world.tick % 30 == 0 and next((at for at in sites if game.site(world, at)), None)
        wants = ["cannon"] if world.resource(game.Colony).affords_cannon else []
        feed(wants, world, clicks=[("select", free)] if free else [])

    step_until(world, world.resources, "won", 20_000, build)


def is_sound(world):
    grid = world.resource(Grid)
    assert world.resource(game.Colony).gold >= 0
    assert all(
        grid.get(*grid.cell(at.xy)) not in "TX" for _, at, _ in world.query(Position, game.Tank)
    )


def test_it_survives_play(tmp_path):
    missed = assert_survives_play(
        game.new_colony,
        game.CONTROLS,
        games=2,
        invariant=is_sound,
        pointer=(1792, 1024),
        replay=tmp_path / "run",
    )
    assert not any("commanding -> gun" in line for line in missed)
