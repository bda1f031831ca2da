"""A view that has drawn a world before must draw its bars just as a new view would."""

from dataclasses import dataclass

import arcade
import numpy as np
import pytest

from mien import Machine, MienError, Owner, State, World, dumps, loads
from mien.arcade import WorldView
from mien.scene import Bar, Flash, Position, Sprite, Tint

STAR = ":resources:images/items/star.png"
BLUE = 0, 0, 255


@dataclass
class Health:
    points: float = 3
    most: float = 4


@dataclass
class Shield:
    points: float = 1
    most: float = 4


def viewing(world):
    view = WorldView(world)
    view.clock.paused = True  # so that whole ticks are drawn
    return view


def picture(view):
    view.on_draw()
    return np.array(arcade.get_image().convert("RGB"))[::-1]


def left_edge(view):
    xs = np.nonzero((picture(view) == BLUE).all(axis=2))[1]
    return xs.min() if len(xs) else None


def meter():
    return Bar("points", "most", shows=Health, offset=(0, 50), color=BLUE)


def setting(kind, name, value):
    return lambda world, e: setattr(world.get(e, kind), name, value)


FIELDS = {"value": 1, "most": 9, "shows": Shield, "window": "top", "offset": (9, 9), "width": 90}
FIELDS |= {"height": 20, "color": (255, 0, 0), "background": None}
CHANGES = {name: setting(Bar, name, value) for name, value in FIELDS.items()} | {
    "points": setting(Health, "points", 1),
    "x": setting(Position, "x", 300),
    "new bar": lambda world, e: world.add(e, Bar(0.1)),
    "new health": lambda world, e: world.add(e, Health(1)),
    "new position": lambda world, e: world.add(e, Position(300, 300)),
    "no position": lambda world, e: world.remove(e, Position),
    "no bar": lambda world, e: world.remove(e, Bar),
    "tint": lambda world, e: world.add(e, Tint(alpha=99)),
    "flash": lambda world, e: world.add(e, Flash()),
    "another bar": lambda world, _: world.spawn(Position(500, 99), Bar()),
    "earlier sprite gone": lambda world, e: world.despawn(e - 1),
}


@pytest.mark.parametrize("look", [[], [Sprite(STAR)]], ids=["alone", "with a sprite"])
@pytest.mark.parametrize("change", CHANGES)
def test_change_shows_in_the_next_frame(window, change, look):
    world = World()
    world.spawn(Position(600, 300), Sprite(STAR))
    e = world.spawn(Position(200, 100), Health(), Shield(), meter(), *look)
    before = picture(view := viewing(world))
    CHANGES[change](world, e)
    after = picture(view)
    assert (after != before).any() and (after == picture(viewing(world))).all()


def test_bar_follows_a_replacement_that_is_equal_and_a_list_that_changes(window):
    world = World()
    e = world.spawn(Position(200, 100), Bar(color=BLUE))
    view = viewing(world)
    assert left_edge(view) == 180
    world.add(e, Bar(color=BLUE, offset=[0, 0]))
    assert left_edge(view) == 180
    world.get(e, Bar).offset[0] = 10
    assert left_edge(view) == 190


def test_bar_follows_a_load(window):
    world = World(types=[Health])
    e = world.spawn(Position(200, 100), Health(), meter())
    before, saved = picture(view := viewing(world)), dumps(world)
    world.get(e, Health).points, world.get(e, Position).x = 1, 300
    assert left_edge(view) == 280
    loads(world, saved)
    assert (picture(view) == before).all()
    world.get(e, Bar).width = 100
    assert left_edge(view) == 150


def test_childs_bar_goes_by_its_owner_and_hides_while_that_parks_what_it_shows(window):
    machine = Machine("life", states=[State("alive", Health()), State("ghost")])
    world = World(machines=[machine])
    first, second = (world.spawn(Position(x, 100), machine) for x in (200, 400))
    e = world.spawn(Owner(first), meter())
    view = viewing(world)
    assert left_edge(view) == 180
    world.change_state(first, "ghost")
    assert left_edge(view) is None
    world.change_state(first, "alive")
    world.add(first, Position(300, 100))
    assert left_edge(view) == 280
    world.add(e, Owner(second))
    assert left_edge(view) == 380


def test_bar_glides_with_its_sprite(window):
    def walk(world: World) -> None:
        world.get(e, Position).x += 40

    world = World(systems=[walk])
    e = world.spawn(Position(200, 100), Health(), meter())
    view = WorldView(world)
    assert left_edge(view) == 180
    world.spawn(Owner(e), Sprite(STAR))
    view.on_draw()
    view.on_update(1.5 * world.dt)
    assert left_edge(view) == 200


@pytest.mark.parametrize(
    ("kind", "name", "value", "message"),
    [
        (Bar, "color", "red", r"Bar.color is \(red, green, blue\)"),
        (Bar, "background", 3, r"Bar.background is \(red, green, blue\)"),
        (Bar, "offset", None, "Bar.offset is a pair"),
        (Bar, "width", "9", "Bar.width is a finite number"),
        (Bar, "window", "topleft", "Did you mean 'top left'"),
        (Bar, "value", "point", "no field 'point' for a Bar"),
        (Health, "points", "3", "A Bar needs numbers"),
        (Position, "x", float("nan"), "Position.x is a finite number"),
    ],
)
def test_mistake_made_in_place_is_named_until_it_is_mended(window, kind, name, value, message):
    world = World()
    part = world.get(world.spawn(Position(200, 100), Health(), meter()), kind)
    before, good = picture(view := viewing(world)), getattr(part, name)
    setattr(part, name, value)
    for _ in range(2):
        with pytest.raises(MienError, match=message):
            view.on_draw()
    setattr(part, name, good)
    assert (picture(view) == before).all()
