import re
import runpy
from itertools import cycle
from pathlib import Path
from random import Random

import arcade
import numpy as np
import pytest
from PIL import Image

from mien import Machine, Pause, Query, State, World, dumps, loads
from mien.arcade import WorldView
from mien.physics import Grid
from mien.scene import Bar, Camera, Focus, Position, Shake, Sprite

RECIPES = Path(__file__).parents[2] / "docs" / "recipes.md"
ART = {
    name: arcade.Texture(Image.new("RGBA", (16, 16), color))
    for name, color in {"hero": "red", "#": "white"}.items()
}
FRAMES = [1 / 60], [1 / 75], [1 / 144], [0.007, 0.031, 0.016, 0.012, 0.022]


def showing(window, world):
    window.show_view(view := WorldView(world, art=ART, inspector=False))
    view.background_color = 0, 0, 0
    view.on_draw()
    return view


def picture(view, seconds=1 / 60, box=()):
    view.on_update(seconds)
    view.on_draw()
    return np.asarray(arcade.get_image(*box))[..., :3]


def walking(window, camera, vx, vy):
    def walk(heroes: Query[Position]):
        for _, at in heroes:
            at.xy = at.x + vx / 60, at.y + vy / 60

    world = World(systems=[walk], resources=[camera])
    world.spawn(Position(1000, 1000), Sprite("hero"), Focus(), Bar(offset=(0, 17.3)))
    return showing(window, world)


def corners(view, frames, seconds):
    """The camera's bottom left in each frame. It draws nothing, which would be slow."""
    found = []
    for frame in frames * round(seconds / sum(frames)):
        view.on_update(frame)
        view.sprites.sync()
        view._move_camera()
        found.append(view.camera.bottom_left)
    return np.array(found)


@pytest.mark.parametrize("frames", FRAMES, ids=["60", "75", "144", "uneven"])
@pytest.mark.parametrize(
    "options", [{"ease": 0.3}, {"dead_zone": (21, 13)}, {"ease": 0.3, "look_ahead": (25, 9)}]
)
def test_steady_hero_stays_on_his_pixel_and_the_background_never_steps_back(
    window, options, frames
):
    random = Random(repr((options, frames)))
    velocity = random.uniform(20, 200), -random.uniform(20, 200)
    view = walking(window, Camera(random.choice([720, 517, 360, 301]), **options), *velocity)
    assert (np.diff(corners(view, frames, 1.5), axis=0) * velocity > -1e-6).all()
    around = 520, 240, 240, 240
    first, *rest = (picture(view, frame, around) for frame, _ in zip(cycle(frames), range(6)))
    assert first.any() and all((each == first).all() for each in rest)


def test_background_is_still_while_the_hero_moves_in_the_dead_zone(window):
    view = walking(window, Camera(517, dead_zone=(200, 200)), 37, 23)
    assert np.ptp(corners(view, [1 / 75], 1), axis=0).max() < 1e-6


@pytest.mark.parametrize("columns, rows", [(100, 60), (80, 45)], ids=["corner", "no room"])
def test_shake_is_felt_but_shows_nothing_outside_the_map(window, columns, rows):
    world = World(resources=[Grid(["#" * columns] * rows, 16), Camera()])
    world.spawn(Position(100, 100), Sprite("hero"), Focus(), Shake(12, seconds=None))
    view, places = showing(window, world), set()
    for _ in range(8):
        pixels = picture(view)
        assert pixels[..., 0].min() == 255
        places.add(tuple(np.argwhere(pixels[..., 1] == 0)[0]))
    assert len(places) > 5 and view.camera.zoom == 1


def in_rooms(window):
    hall, cellar = Grid(["#" * 40] * 30), Grid(["#" * 50] * 30)
    rooms = Machine("rooms", states=[State("hall", hall), State("cellar", cellar, Pause())])
    world = World(resources=[rooms, Camera(fade=0.2)])
    world.spawn(Bar(window="bottom left"))
    return showing(window, world)


def brightness(view, seconds=0.05):
    return picture(view, seconds, (600, 400, 1, 1)).max()


def test_new_room_fades_in_even_in_a_pause_and_the_hud_stays_bright(window):
    view = in_rooms(window)
    assert brightness(view) == 255
    bar = picture(view)[-18, 20]
    view.world.change_state(view.world.resources, "cellar")
    pixels = picture(view)
    assert not pixels[:600].any() and (pixels[-18, 20] == bar).all() and len(set(bar)) > 1
    assert [brightness(view) for _ in range(4)] == pytest.approx([64, 128, 191, 255], abs=1)


def test_load_shows_its_room_at_once(window):
    view = in_rooms(window)
    saved = dumps(view.world)
    view.world.change_state(view.world.resources, "cellar")
    assert brightness(view) == 0 and brightness(view, 1) == 255
    loads(view.world, saved)
    assert brightness(view) == 255


def test_rollback_into_a_room_starts_the_fade_and_later_ones_do_not_restart_it(window):
    view = in_rooms(window)
    world, seen = view.world, []
    hall = world.snapshot()
    world.change_state(world.resources, "cellar")
    cellar = world.snapshot()
    for snapshot in cellar, cellar, hall, cellar, cellar:
        world.restore(snapshot)
        view._framing.after_rollback()
        seen.append(brightness(view, 0.04))
    assert seen == pytest.approx([51, 102, 153, 204, 255], abs=1)


@pytest.mark.parametrize("fps", [25, 144])
def test_door_of_the_recipes_never_shows_the_hero_between_places(window, tmp_path, fps):
    blocks = re.findall(r"^```python\n(.*?)^```$", RECIPES.read_text("utf-8"), re.S | re.M)
    (tmp_path / "recipes.py").write_text("\n".join(blocks), "utf-8")
    world = runpy.run_path(str(tmp_path / "recipes.py"))["build_house"]()
    view, drawn = showing(window, world), {"hall": [], "cellar": []}
    [(hero, _)] = world.query(Focus)
    for _ in range(fps // 2):
        view.on_update(1 / fps)
        view.sprites.sync()
        drawn[world.states(world.resources)[0]].append(view.sprites.sprite(hero).center_x)
    assert min(drawn["hall"]) >= 500 and 80 <= min(drawn["cellar"]) <= max(drawn["cellar"]) < 110
