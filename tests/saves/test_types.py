import importlib
import json
import sys
from dataclasses import dataclass, make_dataclass
from types import ModuleType

import pytest

from mien import MienError, State, World, dumps, loads
from parts import Route, start
from saves import game


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Makes and imports a module of the game's."""
    made = []

    def make(name, source, imported=True):
        (tmp_path / f"{name}.py").write_text(source)
        importlib.invalidate_caches()
        made.append(name)
        return importlib.import_module(name) if imported else None

    monkeypatch.syspath_prepend(tmp_path)
    yield make
    for name in made:
        sys.modules.pop(name, None)


TAGS = "class Tag:\n    class Inner: ...\nclass Part: ...\ndef idle() -> None: ...\n"
WAYS = {
    "a system": lambda m: World(systems=[m.idle]),
    "a hook": lambda m: start([State("a", on_exit=m.idle)])[0],
    "a declared component": lambda m: start([State("a", m.Part())])[0],
    "a resource": lambda m: World(resources=[m.Part()]),
    "the module in types": lambda m: World(types=[m]),
    "the classes in types": lambda m: World(types=[m.Tag, m.Tag.Inner]),
}


@pytest.mark.parametrize("way", WAYS)
def test_tag_that_no_system_names_is_known_through_its_module(module, way):
    tags = module("game_tags", TAGS)
    world, other = WAYS[way](tags), WAYS[way](tags)
    e = world.spawn(tags.Tag(), tags.Tag.Inner())
    loads(other, dumps(world))
    assert other.has(e, tags.Tag) and other.has(e, tags.Tag.Inner)


def test_class_in_a_known_classs_annotation_is_known():
    gem = make_dataclass("Gem", [])
    purse = make_dataclass("Purse", [("gems", dict[str, list[gem] | None])])
    world = World(types=[purse])
    e = world.spawn(purse({"red": [gem()]}))
    loads(world, dumps(world))
    assert world.get(e, purse) == purse({"red": [gem()]})


@pytest.mark.parametrize("place", ["component", "field", "parked"])
def test_type_that_a_new_process_could_not_resolve_is_refused_at_save(module, place):
    stranger = module("game_tags", TAGS).Tag()
    world, e = start([State("a", Route()), State("b")])
    if place == "component":
        world.add(e, stranger)
    else:
        world.get(e, Route).stops.append(stranger)
        world.change_state(e, "b" if place == "parked" else "a")
    with pytest.raises(MienError, match=r"game_tags\.Tag.*entity 1(?s:.*)World\(types="):
        dumps(world)


def test_class_defined_after_the_first_save_is_known_at_the_next():
    late = ModuleType("late")
    world = World(types=[late])
    dumps(world)
    late.Tag = type("Tag", (), {"__module__": "late"})
    e = world.spawn(late.Tag())
    loads(world, dumps(world))
    assert world.has(e, late.Tag)


def test_class_can_move_to_another_module(module):
    old, new = module("game_old", TAGS), module("game_new", TAGS)
    world, other = World(types=[old]), World(types=[new])
    e = world.spawn(old.Tag())
    loads(other, dumps(world))
    assert other.has(e, new.Tag)


def test_two_types_with_one_name_get_an_error_whose_remedy_works(module):
    one, two = module("game_one", TAGS), module("game_two", TAGS)
    world = World(types=[one, two])
    world.spawn(one.Tag(), two.Tag())
    with pytest.raises(MienError, match=r"game_one\.Tag and game_two\.Tag(?s:.*)OtherName"):
        dumps(world)
    world = World(types=[one, two, {"OtherName": two.Tag}])
    e = world.spawn(one.Tag(), two.Tag())
    loads(world, dumps(world))
    assert world.has(e, one.Tag) and world.has(e, two.Tag)


def test_games_class_can_share_a_name_with_a_librarys():
    @dataclass
    class Path:
        steps: object

    world = World(types=[Path])
    e = world.spawn(Path(game.Path("a")))
    loads(world, dumps(world))
    assert world.get(e, Path) == Path(game.Path("a"))


@pytest.mark.parametrize("mark", ["$type", "$class"])
@pytest.mark.parametrize("name", ["game_trap.Tag", "game_trap", "Tag", "subprocess.Popen", "World"])
def test_loading_imports_nothing_and_builds_only_known_types(module, mark, name):
    module("game_trap", TAGS, imported=False)
    world = game.empty()
    world.spawn(game.Bag(None))
    document = json.loads(dumps(world))
    document["components"]["Bag"]["2"]["items"] = {mark: name}
    with pytest.raises(MienError, match=f"the type '{name}' is unknown"):
        loads(world, json.dumps(document))
    assert "game_trap" not in sys.modules
