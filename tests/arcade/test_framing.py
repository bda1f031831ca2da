import arcade
import pytest
from arcade import key

from mien import MienError, Query, World, dumps, loads, scene
from mien.arcade import WorldView
from mien.physics import Grid
from mien.scene import Camera, Focus, Input, Position, Sprite, Tween

GEM = Sprite(":resources:images/items/gemRed.png")


def showing(window, *resources, at=(), systems=(), **options):
    world = World(systems=systems, resources=[*resources, Input()])
    for point in at:
        world.spawn(Position(*point), GEM, Focus())
    window.show_view(view := WorldView(world, **options))
    view.on_draw()
    return view


def run(view, seconds=1 / 60, fps=60):
    """Returns the centre. Only the last frame is drawn in full, which is slow."""
    for _ in range(round(seconds * fps)):
        view.on_update(1 / fps)
        view.sprites.sync()
        view._framing.frame(view.sprites.focuses())
    view.on_draw()
    return pytest.approx(tuple(view.camera.position), abs=1)


def send(window, event, *details):
    window.dispatch_event(f"on_{event}", *details)
    window.dispatch_events()


def hero(view):
    return view.world.query(Position, Focus)[0][1]


def test_easing_is_the_same_at_any_frame_rate(window):
    def walk(walkers: Query[Position]):
        for _, at in walkers:
            at.x += 10

    views = (showing(window, Camera(ease=1), at=[(0, 0)], systems=[walk]) for _ in range(3))
    slow, usual, fast = (run(view, 0.5, fps) for view, fps in zip(views, (30, 60, 144)))
    assert slow.expected == usual and fast.expected == usual
    assert 150 < usual.expected[0] < 200


def test_dead_zone_and_look_ahead(window):
    view = showing(window, Camera(dead_zone=(200, 100)), at=[(0, 0)])
    hero(view).xy = 90, 80
    assert run(view, 0.1) == (0, 30)
    view = showing(window, Camera(look_ahead=(50, 0)), at=[(0, 0)])
    for x, expected in (10, 60), (5, -45):
        hero(view).x = x
        assert run(view, 0.1) == (expected, 0)


def test_several_focuses_stay_in_view_however_slow_the_easing(window):
    def flee(players: Query[Position]):
        for _, at in players:
            at.x += 80 * (at.x > 0)

    view = showing(window, Camera(360, ease=5), at=[(0, 0), (50, 0)], systems=[flee])
    for _ in range(5):
        run(view, 0.1)
        assert all(0 < view.camera.project(it).x < 1280 for it in view.sprites.focuses())
    assert view.camera.width > 2400


def test_it_keeps_within_a_grid_that_changes_until_it_is_removed(window):
    view = showing(window, Camera(360), Grid(["." * 30] * 20), at=[(2000, 0)])
    world = view.world
    assert run(view) == (960 - 320, 180)
    world.add(world.resources, Grid(["." * 50] * 20))
    assert run(view) == (1600 - 320, 180)
    world.remove(world.resources, Camera)
    assert run(view) == (2000, 0) and view.camera.zoom == 1


def test_it_glides_to_another_focus_but_jumps_at_a_load_or_a_teleport(window):
    view = showing(window, Camera(ease=2), at=[(0, 0)])
    world, data = view.world, dumps(view.world)
    world.remove(world.query(Focus)[0][0], Focus)
    other = world.spawn(Position(1000, 0), Focus())
    assert 100 < run(view, 0.1).expected[0] < 300
    world.add(other, Position(5000, 0))
    assert run(view) == (5000, 0)
    loads(world, data)
    assert run(view) == (0, 0)


def test_it_jumps_to_a_room_with_another_grid(window):
    view = showing(window, Camera(200, ease=2), Grid(["." * 99] * 99), at=[(500, 500)])
    view.world.add(view.world.resources, Grid(["." * 99] * 99))
    hero(view).x = 2000
    view.on_update(1 / 60)
    assert run(view) == (2000, 500)


def test_camera_that_comes_later_eases_in_and_can_be_tweened(window):
    view = showing(window, at=[(0, 0)], systems=scene.systems)
    world = view.world
    world.add(world.resources, Camera(360, ease=0.5))
    run(view, 0.1)
    assert 400 < view.camera.height < 700
    world.add(world.resources, Tween(Camera, "height", 180, seconds=0.2))
    run(view, 1.2)
    assert view.camera.height == pytest.approx(180, abs=0.5)


def test_with_no_focus_the_origin_is_at_the_bottom_left(window):
    assert run(showing(window, Camera(360, ease=1)), 0.1) == (320, 180)


def test_free_camera_pans_by_what_the_game_leaves_it(window):
    controls = {"attack": "a", "save": "ctrl+s"}
    view = showing(window, Camera(free=True), Grid(["." * 100] * 100), controls=controls)
    for symbol in key.A, key.LCTRL, key.S, key.UP:
        send(window, "key_press", symbol, 0)
    assert run(view, 0.5) == (1600, 1600 + 432)
    window.keyboard.data.clear()
    send(window, "mouse_drag", 5, 5, 100, 32, arcade.MOUSE_BUTTON_MIDDLE, 0)
    assert run(view) == (1500, 2000)
    view.camera.position = 0, 900
    assert run(view) == (640, 900)


def test_wheel_zooms_towards_the_pointer_and_a_resize_keeps_that(window, monkeypatch):
    view = showing(window, Camera(free=True), Grid(["." * 100] * 100))
    under = view.camera.unproject((200, 100))[:2]
    send(window, "mouse_scroll", 200, 100, 0, 3)
    centre = run(view).expected
    assert view.camera.unproject((200, 100))[:2] == pytest.approx(under, abs=1)
    monkeypatch.setattr(window, "_width", 800)
    monkeypatch.setattr(window, "_height", 500)
    assert run(view) == centre and view.camera.zoom == pytest.approx(1.2**3)
    for notches, height in (10, 120), (-10, 3200):
        for _ in range(3):
            send(window, "mouse_scroll", 200, 100, 0, notches)
        assert view.camera.height == pytest.approx(height)


def test_resize_does_not_change_the_height_that_is_shown(window, monkeypatch):
    view = showing(window, Camera(360, ease=3), at=[(0, 0)])
    monkeypatch.setattr(window, "_height", 500)
    run(view)
    assert view.camera.height == pytest.approx(360)


@pytest.mark.parametrize("is_in_screens", [False, True])
def test_camera_that_can_have_no_effect_says_so_once(window, caplog, is_in_screens):
    view = showing(window, screens=World(resources=[Camera()]) if is_in_screens else None)
    if not is_in_screens:
        view.world.spawn(Camera())
    run(view, 0.1)
    assert caplog.text.count("A Camera has no effect") == 1


@pytest.mark.parametrize(
    "bad",
    [{"height": 0}, {"ease": -1}, {"dead_zone": 40}, {"look_ahead": (-1, 0)}, {"margin": "a"}],
)
def test_bad_value_is_named(bad):
    with pytest.raises(MienError, match=f"Camera.{next(iter(bad))}"):
        Camera(**bad)
