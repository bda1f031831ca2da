from dataclasses import dataclass

import arcade
import numpy as np
import pytest

from mien import Machine, MienError, Owner, State, World, child, despawn, dumps, loads, scene
from mien.arcade import WorldView
from mien.behaviours import Sight
from mien.physics import Grid
from mien.scene import (
    Bar,
    Emitter,
    Facing,
    Flash,
    Heading,
    Lifetime,
    Position,
    Shake,
    Sprite,
    Text,
    Tint,
    Tween,
)
from parts import Back, Go, start

STAR = ":resources:images/items/star.png"
RED, BLUE, BLACK, WHITE = (255, 0, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)


@dataclass
class Purse:
    coins: int = 3
    most: int = 4


def viewing(world, **options):
    view = WorldView(world, **options)
    view.clock.paused = True  # so that whole ticks are drawn
    return view


def picture(view):
    view.on_draw()
    return np.array(arcade.get_image().convert("RGB"))[::-1]


def at(view, x, y):
    return tuple(picture(view)[y, x].tolist())


def extent(view):
    """The left, right, bottom and top of all that is not black."""
    ys, xs = np.nonzero(picture(view).any(axis=2))
    return (xs.min(), xs.max() + 1, ys.min(), ys.max() + 1) if len(xs) else None


def test_flash_has_the_sprites_shape_and_stays_under_what_is_in_front(window):
    world = World()
    e = world.spawn(Position(100, 100), Sprite(STAR))
    art = {"dot": arcade.make_soft_square_texture(8, (0, 0, 255), 255, 255)}
    world.spawn(Position(100, 85), Sprite("dot"))
    view = viewing(world, art=art)
    before, box = picture(view), extent(view)
    world.step(100)
    world.add(e, Flash(RED, seconds=0.5))
    assert (at(view, 100, 100), at(view, 100, 85), extent(view)) == (RED, BLUE, box)
    world.step(15)
    assert 0 < at(view, 100, 100)[1] < before[100, 100, 1]
    world.step(15)
    assert (picture(view) == before).all()


def test_states_flash_begins_at_each_entry_and_covers_its_children(window):
    calm, hurt = State("calm"), State("hurt", Flash(RED))
    alive = State("alive", child("hat", Sprite(STAR, offset=(200, 0))), children=[calm, hurt])
    ways = [calm.to(hurt).on(Go), hurt.to(calm).on(Back)]
    world, e = start([alive], ways, Position(100, 100), Sprite(STAR))
    view = viewing(world)
    for _ in range(2):
        world.send(e, Go())
        assert at(view, 100, 100) == at(view, 300, 100) == RED
        world.step(30)
        assert at(view, 100, 100) != RED
        world.send(e, Back())


def test_fade_to_black_is_one_spawn_and_leaves_window_text_showing(window):
    world = World(systems=scene.systems)
    world.spawn(Position(100, 100), Sprite(STAR), Text("label"))
    world.spawn(Flash(BLACK, seconds=None, alpha=0), Tween(Flash, "alpha", to=255, seconds=1))
    view = viewing(world)
    bright = at(view, 100, 85)[0]
    world.step(30)
    assert at(view, 100, 85)[0] == pytest.approx(bright / 2, abs=2)
    world.step(30)
    assert extent(view) is None
    world.spawn(Text("The End"))
    left, right, bottom, top = extent(view)
    assert left < 640 < right and bottom < 360 < top


def test_shake_moves_the_world_but_not_the_windows_labels_and_then_stops(window):
    world = World()
    world.spawn(Position(300, 300), Sprite(STAR))
    world.spawn(Bar(window="bottom left"))
    view = viewing(world)
    still, seen = extent(view), set()
    world.add(world.resources, Shake(20, seconds=0.2))
    for _ in range(12):
        seen.add(extent(view))
        world.step()
    assert len(seen) > 6 and {box[::2] for box in seen} == {still[::2]}
    assert max(abs(box[1] - still[1]) for box in seen) <= 20 and extent(view) == still


def test_burst_flies_out_and_fades_and_touches_nothing_in_the_world(window):
    world = World()
    world.spawn(Position(600, 300), Facing(-1), Emitter(200, speed=400, direction=0, spread=20))
    world.step(15)
    before, view = dumps(world), viewing(world)
    left, right, bottom, top = extent(view)
    assert 495 < left < 505 and 545 < right < 555 and 275 < bottom < top < 325
    assert dumps(world) == before
    world.step(15)
    assert extent(view) is None


