import gc

import arcade
import pyglet
import pytest

from mien import MienError, Query, State, World, dumps, loads, scene
from mien.arcade import Clock, FollowCamera, Sounds, Sprites, WorldView
from mien.files import Reloader, load_machine
from mien.scene import Angle, Clip, Facing, Focus, Frames, Position, Sound, Sprite, TiledMap, Tint
from mien_demo.terrain import MAP
from parts import Back, Go, start

STAR, BLOCK = ":resources:images/items/star.png", ":resources:images/tiles/brickTextureWhite.png"
WALK = [f":resources:images/animated_characters/robot/robot_walk{n}.png" for n in range(8)]
ART = {"robot": {"idle": Frames([STAR]), "walk": Frames(WALK, fps=10)}}
BEEP = Sound(":resources:sounds/coin1.wav")


@pytest.fixture
def played(monkeypatch):
    heard = []
    monkeypatch.setattr(pyglet.media.Player, "play", lambda self: heard.append(self.volume))
    return heard


def drift(rows: Query[Position]):
    for _, at in rows:
        at.x += 10


def shown(sprites, entity):
    sprites.sync()
    return sprites.sprite(entity)


def test_sprite_glides_between_ticks_and_jumps_to_a_new_position():
    world = World(systems=[drift])
    e = world.spawn(Position(), Sprite(STAR))
    clock = Clock(world)
    sprites = Sprites(world, clock=clock)
    sprites.sync()
    clock.update(3.5 / 60)
    assert shown(sprites, e).position == pytest.approx((25, 0))
    world.add(e, Position(500, 0))
    assert shown(sprites, e).position == (500, 0)


def test_states_choose_the_clip_tint_and_angle_and_clips_run_on_world_time():
    idle, walk = State("idle"), State("walk", Clip("walk"), Tint(255, 0, 0), Angle(30))
    parts = Position(), Facing(-1), Sprite("robot", 2, offset=(5, 7))
    world, e = start([idle, walk], [idle.to(walk).on(Go), walk.to(idle).on(Back)], *parts)
    sprites = Sprites(world, ART)
    world.step(100)
    world.send(e, Go())
    world.step(13)
    sprite = shown(sprites, e)
    assert sprite.texture.file_path.name == "robot_walk2.png"
    assert (sprite.color, sprite.angle, sprite.scale, sprite.position) == (
        (255, 0, 0, 255),
        -30,
        (-2, 2),
        (-5, 7),
    )
    world.send(e, Back())
    sprite = shown(sprites, e)
    assert (sprite.texture.file_path.name, sprite.color.g, sprite.angle) == ("star.png", 255, 0)


def test_load_gives_one_sprite_at_the_same_frame_and_no_sound(played):
    idle, walk = State("idle"), State("walk", Sprite("robot"), Clip("walk"), BEEP)
    world, e = start([idle, walk], [idle.to(walk).on(Go)], Position())
    sprites, sounds = Sprites(world, ART), Sounds(world)
    world.send(e, Go())
    world.spawn(Sound(BEEP.file, 0.5))
    world.step(20)
    sounds.play()
    sprite, data = shown(sprites, e), dumps(world)
    world.step(20)
    extra = world.spawn(Position(), Sprite(STAR))
    spare = shown(sprites, extra)
    loads(world, data)
    sounds.play()
    assert shown(sprites, e) is sprite and sprite.texture.file_path.name == "robot_walk3.png"
    assert sprites.sprite(extra) is None and not spare.visible
    assert sorted(played) == [0.5, 1.0]


def test_sound_plays_at_each_entry_even_in_passing_but_not_when_it_is_uncovered(played):
    a, through, b = State("a"), State("through", Sound(BEEP.file, 0.2)), State("b")
    outer = State("outer", BEEP, children=[a, through, b])
    world, e = start([outer], [a.to(through).on(Go), through.to(b), outer.to(outer).on(Back)])
    sounds = Sounds(world)
    sounds.play()
    for event in (Go(), Back()):
        world.send(e, event)
        sounds.play()
    assert played == [1.0, 0.2, 1.0]


