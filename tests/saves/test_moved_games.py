"""A file in the game's folder goes by its path from there, wherever that folder is."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from mien import Machine, Recorder, Replay, State, World, dumps, loads
from mien.scene import Button, Emitter, Menu, Position, Sound, Sprite, Text

PARTS = {
    "sprite": lambda file: Sprite(str(file)),
    "cell of a sheet": lambda file: Sprite(f"{file}#0,0,8,8"),
    "sound": lambda file: Sound(file),
    "font": lambda file: Text("Hi", font=str(file)),
    "list of fonts": lambda file: Text("Hi", font=["Liberation Sans", str(file)]),
    "list of fonts as paths": lambda file: Text("Hi", font=[file, str(file)]),
    "list of fonts set later": lambda file: changed(Text("Hi"), font=[str(file), "Arial"]),
    "particle": lambda file: Emitter(image=str(file)),
    "icon": lambda file: Menu(Button("Go", "go", icon=str(file))),
}


def changed(text, font):
    text.font = font
    return text


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts the game in a folder, in place of the last one, and returns its file."""
    path = [*sys.path]

    def install(name, keep_others=False):
        for other in () if keep_others else tmp_path.glob("copy *"):
            shutil.rmtree(other)
        (file := tmp_path / f"copy {name}" / "art" / "hero.png").parent.mkdir(parents=True)
        Image.new("RGBA", (8, 8), "red").save(file)
        monkeypatch.setattr(sys, "path", [str(file.parent.parent), *path])
        return file

    return install


def game(part, count):
    """The part is live, a template, parked and from `using`, on `count` entities each."""
    machine = Machine("m", states=[State("shown", part), State("hidden")])
    world = World(machines=[machine])
    for _ in range(count):
        world.spawn(part)
        world.change_state(world.spawn(machine), "hidden")
        world.spawn(machine.using(part, start="hidden"))
    return world


@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize("kind", PARTS)
def test_moved_game_has_its_own_files_after_a_load_and_the_same_checksum(install, kind, count):
    old = game(PARTS[kind](install("old")), count)
    data, checksum = dumps(old), old.snapshot().checksum
    assert b"copy old" not in data
    new = game(part := PARTS[kind](install("new")), count)
    assert (dumps(new), new.snapshot().checksum) == (data, checksum)
    loads(new, data)
    assert new.get(1, type(part)) == new.parked(2, "shown", type(part)) == part
    assert new.parked(3, "shown", type(part)) == part


def test_two_files_of_the_game_have_different_checksums(install):
    (other := (file := install("old")).with_name("foe.png")).touch()
    for count in 1, 12:
        one, two = (game(Sprite(str(it)), count).snapshot().checksum for it in (file, other))
        assert one != two


def test_moved_game_can_draw_its_old_save(install, window):
    from mien.arcade import WorldView

    (world := World()).spawn(Position(), Sprite(str(install("old"))))
    data, _ = dumps(world), install("new")
    loads(world, data)
    window.show_view(view := WorldView(world))
    view.on_draw()
    assert view.sprites.sprite(1).width == 8


def test_moved_game_plays_its_old_replay(install, tmp_path):
    file = install("old")
    with Recorder(world := World(), tmp_path / "run"):
        entity = world.spawn(Sprite(str(file)))
        world.step()
    file = install("new")
    Replay(world := World(), tmp_path / "run").play()
    assert world.get(entity, Sprite) == Sprite(str(file))


def test_relative_missing_and_shadowed_paths_come_back_as_they_were(install):
    shadowed, file = install("mod"), install("game", keep_others=True)
    sys.path.append(str(shadowed.parent.parent))
    world, images = World(), ["./art/hero.png", str(file.with_name("gone.png")), str(shadowed)]
    for image in images:
        world.spawn(Sprite(image))
    loads(world, dumps(world))
    assert [sprite.image for _, sprite in world.query(Sprite)] == images


def test_save_opens_when_the_game_has_replaced_a_states_picture(install):
    data = dumps(game(Sprite(str(install("old"))), 1))
    file = install("new")
    file = file.rename(file.with_name("knight.png"))
    loads(world := game(Sprite(str(file)), 1), data)
    assert world.parked(2, "shown", Sprite) == Sprite(str(file))


@pytest.mark.parametrize("folder", ["/home/ann/gems", "C:\\Games\\gems"])
def test_full_path_in_a_save_of_format_3_is_found_in_the_games_folder(install, folder, caplog):
    file, world = install("new"), World()
    for _ in range(12):
        world.spawn(Sprite(f"{folder}/art/hero.png"), Sound(Path(folder, "art/hero.png")))
    lost = world.spawn(Sprite(f"{folder}/desert/hero.png"))
    loads(world, json.dumps(json.loads(dumps(world)) | {"version": 3}))
    assert world.query(Sprite, Sound)[-1][1:] == (Sprite(str(file)), Sound(file))
    assert world.get(lost, Sprite) == Sprite(f"{folder}/desert/hero.png")
    assert f"which is gone. It now has {file}" in caplog.text