def test_stream_is_the_same_at_any_frame_rate(window):
    pictures = []
    for ticks_a_frame in (1, 30):
        world = World()
        world.spawn(Position(600, 300), Emitter(rate=200, gravity=500, image=STAR, size=20))
        view = viewing(world)
        for _ in range(60 // ticks_a_frame):
            world.step(ticks_a_frame)
            view.on_draw()
        pictures.append(picture(view))
    assert pictures[0].any() and (pictures[0] == pictures[1]).all()


def test_burst_outlasts_an_entity_that_goes_in_the_same_tick(window):
    there, gone = State("there"), State("gone", Emitter(50), on_enter=despawn)
    world, e = start([there, gone], [there.to(gone).after(0.1)], Position(600, 300))
    view, saved = viewing(world), dumps(world)
    world.step(10)
    assert not world.exists(e) and extent(view)
    loads(world, saved)
    assert extent(view) is None


def test_every_effect_is_the_same_after_a_load_in_another_world(window):
    def build():
        return World(systems=scene.systems, resources=[Purse()])

    world = build()
    world.step(200)
    world.spawn(Position(300, 300), Sprite(STAR), Flash(seconds=1), Shake(seconds=1))
    world.spawn(Position(500, 300), Emitter(30, rate=50, seconds=1))
    rise = Tween(Position, "y", by=90, seconds=1, also=Tween(Tint, "alpha", to=0, seconds=1))
    world.spawn(Position(700, 300), Text("{coins}", shows=Purse), Tint(), rise, Lifetime(1))
    view = viewing(world)
    world.step(20)
    loads(other := build(), dumps(world))
    assert (picture(view) == picture(viewing(other))).all()


def test_text_follows_its_component_and_goes_with_its_entity(window):
    world = World()
    e = world.spawn(Position(200, 100), Purse(), Text("{coins} coins", shows=Purse, offset=(0, 20)))
    view = viewing(world, height=360)
    left, right, bottom, top = extent(view)
    assert abs(left + right - 800) < 4 and bottom < 240 < top < bottom + 20
    world.get(e, Purse).coins = 1000
    assert extent(view)[1] > right + 10
    world.despawn(e)
    assert extent(view) is None


@pytest.mark.parametrize("text", ["{not a field}", "two\nlines", "<b>{{", "é中\U0001f600", ""])
def test_text_stays_text_in_its_corner_on_its_panel(window, text):
    world = World()
    world.spawn(Text(text, window="top right", background=BLUE))
    box = extent(viewing(world))
    assert box is None if not text else (box[1], box[3]) == (1272, 708) and box[0] > 1100


def test_bar_is_as_full_as_its_fields_say(window):
    world = World(resources=[Purse()])
    world.spawn(Position(200, 100), Bar("coins", "most", shows=Purse, width=100, background=None))
    view, widths = viewing(world), []
    for world.resource(Purse).coins in (3, 9, -1):
        widths.append((box := extent(view)) and box[:2])
    assert widths == [(150, 225), (150, 250), None]


def test_font_can_be_a_file(window):
    widths = []
    for font in ("Liberation Sans", ":resources:fonts/ttf/Liberation/Liberation_Mono_Regular.ttf"):
        world = World()
        world.spawn(Text("iiiiiiii", font=font))
        widths.append((box := extent(viewing(world)))[1] - box[0])
    assert widths[1] > 2 * widths[0]


def test_sight_with_a_colour_is_drawn_up_to_the_wall(window):
    world = World(resources=[Grid(["....#..."] * 8)])
    world.spawn(Position(20, 100), Heading(0), Sight(200, Purse, 40, color=RED))
    view = viewing(world)
    assert [at(view, *point) for point in [(120, 100), (170, 100), (60, 160)]] == [
        RED,
        BLACK,
        BLACK,
    ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Text("a", font="No Such Font"), "no font called 'No Such Font'"),
        (lambda: Text("a", font="missing.ttf"), "Cannot load the font 'missing.ttf'"),
        (lambda: Text("{coin}", shows=Purse), "no field 'coin' for a Text. Did you mean 'coins'"),
        (lambda: Text("{coins.real}", shows=Purse), "write {field}"),
        (lambda: Text("{coins:99999999}", shows=Purse), "write {field}"),
        (lambda: Text("{coins}", shows=Purse), "Entity 1's Text needs a component, Purse"),
        (lambda: Text("a" * 20_000), "at most 10,000 letters"),
        (lambda: Text("a", window="topleft"), "Did you mean 'top left'"),
        (lambda: Text("a", color="red"), r"Text.color is \(red, green, blue\)"),
        (lambda: Bar("coins"), "needs shows="),
        (lambda: Emitter(), "Entity 1's Emitter needs a Position"),
        (lambda: Emitter(rate=1e9), "at most 100,000 particles"),
        (lambda: Shake(float("nan")), "Shake.strength is a finite number"),
        (lambda: Flash(seconds=-1), "Flash.seconds is a finite number, 0 or more"),
    ],
)
def test_mistake_is_named(window, make, message):
    world = World()
    with pytest.raises(MienError, match=message):
        world.spawn(make())
        viewing(world).on_draw()


def test_particles_stay_in_their_room(window):
    world = World(resources=[Machine("rooms", states=[State("hall"), State("cellar")])])
    view = viewing(world)
    world.spawn(Position(99, 99), Emitter(50, rate=50), Owner(world.resources, "cellar", keep=True))
    seen = []
    for room in ("hall", "cellar", "hall"):
        world.change_state(world.resources, room)
        world.step(3)
        seen.append(bool(extent(view)))
    assert seen == [False, True, False]


def test_shake_in_the_screens_world_shakes_the_level(window):
    world, screens = World(), World()
    world.spawn(Position(300, 300), Sprite(STAR))
    view = viewing(world, screens=screens)
    still = extent(view)
    screens.spawn(Shake(20))
    assert extent(view) != still


def test_text_can_grow_from_nothing_to_the_largest_size(window):
    world = World(systems=scene.systems)
    world.spawn(Text("W", 0), Tween(Text, "size", 250, ease="in_back"))
    view = viewing(world)
    world.step(5)
    assert extent(view) is None
    world.step(25)
    assert extent(view)[0] < 500


def test_panel_hides_the_labels_behind_it(window):
    world = World()
    world.spawn(Text("ho", background=BLACK))
    world.spawn(Text("      ", 40, background=BLUE))
    world.spawn(Text("hi"))
    assert picture(viewing(world))[..., 0].max() == 0