def test_higher_layer_is_in_front_whatever_the_order_of_spawning(window):
    world = World()
    view = WorldView(world)
    window.show_view(view)
    world.spawn(Position(100, 100), Sprite(BLOCK, layer=1), Tint(255, 0, 0))
    view.on_draw()
    world.spawn(Position(130, 100), Sprite(BLOCK), Tint(0, 255, 0))
    view.on_draw()
    (red, green, _), (beside_red, beside_green, _) = (arcade.get_pixel(x, 100) for x in (110, 180))
    assert red > 100 > green and beside_green > 100 > beside_red


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([Sprite("nowhere.png")], r"image is missing: 'nowhere\.png'"),
        ([Sprite("robto")], "Did you mean 'robot'"),
        ([Sprite("robot"), Clip("wlak")], "no clip 'wlak'. Did you mean 'walk'"),
        ([Sound("nowhere.wav")], r"sound 'nowhere\.wav'"),
    ],
)
def test_missing_asset_is_named(parts, message):
    world = World()
    sprites, sounds = Sprites(world, ART), Sounds(world)
    world.spawn(Position(), *parts)
    with pytest.raises(MienError, match=message):
        sprites.sync()
        sounds.play()


def test_missing_tileset_image_is_named(window, tmp_path):
    (tmp_path / "level.tmx").write_bytes(MAP.path.read_bytes())
    with pytest.raises(MienError, match=r"tiles\.png"):
        WorldView(World(), tiles=TiledMap(tmp_path / "level.tmx"))


def test_camera_follows_the_focus_within_the_map(window):
    world = World()
    e = world.spawn(Position(3000, 400), Focus())
    view = WorldView(world, tiles=MAP)
    view.on_draw()
    assert view.camera.position == (3000, 400)
    world.add(e, Position(0, 0))
    view.on_draw()
    assert view.camera.bottom_left == (0, 0)


def test_camera_survives_a_resize(window, monkeypatch):
    camera = FollowCamera(height=720)
    monkeypatch.setattr(window, "get_size", lambda: (800, 360))
    camera.follow((2000, 500))
    assert (camera.width, camera.height) == (1600, 720)
    assert camera.project((2000, 500)) == pytest.approx((400, 180))


def test_discarded_views_stop_following_their_world(window):
    world, _ = start([State("a", BEEP)])
    core = world._engine
    before = set(core.store._indexes)
    for _ in range(5):
        view = WorldView(world)
        window.show_view(view)
        view.inspector.open()
    window.hide_view()
    del view
    gc.collect()
    left = set(core.store._indexes) - before - set(core.store._tables.values())
    assert (world._engine.listeners, core.observers, left) == ([], [], set())


def test_art_that_looks_left_can_be_mirrored():
    world = World()
    sprites = Sprites(world, {"frog": {"sit": Frames([STAR], mirrored=True)}})
    right, left = (world.spawn(Position(), Sprite("frog"), Facing(side)) for side in (1, -1))
    assert (shown(sprites, right).scale, shown(sprites, left).scale) == ((-1, 1), (1, 1))


def test_view_takes_back_an_edit_that_breaks_the_game_but_not_for_an_unrelated_error(
    window, tmp_path
):
    def earn(world: World):
        world.get(hero, Angle).degrees += 1
        if world.tick == 700:
            world.get(999, Position)

    path = tmp_path / "hero.toml"
    path.write_text("states.a.components.Angle = {}")
    machine = load_machine(path, [scene])
    world = World(machines=[machine], systems=[earn])
    hero = world.spawn(machine)
    world.step(50)
    view = WorldView(world, reloaders=[reloader := Reloader(world, path, [scene])])
    path.write_text("states.a = {}")
    view.on_update(0.3)
    assert "taken back" in reloader.error and world.get(hero, Angle) == Angle(50)
    path.write_text("states.a.components.Angle.degrees = 2")
    with pytest.raises(MienError, match="999 does not exist"):
        for _ in range(700):
            view.on_update(1 / 60)
    assert reloader.error is None


def test_world_that_is_stepped_by_hand_is_drawn_where_it_is(window):
    world = World(systems=[drift])
    e = world.spawn(Position(), Sprite(STAR))
    view = WorldView(world)
    for x in (0, 10, 20):
        assert shown(view.sprites, e).center_x == x
        world.step()


def test_subclass_can_have_sounds_and_scenery_of_its_own(window, played):
    view = WorldView(World(resources=[BEEP]))
    view.sounds = view.scenery = {}
    view.on_update(0.1)
    view.on_draw()
    assert played == [1]


@pytest.mark.parametrize(
    "change",
    [{}, {"zoom": 2.5}, {"angle": 30}, {"viewport": arcade.LBWH(5, 5, 90, 60)}],
)
def test_camera_sets_the_window_up_and_back_as_arcades_own_does(window, change):
    def seen():
        return window.current_camera, window.projection, window.view, window.ctx.viewport

    window.default_camera.use()
    camera, before = FollowCamera(), seen()
    camera.position = 70, -30
    for name, value in change.items():
        setattr(camera, name, value)
    with camera.activate():
        ours = seen()
    assert seen() == before
    arcade.Camera2D.use(camera)
    theirs = seen()
    window.default_camera.use()
    assert ours == theirs
