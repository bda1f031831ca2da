"""An asset is parked and saved as its name, and the very same object comes back."""

import json
import sys
import threading
from dataclasses import dataclass, field, make_dataclass

import pytest

from codec.trips import TRIPS, Box, boxed, holding, round_trip
from mien import Machine, MienError, State, World, asset, dumps, loads
from mien.files import load_machine, replace_machine


@dataclass
class Weapon:
    damage: int


def heal():
    pass


SWORD, AXE = asset("test sword", Weapon(3)), asset("test axe", Weapon(5))
ASSETS = [SWORD, asset("test heal", heal), asset("test lock", threading.Lock())]
ASSETS += [asset("test list", [1]), asset("test tuple", (1, 2))]
every_trip = pytest.mark.parametrize("trip", TRIPS)


@every_trip
@pytest.mark.parametrize("value", ASSETS)
def test_asset_in_a_component_is_the_same_object(trip, value):
    back = round_trip(trip, {"a": [value] * 20})
    assert all(item is value for item in back["a"])


@every_trip
@pytest.mark.parametrize("value", ASSETS[:3])
def test_component_can_be_an_asset(trip, value):
    world, e = holding(value)
    trip(world, e)
    assert world.get(e, type(value)) is value


@every_trip
def test_assets_can_be_keys_and_members(trip):
    back = round_trip(trip, [{heal: 1}, {heal, ASSETS[2]}])
    assert back == [{heal: 1}, {heal, ASSETS[2]}]


def test_many_entities_can_share_one_beside_ordinary_components_of_its_class():
    machine = Machine("m", states=[State("a", SWORD), State("b")])
    world = World(machines=[machine])
    for _ in range(12):
        world.spawn(machine), world.spawn(machine.using(AXE)), world.spawn(Weapon(1))
    world.change_state(1, "b"), world.change_state(2, "b")
    loads(world, dumps(world))
    world.restore(world.snapshot())
    world.change_state(1, "a"), world.change_state(2, "a")
    weapons = [weapon for _, weapon in world.query(Weapon)]
    assert all(w is SWORD for w in weapons[::3]) and all(w is AXE for w in weapons[1::3])
    assert weapons[2] == Weapon(1)


def test_save_holds_only_the_name_and_reaches_only_what_was_registered():
    world, _ = boxed(SWORD)
    data = dumps(world)
    assert json.loads(data)["components"]["Box"]["1"] == {"item": {"$asset": "test sword"}}
    with pytest.raises(MienError, match=r"no asset 'test swore'. Did you mean 'test sword'"):
        loads(world, data.replace(b"test sword", b"test swore"))


def test_second_name_opens_old_saves_and_is_not_written():
    world, e = boxed(AXE)
    asset("test hatchet", AXE)
    loads(world, dumps(world).replace(b"test axe", b"test hatchet"))
    assert world.get(e, Box).item is AXE and b"test axe" in dumps(world)


def test_mistakes_are_refused():
    assert asset("test sword", SWORD) is SWORD
    with pytest.raises(MienError, match="another asset called 'test sword'"):
        asset("test sword", Weapon(3))
    with pytest.raises(MienError, match="no effect"):
        asset("test speed", 60)
    with pytest.raises(MienError, match="needs a name first"):
        asset(SWORD, "sword")


def test_machine_file_names_assets_and_a_reload_swaps_them_without_editing_either(tmp_path):
    def machine(name):
        text = (
            '[states.a.components]\nWeapon = { asset = "%s" }\nBox.item = { asset = "test heal" }'
        )
        (tmp_path / "m.toml").write_text(text % name)
        return load_machine(tmp_path / "m.toml", [sys.modules[__name__]])

    world = World(machines=[first := machine("test sword")])
    e = world.spawn(first)
    assert world.get(e, Weapon) is SWORD and world.get(e, Box).item is heal
    replace_machine(world, machine("test axe"))
    assert world.get(e, Weapon) is AXE and SWORD.damage == 3
    with pytest.raises(MienError, match="the asset 'test heal' is no Weapon"):
        machine("test heal")


def test_new_field_whose_default_is_an_asset_gets_that_very_object():
    old = make_dataclass("Hero", [])
    new = make_dataclass("Hero", [("spells", tuple, field(default=(ASSETS[2], heal)))])
    (world := World(types=[old])).spawn(old())
    loads(later := World(types=[new]), dumps(world))
    assert later.get(1, new).spells == (ASSETS[2], heal)
