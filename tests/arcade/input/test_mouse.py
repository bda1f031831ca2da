from random import Random
from types import SimpleNamespace

import arcade
import pytest
from arcade import MOUSE_BUTTON_LEFT, key

from mien import Machine, Query, Recorder, Replay, State, World, dumps, loads
from mien.arcade import WorldView
from mien.arcade.input.event_filters import add_filter
from mien.physics import Grid
from mien.scene import Camera, Input, Position, Sprite, Tint, pressed, topmost

CONTROLS = {"pick": ["mouse left", "space"], "add": "shift+mouse left", "next": "mouse wheel up"}


def showing(window, world=None, **options):
    view = WorldView(world or World(resources=[Input()]), controls=CONTROLS, **options)
    window.show_view(view)
    return view


def tick(view, *events):
    for event in events:
        view.window.dispatch_event(*event)
        view.window.dispatch_events()
    view.on_tick()
    return view.world.resource(Input)


def down(x, y, modifiers=0):
    return "on_mouse_press", x, y, MOUSE_BUTTON_LEFT, modifiers


def up(x, y):
    return "on_mouse_release", x, y, MOUSE_BUTTON_LEFT, 0


def move(x, y):
    return "on_mouse_drag", x, y, 0, 0, MOUSE_BUTTON_LEFT, 0


def near(x, y):
    return pytest.approx((x, y), abs=0.01)


def test_two_clicks_in_a_frame_keep_their_places(window):
    view = showing(window)
    keys = tick(view, down(100, 100), up(110, 90), down(20, 30, key.MOD_SHIFT), move(50, 60))
    assert keys.clicks == (("pick", near(100, 100)), ("add", near(20, 30)))
    assert keys.drags == (("pick", near(100, 100), near(110, 90)),)
    assert keys.dragging == (("add", near(20, 30), near(50, 60)),)
    keys = tick(view, up(70, 80))
    assert (keys.clicks, keys.dragging) == ((), ())
    assert keys.drags == (("add", near(20, 30), near(70, 80)),)


def test_screens_have_the_windows_points_while_the_level_scrolls(window):
    view = showing(window, screens=World(resources=[Input()]))
    tick(view, down(10, 20))
    view.camera.position += (500, 0)
    assert tick(view, up(10, 20)).drags == (("pick", near(10, 20), near(510, 20)),)
    keys = view.screens.resource(Input)
    assert (keys.pointer, keys.drags) == ((10, 20), (("pick", (10, 20), (10, 20)),))


def test_drag_ends_once_though_a_key_still_holds_its_action(window):
    view = showing(window)
    tick(view, ("on_key_press", key.SPACE, 0), down(1, 2))
    keys = tick(view, up(3, 4))
    assert (len(keys.drags), keys.dragging) == (1, ())
    assert not tick(view, ("on_key_release", key.SPACE, 0)).drags


def test_drag_ends_when_the_window_loses_the_focus(window):
    view = showing(window)
    tick(view, down(1, 2), move(5, 6))
    assert tick(view, ("on_deactivate",)).drags == (("pick", near(1, 2), near(5, 6)),)
    assert not tick(view, up(7, 8)).drags


def test_click_that_resumes_makes_no_drag_in_the_level(window):
    class Running:
        pass

    def watch(keys: Input):
        seen.extend([*keys.clicks, *keys.drags, *keys.dragging])

    def play(running: Query[Running]):
        level.step(len(running))

    seen, level = [], World(systems=[watch], resources=[Input()])
    paused, playing = State("paused"), State("playing", Running())
    ways = [paused.to(playing).when(pressed("pick"))]
    machine = Machine("screens", states=[paused, playing], transitions=ways)
    view = showing(window, level, screens=World(systems=[play], resources=[machine, Input()]))
    for event in down(1, 2), move(3, 4), up(3, 4):
        tick(view, event)
    assert level.tick and not seen
    tick(view, down(1, 2), up(1, 2))
    assert len(seen) == 2


def test_wheel_presses_for_one_tick(window):
    view = showing(window)
    keys = tick(view, ("on_mouse_scroll", 5, 5, 0, 1))
    assert (keys.pressed, keys.held, keys.clicks) == ({"next"}, set(), ())
    assert not tick(view, ("on_mouse_scroll", 5, 5, 1, 0)).pressed


