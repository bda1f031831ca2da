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
    Clip,
    Emitter,
    Facing,
    Flash,
    Frames,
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


@pytest.mark.parametrize("label", [Text("HH", 40, BLUE), Text("H", background=BLUE), Bar(0.5)])
@pytest.mark.parametrize("holders", ["both its own", "child's label", "child's flash", "child's"])
def test_flash_covers_a_label_that_is_in_the_world(window, label, holders):
    world = World()
    e = world.spawn(Position(100, 100))
    kid = world.spawn(Owner(e))
    world.add(kid if holders in ("child's label", "child's") else e, label)
    view = viewing(world)
    before, box = picture(view), extent(view)
    world.add(kid if holders in ("child's flash", "child's") else e, Flash(RED))
    assert picture(view)[..., 0].max() == 255 and not picture(view)[..., 1:].any()
    assert extent(view) == box
    world.step(9)
    assert (picture(view) == before).all()


def test_flash_of_a_sprite_spares_its_labels_and_that_of_a_label_spares_the_sprite(window):
    world = World()
    e = world.spawn(Position(100, 100), Sprite(STAR), Flash(RED))
    meter = world.spawn(Owner(e), Bar(color=BLUE, offset=(0, 90)))
    view = viewing(world)
    assert (at(view, 100, 100), at(view, 100, 190)) == (RED, BLUE)
    world.add(meter, Flash(WHITE))
    assert (at(view, 100, 100), at(view, 100, 190)) == (RED, WHITE)


def test_flash_with_nothing_to_cover_says_so_once(window, caplog):
    world = World()
    world.spawn(Position(100, 100), Flash())
    world.spawn(Owner(world.spawn(Position())), Flash())
    view = viewing(world)
    assert extent(view) is None and extent(view) is None
    (message,) = caplog.messages
    assert "Entity 1 has a Flash" in message and "no Sprite, Text or Bar" in message


@pytest.mark.parametrize(("whole", "corner"), [(False, BLACK), (True, RED)])
def test_childs_flash_covers_its_owner_unless_it_asks_for_the_window(window, whole, corner):
    hurt = State("hurt", child("fx", Flash(RED, window=whole)))
    view = viewing(start([hurt], [], Position(100, 100), Sprite(STAR))[0])
    assert (at(view, 100, 100), at(view, 900, 600)) == (RED, corner)


def test_flash_with_no_place_on_any_owner_covers_the_window_under_its_label(window):
    banner = State("banner", child("fx", Flash(RED)), child("fx", Bar(color=BLUE)))
    view = viewing(World(resources=[Machine("screens", states=[banner])]))
    assert (at(view, 5, 5), at(view, 640, 360)) == (RED, BLUE)


@pytest.mark.parametrize("effect", [Flash(RED), Shake(20), Emitter(50)])
@pytest.mark.parametrize("is_states", [False, True])
def test_spent_effect_plays_again_when_it_is_added_or_spawned(window, effect, is_states):
    machine = Machine("m", states=[State("on", effect)])
    world, part = World(machines=[machine]), machine if is_states else effect
    e = world.spawn(Position(300, 300), Sprite(STAR), part)
    view = viewing(world)
    world.step(60)
    still = picture(view)
    for _ in range(2):
        world.add(e, world.get(e, type(effect)))
        world.step(5)
        assert (picture(view) != still).any()
        world.step(55)
        assert (picture(view) == still).all()
    assert world.get(world.spawn(world.get(e, type(effect))), type(effect)).since == 180


def test_tween_and_lifetime_begin_again_when_they_are_added():
    world = World(systems=scene.systems)
    rise = Tween(Position, "y", by=30, also=Tween(Position, "x", by=60))
    e = world.spawn(Position(), rise, Lifetime(1))
    world.step(40)
    world.add(e, world.get(e, Tween))
    world.add(e, world.get(e, Lifetime))
    world.step(59)
    assert world.get(e, Position).xy == (120, 60)
    world.step()
    assert not world.exists(e)


@pytest.mark.parametrize(("effect", "name"), [(Flash(RED), "alpha"), (Emitter(50), "speed")])
@pytest.mark.parametrize(
    ("is_states", "wait", "since"), [(0, 0, 7), (0, 40, 7), (1, 0, 7), (1, 40, None)]
)
def test_tween_does_not_start_an_effect_again(window, effect, name, is_states, wait, since):
    machine = Machine("m", states=[State("on", effect)])
    world, part = World(machines=[machine], systems=scene.systems), machine if is_states else effect
    world.step(7)
    e = world.spawn(Position(300, 300), Sprite(STAR), part)
    view = viewing(world)
    world.step(wait)
    world.add(e, Tween(type(effect), name, to=200, seconds=2))
    world.step(45 - wait)
    during = picture(view)
    assert world.get(e, type(effect)).since == since
    world.despawn(e)
    world.spawn(Position(300, 300), Sprite(STAR))
    assert (picture(view) == during).all()


@pytest.mark.parametrize("meanwhile", ["nothing", "load", "restore"])
@pytest.mark.parametrize(
    "effect", [Flash(RED, 0.5), Shake(40, 0.5), Emitter(50), Clip("once", since=0)]
)
def test_effect_stands_still_in_a_parked_room(window, effect, meanwhile):
    def after(away):
        world = World(resources=[Machine("rooms", states=[State("hall"), State("cellar")])])
        owner = Owner(world.resources, "hall", keep=True)
        e = world.spawn(Position(300, 300), Sprite("star"), effect, owner)
        world.step(10)
        world.change_state(world.resources, "cellar")
        world.step(away)
        saved, snapshot = dumps(world), world.snapshot()
        world.step(away)
        if meanwhile == "load":
            loads(world, saved)
        elif meanwhile == "restore":
            world.restore(snapshot)
        world.step(away)
        world.change_state(world.resources, "hall")
        assert world.tick - world.get(e, type(effect)).since == 10
        once = Frames([STAR, ":resources:images/items/coinGold.png"], fps=2, loop=False)
        return picture(viewing(world, art={"star": {"once": once}}))

    first, second = after(0), after(100)
    # A shake's wave and a burst's scatter go by the tick, so only their age is the same.
    assert isinstance(effect, Shake | Emitter) or (first == second).all()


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
        (lambda: Text("{coins.real}", shows=Purse), "braces hold one name"),
        (lambda: Text("{coins:99999999}", shows=Purse), "braces hold one name"),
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
