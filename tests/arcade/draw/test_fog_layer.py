import logging
from dataclasses import dataclass

import arcade
import numpy as np
import pytest
from PIL import Image

from mien import Machine, State, World, dumps, loads
from mien.arcade import WorldView
from mien.behaviours import Sight, Target
from mien.physics import Grid
from mien.scene import Bar, Emitter, Focus, Fog, Position, Sprite, Text

RED = (255, 0, 0)
ART = {
    name: arcade.Texture(Image.new("RGBA", (32, 32), color))
    for name, color in [(".", "white"), ("red", "red")]
}


@dataclass
class Eyes: ...


def show(window, columns=40, rows=23):
    world = World(resources=[Grid(["." * columns] * rows), Fog(100, Eyes)])
    hero = world.spawn(Position(112, 240), Eyes())
    window.show_view(view := WorldView(world, art=ART, inspector=False))
    return world, hero, view


def picture(view):
    view.on_draw()
    return np.asarray(arcade.get_image())[::-1, :, :3].astype(int)


def reds(view):
    pixels = picture(view)
    return int((pixels[..., 0] - pixels[..., 1] > 30).sum())


def test_cells_are_clear_dim_or_black_from_the_first_frame_and_after_a_load(window):
    world, hero, view = show(window)
    first = picture(view)[240, [112, 336, 560], 1].tolist()
    world.step()
    saved = dumps(world)
    world.add(hero, Position(336, 240))
    world.step()
    later = picture(view)[240, [112, 336, 560], 1].tolist()
    loads(world, saved)
    assert first == picture(view)[240, [112, 336, 560], 1].tolist() == [255, 0, 0]
    assert later == [105, 255, 0] and np.asarray(arcade.get_image())[..., 3].min() == 255
    world.remove(world.resources, Fog)
    assert picture(view).min() == 255


def test_no_pixel_of_an_unseen_cell_shows_on_a_large_map(window):
    world, hero, view = show(window, 500, 500)
    world.add(hero, Position(9616, 6416))
    world.add(hero, Focus())
    world.step()
    pixels, seen = picture(view), world.resource(Fog).seen
    rows, columns = pixels[..., 0].nonzero()
    shown = set(zip(((columns + 9616 - 640) // 32).tolist(), ((rows + 6416 - 360) // 32).tolist()))
    assert shown == seen and len(seen) == 45


@pytest.mark.parametrize(
    "thing",
    [
        Sprite("red"),
        Text("WWW", color=RED),
        Bar(color=RED),
        Emitter(rate=0, count=50, speed=5, seconds=9, color=RED),
        Sight(40, Eyes, color=RED),
    ],
    ids=lambda it: type(it).__name__,
)
def test_a_dim_cell_shows_nothing_that_is_in_it(window, thing):
    world, hero, view = show(window)
    world.spawn(Position(112, 240), Target(), thing)
    counts = []
    for x in 112, 500, 112:
        world.add(hero, Position(x, 240))
        world.step()
        counts.append(reds(view))
    assert counts[0] and counts[2] and not counts[1]


def test_what_is_fixed_in_the_window_stays_bright(window):
    world, _, view = show(window)
    world.spawn(Sprite("red", window="top right"))
    assert reds(view) == 32 * 32


def test_rooms_that_share_one_fog_are_warned_of(window, caplog):
    rooms = Machine("rooms", states=[State(name, Grid(["..."])) for name in "ab"])
    window.show_view(view := WorldView(World(resources=[rooms, Fog(9, Eyes)])))
    with caplog.at_level(logging.WARNING):
        view.on_draw()
        view.on_draw()
    assert caplog.text.count("Declare a Fog beside each Grid") == 1