def test_wheel_is_where_the_mouse_is_on_a_scaled_windows_display(window, monkeypatch):
    monkeypatch.setattr(window, "_mouse_scale", 1.5, raising=False)
    keys = tick(showing(window), move(100, 60), ("on_mouse_scroll", 150, 90, 0, 1))
    assert keys.pointer == near(100, 60)


def test_mouse_is_scaled_in_a_window_that_opens_in_full_screen_on_windows():
    window = SimpleNamespace(dispatch_event=print, fullscreen=True, scale=1.5, _mouse_scale=1)
    add_filter(window, Input().feed)
    assert window._mouse_scale == 1.5


def test_saves_and_replays_hold_clicks_and_drags(window, tmp_path):
    def watch(keys: Input):
        seen.append(
            [it.point for it in keys.clicks] + [it.end for it in keys.drags + keys.dragging]
        )

    seen = []
    view = showing(window, World(systems=[watch], resources=[Input()]))
    with Recorder(view.world, tmp_path / "replay"):
        tick(view, down(1, 2), up(3, 4), down(5, 6))
        keys = tick(view, up(7, 8), down(9, 10))
    Replay(World(systems=[watch], resources=[Input()]), tmp_path / "replay").play()
    assert seen[:2] == seen[2:] and [*map(len, seen)] == [4, 3, 4, 3]
    loads(other := World(resources=[Input()]), dumps(view.world))
    assert other.resource(Input) == keys
    assert other.resource(Input).dragging[0].start == near(9, 10)


def test_wheel_scrolls_the_inspectors_panel_on_a_scaled_windows_display(window, monkeypatch):
    view = showing(window)
    view.inspector.open()
    view.on_draw()
    panel = view.inspector._panels[0]
    monkeypatch.setattr(window, "_mouse_scale", 2, raising=False)
    for notches, first in (-1, 3), (0.1, 2):
        tick(view, ("on_mouse_scroll", 2 * panel.rect.x, 2 * panel.rect.y, 0, notches))
        assert panel.first == first


def test_touchpad_presses_the_wheel_once_for_each_notch_that_it_begins(window, monkeypatch):
    monkeypatch.setattr("mien.arcade.input.wheel.monotonic", lambda: now)
    view, now, nudge = showing(window), 0, ("on_mouse_scroll", 5, 5, 0, 0.125)
    assert [n for n in range(20) if tick(view, nudge).pressed] == [0, 8, 16]
    now = 1
    assert tick(view, nudge).pressed == {"next"}


def test_on_a_mac_the_wheel_is_turned_round_but_not_for_a_games_own_handler(window, monkeypatch):
    monkeypatch.setattr("pyglet.compat_platform", "darwin")
    own = []
    monkeypatch.setattr(WorldView, "on_mouse_scroll", lambda _, *details: own.append(details[3]))
    view = showing(window, World(resources=[Input(), Camera(free=True), Grid(["." * 99] * 99)]))
    view.on_draw()
    assert tick(view, ("on_mouse_scroll", 5, 5, 0, -1)).pressed == {"next"} and own == [-1]
    zoom = view.camera.zoom
    tick(view, ("on_mouse_scroll", 5, 5, 0, 1))
    assert view.camera.zoom < zoom


def test_topmost_is_the_card_that_is_drawn_in_front(window):
    random, world = Random(1), World(resources=[Input()])
    view, card = showing(window, world), ":resources:images/cards/cardBack_red1.png"
    colors = {}
    for shade in range(12):
        look = Sprite(card, layer=random.randrange(2), y_sort=random.random() < 0.5)
        colors[world.spawn(Position(0, random.randrange(3)), look, Tint(20 * shade, 0, 0))] = shade
    bare = world.spawn(Position(0, 0))
    reds = {}
    while card := topmost(world, [*colors]):
        assert topmost(world, [bare, card]) == card
        view.on_draw()
        reds[colors.pop(card)] = arcade.get_pixel(*view.camera.project((20, 20)))[0]
        world.despawn(card)
    assert sorted(reds, key=reds.get) == [*range(12)]
