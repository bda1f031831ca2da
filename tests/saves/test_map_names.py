"""A save finds its own map, on any computer, or says why it cannot."""

import json
import subprocess
import sys

import pytest

from maps import layer, read, tileset, tmx
from mien import Machine, MienError, State, World, asset, dumps, loads
from mien.physics import Grid
from mien.scene import Emitter, Position, Sprite, TiledMap

GAME = """
import sys
from pathlib import Path
import mien
from mien.scene import TiledMap

folder, (slot, *names) = Path(__file__).parent, sys.argv[1:]
maps = [TiledMap(folder / name) for name in names]
world = mien.World(resources=maps[:1])
try:
    mien.load(world, slot) if Path(slot).exists() else mien.save(world, slot)
    print(world.resource(TiledMap).path.relative_to(folder.absolute()).as_posix())
except mien.MienError as error:
    print(error)
"""
ONE, TWO, TOP = "world1/maps/level.tmx", "world2/maps/level.tmx", "level.tmx"


@pytest.fixture
def play(tmp_path):
    """Opens some maps in a new process. The first call saves, and the others load."""

    def play(*opened, folder="game", files=(ONE, TWO), as_module=False):
        for name in files:
            (path := tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(tmx("", tilesets=""))
        (tmp_path / folder / "main.py").write_text(GAME)
        start = ["-m", f"{folder}.main"] if as_module else [f"{folder}/main.py"]
        command = [sys.executable, *start, "slot.json", *opened]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    return play


def rename_in_save(tmp_path, name):
    save = json.loads((tmp_path / "slot.json").read_bytes())
    was = save["components"]["mien.TiledMap"]["1"]["$asset"]
    save["components"]["mien.TiledMap"]["1"]["$asset"] = name
    (tmp_path / "slot.json").write_text(json.dumps(save))
    return was


def test_name_depends_on_neither_the_order_of_opening_nor_the_games_folder(play, tmp_path):
    assert play(TWO) == play(ONE, TWO, folder="other") == play(ONE, TWO, as_module=True) == TWO
    assert rename_in_save(tmp_path, "") == f"./{TWO}"


@pytest.mark.parametrize(
    ("saved", "opened", "files"),
    [
        (TWO, ONE, [ONE, TWO]),
        (TWO, ONE, [ONE]),
        (TWO, TOP, [TWO, TOP]),
        (TWO, TOP, [TOP]),
        (TOP, TWO, [TWO, TOP]),
        (TOP, TWO, [TWO]),
    ],
)
def test_save_never_gets_a_namesake_of_its_map(play, saved, opened, files):
    play(saved, files=[saved])
    said = play(opened, folder="later", files=files)
    assert f"no asset './{saved}', and './{opened}' is another file" in said


@pytest.mark.parametrize(
    ("old_name", "opened", "files", "outcome"),
    [
        ("maps/level.tmx", [ONE], [ONE], ONE),
        ("game/level.tmx", [TOP], [TOP], TOP),
        ("_MEI48213/level.tmx", [TOP], [TOP], TOP),
        ("desert/level.tmx", [TOP], [TOP], f"'desert/level.tmx', and './{TOP}' is another file"),
        ("desert/level.tmx", [ONE], [ONE], f"'desert/level.tmx', and './{ONE}' is another file"),
        ("level.tmx", [ONE], [ONE], f"'level.tmx', and './{ONE}' is another file"),
        (f"../game/{ONE}", [ONE], [ONE, TWO], ONE),
        (TWO, [ONE, TWO], [ONE, TWO], TWO),
        ("maps/level.tmx", [ONE, TWO], [ONE, TWO], f"could mean ./{ONE} or ./{TWO}"),
        ("maps/level.tmx", [ONE], [ONE, TWO], f"could mean ./{ONE} or ./{TWO}"),
        ("level.tmx", [ONE, TOP], [TOP, ONE], TOP),
        (f"maps/{TOP}", [ONE], [ONE, f"maps/{TOP}"], f"could mean ./maps/{TOP} or ./{ONE}"),
        (f"maps/{TOP}", [TOP, f"maps/{TOP}"], [TOP, f"maps/{TOP}"], f"maps/{TOP}"),
        (TWO, [ONE], [ONE, TWO], "no asset"),
    ],
)
def test_name_from_format_2_opens_unless_it_could_mean_two_maps(
    play, tmp_path, old_name, opened, files, outcome
):
    play(*opened, files=files)
    rename_in_save(tmp_path, old_name)
    said = play(*opened, files=files)
    assert outcome in said if " " in outcome else said == outcome


def test_map_that_has_moved_is_found_under_the_name_that_the_game_gives_it(tmp_path):
    world = World(resources=[tiles := read(tmp_path, tmx(""))])
    data = dumps(world).replace(tiles.name.encode(), b"./before/the/move.tmx")
    with pytest.raises(MienError, match="has moved"):
        loads(world, data)
    asset("./before/the/move.tmx", tiles)
    loads(world, data)
    assert world.resource(TiledMap) is tiles


def test_two_maps_cannot_have_one_name(tmp_path, monkeypatch):
    for folder in ("game", "mod"):
        (tmp_path / folder).mkdir()
        monkeypatch.syspath_prepend(tmp_path / folder)
    read(tmp_path / "game", tmx(""), "twin.tmx")
    with pytest.raises(MienError, match=r"saves would call both.*'\./twin\.tmx'"):
        read(tmp_path / "mod", tmx(""), "twin.tmx")


@pytest.mark.parametrize("state", ["shown", "hidden"])
@pytest.mark.parametrize("kind", [Sprite, Emitter])
def test_save_whose_tileset_was_renamed_is_refused(tmp_path, state, kind):
    image = read(tmp_path, tmx(layer("a", "1,0"))).cells("a")[0].image
    machine = Machine("m", states=[State("shown", kind(image="a.png")), State("hidden")])
    world = World(machines=[machine])
    for _ in range(10):
        world.spawn(Position(), machine.using(kind(image=image), start=state))
    loads(world, data := dumps(world))
    read(tmp_path, tmx(layer("a", "1,0"), tileset(attributes='firstgid="1" name="new"')))
    with pytest.raises(MienError, match=r"tileset 't' is missing.*renamed"):
        loads(world, data)


DAMAGE = [
    lambda grid: grid["edits"]["$value"][0][0].update({"$value": [1]}),
    lambda grid: grid["edits"]["$value"][0][0].update({"$value": [-1, 0]}),
    lambda grid: grid["edits"]["$value"][0].__setitem__(1, "?"),
    lambda grid: grid["edits"]["$value"][0].__setitem__(1, ""),
    lambda grid: grid["rows"].update({"$value": ["...", "?"]}),
    lambda grid: grid.update(size=0),
]


@pytest.mark.parametrize("damage", DAMAGE)
def test_save_with_a_damaged_grid_is_refused(damage):
    world = World(resources=[grid := Grid(["..."])])
    grid.set(1, 0, "#")
    save = json.loads(dumps(world))
    damage(save["components"]["mien.Grid"]["1"])
    with pytest.raises(MienError, match="a saved Grid cannot be used"):
        loads(world, json.dumps(save))
    assert world.resource(Grid) is grid
